import { listIds } from "../../../../lib/index.ts";
import { KEYWORDS } from "../../keywords.ts";
import { findField } from "../../markdown/front-matter.ts";
import { normalizeTitle, stripEmphasis } from "../../markdown/inline.ts";
import { getLineContent, listSections } from "../../markdown/outline.ts";
import { isBlank, joinLines, type Line } from "../../markdown/scan.ts";
import { createWarning, type PlanFiles, type PlanFormat } from "../../model.ts";
import { findBareEntries, findEntries } from "../task-list/entries.ts";
import { holdAsDraft, readTaskList, tickTaskList } from "../task-list/read.ts";
import { parseEntryList, parseTaskList } from "../task-list/task-list.ts";
import { findStoryCitations, readStoryCriteria } from "./criteria.ts";

const TASKS = /^tasks(?: ?(?:\/|&|and) ?sub-?tasks)?$/;
const CRITERIA = new RegExp(`^${KEYWORDS.acceptanceCriteria}`);
const REVIEW = /^(?:code )?review (?:findings|follow-?ups)/;
const STATUS = /^status\b[\s:：]*/i;
/** BMAD's agents report on the work in these sections. */
const LOG = /^(?:status|dev agent record|qa results|change log|file list|(?:senior developer|code) review)$/;
const DRAFT = /^\W*(?:draft(?:ed)?|backlog)\b/i;
const DONE = new RegExp(String.raw`^\W*${KEYWORDS.finished}(?!\w)`, "i");

/** Reads a BMAD story: numbered criteria, and `- [ ] Task 1: Title (AC: 1, 2)` under "Tasks / Subtasks". */
export const bmadFormat: PlanFormat = {
  name: "bmad",
  fits(path, text) {
    const { lines, entries } = parseEntryList(path, text, findStoryEntries);
    const isStory = ({ heading }: Line) => /^\W*story\b|^tasks ?\/ ?subtasks/i.test(heading?.title ?? "");
    return entries.length > 0 && lines.some(isStory);
  },
  siblings: () => [],
  read(path, files) {
    const list = parseStory(path, files);
    const criteria = readStoryCriteria(findSection(list.lines, CRITERIA).slice(1));
    const reading = readTaskList(path, files, list, { criteriaLines: criteria.flatMap(({ lines }) => lines) });
    const cites = list.tasks.map(({ asked }) =>
      criteria.length > 0 ? findStoryCitations(asked, listIds(criteria)) : [],
    );
    const status = readStatus(list.markdown.lines);
    const isDone = DONE.test(status.value);
    const open = reading.tasks.filter(({ done }) => isDone && !done);
    const notRun = `The status is ${status.value}, so the open tasks (${listIds(open).join(", ")}) are not run.`;
    const apart = new Set([
      ...list.tasks.flatMap((task) => [...task.context, ...task.lines]),
      ...criteria.flatMap(({ id, lines }) => (cites.flat().includes(id) ? lines : [])),
      ...findSection(list.lines, LOG),
    ]);
    const story = {
      ...reading,
      constraints: joinLines(list.lines.filter((line) => !apart.has(line) && line !== status.line)),
      criteria: criteria.map(({ lines: _, ...criterion }) => criterion),
      tasks: reading.tasks.map((task, index) => ({ ...task, cites: cites[index] ?? [], done: task.done || isDone })),
      problems: [...reading.problems, ...(open.length > 0 ? [createWarning(1, notRun)] : [])],
    };
    if (!DRAFT.test(status.value)) return story;
    return holdAsDraft(story, `The status is ${status.value}. Set it to ready-for-dev to run the story.`);
  },
  tick: (path, files, tasks) => tickTaskList(path, files, tasks, parseStory(path, files)),
};

function parseStory(path: string, files: PlanFiles) {
  return parseTaskList(path, files, "parent", findStoryEntries);
}

/** A story's criteria and its reviews have boxes too. */
function findStoryEntries(path: string, lines: readonly Line[]) {
  const section = findSection(lines, TASKS);
  const { grammar, entries } = findEntries(path, section);
  if (grammar === "bare") return { grammar, entries };
  // A review adds what it found to the tasks, as boxes without numbers.
  const numbered = new Set(entries.map(({ line }) => line));
  const findings = findBareEntries(findSection(section, REVIEW))
    .filter(({ id, line }) => !id.includes(".") && !numbered.has(line))
    .map((entry) => ({ ...entry, id: `review-${entry.id}` }));
  return { grammar, entries: [...entries, ...findings].sort((a, b) => a.line.number - b.line.number) };
}

/** The lines of every section with such a title. */
function findSection(lines: readonly Line[], title: RegExp): Line[] {
  const found = listSections(lines).filter((section) => section.level > 1 && title.test(normalizeTitle(section.title)));
  const top = Math.min(...found.map(({ level }) => level));
  return found.filter(({ level }) => level === top).flatMap(({ start, end }) => lines.slice(start, end));
}

/** The status is a field of the front matter, a line under the title, or a section of its own. */
function readStatus(lines: readonly Line[]): { value: string; line?: Line | undefined } {
  const readWords = (line: Line | undefined) =>
    line ? stripEmphasis(getLineContent(line)).replace(/^[>\s]+/, "") : "";
  const end = findSection(lines, TASKS)[0]?.number ?? 0;
  const line = lines.slice(0, end).find((one) => one.kind === "prose" && STATUS.test(readWords(one)));
  const below = line && lines.slice(line.number).find((next) => !isBlank(next) && next.kind === "prose");
  const written = readWords(line).replace(STATUS, "") || readWords(below).replace(STATUS, "");
  return { value: findField(lines, "status")?.value ?? written, line };
}
