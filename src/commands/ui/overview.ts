import { measureChains, type Task } from "../../core/plan/index.ts";
import { isSettled } from "../../core/rules/index.ts";
import { groupBy } from "../../lib/index.ts";
import { listTaskStatuses, readJournal, type Span } from "../../run/index.ts";
import { formatPlanArgument } from "../../store/index.ts";
import { readStepActivity } from "../common/log-files.ts";
import { buildMergeCommand } from "../common/merge-command.ts";
import { findLastWait } from "../common/other-runs.ts";
import { readPlanActivity } from "../common/plan-activity.ts";
import { buildPlanStatus, findWatchCommand } from "../common/plan-status.ts";
import { describeControls, findRunCommand, listInboxItems } from "./inbox.ts";
import type { PlanReading } from "./plan-reader.ts";
import { listStamps } from "./stamps.ts";

/** Reads the plan's status, what is happening now and what waits for a person. */
export async function readOverview(reading: PlanReading) {
  const { snapshot, store, cwd, run } = reading;
  const activity = await readPlanActivity(store, run);
  const status = buildPlanStatus(snapshot, store, cwd, activity);
  const all = listTaskStatuses(snapshot);
  const left = all.filter((task) => !isSettled(task));
  const controls = describeControls(reading, status, activity);
  const isMergeable = status.done && !status.merged && !status.failure;
  const merge = isMergeable ? await buildMergeCommand(store, snapshot, cwd) : undefined;
  return {
    status,
    inbox: listInboxItems(status, snapshot, all),
    stamps: listStamps(reading, status),
    controls,
    /** The command that starts a run, or a watch that has ended early, is offered when nothing else is missing. */
    start:
      findWatchCommand(status) ?? (controls.canStart && !status.spend.overBudget ? findRunCommand(status) : undefined),
    // A run that has nothing else to do brings the deliverable up to date.
    merge: isMergeable ? (merge?.command ?? `landfall run ${formatPlanArgument(store, cwd)}`) : undefined,
    mergeNotes: merge?.notes ?? [],
    criticalPath: findCriticalPath((left.length > 0 ? left : all).map(({ task }) => task)),
    ...(await readCurrentWork(reading, activity.working)),
    /** The tasks that were at work when the last run was killed. */
    interrupted: activity.killed.flatMap(({ task, batch }) => batch ?? task ?? []),
  };
}

/** Finds the longest chain of tasks, which the scheduler serves first. One task alone is not a chain. */
export function findCriticalPath(tasks: readonly Pick<Task, "id" | "dependsOn">[]): string[] {
  const lengths = measureChains(tasks);
  const byLength = groupBy(tasks, ({ id }) => lengths.get(id));
  const chain: string[] = [];
  for (let length = byLength.size; length > 0; length--) {
    const last = chain.at(-1);
    const next = byLength.get(length)?.find(({ dependsOn }) => last === undefined || dependsOn.includes(last));
    if (next) chain.push(next.id);
  }
  return chain.length > 1 ? chain : [];
}

async function readCurrentWork({ store, run }: PlanReading, steps: Span[]) {
  if (!run) return { working: [], wait: null };
  const { home } = store.location;
  const working = steps.map(async (step) => {
    return { ...step, activity: await readStepActivity(home, step.task ?? undefined, step.start, step.step) };
  });
  return { working: await Promise.all(working), wait: findLastWait(await readJournal(home), run) };
}
