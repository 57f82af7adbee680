import { posix } from "node:path";
import { groupBy, joinParagraphs, listIds, shortHash } from "../../../../lib/index.ts";
import { findField } from "../../markdown/front-matter.ts";
import { hasOpenBox, isBlank, joinLines, type Line, measureIndent, scanMarkdown } from "../../markdown/scan.ts";
import {
  createError,
  createWarning,
  type FormatReading,
  type LineRange,
  type Plan,
  type PlanFormat,
  type PlanProblem,
  type PlanSplit,
  type SplitTask,
} from "../../model.ts";
import { findCheckLines } from "../task-list/certainty.ts";
import { divideDocument, fingerprintLines, hasWords, type Part } from "./parts.ts";

/** The planner has to be shown the whole document in one turn. */
const MAX_CHARACTERS = 400_000;

const TOO_LONG = `No reader takes this document, and the planner splits at most ${MAX_CHARACTERS} characters. Divide it into several plans.`;

/** Any other document. It has no tasks until the planner has split it, and Landfall never ticks it. */
export const freeformFormat: PlanFormat = {
  name: "freeform",
  fits: (_path, text) => hasWords({ text }),
  siblings: () => [],
  read(path, files, split) {
    const text = files.get(path) ?? "";
    const { lines } = scanMarkdown(text);
    const heading = lines.find((line) => line.heading?.level === 1)?.heading?.title;
    const title = heading || findField(lines, "title")?.value || posix.parse(path).name;
    const problems = text.length > MAX_CHARACTERS ? [createError(1, TOO_LONG)] : [];
    const content =
      split && problems.length === 0
        ? readSplitDocument(split, text, lines)
        : { tasks: [], constraints: "", needsSplit: true };
    const nothing = { id: undefined, draft: false, documents: [], criteria: [] };
    return { ...nothing, title, ordering: "declared", problems, ...content };
  },
  tick: () => new Map(),
};

function readSplitDocument(split: PlanSplit, text: string, lines: Line[]) {
  const { parts, context, hasOtherEdit } = divideDocument(split, text);
  const byTask = groupBy(parts, ({ task }) => task);
  const listParts = ({ id }: SplitTask) => byTask.get(id) ?? [];
  const left = split.tasks.filter((task) => listParts(task).some(({ now }) => now.some(hasWords)));
  const ids = new Set(listIds(left));
  const tasks = left.map((task) =>
    buildTask({ ...task, dependsOn: task.dependsOn.filter((id) => ids.has(id)) }, listParts(task)),
  );
  const constraints = joinLines(context).replace(/\n\s*\n/g, "\n\n");
  const needsSplit = hasOtherEdit || left.length < split.tasks.length;
  return { tasks, constraints, needsSplit, problems: needsSplit ? [] : warnOfUnbuiltBoxes(context, lines) };
}

/** The planner may have overlooked a step. A box that only says how to judge the work is rightly left as context. */
function warnOfUnbuiltBoxes(context: Line[], lines: Line[]): PlanProblem[] {
  const checks = new Set([...findCheckLines(lines)].map(({ number }) => number));
  const [first, ...others] = context.filter((line) => hasOpenBox(line) && !checks.has(line.number));
  if (!first) return [];
  const subject = others.length === 0 ? "This open box is" : `${others.length + 1} open boxes, from here on, are`;
  return [createWarning(first.number, `${subject} in no task's lines, and will not be built.`)];
}

function buildTask(task: SplitTask, parts: Part[]): FormatReading["tasks"][number] {
  const { id, title, dependsOn, manual, strong, reopened } = task;
  const passages = parts.map(({ now }) => now).filter((lines) => lines.some(hasWords));
  const ranges = passages.map(findRange);
  const reasons = reopened.map((why) => `The rest of the plan has changed in a way that concerns this task: ${why}`);
  const lines = passages.flat();
  const isUnticked = countOpenBoxes(lines) > countOpenBoxes(parts.flatMap(({ before }) => before));
  return {
    id,
    title,
    text: joinParagraphs(...passages.map(joinLines), ...reasons),
    fingerprint: shortHash([fingerprintLines(passages), reopened]),
    line: ranges[0]?.[0] ?? 1,
    ranges,
    dependsOn,
    cites: [],
    files: [],
    documents: [],
    items: [],
    done: (task.done && !isUnticked) || (reopened.length === 0 && isTickedThroughout(lines)),
    manual,
    ...(strong && { strong }),
  };
}

function findRange(lines: Line[]): LineRange {
  const written = lines.filter((line) => !isBlank(line));
  return [written[0]?.number ?? 1, written.at(-1)?.number ?? 1];
}

const countOpenBoxes = (lines: Line[]) => lines.filter(hasOpenBox).length;

/** One ticked box amid prose does not finish a task. Every step has to be a ticked box. */
function isTickedThroughout(lines: Line[]): boolean {
  const steps = lines.filter((line) => hasWords(line) && !line.heading);
  const margin = steps.reduce((least, line) => Math.min(least, measureIndent(line)), Number.POSITIVE_INFINITY);
  const isTicked = (line: Line) => measureIndent(line) > margin || line.bullet?.box?.ticked;
  return steps.length > 0 && countOpenBoxes(steps) === 0 && steps.every(isTicked);
}

/** Tells a person why a planner turn comes next, if one does. */
export function describeDueSplit({ needsSplit, tasks }: Plan): string | undefined {
  if (!needsSplit) return undefined;
  return tasks.length === 0
    ? "The plan is a free-form document. One planner turn will split it into tasks, which are shown before any is built."
    : "The plan has changed outside its tasks' lines. One planner turn will decide what that adds or reopens.";
}
