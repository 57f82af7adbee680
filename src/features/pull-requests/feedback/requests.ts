import type { Feedback, PullRequest } from "../../../adapters/forges/index.ts";
import type { FeedbackEntry } from "../../../core/records/index.ts";
import type { FeedbackRequest } from "../../../core/rules/index.ts";
import {
  formatCodeBlock,
  joinParagraphs,
  shortenOid,
  spellOutInvisible,
  toOneLine,
  truncate,
} from "../../../lib/index.ts";
import { getCheckKey, getCommentKey, getCommitsKey, getConflictKey } from "./keys.ts";
import { excerptLog } from "./log-excerpt.ts";
import { type FailedCheck, type FeedbackHistory, isTrusted, listHandledKeys, type Trust } from "./sorting.ts";

// These functions word feedback as findings. What others wrote stays inside a code block, which it cannot close.

const MAX_CHARACTERS = { comment: 12_000, earlier: 2000, description: 1000 };
const MAX_EARLIER_COMMENTS = 6;
const HUNK_LINES = 8;

const quote = (text: string, most: number) => formatCodeBlock(truncate(spellOutInvisible(text), most));

/** Formats a name that someone else chose as inline code. */
export const formatName = (name: string): string => `\`${truncate(toOneLine(name), 200).replaceAll("`", "'")}\``;

function locateComment({ path, line }: Feedback): string {
  return path === undefined ? "the pull request" : `${formatName(path)}${line === undefined ? "" : `, line ${line}`}`;
}

/** A reply such as "yes, do that" needs its thread. What an untrusted author wrote there is left out. */
export function requestCommentFix(comment: Feedback, history: FeedbackHistory, trust: Trust): FeedbackRequest {
  const all = history.comments;
  const { author, thread, hunk, text, url } = comment;
  const before = all.slice(0, all.indexOf(comment)).filter((other) => thread !== undefined && other.thread === thread);
  const earlier = before
    .filter(({ state }) => state !== "pending")
    .slice(-MAX_EARLIER_COMMENTS)
    .map((other) => {
      const isOurs = other.marker !== undefined;
      if (!isOurs && !isTrusted(other, trust))
        return "Earlier in the thread is a comment that may not be shown to you.";
      const lead = `Earlier in the thread, ${isOurs ? "you" : other.author.login} wrote:`;
      return joinParagraphs(lead, quote(other.text, MAX_CHARACTERS.earlier));
    });
  const seen = hunk?.trimEnd().split("\n").slice(-HUNK_LINES).join("\n");
  return {
    key: getCommentKey(comment, listHandledKeys(history)),
    about: `${author.login} wrote [a comment](${url}).`,
    text: joinParagraphs(
      `${author.login} commented on ${locateComment(comment)}:`,
      quote(text, MAX_CHARACTERS.comment),
      text.length > MAX_CHARACTERS.comment && "That is only its start. Say in your answer that you saw no more.",
      seen && joinParagraphs("The lines that they saw:", quote(seen, MAX_CHARACTERS.earlier)),
      ...earlier,
    ),
  };
}

export const describeFailedCheck = ({ check, commit }: FailedCheck): string =>
  `The check ${formatName(check.name)} failed on ${shortenOid(commit)}.`;

export function requestCheckFix(failed: FailedCheck, log: string | undefined): FeedbackRequest {
  const { check, commit } = failed;
  const about = describeFailedCheck(failed);
  const lead = `${about} It runs on the forge, and may not be among the checks here.`;
  const text = joinParagraphs(lead, quote(check.description, MAX_CHARACTERS.description));
  return { key: getCheckKey(check, commit), about, text, output: log && excerptLog(log) };
}

/** The base's tip, which a pull request has to take in. The base may have squashed a plan that this one is built on. */
export interface DueBase {
  commit: string;
  reason: "conflict" | "squash";
}

export function createBaseEntry({ number, base }: PullRequest, { commit, reason }: DueBase): FeedbackEntry {
  const about =
    reason === "conflict"
      ? `This branch had a conflict with ${formatName(base)}.`
      : `This branch had to take in ${formatName(base)}, which has merged the plan that it is built on.`;
  return { key: getConflictKey(commit), pull: number, commit, about };
}

export function createCommitsEntry({ number }: PullRequest, tip: string): FeedbackEntry {
  return {
    key: getCommitsKey(tip),
    pull: number,
    about: `The commits up to ${shortenOid(tip)} did not pass as they were.`,
  };
}

/** This is the subject of the change's commit, unless the implementer gives a better one. */
export function titleChange({ comments, checks }: Record<"comments" | "checks", number>): string {
  const failed = checks === 1 ? "the failed check" : "the failed checks";
  if (comments === 0) return `Fix ${failed}`;
  return checks === 0 ? "Address the review" : `Address the review and ${failed}`;
}
