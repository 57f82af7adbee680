import { getPlanFolder, getPlanRecordPath, RECEIPT_FILE } from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { commitTree, diffTrees, editTree, isAncestor, isUnder, type Oid, type Repo } from "../../platform/git/index.ts";
import { hasPlanWork, listEarlierDeliveries } from "../read/earlier-plans.ts";
import { listPlanNames, listWithheldPaths } from "../read/receipts.ts";
import { RecordReader } from "../read/record-reader.ts";
import type { Session } from "../session.ts";
import { wordCommitMessage } from "../write/commit-messages.ts";

/**
 * A commit that has received a delivery has the parent's code without the parent's commits, so git would take each
 * later change for a conflict. This returns a commit for a sync to take in instead. It has the same code, and it also
 * descends from the parent's commits that were delivered.
 */
export async function graftOnDeliveries(session: Session, { tip, plan, record }: Snapshot, source: Oid): Promise<Oid> {
  const { repo } = session;
  const delivered = new Map<Oid, string[]>();
  for (const name of await listPlanNames(repo, source, RECEIPT_FILE)) {
    const found =
      (await repo.objects.findEntry(tip, getPlanRecordPath(name))) && (await findDelivered(repo, name, source, tip));
    if (found) delivered.set(found.from, [...(delivered.get(found.from) ?? []), ...found.paths]);
  }
  // The base may have squashed a plan that this one is built on.
  for (const { name, commit } of await listEarlierDeliveries(repo, tip, record)) {
    const isSquashed = !(await isAncestor(repo, commit, source)) && (await hasPlanWork(repo, name, source, commit));
    if (isSquashed) delivered.set(commit, delivered.get(commit) ?? []);
  }
  if (delivered.size === 0) return source;

  const froms = await repo.gitLines(["merge-base", "--independent", ...delivered.keys()]);
  const paths = [...delivered.values()].flat();
  let tree = await repo.objects.resolveTree(source);
  for (const from of froms) {
    // What a delivery leaves out must not look as if someone had deleted it.
    const missing = (await diffTrees(repo, from, tree)).filter(({ path, after }) => !after && isUnder(path, paths));
    tree = await editTree(repo, tree, new Map(missing.map(({ path, before }) => [path, before])));
  }
  const message = await wordCommitMessage(session, plan, {
    type: "chore",
    subject: "Join the delivered work to its records",
  });
  return commitTree(repo, { tree, parents: [source, ...froms], message });
}

/** Finds the newest commit of the parent from which `source` has a plan, and the paths that the plan left behind. */
async function findDelivered(repo: Repo, name: string, source: Oid, tip: Oid) {
  const { deliveries = [] } = (await new RecordReader(repo, name).readReceipt(source)) ?? {};
  const paths = [getPlanFolder(name), ...(await listWithheldPaths(repo, source, name))];
  for (const { from } of deliveries.toReversed()) {
    if (await isAncestor(repo, from, source)) return undefined;
    if (await isAncestor(repo, from, tip)) return { from, paths };
  }
  return undefined;
}
