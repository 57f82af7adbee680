import { parseConfig } from "../../config/index.ts";
import { LandfallError, truncate } from "../../lib/index.ts";
import { findAbandonedClaim, PlanNameTakenError } from "../../platform/process/index.ts";
import { readPulses, readSpans, type Span } from "../../run/index.ts";
import {
  findPlanStore,
  loadSecrets,
  locateLock,
  locateWatchLock,
  type NotedFailure,
  openSession,
  type PlanChoice,
  type PlanStore,
  type Project,
  type QueueNote,
  readFailureNote,
  removeFailureNote,
  type Session,
  writeFailureNote,
} from "../../store/index.ts";
import { findLiveRun, findLiveWatch, type LiveCommand, type LiveRun } from "./other-runs.ts";
import { findQueue } from "./queue-note.ts";

const MAX_CAUSE_LENGTH = 20_000;

/** What ended a run or a watch before it had done all that it could, and what to do about that. */
export type RunFailure = NotedFailure & { killed: boolean };

/** What this machine knows of a plan's runs, and git does not. */
export interface PlanActivity {
  /** The process of the run that holds the plan. */
  pid: number | null;
  /** The steps under way. */
  working: Span[];
  /** The steps that were under way when the last run was killed. */
  killed: Span[];
  failure: RunFailure | null;
  /** The queue that the plan was last run in, and has not left. */
  queue: QueueNote | null;
}

export const IDLE: PlanActivity = { pid: null, working: [], killed: [], failure: null, queue: null };

export async function readPlanActivity(store: PlanStore, run: LiveRun | undefined): Promise<PlanActivity> {
  const { home, name, path } = store.location;
  const queue = findQueue(store);
  if (run) {
    const working = (await readSpans(home, run.since)).filter(({ end }) => end === null);
    return { ...IDLE, pid: run.pid, working, queue };
  }
  // A kill leaves a claim on the lock, and a pulse if a step was under way. Without either the journal is not read.
  const pulse = (await readPulses(home)).at(-1);
  const claim = await findAbandonedClaim(locateLock(store.repo, name));
  const spans = pulse || claim ? await readSpans(home, undefined) : [];
  const killed = pulse ? listLastKilled(spans, pulse.since) : [];
  const note = readFailureNote(store.repo, name);
  if (note?.path === path) return { ...IDLE, killed, queue, failure: { ...note.failure, killed: false } };
  // A claim is touched only once a second, so a step may have ended later.
  const lastSeen = claim?.purpose === path ? Math.max(claim.lastSeen, findLastEnd(spans)) : findLastEnd(killed);
  const watch = await findAbandonedClaim(locateWatchLock(store.repo, name));
  const lastOfAll = Math.max(lastSeen, watch?.lastSeen ?? 0);
  return { ...IDLE, killed, queue, failure: lastOfAll > 0 ? describeKill(watch ? "watch" : "run", lastOfAll) : null };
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

/** Keeps the error that ends a run or a watch, for whoever was not at its terminal. */
export async function noteFailure(
  session: Omit<Session, "parentMutex">,
  error: unknown,
  command: LiveCommand = "run",
): Promise<void> {
  try {
    if (session.system.signal.aborted || error instanceof PlanNameTakenError || (await findLiveRun(session))) return;
    const watch = command === "watch" && (await findLiveWatch(session));
    if (watch && watch.runId !== session.runId) return;
    const { cause, next } = await (await loadSecrets(session)).mask({
      cause: error instanceof Error ? error.message : String(error),
      next: error instanceof LandfallError ? error.hint : `Fix that, and start the ${command} again.`,
    });
    const at = session.system.now().toISOString();
    writeFailureNote(session.repo, session.location, { command, at, cause: truncate(cause, MAX_CAUSE_LENGTH), next });
  } catch {
    // A note that cannot be written, as on a full disk, must not hide the error itself.
  }
}

/** Before the start, only a fault of the machine is a failure. A mistyped argument or a "no" is not. */
export function noteFailedStart<T>(session: Session, start: () => Promise<T>, command?: LiveCommand): Promise<T> {
  return start().catch(async (error) => {
    if (!(error instanceof LandfallError) || error.kind === "environment") await noteFailure(session, error, command);
    throw error;
  });
}

/** A plan that is found and still does not open has a config that cannot be used. */
export function openSessionOrNoteFailure(project: Project, choice: PlanChoice): Promise<Session> {
  return openSession(project, choice).catch(async (error) => {
    const store = await findPlanStore(project, choice).catch(() => undefined);
    if (store) await noteFailure({ ...project, ...store, config: parseConfig("") }, error);
    throw error;
  });
}

export const forgetFailure = ({ repo, location }: PlanStore): void => removeFailureNote(repo, location.name);
