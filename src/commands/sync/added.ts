import type { TaskRecord } from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import {
  commitTree,
  editTree,
  findMergeBase,
  isAncestor,
  mergeTrees,
  type Oid,
  readCommitMessage,
  readEntries,
} from "../../platform/git/index.ts";
import { hasSameCode } from "../../run/index.ts";
import { listBaseTips, type Session } from "../../store/index.ts";

// What people commit to the deliverable is part of the plan's work, so it is held to the same rules as a task's.

/**
 * Makes every gate due for people's own change. `merged` is their clean merge with the parent. What they have only
 * brought in from the base is left out of that change.
 */
export async function openGates(session: Session, snapshot: Snapshot, record: TaskRecord, merged: Oid) {
  const { repo } = session;
  const base = await addBroughtCommits(session, snapshot, record.head, merged);
  if (await hasSameCode(session, snapshot, base, merged)) return record;
  const [tree, message] = [await repo.objects.resolveTree(merged), await readCommitMessage(repo, merged)];
  const head = base === snapshot.tip ? merged : await commitTree(repo, { tree, parents: [record.head, base], message });
  return { ...markAsAdded(record), base, head, results: {} };
}

export const markAsAdded = (record: TaskRecord): TaskRecord => ({ ...record, isAdded: true, reviewed: undefined });

/** Gives the parent's tip with the base's commits that `source` has. A conflict is settled as it is in `merged`. */
async function addBroughtCommits(session: Session, { tip, record }: Snapshot, source: Oid, merged: Oid): Promise<Oid> {
  const { repo } = session;
  const bases = await listBaseTips(session, record?.start);
  const brought = bases.length > 0 ? await findMergeBase(repo, source, ...bases) : undefined;
  if (!brought || (await isAncestor(repo, brought, tip))) return tip;
  const { tree, conflicts } = await mergeTrees(repo, tip, brought);
  const settled = await editTree(repo, tree, await readEntries(repo, merged, conflicts));
  return commitTree(repo, { tree: settled, parents: [tip, brought], message: await readCommitMessage(repo, merged) });
}
