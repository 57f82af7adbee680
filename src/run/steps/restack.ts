import { appendLog, type TaskInProgress, withdrawRound } from "../../core/rules/index.ts";
import { type Session, saveTask } from "../../store/index.ts";
import type { MergeQueue } from "../merge-queue.ts";
import { moveWork } from "../work/merge.ts";
import { stackFooting } from "../work/stack.ts";

/** Moves the own change of a task that was started ahead onto what its dependencies are now. It takes no turn. */
export async function restackTask(
  session: Session,
  mergeQueue: MergeQueue,
  { snapshot, task, branch }: TaskInProgress,
) {
  const stack = await stackFooting(session, mergeQueue, snapshot, task.id);
  if (!stack) return;
  // The tests may have failed for what a dependency has now fixed.
  const record = withdrawRound(branch.record);
  const moved = await moveWork(session, { ...snapshot, tip: stack.commit }, record, stack.standsOn);
  await saveTask(session, branch, appendLog(moved, "Moved onto its dependencies' new work."));
}
