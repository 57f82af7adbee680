import { measureChains } from "../plan/index.ts";
import { isSettled } from "./dependencies.ts";
import { hasFailedAlone, isKnownToFail, listMergeQueueSteps, type TestedBatch } from "./merge-queue.ts";
import type { ReadySnapshot } from "./snapshot.ts";
import { needsJob, STEPS, type Step, type StepKind } from "./steps.ts";
import type { TaskStatus } from "./task-status.ts";

export interface Limits {
  /** The most agent turns at once. */
  jobs: number;
  /** The longest chain of unlanded tasks that a task may start on top of. */
  lookahead: number;
  /** The most batches that the merge queue tests at once. */
  suites: number;
}

export interface Scheduling extends Limits {
  snapshot: ReadySnapshot;
  /** The statuses of the tasks that may be worked on. */
  statuses: readonly TaskStatus[];
  running: readonly Step[];
  tested: readonly TestedBatch[];
  /** Whether the budget and the agents' limits let this kind of step start. */
  canAfford(kind: StepKind): boolean;
}

/** Lists the steps that tasks and the merge queue can take now. Free jobs go to the longest chains. */
export function scheduleTasks(scheduling: Scheduling): Step[] {
  const { running, jobs, lookahead, canAfford } = scheduling;
  const chains = measureChains(scheduling.statuses.filter((status) => !isSettled(status)).map(({ task }) => task));
  const getChain = ({ id }: { id: string }) => chains.get(id) ?? 0;
  const isStarted = ({ task }: TaskStatus) => Number(scheduling.snapshot.branches.has(task.id));
  const statuses = scheduling.statuses.toSorted(
    (a, b) => getChain(b.task) - getChain(a.task) || isStarted(b) - isStarted(a),
  );
  // A task keeps its job through its gates, so that its review need not wait for a whole turn of another task.
  // Once dependants may start, the job is theirs.
  const holdsJob = ({ kind, task }: Step) =>
    Boolean(STEPS[kind].role) || (task !== undefined && (kind !== "prove" || lookahead === 0 || getChain(task) <= 1));

  const next = statuses.flatMap((status) => findNextStep({ ...scheduling, statuses }, status) ?? []);
  const wanted = next.filter(
    ({ kind, task }) => canAfford(kind) && !running.some((step) => step.task?.id === task?.id),
  );
  const steps = wanted.filter((step) => !needsJob(step));
  for (const step of wanted.filter(needsJob)) {
    const active = [...running, ...steps];
    // Only turns are limited strictly, so a task in progress is not held up by others' tests.
    const taken = active.filter(step.kind === "begin" ? holdsJob : needsJob).length;
    if (taken < jobs && !(step.kind === "begin" && sharesFiles(step, statuses, active))) steps.push(step);
  }
  return [...steps, ...listMergeQueueSteps({ ...scheduling, statuses, canReview: canAfford("review") })];
}

function findNextStep(scheduling: Scheduling, { task, next, footing, mayStartAhead }: TaskStatus): Step | undefined {
  const { snapshot, statuses, lookahead } = scheduling;
  const below = footing?.tasks ?? [];
  if (mayStartAhead && footing) {
    const willLand = below.every((id) => statuses.some((status) => status.task.id === id));
    const isSound = willLand && !snapshot.record.baseline?.broken && !isKnownToFail(scheduling, below);
    return isSound && footing.depth <= lookahead ? { kind: "begin", task } : undefined;
  }
  if (next === undefined || next === "impact") return undefined;
  if (next === "begin" || next === "adopt" || next === "amend" || next === "steer") return { kind: next, task };
  // A failure that is known before a fix round starts is part of that round.
  if (hasFailedAlone(scheduling, task.id)) return { kind: "send-back", task };
  const buildsOnFooting = next === "restack" || next === "implement";
  if (next === "land" || (buildsOnFooting && isKnownToFail(scheduling, below))) return undefined;
  return { kind: next, task };
}

/** Two tasks that declare the same file would conflict, unless one is built on top of the other. */
function sharesFiles({ task }: Step, statuses: readonly TaskStatus[], active: readonly Step[]): boolean {
  if (!task?.files.length) return false;
  const below = statuses.find((status) => status.task === task)?.footing?.tasks ?? [];
  const inProgress = statuses.filter(({ state, passed }) => state === "started" || passed);
  return [...inProgress, ...active].some(
    ({ task: other }) => other && !below.includes(other.id) && other.files.some((file) => task.files.includes(file)),
  );
}
