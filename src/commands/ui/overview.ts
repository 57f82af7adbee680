import { measureChains, type Task } from "../../core/plan/index.ts";
import { isSettled } from "../../core/rules/index.ts";
import { groupBy } from "../../lib/index.ts";
import { listTaskStatuses, readJournal } from "../../run/index.ts";
import { formatPlanArgument } from "../../store/index.ts";
import { readStepActivity } from "../common/log-files.ts";
import { buildMergeCommand } from "../common/merge-command.ts";
import { findLastWait } from "../common/other-runs.ts";
import { buildPlanStatus } from "../common/plan-status.ts";
import { findRunCommand, listInboxItems } from "./inbox.ts";
import type { PlanReading } from "./plan-reader.ts";
import { listSpans } from "./timeline.ts";

/** Reads the plan's status, what is happening now and what waits for a person. */
export async function readOverview(reading: PlanReading) {
  const { snapshot, store, cwd, run } = reading;
  const status = { ...buildPlanStatus(snapshot, store, cwd), running: run?.pid ?? null };
  const all = listTaskStatuses(snapshot);
  const left = all.filter((task) => !isSettled(task));
  const isMergeable = status.done && !status.merged;
  const merge = isMergeable ? await buildMergeCommand(store, snapshot, cwd) : undefined;
  return {
    status,
    inbox: listInboxItems(status, snapshot, all),
    /** The command that starts a run is offered when nothing else is missing. */
    start: run || status.draft || status.spend.overBudget ? undefined : findRunCommand(status),
    // A run that has nothing else to do brings the deliverable up to date.
    merge: isMergeable ? (merge?.command ?? `landfall run ${formatPlanArgument(store, cwd)}`) : undefined,
    mergeNotes: merge?.notes ?? [],
    criticalPath: findCriticalPath((left.length > 0 ? left : all).map(({ task }) => task)),
    ...(await readCurrentWork(reading)),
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

async function readCurrentWork({ store, run }: PlanReading) {
  if (!run) return { working: [], wait: null };
  const { home } = store.location;
  const journal = await readJournal(home);
  const steps = listSpans(journal, run.since).filter(({ end }) => end === null);
  const working = steps.map(async (step) => {
    return { ...step, activity: await readStepActivity(home, step.task ?? undefined, step.start) };
  });
  return { working: await Promise.all(working), wait: findLastWait(journal, run) };
}
