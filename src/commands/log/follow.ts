import { dirname } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { setTimeout as sleep } from "node:timers/promises";
import { TranscriptFormatter } from "../../adapters/agents/index.ts";
import { locateLogs } from "../../execution/index.ts";
import { addRecordedTicketKeys } from "../../features/tickets/index.ts";
import { ignoreExpectedFailure } from "../../lib/index.ts";
import { listFolders } from "../../platform/files/index.ts";
import { MAX_OUTPUT_BYTES, OutputReader } from "../../platform/process/index.ts";
import { listTaskStatuses, readJournal } from "../../run/index.ts";
import {
  findPlanStore,
  listFittingPlans,
  listHeldLocks,
  type PlanChoice,
  type PlanStore,
  type Project,
  type System,
  searchPlans,
  withProject,
} from "../../store/index.ts";
import { findRecordId } from "../common/find-task.ts";
import { type LogFile, listLogFiles } from "../common/log-files.ts";
import { findLastWait, findLiveRun, findLiveWatch, type LiveRun } from "../common/other-runs.ts";

const POLL_MS = 300;
const JOURNAL_POLL_MS = 10_000;

/** Whose log a text is from. The plan is named only when several are followed. */
export interface LogSource {
  plan?: string;
  task: string | undefined;
}

interface FollowOptions {
  /** Without a task, every task and the plan's own turns are followed. */
  task: string | undefined;
  raw: boolean;
  onText(text: string, file: LogFile, source: LogSource): void;
}

/**
 * Passes on what agents print, turn after turn, until no run or watch holds the plan or the user interrupts. Where
 * no plan is named and several fit, each one that runs is followed.
 */
export function followLogs(system: System, choice: PlanChoice, options: FollowOptions): Promise<void> {
  return withProject(system, async (project) => {
    const search = await searchPlans(project.repo);
    const isOfAll = choice.plan === undefined && options.task === undefined;
    if (isOfAll && (await listFittingPlans(search)).length > 1) return followEveryRun(project, options);
    return followPlan(system, await findPlanStore(project, choice, search), options);
  });
}

/** Between its plans a queue holds only its worktrees, so a run is followed for as long as it holds any lock. */
async function followEveryRun(project: Project, options: FollowOptions): Promise<void> {
  const { system, repo } = project;
  const followed = new Map<string, Promise<unknown>>();
  const runs = new Set<number>();
  while (!system.signal.aborted) {
    const held = await listHeldLocks(repo);
    for (const { name, pid, path } of held) {
      if (path === undefined || followed.has(name)) continue;
      runs.add(pid);
      const onText: FollowOptions["onText"] = (text, file, source) =>
        options.onText(text, file, { ...source, plan: name });
      const follow = async () =>
        followPlan(system, await findPlanStore(project, { plan: undefined, path }), { ...options, onText });
      const report = (error: Error) => system.report({ kind: "notice", text: `${name}: ${error.message}` });
      followed.set(
        name,
        follow().then(() => followed.delete(name), report),
      );
    }
    if (!held.some(({ pid }) => runs.has(pid))) break;
    await sleep(POLL_MS);
  }
  await Promise.all(followed.values());
}

async function followPlan(system: System, store: PlanStore, options: FollowOptions): Promise<void> {
  const { task } = options;
  const listFollowers = await (task === undefined ? followEveryTask(store, options) : followTask(store, task, options));
  const reportWait = createWaitReporter(system, store.location.home);
  while (!system.signal.aborted) {
    // The locks are checked before the logs are read, so that a run's last output is not missed.
    const run = await findLiveRun(store);
    const isLive = run !== undefined || (await findLiveWatch(store)) !== undefined;
    for (const readNewText of await listFollowers()) await readNewText(!isLive);
    if (!isLive) return;
    if (run) await reportWait(run);
    await sleep(POLL_MS);
  }
}

async function followTask(store: PlanStore, typed: string, options: FollowOptions) {
  const id = findRecordId(await addRecordedTicketKeys(store, await store.readSnapshot()), typed);
  const follower = await createFollower(store.location.home, id, options);
  return async () => [follower];
}

