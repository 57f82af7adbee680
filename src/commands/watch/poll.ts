import type { PullRequest } from "../../adapters/forges/index.ts";
import { claimPullRequest } from "../../features/pull-requests/index.ts";
import { LandfallError } from "../../lib/index.ts";
import type { Session } from "../../store/index.ts";
import { findLiveRun } from "../common/other-runs.ts";
import { actOnPullRequest } from "./act.ts";
import { isAnythingDue } from "./due.ts";
import { pushAndReply } from "./send.ts";
import { findPullRequest, readFeedbackBatch, type Survey, surveyPullRequest } from "./survey.ts";
import { reportOnce, type Watcher } from "./watcher.ts";

/** How a watch ends. A pull request that is still open has a survey. */
export interface Ending {
  pull: PullRequest;
  survey?: Survey;
}

/** What one poll came to. */
export interface Poll {
  hasWorked: boolean;
  ending?: Ending;
  /** The forge or the remote could not be read or written. Nothing is lost, so a later poll tries again. */
  failure?: LandfallError;
  /** Another clone is doing what is due. */
  isClaimed?: boolean;
}

/** A failure of the work itself is not caught. It ends the watch as it ends a run, so that it is not paid for at every poll. */
export function pollPullRequest(session: Session, watcher: Watcher, once: boolean): Promise<Poll> {
  const answer = (survey: Survey) => answerFeedback(session, watcher, survey, once);
  return withSurvey(session, watcher, async (survey) => {
    if (!once && (await findLiveRun(session))) return { hasWorked: false };
    if (!(await isAnythingDue(session, survey))) return answer(survey);

    const claim = await catchFailure(claimPullRequest(session, watcher.remote));
    if (claim instanceof LandfallError) return { hasWorked: false, failure: claim };
    // Another clone may have done the work and let go since the survey.
    if (claim) return withSurvey(session, watcher, answer).finally(claim.release);
    reportOnce(session, watcher, "Another watch is at work on the pull request, so this one waits.");
    return { hasWorked: false, isClaimed: true };
  });
}

async function withSurvey(session: Session, watcher: Watcher, work: (survey: Survey) => Promise<Poll>): Promise<Poll> {
  const pull = await catchFailure(findPullRequest(session, watcher));
  // No wait brings a pull request that does not exist.
  if (pull instanceof LandfallError && pull.kind === "input") throw pull;
  if (pull instanceof LandfallError) return { hasWorked: false, failure: pull };
  if (pull.state !== "open") return { hasWorked: false, ending: { pull } };
  const survey = await catchFailure(surveyAndMove(session, watcher, pull));
  return survey instanceof LandfallError ? { hasWorked: false, failure: survey } : work(survey);
}

/** A pull request that is merged into a merged branch reaches no base, so the move waits for no claim or work. */
async function surveyAndMove(session: Session, watcher: Watcher, pull: PullRequest): Promise<Survey> {
  const survey = await surveyPullRequest(session, watcher, pull);
  const { base } = survey.pull;
  if (base === pull.base) return survey;
  await watcher.forge.moveToBase(pull, base);
  session.system.report({ kind: "notice", text: `${pull.base} is merged, so ${pull.url} now goes into ${base}.` });
  return survey;
}

async function answerFeedback(session: Session, watcher: Watcher, survey: Survey, once: boolean): Promise<Poll> {
  const batch = await catchFailure(readFeedbackBatch(session, watcher, survey));
  if (batch instanceof LandfallError) return { hasWorked: false, failure: batch };
  const hasWorked = await actOnPullRequest(session, watcher, survey, batch);
  const pull = await catchFailure(pushAndReply(session, watcher, survey, hasWorked));
  if (pull instanceof LandfallError) return { hasWorked, failure: pull };
  if (pull.state !== "open") return { hasWorked, ending: { pull } };
  const hasMore = hasWorked && batch.comments.length < survey.comments.toAnswer.length;
  return once && !hasMore ? { hasWorked, ending: { pull, survey } } : { hasWorked };
}

const catchFailure = <T>(work: Promise<T>): Promise<T | LandfallError> =>
  work.catch((error) => (error instanceof LandfallError ? error : Promise.reject(error)));
