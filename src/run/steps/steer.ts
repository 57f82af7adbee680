import { steerTaskRecord, type TaskInProgress } from "../../core/rules/index.ts";
import { type Session, saveTask } from "../../store/index.ts";
import { collectOpenTurn } from "../work/open-turns.ts";
import { rescueInterruptedTurns } from "../work/rescue.ts";
import type { ImplementingTools } from "./implement.ts";

/** Takes new advice into a task's record, so that its implementer has the next turn. */
export async function steerTask(session: Session, { turns, workspace }: ImplementingTools, subject: TaskInProgress) {
  const { snapshot, task, branch } = subject;
  // A turn from before the advice is committed first.
  if (await rescueInterruptedTurns(session, workspace, task.id)) return;
  if (await collectOpenTurn(session, turns, snapshot, branch)) return;
  await saveTask(session, branch, steerTaskRecord(snapshot, branch.record));
}
