import type { Root, RootContent } from "mdast";
import { toOneLine, truncate } from "../../../lib/index.ts";
import { formatDescription } from "../comments.ts";
import { parseStamp, type Stamp } from "../markers.ts";
import { mdastToMarkdown, rewriteMdast } from "../mdast.ts";
import type { NewTicket } from "../tracker.ts";

/**
 * A mention notifies a person. A reference writes to another issue's timeline, and may even close that issue.
 * GitLab and Gitea, whose pull requests are written in this format too, also take !12 for one.
 */
const MENTION_OR_REFERENCE = /((?<![A-Za-z0-9])@[\w-]+(?:\/[\w-]+)?|#\d+|!\d+|\bGH-\d+)/i;
const ISSUE_ADDRESS = /\/(?:issues|pulls?|merge_requests|work_items)\/\d/;
const COMMENT_ADDRESS = /#(?:issuecomment-|pullrequestreview-|discussion_r|note_)\d+$/;
const HIDDEN_LINE = /^<!-- (.*) -->$/;
const MAX_TITLE_LENGTH = 256;

export const gitHubFormat = {
  limit: 60_000,
  format: (text: Root, stamp: string) =>
    `${mdastToMarkdown(rewriteMdast(text, disarmReferences))}\n\n<!-- ${stamp} -->`,
};

/** Formats the title and body of an issue or a pull request. */
export const formatGitHubIssue = (ticket: NewTicket, stamp: string) => ({
  title: truncate(toOneLine(ticket.title), MAX_TITLE_LENGTH),
  body: formatDescription(gitHubFormat, ticket, stamp),
});

function disarmReferences(node: RootContent): RootContent[] {
  if (node.type === "link" && ISSUE_ADDRESS.test(node.url)) {
    const [label] = node.children;
    const address: RootContent = { type: "inlineCode", value: node.url };
    const isBare = label?.type === "text" && node.url.startsWith(label.value);
    // A named link to a comment stays live, because readers need to follow it to the evidence.
    if (!isBare && COMMENT_ADDRESS.test(node.url)) return [node];
    return isBare ? [address] : [...node.children, { type: "text", value: " " }, address];
  }
  if (node.type !== "text") return [node];
  // Adjacent references share one code span, since the backticks of two spans would run together.
  const nodes: { type: "text" | "inlineCode"; value: string }[] = [];
  for (const [index, value] of node.value.split(MENTION_OR_REFERENCE).entries()) {
    const type = index % 2 === 1 ? "inlineCode" : "text";
    const last = nodes.at(-1);
    if (last?.type === type) last.value += value;
    else if (value) nodes.push({ type, value });
  }
  return nodes;
}

/** A stamp counts only on the last line, so a reply that quotes Landfall's comment is still a person's. */
export function parseGitHubBody(body: string | null | undefined): { text: string; stamp: Stamp | undefined } {
  const lines = (body ?? "").trim().split(/\r?\n/);
  const stamp = parseStamp(HIDDEN_LINE.exec(lines.at(-1) ?? "")?.[1] ?? "");
  return { text: (stamp ? lines.slice(0, -1) : lines).join("\n").trim(), stamp };
}
