import { type Delivery, getDeliverableBranch } from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import {
  findFetchedBranch,
  findLocalBranch,
  findMergeBase,
  isAncestor,
  listLocalAndFetched,
  type Oid,
  type Ref,
  type Repo,
} from "../../platform/git/index.ts";
import type { LocatedPlan } from "../read/locate.ts";
import { digestDeliveredTree, isDeliveredTo, listDeliveries } from "../read/receipts.ts";

/** The deliverable as this clone has it, or as it was fetched. */
export interface DeliverableHead {
  ref: Ref;
  last: Delivery | undefined;
  /** People have changed its files since the last delivery. */
  isEdited: boolean;
}

export async function readHead(repo: Repo, ref: Ref, parent: string): Promise<DeliverableHead> {
  const last = (await listDeliveries(repo, ref.tip, parent)).at(-1);
  return { ref, last, isEdited: last?.tree !== (await digestDeliveredTree(repo, ref.tip)) };
}

/** Lists what the next delivery has to contain. There are two heads only if they have diverged, the fetched one first. */
export async function listHeads({ repo, location }: LocatedPlan, { refs, diverged }: Snapshot) {
  const branch = getDeliverableBranch(location.parent);
  const local = findLocalBranch(refs, branch);
  // What was delivered from a diverged parent has to wait until that parent is taken in.
  const fetched = diverged ? undefined : findFetchedBranch(refs, branch);
  let heads = [fetched, local].filter((ref) => ref !== undefined);
  if (local && fetched) {
    if (await isAncestor(repo, fetched.tip, local.tip)) heads = [local];
    else if (await isAncestor(repo, local.tip, fetched.tip)) heads = [fetched];
    else if (await isSuperseded(repo, local, fetched, location.parent)) heads = [fetched];
  }
  return Promise.all(heads.map((ref) => readHead(repo, ref, location.parent)));
}

/**
 * Whether the fetched deliverable has one of the local one's deliveries in other commits, as after a rebase on the forge.
 * To join the two would bring back what people took out. Whatever else the local one has is delivered again.
 */
async function isSuperseded(repo: Repo, local: Ref, fetched: Ref, parent: string): Promise<boolean> {
  if ((await readHead(repo, local, parent)).isEdited) return false;
  const listSources = async (commit: Oid | undefined) =>
    commit ? (await listDeliveries(repo, commit, parent)).map(({ from }) => from) : [];
  const shared = await listSources(await findMergeBase(repo, local.tip, fetched.tip));
  const theirs = await listSources(fetched.tip);
  return (await listSources(local.tip)).some((from) => theirs.includes(from) && !shared.includes(from));
}

/** Whether the local deliverable has all of the parent's work. */
export async function isDeliverableCurrent({ repo, location }: LocatedPlan, { refs, tip }: Snapshot): Promise<boolean> {
  const local = findLocalBranch(refs, getDeliverableBranch(location.parent));
  return local !== undefined && isDeliveredTo(repo, local.tip, tip, location.parent);
}

/** Lists the base's tips, here and as fetched. Without any, the commit that the plan started from stands in. */
export async function listBaseTips({ repo, location: { base } }: LocatedPlan, start: Oid | undefined): Promise<Oid[]> {
  const refs = base === undefined ? [] : await listLocalAndFetched(repo, [base]);
  if (refs.length > 0) return refs.map(({ tip }) => tip);
  return start && (await repo.objects.has(start)) ? [start] : [];
}
