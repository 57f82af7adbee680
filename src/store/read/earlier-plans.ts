import { getDeliverableBranch, getReceiptPath, type OtherPlan, type PlanRecord } from "../../core/records/index.ts";
import { findNewestBranch, listCommits, listLocalAndFetched, type Oid, type Repo } from "../../platform/git/index.ts";
import { RecordReader } from "./record-reader.ts";

// A plan that was run in order is built on the deliverables of the plans before it. Their commits are no part of its
// own work, as the base's are not.

/** An earlier plan's deliverable, as far as a later plan has taken it in. */
export interface EarlierDelivery extends OtherPlan {
  commit: Oid;
}

/** Each delivery ends in the commit that writes the receipt, so a rebase or a deleted branch does not hide the work. */
export async function listEarlierDeliveries(
  repo: Repo,
  tip: Oid,
  record: PlanRecord | undefined,
): Promise<EarlierDelivery[]> {
  const found = (record?.buildsOn ?? []).map(async (plan) => {
    const [commit] = await listCommits(repo, tip, [getReceiptPath(plan.name)], "-1");
    return commit ? [{ ...plan, commit }] : [];
  });
  return (await Promise.all(found)).flat();
}

/** Whether a commit has all of a plan's work that `other` has, by whichever kind of merge. */
export async function hasPlanWork(repo: Repo, name: string, commit: Oid, other: Oid): Promise<boolean> {
  const records = new RecordReader(repo, name);
  const [own, theirs] = await Promise.all([commit, other].map((at) => records.readReceipt(at)));
  const last = theirs?.deliveries.at(-1);
  if (own && last && !own.deliveries.some(({ work }) => work === last.work)) return false;
  return records.hasLandedAll(commit, other);
}

/** Lists the deliverables of the plans that this one is built on. */
export async function listEarlierDeliverables(repo: Repo, record: PlanRecord | undefined) {
  const branches = (record?.buildsOn ?? []).map(({ parent }) => getDeliverableBranch(parent));
  const refs = await listLocalAndFetched(repo, branches);
  return (await Promise.all(branches.map((branch) => findNewestBranch(repo, refs, branch)))).filter((ref) => !!ref);
}
