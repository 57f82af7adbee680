import { RECORDS_FOLDER } from "../../core/records/index.ts";
import { digestTreeWithout, isAncestor, listPresentParents, type Oid } from "../../platform/git/index.ts";
import type { History } from "./history.ts";
import { listPlanPaths } from "./plans.ts";

/**
 * Finds the newest commit of the parent whose code has passed the tests. That is the tip, unless a person has committed
 * to the parent or rebased it since. Returns undefined if delivering that commit would take the deliverable back.
 */
export async function findTestedCommit(history: History): Promise<Oid | undefined> {
  const { repo, tip, plans, unmerged } = history;
  const own = [RECORDS_FOLDER, ...listPlanPaths(plans)];
  const digestCode = (commit: Oid) => digestTreeWithout(repo, commit, own);
  let [newest, commit] = [tip, tip];
  while (unmerged.has(commit) && !(await wasTested(history, commit))) {
    const parents = await listPresentParents(repo, commit);
    const same = parents[(await Promise.all(parents.map(digestCode))).indexOf(await digestCode(commit))];
    const next = same ?? parents[0];
    if (!next) break;
    if (!same) newest = next;
    commit = next;
  }
  return newest === tip || (await isProgress(history, newest)) ? newest : undefined;
}

async function wasTested(history: History, commit: Oid): Promise<boolean> {
  const { repo, plans, heads } = history;
  if (heads.some(({ last }) => last?.from === commit)) return true;
  const code = await digestTreeWithout(repo, commit, [RECORDS_FOLDER]);
  for (const { records } of plans) {
    const { fresh } = (await records.readPlanRecord(commit)) ?? {};
    if (fresh?.code === code && !fresh.failure) return true;
  }
  return isLanding(history, commit);
}

/** A landing is a merge that adds nothing to its second parent, which completes some tasks. A rebase drops such merges. */
async function isLanding({ repo: { objects }, plans }: History, commit: Oid): Promise<boolean> {
  const { tree, parents } = await objects.readCommit(commit);
  const second = parents[1] && (await objects.has(parents[1])) ? await objects.readCommit(parents[1]) : undefined;
  const [work, ...others] = second?.parents ?? [];
  if (second?.tree !== tree || !work || others.length > 0 || !(await objects.has(work))) return false;
  const unchanged = await Promise.all(plans.map(({ records }) => records.hasLandedAll(work, commit)));
  return unchanged.includes(false);
}

/** Whether a commit has some landed work, and all that the deliverable has. */
async function isProgress({ repo, plans, heads, unmerged }: History, commit: Oid): Promise<boolean> {
  const landed = await Promise.all(plans.map(({ records }) => records.readLanded(commit)));
  if (!unmerged.has(commit) || landed.every(({ size }) => size === 0)) return false;
  const wanted = heads.map(({ ref, last, isEdited }) => (last && !isEdited ? last.from : ref.tip));
  return (await Promise.all(wanted.map((each) => isAncestor(repo, each, commit)))).every(Boolean);
}
