import { createPatch } from "diff";
import { formatRanges, type SplitSubject, scanMarkdown } from "../../core/plan/index.ts";
import type { ReadySnapshot, TaskStatus } from "../../core/rules/index.ts";
import { formatCodeBlock, formatListSection, formatSection } from "../../lib/index.ts";
import type { Session } from "../../store/index.ts";
import { listTaskStatuses } from "../gates/table.ts";
import { COMPARE_ALL, CUT_SHORT, MAX_DIFF_CHARACTERS } from "./binding-change.ts";
import { assembleBrief, describeAnswers, describeLastFailure, quoteStart } from "./sections.ts";

const MOST_CHANGED_LINES = 5000;

export function buildSplitBrief(session: Session, snapshot: ReadySnapshot, subject: SplitSubject): string {
  const { plan, document, earlier } = subject;
  const numbered = scanMarkdown(document).lines.map(({ number, text }) => `${number}\t${text}`.trimEnd());
  const statuses = listTaskStatuses(snapshot).filter(({ task }) => task.ranges);
  const gone = earlier?.tasks.filter(({ id }) => !plan.tasks.some((task) => task.id === id)) ?? [];
  return assembleBrief(
    session,
    "split",
    `The plan: ${plan.title}`,
    formatSection("The document, with each line's number", formatCodeBlock(numbered.join("\n"))),
    describeAnswers(snapshot),
    formatListSection("The earlier tasks, with the lines that they are on now", statuses.map(describeEarlierTask)),
    formatListSection(
      "Earlier tasks whose lines were not found. List one again if the document still asks for it",
      gone.map(({ id, title }) => `${id}: ${title}`),
    ),
    earlier && formatSection("How the document has changed", quoteDifference(earlier.document, document)),
    describeLastFailure(snapshot.record),
  );
}

function describeEarlierTask({ task, state }: TaskStatus): string {
  const after = task.dependsOn.length > 0 ? `, after ${task.dependsOn.join(", ")}` : "";
  return `${task.id}: ${task.title} (${formatRanges(task)}${after}${task.manual ? ", manual" : ""}${task.strong ? ", strong" : ""}, ${state})`;
}

function quoteDifference(before: string, now: string): string {
  const options = { stripTrailingCr: true, maxEditLength: MOST_CHANGED_LINES };
  const patch = createPatch("plan", before, now, undefined, undefined, options);
  if (patch === undefined) return `Most of it has been rewritten. ${COMPARE_ALL}`;
  return quoteStart(patch, MAX_DIFF_CHARACTERS, CUT_SHORT, "diff");
}
