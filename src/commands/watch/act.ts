import { hasWorkLeft, isSameBudget } from "../../core/rules/index.ts";
import { askAboutFeedback } from "../../features/follow-ups/index.ts";
import { createBaseEntry, createCommitsEntry, titleChange } from "../../features/pull-requests/index.ts";
import { isAncestor } from "../../platform/git/index.ts";
import { hasSameCode, setBudget, startChange } from "../../run/index.ts";
import { findAddedCommits, prepareParent, type Session } from "../../store/index.ts";
import { driveAndNotify, prepareRun } from "../common/drive.ts";
import { saveKilledTurns } from "../common/killed-turns.ts";
import { requireMovableParent } from "../common/preflight.ts";
import { mergeSource } from "../sync/sync.ts";
import { isSyncing, mustMergeBase } from "./due.ts";
import { dropDuplicateTasks, yieldToFetchedParent } from "./duplicates.ts";
import type { FeedbackBatch, Survey } from "./survey.ts";
import { reportOnce, type Watcher } from "./watcher.ts";

/** Does in this clone all that the pull request calls for. Returns whether any of the plan's branches has moved. */
export async function actOnPullRequest(
  loud: Session,
  watcher: Watcher,
  survey: Survey,
  batch: FeedbackBatch,
): Promise<boolean> {
  // The end of a batch is no news, so the watch chooses for itself what to notify of.
  const session = { ...loud, config: { ...loud.config, notify: undefined } };
  const listTips = async () => {
    const { tip, branches } = await session.readSnapshot();
    return [tip, ...[...branches.values()].map((branch) => branch.tip)].join();
  };
  const before = await listTips();
  reportLeftFeedback(session, watcher, survey);
  await saveKilledTurns(session);
  await catchUpWithRemote(session, watcher, survey);
  await mergeBase(session, watcher, survey);
  await takeUpFeedback(session, survey, batch);
  // A kill may have come between a change's landing and its question.
  await askAboutFeedback(session);
  await finishWork(session);
  return (await listTips()) !== before;
}

function reportLeftFeedback(session: Session, watcher: Watcher, { comments, checks, pull }: Survey): void {
  for (const { author } of comments.untrusted) {
    const why = author.isBot ? "is a bot that `watch.bots` does not name" : "has no write access";
    reportOnce(session, watcher, `${author.login} ${why}, so their comments are left alone.`);
  }
  for (const { check } of checks.filter(({ verdict }) => verdict === "waits for base")) {
    reportOnce(session, watcher, `The check ${check.name} failed. It is left until it has run on ${pull.base} too.`);
  }
}

/** Takes in what other clones and people have pushed. */
async function catchUpWithRemote(session: Session, { budget }: Watcher, { pull }: Survey): Promise<void> {
  await yieldToFetchedParent(session);
  await prepareParent(session);
  const before = await session.readSnapshot();
  const { diverged, record } = before;
  const wanted = { budget: budget ?? undefined };
  if (budget !== undefined && !isSameBudget(wanted, record ?? {})) await setBudget(session, wanted);
  if (diverged && !isSyncing(before)) await mergeSource(session, { name: diverged.name, commit: diverged.tip });
  await dropDuplicateTasks(session);
  const snapshot = await session.readSnapshot();
  const added = !isSyncing(snapshot) && (await findAddedCommits(session, snapshot));
  if (added) await mergeSource(session, { ...added, feedback: [createCommitsEntry(pull, added.commit)] });
}

async function mergeBase(session: Session, { remote }: Watcher, survey: Survey): Promise<void> {
  const { pull, dueBase } = survey;
  if (!dueBase) return;
  const snapshot = await session.readSnapshot();
  if (isSyncing(snapshot) || !mustMergeBase({ ...survey, snapshot })) return;
  const { commit } = dueBase;
  if (await isAncestor(session.repo, commit, snapshot.tip)) return;
  await mergeSource(session, { name: `${remote}/${pull.base}`, commit, feedback: [createBaseEntry(pull, dueBase)] });
}

async function takeUpFeedback(session: Session, { pull }: Survey, batch: FeedbackBatch): Promise<void> {
  if (batch.comments.length + batch.checks.length === 0) return;
  // Code that is about to be pushed gets checks of its own, which may pass.
  const snapshot = await session.readSnapshot();
  const isCurrent = async () => !isSyncing(snapshot) && hasSameCode(session, snapshot, snapshot.tip, pull.head);
  const checks = batch.checks.length > 0 && (await isCurrent()) ? batch.checks : [];
  const all = [...batch.comments, ...checks].map((request) => ({ ...request, pull: pull.number }));
  await startChange(session, titleChange({ comments: batch.comments.length, checks: checks.length }), all);
}

async function finishWork(session: Session): Promise<void> {
  const snapshot = await session.readSnapshot();
  const setup = await prepareRun(session, snapshot, {});
  if (!hasWorkLeft(snapshot, [], setup.settings)) return;
  await requireMovableParent(session, snapshot);
  await driveAndNotify(session, {
    ...setup,
    settings: { ...setup.settings, onDraft: "end" },
    beforeFinish: askAboutFeedback,
  });
}
