import { type LeftTurn, readLeftTurns } from "../../execution/index.ts";
import { findAbandonedClaim } from "../../platform/process/index.ts";
import { readPulses, readSpans, type Span } from "../../run/index.ts";
import {
  locateLock,
  locateWatchLock,
  type NotedFailure,
  type PlanStore,
  type QueueNote,
  readFailureNote,
} from "../../store/index.ts";
import { findLiveWatch, type LiveCommand, type LiveRun } from "./other-runs.ts";
import { findQueue } from "./queue-note.ts";

/** What ended a run or a watch before it had done all that it could, and what to do about that. */
export type RunFailure = NotedFailure & { killed: boolean };

/** What this machine knows of a plan's runs, and git does not. */
export interface PlanActivity {
  /** The process of the run that holds the plan. */
  pid: number | null;
  /** The process of its watch, which holds the plan only while it builds. */
  watching: number | null;
  /** The steps under way. */
  working: Span[];
  /** The steps that were under way when the last run was killed. */
  killed: Span[];
  /** The turns that a killed run has left for the next one to record. */
  leftTurns: LeftTurn[];
  failure: RunFailure | null;
  /** The queue that the plan was last run in, and has not left. */
  queue: QueueNote | null;
}

export const IDLE: PlanActivity = {
  pid: null,
  watching: null,
  working: [],
  killed: [],
  leftTurns: [],
  failure: null,
  queue: null,
};

export async function readPlanActivity(store: PlanStore, run: LiveRun | undefined): Promise<PlanActivity> {
  const { home, name, path } = store.location;
  const always = { ...IDLE, queue: findQueue(store), watching: (await findLiveWatch(store))?.pid ?? null };
  if (run) {
    const working = (await readSpans(home, run.since)).filter(({ end }) => end === null);
    return { ...always, pid: run.pid, working };
  }
  // A kill leaves a claim on the lock, and a pulse if a step was under way. Without either the journal is not read.
  const pulse = (await readPulses(home)).at(-1);
  const claim = await findAbandonedClaim(locateLock(store.repo, name));
  const spans = pulse || claim ? await readSpans(home, undefined) : [];
  const killed = pulse ? listLastKilled(spans, pulse.since) : [];
  const ended = { ...always, killed, leftTurns: pulse || claim ? readLeftTurns(home) : [] };
  const note = readFailureNote(store.repo, name);
  if (note?.path === path) return { ...ended, failure: { ...note.failure, killed: false } };
  // A claim is touched only once a second, so a step may have ended later.
  const lastSeen = claim?.purpose === path ? Math.max(claim.lastSeen, findLastEnd(spans)) : findLastEnd(killed);
  const watch = await findAbandonedClaim(locateWatchLock(store.repo, name));
  const lastOfAll = Math.max(lastSeen, watch?.lastSeen ?? 0);
  return { ...ended, failure: lastOfAll > 0 ? describeKill(watch ? "watch" : "run", lastOfAll) : null };
}

/** Lists the steps of the kill after `since`, unless a run has taken a step since that kill. */
export function listLastKilled(spans: readonly Span[], since: number): Span[] {
  const killed = spans.filter(({ cut, start }) => cut === "killed" && start >= since);
  const lastSeen = findLastEnd(killed);
  return spans.some(({ start }) => start > lastSeen) ? [] : killed;
}

const findLastEnd = (spans: readonly Span[]) => Math.max(0, ...spans.map(({ end }) => end ?? 0));

function describeKill(command: LiveCommand, lastSeen: number): RunFailure {
  return {
    command,
    at: new Date(lastSeen).toISOString(),
    cause: `The ${command} was killed, or its machine went down.`,
    next: `Nothing that was finished is lost, and the next ${command} keeps the files of any turn that was cut short.`,
    killed: true,
  };
}
