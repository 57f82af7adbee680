import { type Finding, formatFinding, listOpenFindings } from "../../core/records/index.ts";
import { FINAL, findTaskRecord, type ResolveChoice, type Snapshot, type TaskStatus } from "../../core/rules/index.ts";
import type { PlanActivity } from "../common/plan-activity.ts";
import type { PlanStatus } from "../common/plan-status.ts";
import type { PlanReading } from "./plan-reader.ts";
import { SUBJECTS } from "./subjects.ts";

/** Something that waits for a person. */
export type InboxItem = Request & { subject: string };

type Request =
  | { kind: "draft" }
  | { kind: "budget"; budget: number; spent: number }
  | { kind: "question"; id: string; text: string; isStructural: boolean; criteria: string[]; holds: string[] }
  | { kind: "removed"; id: string; tests: string[] }
  | HeldItem;

interface HeldItem {
  kind: "held";
  id: string;
  title: string;
  /** Each open finding is a reason of its own. */
  reasons: string[];
  /** Only a person can do the task, so accepting it says that it is done. */
  isManual: boolean;
  hasFindings: boolean;
  choices: ResolveChoice[];
  /** The hint says what to do when no choice can release the task. */
  hint?: string;
}

/** There is no such command while a run would find nothing to do. */
export const findRunCommand = ({ next }: PlanStatus): string | undefined =>
  next.find((text) => text.startsWith("landfall run "));

/** Says what a plan's button can do, in its own view and in the list of all plans. */
export function describeControls({ snapshot, run, watch }: PlanReading, status: PlanStatus, { queue }: PlanActivity) {
  return {
    isBegun: snapshot.record !== undefined,
    isWatched: watch !== undefined,
    canStop: (run ?? watch) !== undefined,
    canStart: !run && !watch && !status.draft && findRunCommand(status) !== undefined,
    /** A plan is continued with its queue. Alone, it might be built without the work of the earlier plans. */
    queue: queue && !status.done ? { plans: queue.plans.map(({ path }) => path), inOrder: queue.inOrder } : null,
  };
}

/** Questions come before the approval that their answers may bear on. */
export function listInboxItems(status: PlanStatus, snapshot: Snapshot, all: TaskStatus[]): InboxItem[] {
  const listHeldBy = (question: string) =>
    all.filter(({ remedy }) => remedy?.kind === "answer" && remedy.question === question).map(({ task }) => task.id);
  const questions = status.questions.map(({ id, text, scope, criteria }): Request => {
    return { kind: "question", id, text, isStructural: scope === "structural", criteria, holds: listHeldBy(id) };
  });
  const { overBudget, budget, usd } = status.spend;
  const isStoppedByBudget = overBudget && findRunCommand(status) !== undefined;
  const requests: Request[] = [
    ...(isStoppedByBudget
      ? [{ kind: "budget" as const, budget: budget ?? 0, spent: status.spend.shared?.usd ?? usd ?? 0 }]
      : []),
    ...questions,
    ...(status.draft ? [{ kind: "draft" as const }] : []),
    ...all.flatMap((task) => describeHeldTask(snapshot, task)),
    ...describeHeldFinish(status, snapshot),
    ...status.removedCriteria.map(({ id, tests }): Request => ({ kind: "removed", id, tests })),
  ];
  return requests.map((request) => ({ ...request, subject: nameSubject(request) }));
}

function nameSubject(request: Request): string {
  if (!("id" in request)) return request.kind === "draft" ? SUBJECTS.spec : SUBJECTS.budget;
  return { question: SUBJECTS.question, removed: SUBJECTS.criterion, held: SUBJECTS.task }[request.kind](request.id);
}

function describeHeldTask(snapshot: Snapshot, { task, reason, remedy }: TaskStatus): HeldItem[] {
  if (remedy?.kind !== "resolve" && remedy?.kind !== "other") return [];
  const record = findTaskRecord(snapshot, task.id);
  const findings = record ? listOpenFindings(record) : [];
  const [reasons, hasFindings] = [splitReasons(reason, findings), findings.length > 0];
  const isManual = task.manual && !snapshot.branches.has(task.id);
  const held = { kind: "held" as const, id: task.id, title: task.title, reasons, isManual, hasFindings };
  return [remedy.kind === "other" ? { ...held, choices: [], hint: remedy.hint } : { ...held, choices: remedy.choices }];
}

function describeHeldFinish({ finish }: PlanStatus, { record }: Snapshot): HeldItem[] {
  if (finish.state !== "held" || !record) return [];
  const findings = listOpenFindings(record);
  const held = { reasons: splitReasons(finish.reason, findings), hasFindings: findings.length > 0, isManual: false };
  return [{ kind: "held", id: FINAL, title: "The whole branch", ...held, choices: finish.choices }];
}

/** A judge's reason quotes its findings one after another, and is split at each. Findings that it lacks are added. */
function splitReasons(reason: string, findings: Finding[]): string[] {
  const quotes = findings.map(formatFinding);
  const offsets = quotes.map((quote) => reason.indexOf(quote));
  const starts = [0, ...offsets.filter((offset) => offset > 0).sort((a, b) => a - b)];
  const parts = starts.map((start, i) => reason.slice(start, starts[i + 1]).trim());
  return [...parts, ...quotes.filter((quote) => !reason.includes(quote))];
}
