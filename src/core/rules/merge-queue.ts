import { hashContent, type TaskRecord } from "../records/index.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Step } from "./steps.ts";
import type { TaskStatus } from "./task-status.ts";

// The merge queue tests batches of tasks as one tree, while their reviews go on. What it remembers only saves test
// runs: the step that lands a batch checks it again on the parent's tip, where a known result costs nothing.

/** One task's work as it was when it joined a batch. */
export interface BatchMember {
  task: string;
  generation: number;
  content: string;
}

/** Work that is tested together on top of the parent. Each member comes after its dependencies. */
export interface Batch {
  members: BatchMember[];
  /** How many landings the parent had had. A landing from outside the batch makes it out of date. */
  landings: number;
}

export interface TestedBatch extends Batch {
  /** With "conflict", the last member does not merge with the rest, and nothing has run. */
  outcome: "passed" | "failed" | "conflict";
  /** The batch has waited for its reviews for longer than its test took. */
  isOverdue: boolean;
}

export interface MergeQueueState {
  snapshot: Snapshot;
  /** The statuses of the tasks that may be worked on, the most urgent first. */
  statuses: readonly TaskStatus[];
  tested: readonly TestedBatch[];
  running: readonly Step[];
  /** Whether a review could start now. If none can, approved work does not wait for any. */
  canReview: boolean;
  /** The most batches that are tested at once. */
  suites: number;
  jobs: number;
}

const toMember = (record: TaskRecord): BatchMember => ({
  task: record.task,
  generation: record.generation,
  content: hashContent(record),
});

const countLandings = ({ landed }: Snapshot) =>
  [...landed.values()].reduce((sum, { generation }) => sum + generation, 0);

export function createBatch(snapshot: Snapshot, tasks: readonly string[]): Batch {
  const records = tasks.flatMap((id) => snapshot.branches.get(id)?.record ?? []);
  return { members: records.map(toMember), landings: countLandings(snapshot) };
}

export const listBatchTasks = ({ members }: Batch): string[] => members.map(({ task }) => task);

/** Returns what is left of a batch after its landings, or undefined if its tree is no longer the one that would land. */
export function updateBatch<T extends Batch>(snapshot: Snapshot, batch: T): T | undefined {
  const hasLanded = ({ task, generation }: BatchMember) => {
    const record = snapshot.landed.get(task);
    return record?.stage === "complete" && record.generation === generation;
  };
  const members = batch.members.filter((member) => !hasLanded(member));
  const landings = countLandings(snapshot);
  const isUnchanged = ({ task, content }: BatchMember) => {
    const record = snapshot.branches.get(task)?.record;
    return record !== undefined && hashContent(record) === content;
  };
  const isCurrent = landings - batch.landings === batch.members.length - members.length && members.every(isUnchanged);
  return isCurrent && members.length > 0 ? { ...batch, members, landings } : undefined;
}

/** Whether a batch is not worth testing to its end, since some of its work has changed or is about to. */
export function isAbandoned(snapshot: Snapshot, batch: Batch): boolean {
  const members = updateBatch(snapshot, batch)?.members;
  return !members || members.some(({ task }) => snapshot.branches.get(task)?.record.stage === "implement");
}

const isWithin = (batch: Batch, tasks: readonly string[]) => batch.members.every(({ task }) => tasks.includes(task));

const findLargest = <T extends Batch>(batches: readonly T[]): T | undefined =>
  batches.toSorted((a, b) => b.members.length - a.members.length)[0];

/** Where the same tasks were tested more than once, the last time counts. */
function listCurrent<T extends Batch>(snapshot: Snapshot, batches: readonly T[]): T[] {
  const current = batches.flatMap((batch) => updateBatch(snapshot, batch) ?? []);
  return [...new Map(current.map((batch) => [String(listBatchTasks(batch).sort()), batch])).values()];
}

const listFailed = ({ snapshot, tested }: Pick<MergeQueueState, "snapshot" | "tested">) =>
  listCurrent(snapshot, tested).filter(({ outcome }) => outcome !== "passed");

/** Whether these tasks are known to conflict or to fail together, so that nothing should be built on them. */
export const isKnownToFail = (state: Pick<MergeQueueState, "snapshot" | "tested">, tasks: readonly string[]): boolean =>
  listFailed(state).some((batch) => isWithin(batch, tasks));

/** Whether a task's work fails on top of the parent alone, which makes the failure its own. */
export const hasFailedAlone = (state: Pick<MergeQueueState, "snapshot" | "tested">, task: string): boolean =>
  isKnownToFail(state, [task]);

