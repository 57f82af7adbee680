import { getTaskBranch } from "../../core/records/index.ts";
import { addSpend, type Snapshot, type TaskBranch } from "../../core/rules/index.ts";
import type { TurnResult } from "../../execution/index.ts";
import { findLocalBranch } from "../../platform/git/index.ts";
import { type Session, saveTask } from "../../store/index.ts";
import type { TurnRunner } from "../turns.ts";
import { getTurnStart, keepTurn } from "./keep-turn.ts";

// A killed run's turn is taken up when the next run reaches the same step. After advice or a skip, no run ever does.

/** Commits the cost and the files of a killed run's turn on this branch, and returns whether there was one. */
export async function collectOpenTurn(session: Session, turns: TurnRunner, snapshot: Snapshot, branch: TaskBranch) {
  const { record } = branch;
  const start = { ...getTurnStart(snapshot, branch), task: { id: record.task } };
  for (const role of ["implementer", "reviewer", "judge"] as const) {
    const keep = (turn: TurnResult) =>
      role === "implementer"
        ? keepTurn(session, snapshot, branch, turn)
        : saveTask(session, branch, addSpend(record, turn.spend));
    if (await turns.collect({ ...start, role }, keep)) return true;
  }
  return false;
}

/** A skipped task has no further step, and its branch is in no snapshot. */
export async function collectSkippedTurn(session: Session, turns: TurnRunner, snapshot: Snapshot): Promise<boolean> {
  for (const { task, stage } of snapshot.landed.values()) {
    if (stage !== "skipped" || snapshot.branches.has(task)) continue;
    const name = getTaskBranch(session.location.name, task);
    const ref = findLocalBranch(snapshot.refs, name);
    const record = ref && !ref.checkout && (await session.records.readRecordOfTask(ref.tip, task));
    if (!record) continue;
    const branch = { name, tip: ref.tip, local: true, record, edited: false, obstacle: undefined };
    if (await collectOpenTurn(session, turns, snapshot, branch)) return true;
  }
  return false;
}
