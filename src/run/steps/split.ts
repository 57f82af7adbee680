import { buildSplit, findSplitProblems, readPlan, readPlanBody, type SplitSubject } from "../../core/plan/index.ts";
import {
  addRulings,
  appendLog,
  type ReadySnapshot,
  releaseHold,
  type SplitReply,
  splitReplySchema,
} from "../../core/rules/index.ts";
import { formatCount, LandfallError } from "../../lib/index.ts";
import { editParent, formatNow, recordTickedTasks, type Session } from "../../store/index.ts";
import { buildSplitBrief } from "../briefs/split.ts";
import { applyTurn, createPlanAssignment, type TurnRunner } from "../turns.ts";

/** One turn splits a free-form document into tasks, or says what an edit outside the tasks' lines means for them. */
export async function splitPlan(session: Session, turns: TurnRunner, snapshot: ReadySnapshot): Promise<void> {
  const { plan, files, tip, record } = snapshot;
  const document = readPlanBody(plan, files.get(plan.path) ?? "");
  const subject: SplitSubject = { plan, document, earlier: record.split };
  const assignment = createPlanAssignment("planner", tip, buildSplitBrief(session, snapshot, subject));

  let refusal: string | undefined;
  await turns.take({ ...assignment, reply: splitReplySchema }, (turn) =>
    editParent(session, (now) => {
      const planned = applyTurn(now.record, turn, {
        reply: splitReplySchema,
        problem: (reply) => findSplitProblems(subject, reply).join(" ") || undefined,
        apply(charged, reply) {
          const split = buildSplit(subject, reply);
          const entry = `The plan is split into ${formatCount(split.tasks.length, "task")}.`;
          const logged = appendLog({ ...releaseHold(charged), split }, entry);
          return addRulings(logged, "planner", formatNow(session), listDecisions(reply));
        },
      });
      // A hold would wait for `resolve`, and here the next run may simply try again.
      refusal = planned.failures.length > now.record.failures.length ? planned.held : undefined;
      const tasks = recordTickedTasks({ ...now, plan: readPlan(plan.path, now.files, planned) });
      const message = { type: "chore", subject: "Record the planner's split" } as const;
      return { message, record: refusal === undefined ? planned : releaseHold(planned), tasks };
    }),
  );
  if (refusal === undefined) return;
  const hint = "Run the same command to try again, or have a spec written from the document with `landfall spec`.";
  throw new LandfallError("person", `${plan.title} could not be split. ${refusal}`, hint);
}

function listDecisions({ reopen, drop, rulings }: SplitReply) {
  const why = "the plan no longer asks for it";
  return [
    ...reopen.map(({ id, why }) => ({ decision: `Reopen ${id}`, why, costIfWrong: "needless rework is paid for" })),
    ...drop.map((id) => ({ decision: `Drop ${id}`, why, costIfWrong: "its work is missing" })),
    ...rulings,
  ];
}
