import { shortenOid } from "../../lib/index.ts";
import type { Plan, Question, Task } from "../plan/index.ts";
import { hasOpenFinding, listOpenFindings, type Requirements, type TaskRecord } from "../records/index.ts";
import { listUntakenAdvice, needsSteering } from "./advice.ts";
import { describeWaitForBase } from "./baseline.ts";
import { addDependencies, type Footing, isSettled, postpone } from "./dependencies.ts";
import type { GateRule } from "./gates.ts";
import { describeBindingChange, isToBeRedone } from "./impact.ts";
import {
  describeNewRequirements,
  isOpenQuestion,
  isOutdated,
  listTaskQuestions,
  readRequirements,
} from "./requirements.ts";
import { deriveNextStep, type NextStep } from "./rounds.ts";
import type { Remedy, ResolveChoice, Snapshot, TaskBranch } from "./snapshot.ts";
import type { TaskStep } from "./steps.ts";

export type TaskState = "waiting" | "ready" | "started" | "held" | "landed" | "stale" | "skipped";

export type StatusFacts = Pick<Snapshot, "plan" | "landed" | "branches" | "diverged" | "unmet"> &
  Partial<Pick<Snapshot, "record">>;

export interface TaskStatus {
  task: Task;
  state: TaskState;
  reason: string;
  /** The task's next step, once a job is free. One "impact" step serves all the tasks that need it. */
  next?: TaskStep | "impact" | "land";
  /** The gates that its work has passed, as has all the work under it. Such work is in the merge queue. */
  passed?: "quick" | "all" | undefined;
  footing?: Footing | undefined;
  /** The task waits only for work that it could begin on top of. */
  mayStartAhead?: boolean;
  /** The task was started ahead, and can do no more until its dependencies have moved on. */
  waitsAhead?: boolean;
  remedy?: Remedy;
  /** The ids of the open questions that let the task work for now, and will hold it before it lands. */
  pending?: string[];
}

/** Derives the status of each of the plan's tasks, in their order, and then of any fix wave, sync or change in progress. */
export function deriveTaskStatuses(facts: StatusFacts, gates: readonly GateRule[]): TaskStatus[] {
  const own = listAllTasks(facts).map((task) => deriveOwnStatus(facts, task, gates));
  const forBase = describeWaitForBase(facts, own);
  return addDependencies(facts, own)
    .map((status) => (forBase && status.next === "begin" ? postpone(status, forBase) : status))
    .map((status) => notePendingQuestions(facts, status));
}

function notePendingQuestions({ plan, branches }: StatusFacts, status: TaskStatus): TaskStatus {
  const { task, state, reason } = status;
  if (isSettled(status) || state === "held") return status;
  const open = listTaskQuestions(plan, task, branches.get(task.id)?.record).filter(isOpenQuestion);
  if (open.length === 0) return status;
  const questions = open.map(({ id, text }) => `${id}: ${text}`).join(" ");
  const pending = open.map(({ id }) => id);
  return { ...status, pending, reason: `${reason.replace(/\.$/, "")}; will be held by ${questions}` };
}

export function listAllTasks({ plan, branches }: StatusFacts): Task[] {
  const records = [...branches.values()].map(({ record }) => record);
  const extra = records.filter(({ kind }) => kind === "wave" || kind === "sync" || kind === "change");
  return [...plan.tasks, ...extra.map(({ task, title }) => createExtraTask(task, title))];
}

export const nameSyncTask = (commit: string): string => `sync-${shortenOid(commit)}`;

/** Creates a task that the plan does not have. Its findings say what there is to do. */
export function createExtraTask(id: string, title: string): Task {
  const nothing = { dependsOn: [], criteria: [], cites: [], files: [], documents: [], items: [] };
  return { id, title, text: "", line: 0, done: false, manual: false, ...nothing };
}

/** Derives a task's status before its dependencies are considered. */
function deriveOwnStatus(facts: StatusFacts, task: Task, gates: readonly GateRule[]): TaskStatus {
  const { plan, diverged } = facts;
  if (diverged?.landed.includes(task.id)) {
    const remedy: Remedy = { kind: "other", hint: diverged.remedy };
    return { task, state: "held", reason: `it has landed on ${diverged.name}`, remedy };
  }
  const sync = [...facts.branches.values()].find(({ brings }) => brings?.includes(task.id));
  if (sync) return { task, state: "waiting", reason: `has landed elsewhere, and comes with ${sync.record.task}` };
  const branch = facts.branches.get(task.id);
  if (branch) return deriveStartedStatus(facts, task, branch, gates);

  const record = facts.landed.get(task.id);
  if (record?.stage === "skipped") return { task, state: "skipped", reason: "skipped by a person" };
  if (!record && task.done) return deriveTickedStatus(task);
  if (!record) return deriveUnstartedStatus(plan, { task, state: "ready", reason: "can start" });

  const built = addMovedCriteria(record, task, facts.landed);
  const changed = describeNewRequirements(plan, built, readRequirements(plan, task));
  if (record.kind === "ticked" && !task.done) changed.push("It is no longer ticked in the plan.");
  if (listUntakenAdvice(facts, task.id).length > 0) changed.push("It has new advice.");
  const complete: TaskStatus = { task, state: "landed", reason: "its record is complete and matches the plan" };
  const current = record.kind === "ticked" ? deriveTickedStatus(task) : complete;
  const bindingChange = current.state === "skipped" ? [] : describeBindingChange(plan, record);
  const reason = [...changed, ...bindingChange].join(" ");
  if (reason === "") return current;
  const isRedone = changed.length > 0 || isToBeRedone(plan, record);
  if (isRedone) return deriveUnstartedStatus(plan, { task, state: "stale", reason });
  return { task, state: "stale", reason: `${reason} One turn will decide whether it is redone.`, next: "impact" };
}

