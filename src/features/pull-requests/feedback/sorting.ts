import type { CommitCheck, Feedback, PullRequest } from "../../../adapters/forges/index.ts";
import {
  deriveFeedbackOutcome,
  listTakenFeedback,
  type Snapshot,
  type TakenFeedback,
} from "../../../core/rules/index.ts";
import { unique } from "../../../lib/index.ts";
import { getCheckKey, getCommentKey, isKeyOfCheck, isKeyOfComment, listMarkers } from "./keys.ts";

/** How many fixes one check gets in a pull request. */
export const MAX_CHECK_TRIES = 3;
/** A bot may answer every push and every reply, so only this many changes are made for bots in a pull request. */
export const MAX_BOT_CHANGES = 5;

/** What has been written on a pull request, and what the records in git say has been taken up. */
export interface FeedbackHistory {
  comments: readonly Feedback[];
  taken: readonly TakenFeedback[];
}

/** An epic's branch has one pull request after another, and each has its own replies and limits. */
export function gatherFeedbackHistory(
  { number }: PullRequest,
  comments: readonly Feedback[],
  snapshot: Snapshot,
): FeedbackHistory {
  return { comments, taken: listTakenFeedback(snapshot).filter(({ pull }) => pull === number) };
}

/** The logins of those who can cause work. */
export interface Trust {
  writers: readonly string[];
  bots: readonly string[];
}

export const listHandledKeys = ({ comments, taken }: FeedbackHistory): string[] =>
  unique([...taken.map(({ key }) => key), ...listMarkers(comments)]);

/** Lists the comments that nobody has dealt with as they now read, whoever wrote them. */
export function listUnhandledComments(history: FeedbackHistory): Feedback[] {
  const handled = listHandledKeys(history);
  const isOpen = ({ marker, state }: Feedback) => marker === undefined && state === "open";
  return history.comments.filter((comment) => isOpen(comment) && !handled.includes(getCommentKey(comment, handled)));
}

const isFromNamedBot = ({ author }: Feedback, { bots }: Trust) =>
  bots.some((login) => login.toLowerCase() === author.login.toLowerCase());

/** Write access is not enough for a bot, since many that only report have it. */
export const isTrusted = (comment: Feedback, trust: Trust): boolean =>
  isFromNamedBot(comment, trust) || (!comment.author.isBot && trust.writers.includes(comment.author.login));

export function sortComments(history: FeedbackHistory, trust: Trust) {
  const unhandled = listUnhandledComments(history);
  const fromBots = history.comments.filter((comment) => isFromNamedBot(comment, trust));
  const takenForBots = history.taken.filter(({ key }) => fromBots.some((comment) => isKeyOfComment(key, comment)));
  const isLimitReached = unique(takenForBots.map(({ record }) => record.task)).length >= MAX_BOT_CHANGES;
  const overLimit = isLimitReached ? unhandled.filter((comment) => fromBots.includes(comment)) : [];
  return {
    toAnswer: unhandled.filter((comment) => isTrusted(comment, trust) && !overLimit.includes(comment)),
    untrusted: unhandled.filter((comment) => !isTrusted(comment, trust)),
    overLimit,
  };
}

export type UnhandledComments = ReturnType<typeof sortComments>;

export interface FailedCheck {
  check: CommitCheck;
  /** The pull request's tip, which the check failed on. */
  commit: string;
  verdict: "fix" | "taken" | "fails on base" | "waits for base" | "out of tries";
}

export const isCheckHandled = (history: FeedbackHistory, check: CommitCheck, commit: string): boolean =>
  listHandledKeys(history).includes(getCheckKey(check, commit)) ||
  history.taken.some(({ key, record }) => isKeyOfCheck(key, check) && !["complete", "skipped"].includes(record.stage));

/** `onBase` holds the checks of the base's tip, and of the base's commit that the pull request has. */
export function judgeFailedCheck(
  history: FeedbackHistory,
  { check, commit }: Omit<FailedCheck, "verdict">,
  onBase: readonly CommitCheck[],
): FailedCheck["verdict"] {
  if (isCheckHandled(history, check, commit)) return "taken";
  const states = onBase.filter(({ name }) => name === check.name).map(({ state }) => state);
  if (states.includes("failed")) return "fails on base";
  if (states.includes("pending") && !states.includes("passed")) return "waits for base";
  const tries = listHandledKeys(history).filter((key) => isKeyOfCheck(key, check));
  return tries.length < MAX_CHECK_TRIES ? "fix" : "out of tries";
}

/** Whether the check will go on failing on this commit unless a person acts. */
export function isCheckGivenUp({ taken }: FeedbackHistory, { check, commit, verdict }: FailedCheck): boolean {
  const entry = taken.find(({ key }) => key === getCheckKey(check, commit));
  return entry ? !["fixed", "pending", "held"].includes(deriveFeedbackOutcome(entry).kind) : verdict === "out of tries";
}
