import type { TaskRecord } from "../../core/records/index.ts";
import { createBatch, type Snapshot } from "../../core/rules/index.ts";
import { commitTree, type Oid } from "../../platform/git/index.ts";
import type { Session } from "../../store/index.ts";
import { listTaskStatuses } from "../gates/table.ts";
import type { MergeQueue } from "../merge-queue.ts";
import { applyWork } from "./merge.ts";

interface Stack {
  /** The parent's tip, with one commit on top of it for each task's own change. None of these commits lands. */
  commit: Oid;
  records: TaskRecord[];
}

export const formatStackSubject = ({ task }: TaskRecord): string => `Stand on ${task}`;

/** Puts the tasks' work on the parent's tip, in order. A conflict is noted in the merge queue, and gives undefined. */
export async function stackWork(
  session: Session,
  mergeQueue: MergeQueue,
  snapshot: Snapshot,
  tasks: readonly string[],
): Promise<Stack | undefined> {
  const records = tasks.flatMap((id) => snapshot.branches.get(id)?.record ?? []);
  let commit = snapshot.tip;
  for (const [index, record] of records.entries()) {
    const { tree, conflicts } = await applyWork(session, { ...snapshot, tip: commit }, record);
    if (conflicts.length > 0) return void mergeQueue.note(createBatch(snapshot, tasks.slice(0, index + 1)), "conflict");
    commit = await commitTree(session.repo, { tree, parents: [commit], message: formatStackSubject(record) });
  }
  return { commit, records };
}

/** Stacks the unlanded work that a task depends on. */
export async function stackFooting(session: Session, mergeQueue: MergeQueue, snapshot: Snapshot, id: string) {
  const { footing } = listTaskStatuses(snapshot).find(({ task }) => task.id === id) ?? {};
  const stack = await stackWork(session, mergeQueue, snapshot, footing?.tasks ?? []);
  return stack && { commit: stack.commit, standsOn: stack.records.map(({ task, head }) => ({ task, head })) };
}
