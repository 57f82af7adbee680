import { findSoleReviewedTask, getCurrentFinish, listOwnPaths, type ReadySnapshot } from "../../core/rules/index.ts";
import {
  commitTree,
  diffTrees,
  findMergeBase,
  isAncestor,
  isUnder,
  listRefs,
  mergeTrees,
  type Oid,
  REMOTE_REFS,
  type Repo,
} from "../../platform/git/index.ts";
import { listEarlierDeliveries } from "./earlier-plans.ts";
import type { LocatedPlan } from "./locate.ts";
import type { PlanStore } from "./plan-store.ts";

/**
 * Finds where the plan's own work starts. Commits that the base has, or had at the start, are not reviewed, and neither
 * are those of the plans that it is built on.
 */
export async function findStartOfWork({ repo, location }: LocatedPlan, { tip, record }: ReadySnapshot): Promise<Oid> {
  const start = record.start && (await repo.objects.has(record.start)) ? [record.start] : [];
  const fetched = location.base === undefined ? [] : await listRefs(repo, `${REMOTE_REFS}*/${location.base}`);
  const others = [location.origin, ...fetched.map((ref) => ref.tip), ...start];
  let shared = await findMergeBase(repo, tip, ...others);
  for (const { commit } of await listEarlierDeliveries(repo, tip, record)) {
    shared = shared ? await joinCommits(repo, shared, commit) : commit;
  }
  return shared ?? repo.objects.writeEmptyTree();
}

/** Gives a commit that has the work of both. */
async function joinCommits(repo: Repo, a: Oid, b: Oid): Promise<Oid> {
  if (await isAncestor(repo, b, a)) return a;
  if (await isAncestor(repo, a, b)) return b;
  return commitTree(repo, { tree: (await mergeTrees(repo, a, b)).tree, parents: [a, b] });
}

/** Whether the whole-branch reviewer would be shown just the change that the reviewer of the only task has passed. */
export async function isReviewedAlready(store: PlanStore, snapshot: ReadySnapshot): Promise<boolean> {
  const { repo } = store;
  const { base, reviewed } = findSoleReviewedTask(snapshot) ?? {};
  if (!base || !reviewed || !(await repo.objects.has(base)) || !(await repo.objects.has(reviewed))) return false;
  const { from } = await findReviewStart(store, snapshot, getCurrentFinish(snapshot).reviewed);
  const isSameCode = async (a: Oid, b: Oid) =>
    (await diffTrees(repo, a, b)).every(({ path }) => isUnder(path, listOwnPaths(snapshot)));
  return (await isSameCode(from, base)) && isSameCode(reviewed, snapshot.tip);
}

/**
 * Finds what the whole-branch reviewer compares the parent with. For a second review that is the last reviewed commit,
 * merged with whatever the parent has since taken from the base. A clean sync or rebase then leaves nothing to review,
 * and a conflict leaves only its resolution.
 */
export async function findReviewStart(
  store: PlanStore,
  snapshot: ReadySnapshot,
  reviewed: Oid | undefined,
): Promise<{ from: Oid; isAgain: boolean }> {
  const { repo, records } = store;
  const start = await findStartOfWork(store, snapshot);
  if (reviewed === undefined || !(await repo.objects.has(reviewed))) return { from: start, isAgain: false };
  // In a repository that had no commit, the start is the empty tree.
  if ((await repo.objects.resolveTree(start)) === start) return { from: reviewed, isAgain: true };
  // After a squash the base has the reviewed work without its commits, and git would merge the work in twice.
  const hasReviewedWork = (await records.readPlanRecord(start))?.finish?.reviewed === reviewed;
  return { from: hasReviewedWork ? start : (await mergeTrees(repo, reviewed, start)).tree, isAgain: true };
}
