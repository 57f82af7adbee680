import { isOverBudget, steerTaskRecord, type TaskInProgress } from "../../core/rules/index.ts";
import { type Session, saveTask } from "../../store/index.ts";
import { rescueInterruptedTurns } from "../work/rescue.ts";
import { type ImplementingTools, implementTask } from "./implement.ts";

/** Takes new advice into a task's record, so that its implementer has the next turn. */
export async function steerTask(session: Session, tools: ImplementingTools, subject: TaskInProgress): Promise<void> {
  const { snapshot, task, branch } = subject;
  // A turn from before the advice is committed first. One that is still with a worker is rejoined, and then stopped.
  if (await rescueInterruptedTurns(session, tools.workspace, task.id)) return;
  const mayRejoin = tools.turns.isOpen("implementer", branch.tip) && !isOverBudget(snapshot);
  if (mayRejoin) return implementTask(session, tools, subject);
  await saveTask(session, branch, steerTaskRecord(snapshot, branch.record));
}
