import { steerTaskRecord, type TaskInProgress } from "../../core/rules/index.ts";
import type { Workspace } from "../../execution/index.ts";
import { type Session, saveTask } from "../../store/index.ts";
import { rescueInterruptedTurns } from "../work/rescue.ts";

/** Takes new advice into a task's record, so that its implementer has the next turn. */
export async function steerTask(session: Session, workspace: Workspace, subject: TaskInProgress) {
  const { snapshot, task, branch } = subject;
  // A turn from before the advice is committed first.
  if (await rescueInterruptedTurns(session, workspace, task.id)) return;
  await saveTask(session, branch, steerTaskRecord(snapshot, branch.record));
}
