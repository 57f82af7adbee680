import type { PlanRecord, TaskRecord } from "../../core/records/index.ts";
import {
  addRulings,
  addSpend,
  applyVerdict,
  findImpactProblem,
  type ImpactReply,
  impactReplySchema,
  MAX_TRIES,
  type ReadySnapshot,
  readVerdicts,
  summarizeVerdicts,
} from "../../core/rules/index.ts";
import type { TurnResult } from "../../execution/index.ts";
import { shortHash, truncate } from "../../lib/index.ts";
import { editParent, formatNow, type Session } from "../../store/index.ts";
import { buildImpactBrief } from "../briefs/judge.ts";
import { listTaskStatuses } from "../gates/table.ts";
import { type Assignment, readTurn, type TurnRunner } from "../turns.ts";

/** One turn is shown how the text that binds every task has changed, and names the landed tasks to redo. */
export async function assessImpact(session: Session, turns: TurnRunner, snapshot: ReadySnapshot): Promise<void> {
  const { plan, landed, record } = snapshot;
  const unjudged = listTaskStatuses(snapshot).filter(({ next }) => next === "impact");
  const asked = unjudged.flatMap(({ task }) => landed.get(task.id) ?? []);
  const key = shortHash(["impact", plan.binding, snapshot.code, record.turns.length]);
  const prompt = await buildImpactBrief(session, snapshot, asked);
  const assignment: Assignment = {
    role: "judge",
    duty: "impact",
    key,
    commit: snapshot.tip,
    prompt,
    reply: impactReplySchema,
  };

  await turns.take(assignment, (turn) =>
    editParent(session, (now) => {
      const { charged, verdicts } = readOutcome(snapshot, now.record, asked, turn);
      // A task that has been redone or skipped meanwhile is no longer the work that was judged.
      const tasks = verdicts.flatMap((verdict) => {
        const present = now.landed.get(verdict.task);
        const isSame = present && present.generation === landed.get(verdict.task)?.generation;
        return isSame ? applyVerdict(present, verdict, plan.binding) : [];
      });
      const by = charged.impactFailures.length < MAX_TRIES ? "judge" : "landfall";
      const rulings = summarizeVerdicts(verdicts);
      const decided = addRulings({ ...charged, impactFailures: [] }, by, formatNow(session), rulings);
      const subject = "Record what the plan's change reopens";
      return { message: { type: "chore", subject }, record: verdicts.length > 0 ? decided : charged, tasks };
    }),
  );
}

/** There are no verdicts while the turn is to be tried again. Once its tries are used up, every task is redone. */
function readOutcome({ plan }: ReadySnapshot, record: PlanRecord, asked: TaskRecord[], turn: TurnResult) {
  const ids = asked.map(({ task }) => task);
  const problem = (reply: ImpactReply) => findImpactProblem(plan, reply);
  const { reply, failure } = readTurn(turn, { reply: impactReplySchema, problem });
  const impactFailures = [...record.impactFailures, ...(failure === undefined ? [] : [truncate(failure, 1000)])];
  const charged = { ...addSpend(record, turn.spend), impactFailures };
  if (reply) return { charged, verdicts: readVerdicts(ids, reply) };
  const why = `The judge failed ${MAX_TRIES} times to say whether the change concerns it.`;
  return { charged, verdicts: impactFailures.length < MAX_TRIES ? [] : ids.map((task) => ({ task, redo: true, why })) };
}
