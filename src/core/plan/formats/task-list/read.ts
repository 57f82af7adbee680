import { posix } from "node:path";
import { unique } from "../../../../lib/index.ts";
import { KEYWORDS } from "../../keywords.ts";
import { applyEdits, tickCheckboxes } from "../../markdown/edits.ts";
import { mapLinesToSections } from "../../markdown/outline.ts";
import { type Checkbox, joinLines, type Line } from "../../markdown/scan.ts";
import { createWarning, type FormatReading, type PlanFiles, type Task, type TaskItem } from "../../model.ts";
import { findNamedFiles, listSiblingDocuments } from "../paths.ts";
import { addLinks, type DependencyEdges, findStatedLinks } from "./dependencies.ts";
import { matchLandedItems } from "./numbering.ts";
import { findCitedCriteria, type RequirementsDocument } from "./requirements.ts";
import { warnOfSkippedWork } from "./skipped-work.ts";
import { type ListTask, listCheckboxes, type TaskList } from "./task-list.ts";

/** What one format adds to the reading that all task lists share. */
interface Extras {
  requirements?: RequirementsDocument;
  /** The complete dependency graph, if the file declares one. */
  edges?: DependencyEdges | undefined;
  /** The lines that are read as criteria. A box among them is no lost task. */
  criteriaLines?: Line[];
}

const CONSTRAINTS_HEADING = new RegExp(String.raw`^\W{0,4}${KEYWORDS.constraintsHeading}`, "iu");
const BLANK_OR_RULE = /^(?:-{3,}|\*{3,}|_{3,})?$/;
const GENERIC_TITLE = /^(?:implementation )?(?:tasks|plan)$/i;

export function readTaskList(path: string, files: PlanFiles, list: TaskList, extras: Extras = {}): FormatReading {
  const { requirements, edges: declared } = extras;
  const cited = requirements && findCitedCriteria(list.tasks, requirements);
  const edges: DependencyEdges = new Map(declared);
  const stated = findStatedLinks(list.tasks);
  const dropped = addLinks(edges, stated.links);
  const documents = listSiblingDocuments(path, files);
  const siblingNames = new Set(documents.map((document) => posix.basename(document)));
  return {
    id: undefined,
    title: readListTitle(path, list),
    draft: false,
    constraints: readListConstraints(list),
    documents,
    criteria: cited?.criteria ?? [],
    ordering: declared ? "declared" : "document",
    tasks: list.tasks.map((task, index) => ({
      id: task.id,
      title: task.title || task.id,
      text: formatListLines([...task.context, ...task.lines], listTaskBoxes(task, task.lines)),
      line: task.lines[0]?.number ?? 1,
      dependsOn: edges.get(task.id) ?? [],
      cites: cited?.cites[index] ?? [],
      files: findNamedFiles(task.asked).filter((file) => !siblingNames.has(file)),
      documents: [],
      items: listItems(task),
      done: task.done,
      manual: task.manual,
    })),
    problems: [
      ...warnOfSkippedWork(list, extras.criteriaLines),
      ...stated.problems,
      ...dropped,
      ...(cited?.problems ?? []),
    ],
  };
}

/** Marks a reading as a draft, if there is a reason to. */
export function holdAsDraft(reading: FormatReading, howToApprove: string | undefined): FormatReading {
  if (!howToApprove) return reading;
  return { ...reading, draft: true, howToApprove, problems: [createWarning(1, howToApprove), ...reading.problems] };
}

/** Ticks the entries and steps of the landed tasks. */
export function tickTaskList(path: string, files: PlanFiles, landed: readonly Task[], { tasks }: TaskList) {
  const isLanded = matchLandedItems(tasks.flatMap(listItems), landed);
  const boxes = tasks.flatMap((task) => (listItems(task).some(isLanded) ? listTaskBoxes(task, task.asked) : []));
  return new Map(boxes.every(({ ticked }) => ticked) ? [] : [[path, tickCheckboxes(files.get(path) ?? "", boxes)]]);
}

/** A parent with no box of its own is only a title for its children. */
function listItems(task: ListTask): TaskItem[] {
  return task.states
    .filter((state) => state.entry.box || !state.hasAskedChildren)
    .map(({ entry, done, excused }) => ({ id: entry.id, done, excused, line: entry.line.number }));
}

function listTaskBoxes(task: ListTask, lines: readonly Line[]): Checkbox[] {
  const within = new Set(lines);
  const own = task.entries.flatMap((entry) => (entry.box && within.has(entry.line) ? entry.box : []));
  return unique([...own, ...listCheckboxes(lines)]).sort((a, b) => a.offset - b.offset);
}

/** The title is the first heading. If that only says "Tasks", the name of the feature's folder or file is used. */
function readListTitle(path: string, { lines, tasks }: TaskList): string {
  const firstTask = tasks[0]?.lines[0]?.number ?? 0;
  const title = lines.find((line) => line.heading?.level === 1 && line.number < firstTask)?.heading?.title;
  if (title && !GENERIC_TITLE.test(title)) return title;
  const { dir, name } = posix.parse(path);
  return (name === "tasks" && posix.basename(dir)) || name;
}

/** Joins the lines with "-" for every bullet, "[ ]" or "[x]" for each of `boxes`, and no closing rule. */
function formatListLines(lines: readonly Line[], boxes: readonly Checkbox[]): string {
  const remaining = boxes.toReversed();
  const plain = lines.map((line) => {
    const isHere = (remaining.at(-1)?.offset ?? Number.POSITIVE_INFINITY) <= line.offset + line.text.length;
    const text = normalizeBox(line, isHere ? remaining.pop() : undefined);
    return { text: line.bullet?.marker.length === 1 ? text.replace(line.bullet.marker, "-") : text };
  });
  return joinLines(plain.slice(0, plain.findLastIndex(({ text }) => !BLANK_OR_RULE.test(text.trim())) + 1));
}

/** The constraints are all text before and between the tasks, and the sections of notes after them. */
function readListConstraints({ lines, tasks }: TaskList): string {
  const inTasks = new Set(tasks.flatMap((task) => [...task.context, ...task.lines]));
  const end = lines.findLastIndex((line) => inTasks.has(line));
  const sections = mapLinesToSections(lines);
  const isNote = (at: number) =>
    sections[at]?.some(({ start, title }) => start > end && CONSTRAINTS_HEADING.test(title));
  const binding = lines.filter((line, index) => !inTasks.has(line) && (index < end || isNote(index)));
  const shown = binding.filter((line) => line.kind !== "comment");
  return formatListLines(shown, []);
}

function normalizeBox(line: Line, box: Checkbox | undefined): string {
  if (!box) return line.text;
  const start = box.offset - line.offset - 1;
  return applyEdits(line.text, [{ start, end: start + box.mark.length + 2, text: box.ticked ? "[x]" : "[ ]" }]);
}
