import { setTimeout as sleep } from "node:timers/promises";
import type { PullRequest } from "../../adapters/forges/index.ts";
import { choosePauseMs, openRemoteForge } from "../../features/pull-requests/index.ts";
import { LandfallError } from "../../lib/index.ts";
import { chooseRemote } from "../../platform/git/index.ts";
import { HttpError } from "../../platform/http/index.ts";
import { acquireLock } from "../../platform/process/index.ts";
import { locateWatchLock, type Session, type System, withSession } from "../../store/index.ts";
import { describeFailure, prepareRun, type RunSummary, runNotifyCommand, summarizeRun } from "../common/drive.ts";
import { buildPlanStashCommand } from "../common/merge-command.ts";
import { findLiveRun } from "../common/other-runs.ts";
import { requireNoOtherRun } from "../common/preflight.ts";
import { confirmRun, type RunPrompter } from "../run/confirm.ts";
import type { RunOptions } from "../run/run.ts";
import { actOnPullRequest } from "./act.ts";
import { listLeftBehind, listNeeds } from "./needs.ts";
import { pushAndReply } from "./send.ts";
import { findPullRequest, readFeedbackBatch, type Survey, surveyPullRequest } from "./survey.ts";
import type { Watcher } from "./watcher.ts";

export interface WatchOptions extends Pick<RunOptions, "plan" | "parent" | "budget" | "dryRun"> {
  once?: boolean | undefined;
  remote?: string | undefined;
  /** The seconds between polls, while there is something to do. */
  interval?: number | undefined;
}

export interface WatchSummary extends RunSummary {
  pullRequest: Pick<PullRequest, "url" | "state">;
  /** What waits for a person, besides what `status` shows. */
  needs: string[];
  /** The command that moves an uncommitted plan out of the way of pulling the merge. */
  beforePull: string | undefined;
}

/** What one poll came to. */
interface Poll {
  hasWorked: boolean;
  /** The watch is over. */
  summary?: WatchSummary;
  /** The forge or the remote could not be read or written. Nothing is lost, so a later poll tries again. */
  failure?: LandfallError;
}

const DEFAULT_INTERVAL_SECONDS = 30;
/** A person is told of an outage once this many polls in a row have failed. */
const FAILURES_TO_NOTIFY = 5;

/** Answers a pull request's feedback until a person merges or closes it. There is no summary if it stops at the confirmation. */
export function watchPullRequest(system: System, options: WatchOptions, prompter: RunPrompter) {
  return withSession(system, options, async (session): Promise<WatchSummary | undefined> => {
    const { repo, location, runId } = session;
    const watcher = await openWatcher(session, options);
    const pull = await findPullRequest(session, watcher);
    if (pull.state !== "open") return summarizeWatch(session, watcher, pull);
    if (options.once && !options.dryRun) await requireNoOtherRun(session);
    const survey = await surveyPullRequest(session, watcher, pull);
    if (!(await confirmWatch(session, watcher, survey, options, prompter))) return undefined;

    const lock = await acquireLock(locateWatchLock(repo, location.name), runId);
    try {
      return await keepPolling(session, watcher, options);
    } catch (error) {
      await runNotifyCommand(session, ...describeFailure(error, system.signal.aborted));
      throw error;
    } finally {
      await lock.release();
    }
  });
}

async function openWatcher(session: Session, options: WatchOptions): Promise<Watcher> {
  const { repo, config, system } = session;
  const remote = await chooseRemote(repo, options.remote ?? config.workers?.remote);
  const forge = await openRemoteForge(session, remote);
  if (forge) return { forge, remote, budget: options.budget, began: system.now(), said: new Set() };
  const hint =
    "If it is on GitHub, GitLab or Gitea, set `forge` in landfall.yaml. Without a forge, use `landfall change`.";
  throw new LandfallError("input", `${remote} is on no forge that Landfall knows.`, hint);
}

async function confirmWatch(
  session: Session,
  watcher: Watcher,
  survey: Survey,
  options: WatchOptions,
  prompter: RunPrompter,
) {
  const { snapshot, pull, comments, checks, conflict } = survey;
  const feedback = [
    ...comments.toAnswer.map(({ author, text }) => `${author.login}: ${text}`),
    ...checks.filter(({ verdict }) => verdict === "fix").map(({ check }) => `The check ${check.name} failed.`),
    ...(conflict ? [`The branch conflicts with ${pull.base}.`] : []),
  ];
  const bots = session.config.watch.bots;
  const watch = { url: pull.url, remote: watcher.remote, bots, once: options.once ?? false };
  const setup = await prepareRun(session, snapshot, options);
  return confirmRun(session, snapshot, setup, prompter, { dryRun: options.dryRun, feedback, watch });
}

