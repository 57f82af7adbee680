import type { NewFinding, TaskRecord } from "../../core/records/index.ts";
import {
  attributeFaults,
  listOwnPaths,
  listWorkParents,
  raiseFindings,
  type Snapshot,
} from "../../core/rules/index.ts";
import { formatList } from "../../lib/index.ts";
import {
  applyChange,
  commitTree,
  digestTreeWithout,
  isUnder,
  mergeTrees,
  type Oid,
  readEntries,
} from "../../platform/git/index.ts";
import { editProjectTree, formatEdits, mergeOwnFiles, type Session, wordWorkMessage } from "../../store/index.ts";
import { conflictMarkersGate } from "../gates/conflict-markers.ts";

export interface ParentMerge {
  /** This commit has the work and the parent's tip in its history, and markers where they conflict. */
  commit: Oid;
  conflicts: string[];
}

/** Gives the tree of the snapshot's tip with the task's own change, and markers where they conflict. */
export async function applyWork(session: Session, snapshot: Snapshot, record: TaskRecord) {
  const { kind, head, base } = record;
  const { repo } = session;
  const { tip } = snapshot;
  const isTrivial = head === base || (base === tip && kind !== "sync");
  if (isTrivial) return { tree: await repo.objects.resolveTree(head === base ? tip : head), conflicts: [] };

  const merge = kind === "sync" ? await mergeTrees(repo, head, tip) : await applyChange(repo, record, tip);
  const own = merge.conflicts.filter((path) => isUnder(path, listOwnPaths(snapshot)));
  const byEntry =
    kind === "sync" ? await formatEdits(session, snapshot, await mergeOwnFiles(session, snapshot, head)) : [];
  const edits = new Map([...(await readEntries(repo, tip, own)), ...byEntry]);
  const tree = await editProjectTree(repo, merge.tree, edits);
  return { tree, conflicts: merge.conflicts.filter((path) => !edits.has(path)) };
}

export async function mergeWithParent(session: Session, snapshot: Snapshot, record: TaskRecord): Promise<ParentMerge> {
  const { task, head, base } = record;
  const { repo } = session;
  const { tip, plan } = snapshot;
  if (head === base) return { commit: tip, conflicts: [] };
  const { tree, conflicts } = await applyWork(session, snapshot, record);
  if (base === tip && tree === (await repo.objects.readCommit(head)).tree) return { commit: head, conflicts };
  const message = await wordWorkMessage(session, plan, { type: "chore", subject: `Merge the parent into ${task}` });
  return { commit: await commitTree(repo, { tree, parents: [head, tip], message }), conflicts };
}

export function listConflictFindings({ conflicts }: ParentMerge, other = "the parent"): NewFinding[] {
  const text = `The merge with ${other} conflicts in ${formatList(conflicts, 20)}.`;
  return conflicts.length > 0 ? attributeFaults(conflictMarkersGate, [{ text }]) : [];
}

export async function hasSameCode({ repo }: Session, snapshot: Snapshot, a: Oid, b: Oid): Promise<boolean> {
  const digestCode = (commit: Oid) => digestTreeWithout(repo, commit, listOwnPaths(snapshot));
  return (await digestCode(a)) === (await digestCode(b));
}

/** Work that goes back to the implementer after a wait gets what has landed meanwhile, which may be what it lacked. */
export async function catchUpWithParent(session: Session, snapshot: Snapshot, record: TaskRecord): Promise<TaskRecord> {
  // Work that stands on unlanded work is moved by a step of its own, since the parent lacks what it needs.
  const isAhead = record.standsOn.some(({ task }) => snapshot.branches.has(task));
  return record.stage !== "implement" || isAhead ? record : moveWork(session, snapshot, record, []);
}

/** Moves the task's own change onto the snapshot's tip. A conflict gets a turn that is not a round. */
export async function moveWork(
  session: Session,
  snapshot: Snapshot,
  record: TaskRecord,
  standsOn: TaskRecord["standsOn"],
): Promise<TaskRecord> {
  const { tip } = snapshot;
  // The gates learn what is proven from `standsOn` and the base's records, so a dependency has to stay in one of them.
  const keepsFooting = record.standsOn.every((old) => standsOn.some(({ task }) => task === old.task));
  if (keepsFooting && (await hasSameCode(session, snapshot, record.base, tip))) return { ...record, standsOn };
  const merged = await mergeWithParent(session, snapshot, record);
  const findings = listConflictFindings(merged, standsOn.length > 0 ? "its dependencies' new work" : undefined);
  const moved = { ...record, head: merged.commit, base: tip, standsOn };
  if (!record.draftOn && findings.length === 0) return moved;
  const draftOn = [...listWorkParents(record), tip];
  const { tree } = await session.repo.objects.readCommit(merged.commit);
  const head = await commitTree(session.repo, { tree, parents: draftOn, message: "Draft" });
  return raiseFindings({ ...moved, head, draftOn, stage: findings.length > 0 ? "implement" : record.stage }, findings);
}