/** A task with nothing left to do has either been done or is not asked for. */
export function deriveTickedStatus(task: Task): TaskStatus {
  const isExcused = task.items.length > 0 && task.items.every(({ done, excused }) => excused && !done);
  if (isExcused) return { task, state: "skipped", reason: "marked optional, deferred or cancelled in the plan" };
  return { task, state: "landed", reason: "ticked in the plan" };
}

/** A criterion that another task has landed with asks nothing new of the task that it is moved to. */
function addMovedCriteria({ requirements }: TaskRecord, task: Task, landed: Snapshot["landed"]): Requirements {
  const moved = task.criteria.filter((id) => !requirements.criteria.some((own) => own.id === id));
  if (moved.length === 0) return requirements;
  const complete = [...landed.values()].filter(({ stage }) => stage === "complete");
  const elsewhere = complete.flatMap((other) => other.requirements.criteria);
  return { ...requirements, criteria: [...requirements.criteria, ...elsewhere.filter(({ id }) => moved.includes(id))] };
}

function deriveUnstartedStatus(plan: Plan, status: TaskStatus): TaskStatus {
  const { task } = status;
  if (task.manual) return holdForDecision(task, "only a person can do it", ["accept", "skip"]);
  const open = listTaskQuestions(plan, task, undefined).filter(isOpenQuestion);
  if (open[0] && !hasUnquestionedCriteria(task, open)) return holdForAnswer(task, open[0]);
  const structural = findStructuralQuestion(plan);
  return structural ? postpone(status, `waits for the answer to ${structural.id}`) : { ...status, next: "begin" };
}

function deriveStartedStatus(
  facts: StatusFacts,
  task: Task,
  branch: TaskBranch,
  gates: readonly GateRule[],
): TaskStatus {
  const { plan } = facts;
  const { record, edited, obstacle } = branch;
  const continueWith = (next: TaskStep | NextStep, reason: string): TaskStatus => ({
    task,
    state: "started",
    reason,
    next,
  });
  if (obstacle) return { task, state: "held", reason: obstacle.cause, remedy: { kind: "other", hint: obstacle.hint } };
  if (edited) return continueWith("adopt", "someone committed to its branch, so it is verified and reviewed again");
  if (isOutdated(plan, task, record)) return continueWith("amend", "the plan has changed since it was briefed");
  if (needsSteering(facts, record)) return continueWith("steer", "it has new advice for its implementer");
  if (record.held !== undefined) {
    const findings = listOpenFindings(record);
    const hasNothing = record.stage === "implement" && record.head === record.base && findings.length === 0;
    const isAcceptable = !hasNothing && findings.every(({ parkable }) => parkable);
    return holdForDecision(task, record.held, isAcceptable ? ["retry", "accept", "skip"] : ["retry", "skip"]);
  }

  const open = listTaskQuestions(plan, task, record).filter(isOpenQuestion);
  const canGoOn = record.stage === "implement" && hasUnquestionedCriteria(task, open);
  if (open[0] && !canGoOn) return holdForAnswer(task, open[0]);
  const step = deriveNextStep(record, gates);
  const structural = findStructuralQuestion(plan);
  // The answer may be in the very commit that a sync brings.
  if (structural && step === "land" && record.kind !== "sync") return holdForAnswer(task, structural);

  return { ...continueWith(step, describeProgress(step, record)), passed: findPassed(step, record, gates) };
}

function findPassed(step: NextStep, record: TaskRecord, gates: readonly GateRule[]): TaskStatus["passed"] {
  if (step === "land") return "all";
  const isPastQuickGates = gates.every((gate) => gate.step !== "verify" || !hasOpenFinding(record, gate.name));
  return (step === "prove" || step === "review") && isPastQuickGates ? "quick" : undefined;
}

function describeProgress(step: NextStep, { round, draftOn }: TaskRecord): string {
  const during = round > 0 ? `fix round ${round}: ` : "";
  if (step === "implement")
    return `${during}the implementer's turn is next${draftOn ? ", from the files that were kept" : ""}`;
  if (step === "verify") return `${during}the implementer's work is committed, and the tests are next`;
  if (step === "prove") return `${during}its tests pass, and red first and the mutants are next`;
  if (step === "review") return `${during}its tests pass, and the review is next`;
  return step === "judge" ? `${during}the judge is next` : "tested and reviewed, with only the merge queue left";
}

/** Whether the open questions leave any of the task to be done meanwhile. */
function hasUnquestionedCriteria(task: Task, open: Question[]): boolean {
  const concernsAll = open.some(({ scope, criteria }) => scope === "structural" || criteria.length === 0);
  return !concernsAll && task.criteria.some((id) => !open.some(({ criteria }) => criteria.includes(id)));
}

function findStructuralQuestion(plan: Plan): Question | undefined {
  return plan.questions.find((question) => question.scope === "structural" && isOpenQuestion(question));
}

function holdForDecision(task: Task, reason: string, choices: ResolveChoice[]): TaskStatus {
  return { task, state: "held", reason, remedy: { kind: "resolve", choices } };
}

function holdForAnswer(task: Task, { id, text }: Question): TaskStatus {
  return { task, state: "held", reason: `${id}: ${text}`, remedy: { kind: "answer", question: id } };
}