/** A split, a fix wave, a change and a sync each add tasks during a run. A new folder of logs is the sign of one. */
async function followEveryTask(store: PlanStore, options: FollowOptions) {
  const { home } = store.location;
  const followers = new Map<string | undefined, Follower>();
  const listLogFolders = () => listFolders(dirname(locateLogs(home, undefined))).join();
  async function addFollowers(since?: number): Promise<string> {
    const folders = listLogFolders();
    const snapshot = await store.readSnapshot();
    for (const id of [undefined, ...listTaskStatuses(snapshot).map(({ task }) => task.id), ...snapshot.landed.keys()]) {
      if (!followers.has(id)) followers.set(id, await createFollower(home, id, options, since));
    }
    return folders;
  }

  const began = Date.now();
  let known = await addFollowers();
  return async () => {
    // A person may be halfway through an edit of the plan.
    if (listLogFolders() !== known) known = (await ignoreExpectedFailure(addFollowers(began))) ?? known;
    return [...followers.values()];
  };
}

/** At a usage limit the agents print nothing for hours, so each wait is reported. */
function createWaitReporter(system: System, home: string): (run: LiveRun) => Promise<void> {
  let nextCheck = 0;
  return async (run) => {
    const now = system.now().getTime();
    if (now < nextCheck) return;
    nextCheck = now + JOURNAL_POLL_MS;
    const wait = findLastWait(await readJournal(home), run);
    if (!wait || wait.until <= now) return;
    system.report({ kind: "waiting", ...wait });
    nextCheck = wait.until;
  };
}

/** How far a transcript has been read. */
interface Cursor {
  reader: OutputReader;
  decoder: StringDecoder;
  /** The start of a line that is still being written. */
  partial: string;
  formatter: TranscriptFormatter;
}

const openCursor = (path: string): Cursor => ({
  reader: new OutputReader(path),
  decoder: new StringDecoder(),
  partial: "",
  formatter: new TranscriptFormatter(),
});

/** Passes on what is new in one task's transcripts. */
type Follower = (isLastRead: boolean) => Promise<void>;

/** The follower starts with the turns that began at `since` or later, or else with the latest turn. */
async function createFollower(
  home: string,
  id: string | undefined,
  { task, raw, onText }: FollowOptions,
  since?: number,
): Promise<Follower> {
  const cursors = new Map<string, Cursor>();
  let latestTurn = since ?? 0;

  async function listTranscripts() {
    const logs = await listLogFiles(home, id, latestTurn);
    const files = logs.filter(({ extension }) => extension === "out" || extension === "err");
    latestTurn = files.at(-1)?.began.getTime() ?? latestTurn;
    return files.map((file) => {
      const cursor = cursors.get(file.path) ?? openCursor(file.path);
      cursors.set(file.path, cursor);
      return { file, cursor };
    });
  }

  if (since === undefined) {
    // When every task is followed, only what is printed from now on is shown.
    for (const { cursor } of await listTranscripts()) if (task === undefined) cursor.reader.skipToEnd();
  }

  return async (isLastRead) => {
    for (const { file, cursor } of await listTranscripts()) {
      const emit = (text: string | undefined) => text && onText(text, file, { task: id });
      const format = (line: string) => (raw ? line : cursor.formatter.read(line));
      for await (const line of readNewLines(cursor)) emit(format(line));
      if (!isLastRead && file.began.getTime() === latestTurn) continue;
      emit(format(cursor.partial));
      emit(cursor.formatter.end());
    }
  };
}

/** Reads no more than a full file at a time, so that an agent that never stops printing does not hide the others. */
async function* readNewLines(cursor: Cursor): AsyncIterable<string> {
  for (let bytes = 0; bytes <= MAX_OUTPUT_BYTES; ) {
    const piece = await cursor.reader.read();
    if (piece.length === 0) return;
    bytes += piece.length;
    const [rest = "", ...others] = cursor.decoder.write(piece).split("\n");
    const lines = [cursor.partial + rest.slice(0, MAX_OUTPUT_BYTES - cursor.partial.length), ...others];
    cursor.partial = lines.pop() ?? "";
    yield* lines;
  }
}
