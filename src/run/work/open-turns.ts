import { isDone, listProtectedPaths, type Snapshot, STEPS, type Step } from "../../core/rules/index.ts";
import type { OpenTurn, TurnResult } from "../../execution/index.ts";
import { type Session, TaskObstructed } from "../../store/index.ts";
import { listTaskStatuses } from "../gates/table.ts";
import type { TurnRunner } from "../turns.ts";
import { keepLeftTurn } from "./keep-turn.ts";
import { readBranchAt, recordLateSpend } from "./late-spend.ts";

// A killed run's turn is taken up when the next run reaches the same step. After advice, a skip, a retry or an edit, no
// run ever does, so the turn is collected: it is stopped, and its cost and its files are committed.

interface Steps {
  running: readonly Step[];
  /** The steps that are about to start. */
  wanted: readonly Step[];
}

/** Whether no step will take the turn up. It has to be collected before another step moves its task's branch. */
export function isPassedOver(snapshot: Snapshot, { role, key, task }: OpenTurn, { running, wanted }: Steps): boolean {
  const isOwn = (step: Step) => step.task?.id === task?.id;
  if (running.some(isOwn)) return false;
  if (!task) {
    // Until the plan is done, a later step may ask for any turn about the whole plan.
    const isOver = !wanted.some(isOwn) && isDone(snapshot, listTaskStatuses(snapshot), undefined);
    return isOver || !snapshot.record;
  }
  const branch = snapshot.branches.get(task.id);
  if (branch?.obstacle) return false;
  return branch?.tip !== key || wanted.some((step) => isOwn(step) && STEPS[step.kind].role !== role);
}

export async function collectOpenTurn(session: Session, turns: TurnRunner, snapshot: Snapshot, turn: OpenTurn) {
  const { role, key, task } = turn;
  const start = task && role === "implementer" ? await readBranchAt(session, task.id, key) : undefined;
  const work = { commit: start?.record.head ?? snapshot.tip, protectedPaths: listProtectedPaths(snapshot) };
  const keep = (result: TurnResult) =>
    start ? keepLeftTurn(session, snapshot, start, result) : recordLateSpend(session, task?.id, result.spend);
  await turns.collect({ ...turn, ...work }, keep).catch((error) => {
    // A person has a skipped task's branch checked out, so its turn stays open for a later run.
    if (!(error instanceof TaskObstructed)) throw error;
  });
}
