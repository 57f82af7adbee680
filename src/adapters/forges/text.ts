import { stripControls, toOneLine, truncate } from "../../lib/index.ts";
import { formatGitHubIssue, formatStamp } from "../trackers/index.ts";

/** GitLab and Gitea allow 255 characters, and GitHub one more. */
const MAX_TITLE_LENGTH = 255;
const DRAFT_PREFIX = /^(?:(?:draft|wip):|\[(?:draft|wip)\]|\(draft\))\s*/i;
/** GitLab runs a line such as "/merge" with the token's rights, and bots do the same on the other forges. */
const SLASH_COMMAND = /^(?=\/[a-z][\w-]*(?:\s|$))/gim;
const ZERO_WIDTH_SPACE = "\u200b";

const LINE_TIME = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z(?: \d\d[OE][ +]| )?/;
const SECTION_MARK = /section_(?:start|end):\d+:[^\r\n]*\r/g;

/** All three read GitHub's Markdown, and GitHub has the lowest limit on its length. */
export function formatForgeBody(markdown: string, marker: string): string {
  const { body } = formatGitHubIssue({ title: "", text: markdown }, formatStamp({ marker, part: 1, parts: 1 }));
  return body.replace(SLASH_COMMAND, ZERO_WIDTH_SPACE);
}

export const formatForgeTitle = (prefix: string, title: string): string =>
  truncate(prefix + toOneLine(title), MAX_TITLE_LENGTH);

export const readDraftPrefix = (title: string): string => DRAFT_PREFIX.exec(title)?.[0] ?? "";

/** Leaves what a terminal would show, without the time that the forge puts before each line. */
export function tidyLog(log: string): string {
  const tidyLine = (line: string) => stripControls(line.replace(LINE_TIME, "").split("\r").findLast(Boolean) ?? "");
  return log.replace(SECTION_MARK, "").split("\n").map(tidyLine).join("\n").trim();
}
