import { shortHash } from "../../lib/index.ts";
import { type Advice, ledgerLine, type PlanRecord, type Ruling, type TaskRecord } from "../records/index.ts";
import { REVIEW } from "./findings.ts";
import { appendLog } from "./record-updates.ts";
import type { Snapshot } from "./snapshot.ts";

// Advice is committed in the plan's record, so it never races with a task's own commits, and a landing has to see it.
// A task takes it up as a ruling, which then stays through every round and rework.

type AdviceFacts = Pick<Snapshot, "plan" | "landed" | "branches"> & Partial<Pick<Snapshot, "record">>;

export function addAdvice(record: PlanRecord, task: string, text: string, at: string): PlanRecord {
  const advice = [...record.advice, { id: shortHash([task, at, record.advice.length]), task, text, at }];
  return { ...record, advice, ledger: [...record.ledger, ledgerLine.advice(task, text)] };
}

/** Lists the advice that a task's newest record has not taken up, with that for any task that was joined to it. */
export function listUntakenAdvice({ plan, record, landed, branches }: AdviceFacts, task: string): Advice[] {
  if (!record?.advice.length) return [];
  const joins = record.table?.tasks.find(({ id }) => id === task)?.joins ?? [];
  const ids = [task, ...joins.filter((joined) => !plan.tasks.some(({ id }) => id === joined))];
  const { rulings = [] } = branches.get(task)?.record ?? landed.get(task) ?? {};
  return record.advice.filter((advice) => ids.includes(advice.task) && !rulings.some((r) => r.advice === advice.id));
}

/** Whether a task in progress has to go back to its implementer for advice. */
export function needsSteering(facts: AdviceFacts, { task, hasNewAdvice, stage }: TaskRecord): boolean {
  return listUntakenAdvice(facts, task).length > 0 || (hasNewAdvice === true && stage !== "implement");
}

/** Advice is a ruling from the moment that it is given. */
export function listUntakenRulings(facts: AdviceFacts, tasks: readonly string[]) {
  return tasks.map((task) => ({ task, rulings: listUntakenAdvice(facts, task).map(toAdviceRuling) }));
}

function toAdviceRuling({ id, text, at }: Advice): Ruling {
  const costIfWrong = "the task is built the wrong way";
  return { decision: "Follow this advice", why: text, costIfWrong, by: "person", at, advice: id };
}

export const isAdvice = ({ advice }: Ruling): boolean => advice !== undefined;

/** Advice may change the verdict on code that stays as it is, so the whole change is reviewed again. */
export function takeAdvice(record: TaskRecord, advice: readonly Advice[]): TaskRecord {
  if (advice.length === 0) return record;
  const { [REVIEW.name]: _, ...results } = record.results;
  const rulings = [...record.rulings, ...advice.map(toAdviceRuling)];
  const told: TaskRecord = { ...record, rulings, results, reviewed: undefined, hasNewAdvice: true };
  return appendLog(told, ...advice.map(({ text }) => `Advice: ${text}`));
}
