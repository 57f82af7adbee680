import { joinParagraphs, shortHash, toOneLine, truncate } from "../../lib/index.ts";
import { formatGitHubIssue, formatStamp } from "../trackers/index.ts";
import type { PullRequestText } from "./api.ts";

/** This leaves room for a draft's prefix in the 255 characters that every forge allows. */
const MAX_TITLE_LENGTH = 240;
const DRAFT_PREFIX = /^(?:(?:draft|wip):|\[(?:draft|wip)\]|\(draft\))\s*/i;
/** GitLab runs a line such as "/merge" with the token's rights, and bots do the same on the other forges. */
const SLASH_COMMAND = /^(?=\/[a-z][\w-]*(?:\s|$))/gim;
const MENTION_SIGN = /(?<!\w)@(?=[\w.])/g;
const ZERO_WIDTH_SPACE = "\u200b";

const START = "<!-- landfall start -->";
/** Our part of a description ends in a stamp, which has a hash of the title that we gave. */
const END = /<!-- landfall pull-request(?::(\w+))? -->/;

/** All three read GitHub's Markdown, and GitHub has the lowest limit on its length. */
export function formatForgeBody(markdown: string, marker: string): string {
  const { body } = formatGitHubIssue({ title: "", text: markdown }, formatStamp({ marker, part: 1, parts: 1 }));
  return body.replace(SLASH_COMMAND, ZERO_WIDTH_SPACE);
}

export const disarmMentions = (title: string): string => title.replace(MENTION_SIGN, `@${ZERO_WIDTH_SPACE}`);

export function formatPullRequest(title: string, markdown: string, draftPrefix: string): PullRequestText {
  const words = truncate(toOneLine(title), MAX_TITLE_LENGTH);
  return {
    title: draftPrefix + words,
    body: joinParagraphs(START, formatForgeBody(markdown, `pull-request:${shortHash(words)}`)),
  };
}

export const hasOurText = ({ body }: PullRequestText): boolean => END.test(body);

/** Replaces our part of the description, and the title unless a person has changed it. A draft stays a draft. */
export function revisePullRequest(old: PullRequestText, title: string, markdown: string): PullRequestText {
  const prefix = DRAFT_PREFIX.exec(old.title)?.[0] ?? "";
  const ours = formatPullRequest(title, markdown, prefix);
  const end = END.exec(old.body);
  if (!end) return { title: old.title, body: joinParagraphs(old.body.trim(), ours.body) };
  const before = old.body.slice(0, Math.max(0, old.body.lastIndexOf(START, end.index)));
  const isRenamed = end[1] !== undefined && end[1] !== shortHash(old.title.slice(prefix.length));
  return {
    title: isRenamed ? old.title : ours.title,
    body: before + ours.body + old.body.slice(end.index + end[0].length),
  };
}
