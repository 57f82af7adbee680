import { needsPlannerTable } from "../plan/index.ts";
import type { Role } from "../records/index.ts";
import { type Budget, isSameBudget } from "./budget.ts";
import { isSettled } from "./dependencies.ts";
import { deriveFinishStatus, listTasksDueForRequests } from "./finish.ts";
import type { TestedBatch } from "./merge-queue.ts";
import type { TaskPolicy } from "./rounds.ts";
import { type Limits, scheduleTasks } from "./schedule.ts";
import { isOverBudget, isReady, type Snapshot } from "./snapshot.ts";
import { isPaidStep, type PlanStep, STEPS, type Step, type StepKind } from "./steps.ts";
import { deriveTaskStatuses, type TaskStatus } from "./task-status.ts";

export interface RunSettings extends Limits {
  /** The only tasks to work on. No whole-branch review follows them. */
  only: readonly string[] | undefined;
  /** A hash of the setup, check and test commands. */
  commands: string;
  policy: TaskPolicy;
  /** The budget in dollars. Null lifts the recorded budget, and undefined leaves it as it is. */
  budget?: number | null | undefined;
  /** The other plans that share `budget`. */
  budgetWith?: Budget["budgetWith"];
  /**
   * While the plan is a draft, a run waits for its approval. A sync builds nothing of the plan, so it may go on. A watch
   * ends the loop, and waits between its polls.
   */
  onDraft?: "go on" | "end";
}

/** What only the running process knows. None of it has to survive a kill. */
export interface RunActivity {
  running: readonly Step[];
  /** The roles whose agent is waiting for a rate or usage limit to end. */
  pausedRoles: readonly Role[];
  /** The batches that the merge queue has tested. */
  tested: readonly TestedBatch[];
}

/** Chooses the steps to start now, beside those that are running. */
export function decide(snapshot: Snapshot, activity: RunActivity, settings: RunSettings): Step[] {
  const { running, pausedRoles, tested } = activity;
  if (running.some(({ kind }) => STEPS[kind].exclusive)) return [];
  const isBudgetSpent = isOverBudget(snapshot);
  const canAfford = (kind: StepKind) =>
    !pausedRoles.some((role) => role === STEPS[kind].role) && !(isBudgetSpent && isPaidStep(kind));
  const statuses = deriveTaskStatuses(snapshot, settings.policy.gates);
  const selected = selectTasks(snapshot, statuses, settings.only);
  const { planSteps, letsTasksGoOn } = listPlanSteps(snapshot, statuses, running, settings);

  // The plan has one step of each kind at a time, and lands one batch at a time.
  const isNew = ({ kind }: Step) => !running.some((other) => other.kind === kind);
  const steps: Step[] = [];
  for (const step of planSteps.filter((wanted) => isNew(wanted) && canAfford(wanted.kind))) {
    const turns = [...running, ...steps].filter(({ kind }) => isPaidStep(kind));
    if (!STEPS[step.kind].role || turns.length < settings.jobs) steps.push(step);
  }
  if (!letsTasksGoOn || !isReady(snapshot)) return steps;
  // On a broken base every task would fix it in its own way, so one task goes first.
  const isBroken = snapshot.record.baseline?.broken !== undefined;
  const first = isBroken ? selected.filter(({ state }) => state === "started") : [];
  const limits = { ...settings, jobs: isBroken ? 1 : settings.jobs };
  const work = { snapshot, statuses: first.length > 0 ? first : selected, running: [...running, ...steps] };
  const taskSteps = scheduleTasks({ ...limits, ...work, tested, canAfford });
  return [...steps, ...taskSteps.filter((step) => step.kind !== "land" || isNew(step))];
}

/** Whether a run could still start a step, if need be after waiting for a limit to end. */
export const hasWorkLeft = (snapshot: Snapshot, tested: RunActivity["tested"], settings: RunSettings): boolean =>
  decide(snapshot, { running: [], pausedRoles: [], tested }, settings).length > 0;

/** Whether all that was asked for has landed and, for a whole plan, its review is closed. */
export function isDone(snapshot: Snapshot, statuses: TaskStatus[], only: RunSettings["only"]): boolean {
  if (awaitsSplit(snapshot, only)) return false;
  if (only) return selectTasks(snapshot, statuses, only).every(isSettled);
  return statuses.every(isSettled) && deriveFinishStatus(snapshot).state === "closed";
}

/** A sync selects none of the plan's tasks, so it does not wait for the planner. */
function awaitsSplit({ plan }: Snapshot, only: RunSettings["only"]): boolean {
  return plan.needsSplit === true && (!only || plan.tasks.some(({ id }) => only.includes(id)));
}

/** A task that the planner has joined to another is selected by either id. */
export function selectTasks({ record }: Snapshot, statuses: TaskStatus[], only: RunSettings["only"]): TaskStatus[] {
  if (!only) return statuses;
  const leaders = record?.table?.tasks.filter(({ joins }) => joins.some((id) => only.includes(id))) ?? [];
  return statuses.filter(({ task }) => only.includes(task.id) || leaders.some(({ id }) => id === task.id));
}

/** Lists the steps that the plan as a whole is due. Most of them have to be over before any task goes on. */
function listPlanSteps(snapshot: Snapshot, statuses: TaskStatus[], running: readonly Step[], settings: RunSettings) {
  const { only, budget, budgetWith } = settings;
  const first = (...kinds: PlanStep[]) => ({ planSteps: kinds.map((kind): Step => ({ kind })), letsTasksGoOn: false });
  if (snapshot.parent === "uncut") return isDone(snapshot, statuses, only) ? first() : first("baseline");
  if (!isReady(snapshot)) return first("take");
  const { record, plan } = snapshot;
  if (record.baseline?.commands !== settings.commands) return first("baseline");
  const requests: PlanStep[] = listTasksDueForRequests(snapshot).length > 0 ? ["requests"] : [];
  if (isDone(snapshot, statuses, only)) return first(...requests);
  if (budget !== undefined && !isSameBudget({ budget: budget ?? undefined, budgetWith }, record))
    return first("budget");
  if (awaitsSplit(snapshot, only)) {
    // The finish's steps keep their failed tries in the plan's record too.
    return running.some(({ kind }) => STEPS[kind].scope === "plan") ? first() : first("split");
  }
  if (statuses.every(isSettled)) return first(...listFinishSteps(snapshot, running, settings.policy));

  const selected = selectTasks(snapshot, statuses, only);
  if (needsPlannerTable(plan) && selected.some(({ next, mayStartAhead }) => next === "begin" || mayStartAhead)) {
    // The two steps would count each other's failed tries, which both keep in the plan's record.
    return running.some(({ kind }) => kind === "requests") ? first() : first("plan");
  }
  const needed = new Set(selected.flatMap(({ task }) => [task.id, ...task.dependsOn]));
  const needsImpact = statuses.some(({ task, next }) => next === "impact" && needed.has(task.id));
  return { ...first(...(needsImpact ? ["impact" as const] : []), ...requests), letsTasksGoOn: true };
}

/** Only the fresh test and the whole-branch review run together. The other steps need both results. */
function listFinishSteps(snapshot: Snapshot, running: readonly Step[], { park }: TaskPolicy): PlanStep[] {
  const finish = deriveFinishStatus(snapshot);
  const isParallel = (kind: StepKind) => kind === "fresh-test" || kind === "branch-review";
  return (finish.state === "due" ? finish.steps : [])
    .filter((kind) => running.every((other) => other.kind === "suite" || (isParallel(other.kind) && isParallel(kind))))
    .map((kind) => (kind === "branch-judge" && !park ? "branch-hold" : kind));
}
