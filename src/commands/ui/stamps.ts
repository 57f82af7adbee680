import type { Question } from "../../core/plan/index.ts";
import { FINAL, findTaskRecord, hasNote } from "../../core/rules/index.ts";
import { formatDollars, groupBy, LandfallError, shortHash, truncate } from "../../lib/index.ts";
import { buildPlanStatus, type PlanStatus } from "../common/plan-status.ts";
import type { PlanReading } from "./plan-reader.ts";
import { SUBJECTS } from "./subjects.ts";

/** What a person goes by when they decide on a subject. A subject's stamp is a hash of its facts. */
interface Standing {
  facts: unknown;
  describe(): string;
}

const MAX_QUOTE_LENGTH = 300;

export class OutdatedDecisionError extends LandfallError {
  constructor(undone: "done" | "started", change: string) {
    super(
      "person",
      `Nothing was ${undone}, since this page was out of date. ${change}`,
      "Look again, and then decide.",
    );
  }
}

/** The page sends a subject's stamp back with a decision on it. */
export function listStamps(reading: PlanReading, status: PlanStatus): Record<string, string> {
  return Object.fromEntries([...listStandings(reading, status)].map(([subject, now]) => [subject, toStamp(now)]));
}

/** A subject that is gone is left to the command, which says so. */
export function requireStamp(reading: PlanReading, subject: string, stamp: string): void {
  const now = listStandings(reading, buildPlanStatus(reading.snapshot, reading.store, reading.cwd)).get(subject);
  if (now && toStamp(now) !== stamp) throw new OutdatedDecisionError("done", now.describe());
}

const toStamp = ({ facts }: Standing) => shortHash(JSON.stringify(facts));

const quote = (text: string) => `“${truncate(text, MAX_QUOTE_LENGTH)}”`;

function listStandings({ snapshot, run, watch }: PlanReading, status: PlanStatus): Map<string, Standing> {
  const live = watch ?? run;
  const { plan, files, record } = snapshot;
  const { budget } = status.spend;
  const describeSpec = () => (plan.draft ? "The spec's text has changed." : "The spec has been approved.");
  const describeBudget = () => `The budget ${budget === null ? "is lifted" : `is now ${formatDollars(budget)}`}.`;
  const describeRun = () => (live ? "Another run has started." : "The run has ended.");
  const decided = groupBy(
    status.rulings.filter(({ by }) => by === "person"),
    ({ task }) => task,
  );
  const tasks = status.tasks.map((task) => {
    const standing = assessWork(task.id, task, findTaskRecord(snapshot, task.id)?.head, decided.get(task.id));
    return [SUBJECTS.task(task.id), standing] as const;
  });
  const finish = assessWork("The whole-branch review", status.finish, record?.finish?.reviewed, decided.get(null));
  return new Map<string, Standing>([
    [SUBJECTS.spec, { facts: [...files], describe: describeSpec }],
    [SUBJECTS.budget, { facts: budget, describe: describeBudget }],
    [SUBJECTS.run, { facts: live?.since ?? null, describe: describeRun }],
    [SUBJECTS.task(FINAL), finish],
    ...tasks,
    ...plan.questions.map((question) => [SUBJECTS.question(question.id), assessQuestion(question)] as const),
  ]);
}

const AT_REST = ["held", "landed", "skipped"];

/** Work that is under way keeps its stamp from step to step, or nobody could be quick enough to steer it. */
function assessWork(
  name: string,
  { state, reason }: { state: string; reason: string },
  head: string | undefined,
  decided: PlanStatus["rulings"] = [],
): Standing {
  function describe() {
    const last = decided.at(-1);
    const note = last && hasNote(last) ? `: ${quote(last.why)}` : "";
    const now = `${name} is now ${state}${state === "held" ? `: ${quote(reason)}` : ""}.`;
    return last ? `${now} The last decision on it was ${quote(last.decision)}${note}.` : now;
  }
  return { facts: [decided.length, decided.at(-1)?.at, AT_REST.includes(state) && [state, reason, head]], describe };
}

function assessQuestion({ id, text, answer }: Question): Standing {
  const describe = () => (answer ? `${id} has been answered: ${quote(answer)}` : `${id} now asks: ${quote(text)}`);
  return { facts: [text, answer], describe };
}
