import { findPlannerTableProblems, type PlannerTable } from "../../core/plan/index.ts";
import type { PlanRecord } from "../../core/records/index.ts";
import { addRulings, type ReadySnapshot, type Replies, releaseHold, replySchemas } from "../../core/rules/index.ts";
import { editPlanRecord, formatNow, type Session } from "../../store/index.ts";
import { buildPlannerBrief } from "../briefs/planner.ts";
import { applyTurn, createPlanAssignment, type TurnRunner } from "../turns.ts";

/** One turn infers the dependencies that the format cannot state. */
export async function planTasks(session: Session, turns: TurnRunner, snapshot: ReadySnapshot): Promise<void> {
  const role = "planner";
  const prompt = await buildPlannerBrief(session, snapshot);
  await turns.take(createPlanAssignment(role, snapshot.tip, prompt), (turn) =>
    editPlanRecord(session, "Record the planner's table", ({ record }) => {
      const planned = applyTurn(record, turn, {
        reply: replySchemas[role],
        problem: (reply) => findPlannerTableProblems(snapshot.plan, toTable(reply)).join(" ") || undefined,
        apply: (charged, reply) => applyPlannerReply(charged, reply, formatNow(session)),
      });
      return planned.held === undefined ? planned : fallBackToDocumentOrder(planned, formatNow(session));
    }),
  );
}

const toTable = ({ tasks, manualCriteria }: Replies["planner"]): PlannerTable => ({
  tasks,
  manualCriteria: manualCriteria.map(({ id }) => id),
});

function applyPlannerReply(record: PlanRecord, reply: Replies["planner"], at: string): PlanRecord {
  const manual = reply.manualCriteria.map(({ id, ...reasons }) => ({ decision: `${id} is manual`, ...reasons }));
  return addRulings({ ...releaseHold(record), table: toTable(reply) }, "planner", at, [...manual, ...reply.rulings]);
}

function fallBackToDocumentOrder(record: PlanRecord, at: string): PlanRecord {
  const ruling = { decision: "Run the tasks in the plan's order", why: record.held ?? "", costIfWrong: "a slower run" };
  return addRulings({ ...releaseHold(record), table: { tasks: [], manualCriteria: [] } }, "landfall", at, [ruling]);
}