/** Chooses what to land, and what to test next. */
export function listMergeQueueSteps(state: MergeQueueState): Step[] {
  const { snapshot, statuses, running } = state;
  const approved = listQueued(state, ({ passed }) => passed === "all");
  const passedBatches = listCurrent(snapshot, state.tested).filter(
    (batch) => batch.outcome === "passed" && hasFooting(statuses, batch),
  );
  const all = listQueued(state, ({ passed }) => passed === "all" || (passed === "quick" && state.canReview));
  // After as long a wait as a test takes, approved work is better tested again than held up by another's review.
  const isOverdue = passedBatches.some((batch) => batch.isOverdue && isWithin(batch, all));
  const queued = isOverdue && approved.length > 0 ? approved : all;

  const passed = passedBatches.filter((batch) => isWithin(batch, queued));
  const landing = findLargest(passed.filter((batch) => isWithin(batch, approved)));
  const steps: Step[] = landing ? [{ kind: "land", batch: createBatch(snapshot, listBatchTasks(landing)) }] : [];

  const suites = running.flatMap((step) => (step.kind === "suite" ? step.batch : []));
  const testing = listCurrent(snapshot, suites).filter((batch) => isWithin(batch, queued));
  const failed = listFailed(state).filter((batch) => isWithin(batch, queued));
  const [smallest] = failed.sort((a, b) => a.members.length - b.members.length);
  const tasks = smallest ? narrowFailure(smallest, passed, testing) : extendBatch([...passed, ...testing], queued);
  // The last place is kept for a moment while quick gates run, since those tasks are about to join.
  const isAboutToGrow = !smallest && running.some(({ kind, task }) => kind === "verify" && isAmong(statuses, task.id));
  const hasRoom = suites.length < state.suites - Number(isAboutToGrow);
  if (!tasks || !hasRoom) return steps;
  const untested = tasks.length - (findLargest([...passed, ...testing])?.members.length ?? 0);
  if (!smallest && untested < state.jobs && yieldsToGates(state, tasks)) return steps;
  return [...steps, { kind: "suite", batch: createBatch(snapshot, tasks) }];
}

/**
 * While tasks wait for a job, the gates that hold the jobs need the test slots more than a batch that nothing depends
 * on. The batch grows meanwhile, and never waits for a turn.
 */
function yieldsToGates({ statuses, running }: MergeQueueState, tasks: readonly string[]): boolean {
  const isNeeded = statuses.some(({ task }) => task.dependsOn.some((id) => tasks.includes(id)));
  const areGatesRunning = running.some(({ kind }) => kind === "verify" || kind === "prove");
  return !isNeeded && areGatesRunning && statuses.some(({ next }) => next === "begin");
}

/** A task may have gained a dependency since its batch was tested, by an edit to the plan or a reopened task. */
function hasFooting(statuses: readonly TaskStatus[], batch: Batch): boolean {
  const tasks = listBatchTasks(batch);
  const members = statuses.filter(({ task }) => tasks.includes(task.id));
  return members.every(({ footing }) => footing?.tasks.every((id) => tasks.includes(id)));
}

const isAmong = (statuses: readonly TaskStatus[], id: string) => statuses.some(({ task }) => task.id === id);

/** Lists the chosen tasks whose dependencies are chosen too, each after those. A sync or a fix wave goes alone. */
function listQueued({ snapshot, statuses }: MergeQueueState, isChosen: (status: TaskStatus) => boolean): string[] {
  const chosen = statuses.filter(isChosen);
  const alone = chosen.find(({ task }) => snapshot.branches.get(task.id)?.record.kind !== "task");
  if (alone) return [alone.task.id];
  const whole = chosen.filter(({ footing }) => footing?.tasks.every((id) => isAmong(chosen, id)));
  return [...new Set(whole.flatMap(({ task, footing }) => [...(footing?.tasks ?? []), task.id]))];
}

/** New work goes on top of the largest batch, which may then land first without spoiling the new one. */
function extendBatch(batches: readonly Batch[], queued: readonly string[]): string[] | undefined {
  const largest = findLargest(batches);
  const known = largest ? listBatchTasks(largest) : [];
  const added = queued.filter((id) => !known.includes(id));
  return added.length > 0 ? [...known, ...added] : undefined;
}

/** Halves the suspects. The last of them waits for the rest to land, and has then failed alone. */
function narrowFailure(failed: TestedBatch, passed: readonly Batch[], testing: readonly Batch[]): string[] | undefined {
  const tasks = listBatchTasks(failed);
  if (testing.some((batch) => isWithin(batch, tasks))) return undefined;
  const largest = findLargest(passed.filter((batch) => isWithin(batch, tasks)));
  const cleared = largest ? listBatchTasks(largest) : [];
  const suspects = tasks.filter((id) => !cleared.includes(id));
  if (suspects.length <= 1) return undefined;
  return [...cleared, ...suspects.slice(0, failed.outcome === "conflict" ? -1 : Math.floor(suspects.length / 2))];
}
