import type { ChangeSummary } from "../../commands/index.ts";
import { formatBlock } from "./format.ts";

const HEADINGS = {
  fixed: "Changed",
  question: "The answer",
  remark: "Nothing was changed, since the text asks for nothing",
  disagreement: "Not changed, for this reason",
  spec: "Not changed, since it would alter what the plan defines",
};

/** The summary before this has said why a change that has not landed waits. */
export function renderChange(change: ChangeSummary["change"]): string | undefined {
  if (!("answer" in change)) return undefined;
  const { kind, task, answer, next } = change;
  return formatBlock(HEADINGS[kind], [
    ...(answer || `See ${task} in \`landfall log\`.`).split("\n"),
    ...(next ? [next] : []),
  ]);
}
