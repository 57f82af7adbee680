import type { ChangeSummary, WatchSummary } from "../../commands/index.ts";
import { joinParagraphs, toOneLine } from "../../lib/index.ts";
import { formatBlock } from "./format.ts";
import { renderSummary } from "./status.ts";

const HEADINGS = {
  fixed: "Changed",
  partial: "Changed, and no further, for this reason",
  question: "The answer",
  remark: "Nothing was changed, since the text asks for nothing",
  disagreement: "Not changed, for this reason",
  spec: "Not changed, since it would alter what the plan defines",
};

export function renderChangeSummary(summary: ChangeSummary): string {
  const { kind, task, title } = summary.change;
  const hasLanded = kind === "fixed" || kind === "partial";
  return joinParagraphs(renderSummary(summary, hasLanded ? [[task, title]] : []), renderChange(summary.change));
}

/** The summary before this has said why a change that has not landed waits. */
function renderChange(change: ChangeSummary["change"]): string | undefined {
  if (!("answer" in change)) return undefined;
  const { kind, task, answer, next } = change;
  return formatBlock(HEADINGS[kind], [
    ...(answer || `See ${task} in \`landfall log\`.`).split("\n"),
    ...(next ? [next] : []),
  ]);
}

/** The plan's own summary is shown only if some of its work waits, since cron mails whatever is printed. */
export function renderWatchSummary(summary: WatchSummary): string {
  const { pullRequest, status, succeeded, needs, beforePull } = summary;
  const { url, state } = pullRequest;
  const ending = {
    open: succeeded ? "has no feedback left to answer." : "waits for you.",
    merged: "is merged.\nOnce you have pulled, `landfall clean` removes its branches.",
    closed: "was closed without a merge.",
  }[state];
  return joinParagraphs(
    state === "open" && !status.done && renderSummary(summary),
    `${url} ${ending}`,
    beforePull && formatBlock("Your uncommitted plan would stop the pull, so first", [beforePull]),
    formatBlock("For you", needs.map(toOneLine)),
  );
}
