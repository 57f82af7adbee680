import { setTimeout as sleep } from "node:timers/promises";
import type { PullRequest } from "../../adapters/forges/index.ts";
import { getDeliverableBranch } from "../../core/records/index.ts";
import { choosePauseMs, openRemoteForge } from "../../features/pull-requests/index.ts";
import { LandfallError } from "../../lib/index.ts";
import { chooseRemote } from "../../platform/git/index.ts";
import { HttpError } from "../../platform/http/index.ts";
import { type Session, type System, withSession } from "../../store/index.ts";
import { prepareRun, type RunSummary, summarizeRun } from "../common/drive.ts";
import { noteFailedStart } from "../common/failure-note.ts";
import { buildPlanStashCommand } from "../common/merge-command.ts";
import { describeFailure, runNotifyCommand } from "../common/notify.ts";
import { requireNoOtherRun } from "../common/preflight.ts";
import { confirmRun, type RunPrompter, requireRunnablePlan } from "../run/confirm.ts";
import type { RunOptions } from "../run/run.ts";
import { forgetLastWatch, withWatchLock } from "./lock.ts";
import { listLeftBehind, listNeeds } from "./needs.ts";
import { type Ending, pollPullRequest } from "./poll.ts";
import { findPullRequest, type Survey, surveyPullRequest } from "./survey.ts";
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

const DEFAULT_INTERVAL_SECONDS = 30;
/** With `--once`, this is the first pause while another clone has the claim. */
const CLAIM_WAIT_SECONDS = 3;
/** A person is told of an outage once this many polls in a row have failed. */
const FAILURES_TO_NOTIFY = 5;

/** Answers a pull request's feedback until a person merges or closes it. There is no summary if it stops at the confirmation. */
export function watchPullRequest(system: System, options: WatchOptions, prompter: RunPrompter) {
  return withSession(system, options, (session) => {
    const watch = () => startWatch(session, options, prompter);
    return options.dryRun ? watch() : noteFailedStart(session, watch, "watch");
  });
}

async function startWatch(session: Session, options: WatchOptions, prompter: RunPrompter) {
  const watcher = await openWatcher(session, options);
  // A watch that is to keep running starts even during an outage, and waits for its end.
  const outlast = (error: unknown) =>
    !options.once && !options.dryRun && isOutage(error) ? undefined : Promise.reject(error);
  const pull = await findPullRequest(session, watcher).catch(outlast);
  if (pull && pull.state !== "open") {
    if (!options.dryRun) await forgetLastWatch(session);
    return summarizeWatch(session, watcher, pull);
  }
  if (options.once && !options.dryRun) await requireNoOtherRun(session);
  const survey = pull && (await surveyPullRequest(session, watcher, pull).catch(outlast));
  if (!(await confirmWatch(session, watcher, survey, options, prompter))) return undefined;

  return withWatchLock(session, () =>
    keepPolling(session, watcher, options).catch(async (error) => {
      await runNotifyCommand(session, ...describeFailure(error, session.system.signal.aborted));
      throw error;
    }),
  );
}

/** A token or an address that the forge rejects will not start to work by itself. Git does not say why it failed. */
function isOutage(error: unknown): boolean {
  if (error instanceof HttpError) return [0, 408, 429].includes(error.status) || error.status >= 500;
  return error instanceof LandfallError && error.kind === "environment";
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
  survey: Survey | undefined,
  options: WatchOptions,
  prompter: RunPrompter,
) {
  const snapshot = survey?.snapshot ?? (await session.readSnapshot());
  if (!survey) await requireRunnablePlan(session, snapshot);
  const url = survey?.pull.url ?? `the pull request from ${getDeliverableBranch(session.location.parent)}`;
  const feedback = survey ? listDueFeedback(survey) : [];
  const bots = session.config.watch.bots;
  const watch = { url, remote: watcher.remote, bots, once: options.once ?? false };
  const setup = await prepareRun(session, snapshot, options);
  return confirmRun(session, snapshot, setup, prompter, { dryRun: options.dryRun, feedback, watch });
}

const listDueFeedback = ({ pull, comments, checks, dueBase }: Survey) => [
  ...comments.toAnswer.map(({ author, text }) => `${author.login}: ${text}`),
  ...checks.filter(({ verdict }) => verdict === "fix").map(({ check }) => `The check ${check.name} failed.`),
  ...(dueBase?.reason === "conflict" ? [`The branch conflicts with ${pull.base}.`] : []),
  ...(dueBase?.reason === "squash" ? [`${pull.base} has merged the plan that this one is built on.`] : []),
];

async function keepPolling(first: Session, watcher: Watcher, options: WatchOptions): Promise<WatchSummary> {
  const { system, location } = first;
  const { once = false, interval = DEFAULT_INTERVAL_SECONDS } = options;
  const choice = { plan: location.name, parent: options.parent };
  let quietPolls = 0;
  let failures: LandfallError[] = [];
  for (;;) {
    // Each poll opens the plan anew, since people go on working in the repository meanwhile.
    const { hasWorked, summary, failure, isClaimed } = await withSession(system, choice, async (session) => {
      const { ending, ...rest } = await pollPullRequest(session, watcher, once);
      return { ...rest, summary: ending && (await endWatch(session, watcher, ending)) };
    });
    if (summary) return summary;
    if (failure && (once || system.signal.aborted)) throw failure;
    if (once && !isClaimed) continue;
    quietPolls = hasWorked ? 0 : quietPolls + 1;
    failures = failure ? [...failures, failure] : [];
    if (failure) await reportFailure(first, failure, failures);
    const retryDelayMs = failure instanceof HttpError ? failure.retryDelayMs : 0;
    const seconds = once ? Math.min(interval, CLAIM_WAIT_SECONDS) : interval;
    await sleep(choosePauseMs(seconds * 1000, { quietPolls, retryDelayMs }), undefined, { signal: system.signal });
  }
}

/** `streak` holds the failures since the last good poll, with this one. Each kind is told of once. */
async function reportFailure(session: Session, { kind, message, hint }: LandfallError, streak: LandfallError[]) {
  const count = streak.filter((failure) => failure.kind === kind).length;
  if (count === 1) session.system.report({ kind: "notice", text: `${message} ${hint} The watch goes on.` });
  if (count === (kind === "environment" ? FAILURES_TO_NOTIFY : 1))
    await runNotifyCommand(session, "needs-person", message);
}

async function endWatch(session: Session, watcher: Watcher, { pull, survey }: Ending): Promise<WatchSummary> {
  const summary = await summarizeWatch(session, watcher, pull, survey);
  if (survey) return summary;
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