async function keepPolling(first: Session, watcher: Watcher, options: WatchOptions): Promise<WatchSummary> {
  const { system, location } = first;
  const { once = false, interval = DEFAULT_INTERVAL_SECONDS } = options;
  const choice = { plan: location.name, parent: options.parent };
  let quietPolls = 0;
  let failures: LandfallError[] = [];
  for (;;) {
    // Each poll opens the plan anew, since people go on working in the repository meanwhile.
    const { hasWorked, summary, failure } = await withSession(system, choice, (session) =>
      poll(session, watcher, once),
    );
    if (summary) return summary;
    if (failure && (once || system.signal.aborted)) throw failure;
    if (once) continue;
    quietPolls = hasWorked ? 0 : quietPolls + 1;
    failures = failure ? [...failures, failure] : [];
    if (failure) await reportFailure(first, failure, failures);
    const retryDelayMs = failure instanceof HttpError ? failure.retryDelayMs : 0;
    await sleep(choosePauseMs(interval * 1000, { quietPolls, retryDelayMs }), undefined, { signal: system.signal });
  }
}

/** `streak` holds the failures since the last good poll, with this one. Each kind is told of once. */
async function reportFailure(session: Session, { kind, message, hint }: LandfallError, streak: LandfallError[]) {
  const count = streak.filter((failure) => failure.kind === kind).length;
  if (count === 1) session.system.report({ kind: "notice", text: `${message} ${hint} The watch goes on.` });
  if (count === (kind === "environment" ? FAILURES_TO_NOTIFY : 1))
    await runNotifyCommand(session, "needs-person", message);
}

/** A failure of the work itself is not caught. It ends the watch as it ends a run, so that it is not paid for at every poll. */
async function poll(session: Session, watcher: Watcher, once: boolean): Promise<Poll> {
  const pull = await catchFailure(findPullRequest(session, watcher));
  if (pull instanceof LandfallError) return { hasWorked: false, failure: pull };
  if (pull.state !== "open") return { hasWorked: false, summary: await endWatch(session, watcher, pull) };
  const survey = await catchFailure(surveyPullRequest(session, watcher, pull));
  if (survey instanceof LandfallError) return { hasWorked: false, failure: survey };
  const batch = await catchFailure(readFeedbackBatch(session, watcher, survey));
  if (batch instanceof LandfallError) return { hasWorked: false, failure: batch };
  if (!once && (await findLiveRun(session))) return { hasWorked: false };

  const hasWorked = await actOnPullRequest(session, watcher, survey, batch);
  const now = await catchFailure(pushAndReply(session, watcher, survey, hasWorked));
  if (now instanceof LandfallError) return { hasWorked, failure: now };
  if (now.state !== "open") return { hasWorked, summary: await endWatch(session, watcher, now) };
  const hasMore = hasWorked && batch.comments.length < survey.comments.toAnswer.length;
  return once && !hasMore ? { hasWorked, summary: await summarizeWatch(session, watcher, now, survey) } : { hasWorked };
}

const catchFailure = <T>(work: Promise<T>): Promise<T | LandfallError> =>
  work.catch((error) => (error instanceof LandfallError ? error : Promise.reject(error)));

async function endWatch(session: Session, watcher: Watcher, pull: PullRequest): Promise<WatchSummary> {
  const summary = await summarizeWatch(session, watcher, pull);
  const message = [`${pull.url} is ${pull.state}.`, ...summary.needs].join(" ");
  await runNotifyCommand(session, summary.succeeded ? "done" : "needs-person", message);
  return summary;
}

/** There is no survey of a pull request that has ended. */
async function summarizeWatch(
  session: Session,
  { began }: Watcher,
  pull: PullRequest,
  survey?: Survey,
): Promise<WatchSummary> {
  const summary = await summarizeRun(session, undefined, began);
  const snapshot = await session.readSnapshot();
  const needs = survey ? listNeeds(session, snapshot, survey) : await listLeftBehind(session, snapshot, pull);
  const succeeded = needs.length === 0 && (!survey || summary.succeeded);
  const beforePull = pull.state === "merged" ? await buildPlanStashCommand(session, snapshot) : undefined;
  return { ...summary, succeeded, pullRequest: { url: pull.url, state: pull.state }, needs, beforePull };
}
