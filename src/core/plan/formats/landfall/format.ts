import { posix } from "node:path";
import { groupBy, joinParagraphs, listIds } from "../../../../lib/index.ts";
import { KEYWORDS } from "../../keywords.ts";
import { findSpecProblems } from "../../lint.ts";
import { tickCheckboxes } from "../../markdown/edits.ts";
import { findField, readApprovalStatus } from "../../markdown/front-matter.ts";
import { stripEmphasis } from "../../markdown/inline.ts";
import { findCheckbox, getSectionLines } from "../../markdown/outline.ts";
import { isBlank, joinLines, type Line, parseCheckbox, scanMarkdown } from "../../markdown/scan.ts";
import { findTables, type MarkdownTable } from "../../markdown/tables.ts";
import { createError, createWarning, type FormatReading, type PlanFormat, type PlanProblem } from "../../model.ts";
import { findNotes } from "../../notes/notes.ts";
import { createIdResolver, type IdResolver, isEmptyCell, normalizeId, type ResolvedIds } from "../../references/ids.ts";
import { type OwnNames, splitOutsideReferences } from "../../references/other-stories.ts";
import { resolveTicketReferences } from "../../references/tickets.ts";
import { findCheckLines } from "../task-list/certainty.ts";
import { parsePhaseHeading } from "../task-list/grouping.ts";
import { warnOfOpenBoxes } from "../task-list/skipped-work.ts";
import { listCheckboxes } from "../task-list/task-list.ts";
import { readCriteria, readCriterionPrefix } from "./criteria.ts";
import { findTaskTables, identifyColumns, isTaskTable, readTaskRows, type TaskRow } from "./task-table.ts";
import { readStoryKey } from "./ticket-keys.ts";

const HEADING_ID = new RegExp(
  String.raw`^(?:\d[\d.]* (?=\D+\d))?(?:${KEYWORDS.task} )?\[?([\p{L}\p{N}._-]+)(\]?\s?[:：]|\]?$)?`,
  "iu",
);
const TASK_WORD = new RegExp(`^${KEYWORDS.task} `, "i");
const OTHER_DOCUMENT = /\b(?:PRD|RFC|product requirements|epic|roadmap)\b/i;
const WORD_ID = /^\p{L}[\p{L}_-]*\d/u;

/** Landfall's own spec: criteria, and a table of the tasks that own them. */
export const landfallFormat: PlanFormat = {
  name: "landfall",

  fits(_path, text) {
    if (findTaskTables(text).length === 0) return false;
    // Other tools' plans may sum their tasks up in a table, but have neither an id nor criteria for it to own.
    if (findField(scanMarkdown(text).lines, "id")) return true;
    const { rows, criteria } = parseSpec(text);
    return criteria.length > 0 && rows.some((row) => row.criteria !== "");
  },

  siblings: () => [],

  read(path, files) {
    const text = files.get(path) ?? "";
    const spec = parseSpec(text);
    const criteria = createIdResolver(listIds(spec.criteria));
    const tasks = createIdResolver(listIds(spec.rows));
    const { rows, problems } = resolveTicketReferences(spec.rows, tasks);
    const title = spec.lines.find((line) => line.heading?.level === 1)?.heading?.title;
    const [id, story] = [findField(spec.lines, "id")?.value || undefined, readStoryKey(spec.lines)];
    const own = { tasks, story: [id ?? [], story ?? []].flat(), tickets: rows.flatMap(({ ticket }) => ticket ?? []) };
    const checks = findCheckLines(spec.lines);
    return {
      story,
      feature: findField(spec.lines, "feature")?.value,
      id,
      title: title ?? findField(spec.lines, "title")?.value ?? posix.parse(path).name,
      draft: readApprovalStatus(spec.lines) !== "approved",
      constraints: readSpecConstraints(spec.lines, spec.taken, text),
      documents: [],
      criteria: spec.criteria.map(({ lines: _, ...criterion }) => criterion),
      tasks: rows.map((row) => buildTask(row, spec.getSection(row.id), criteria, own)),
      ordering: "declared",
      problems: [
        ...spec.problems,
        ...problems,
        ...findSpecProblems(spec.lines),
        ...warnOfOpenBoxes(spec.lines.filter((line) => !spec.taken.has(line) && !checks.has(line))),
      ],
    };
  },

  tick(path, files, tasks) {
    const text = files.get(path) ?? "";
    const { rows, criteria } = parseSpec(text);
    const landed = new Set(tasks.flatMap((task) => listIds(task.items)));
    const due = new Set(tasks.flatMap((task) => task.criteria));
    // A manual criterion is for a person to tick.
    const proven = criteria.filter(({ id, manual }) => due.has(id) && !manual);
    const boxes = [
      ...rows.flatMap(({ id, box }) => (box && landed.has(id) ? box : [])),
      ...proven.flatMap(({ lines: [first] }) => (first && findCheckbox(first)) ?? []),
    ];
    return new Map([[path, tickCheckboxes(text, boxes)]]);
  },
};

/** Whether a text without a task table is a Landfall spec all the same, and so lacks its table. */
export function isMeantAsSpec(text: string): boolean {
  const { lines, criteria } = parseSpec(text);
  if (findField(lines, "format")?.value === "strict") return true;
  const hasOwnFields =
    ["id", "status"].some((name) => findField(lines, name)) && readApprovalStatus(lines) !== "unknown";
  const names = [
    findField(lines, "id")?.value,
    findField(lines, "title")?.value,
    lines.find((line) => line.heading)?.text,
  ];
  return criteria.length > 0 && hasOwnFields && !names.some((name) => OTHER_DOCUMENT.test(name ?? ""));
}

/** Whether a task table is the plan, in a file with no id or criteria. Other documents only sum their work up in one. */
export function isPlainTaskTable(text: string): boolean {
  const { lines, rows, taken } = parseSpec(text);
  const isUnderstood = ({ header, rows }: MarkdownTable) =>
    identifyColumns(header).every((column, index) => {
      const isBoxOrEmpty = (cell = "") => isEmptyCell(cell) || parseCheckbox(cell, 0);
      return (column && column !== "bookkeeping") || rows.every(({ cells }) => isBoxOrEmpty(cells[index]?.text));
    });
  const rest = lines.filter((line) => !taken.has(line));
  const hasPhases = rest.some(({ heading }) => parsePhaseHeading(heading?.title ?? "")?.named);
  return findTaskTables(text).every(isUnderstood) && !hasPhases && listCheckboxes(rest).length <= rows.length;
}

/** The lines of the section that is headed by this task's id, without any criteria in it. */
export const findTaskSection = (text: string, task: string): Line[] => parseSpec(text).getSection(task);

function parseSpec(text: string) {
  const { lines, unclosed } = scanMarkdown(text);
  const tables = findTables(lines);
  const taskTables = tables.filter(isTaskTable);
  const read = taskTables.map(readTaskRows);
  const rows = unifyIdSpelling(read.flatMap((table) => table.rows));
  const taskRows = new Set(taskTables.flatMap((table) => table.lines));
  const sections = groupTaskSections(lines, rows, taskRows);
  const taskSections = new Set([...sections.values()].flat());
  const cited = rows.flatMap((row) => row.criteria.split(/[,;]/)).flatMap((id) => readCriterionPrefix(id.trim()) ?? []);
  const otherTables = tables.filter((table) => !taskRows.has(table.header.line));
  const prefixes = new Set(["AC", ...cited]);
  const { criteria, problems } = readCriteria({ lines, tables: otherTables, taskRows, taskSections, prefixes });

  const criteriaLines = new Set(criteria.flatMap((criterion) => criterion.lines));
  for (const { lines: own } of otherTables.filter(({ rows }) => rows.every(({ line }) => criteriaLines.has(line)))) {
    for (const line of own) criteriaLines.add(line);
  }
  return {
    lines,
    rows,
    criteria,
    getSection: (id: string) => (sections.get(id) ?? []).filter((line) => !criteriaLines.has(line)),
    taken: new Set([...taskRows, ...taskSections, ...criteriaLines]),
    problems: [
      ...read.flatMap((table) => table.problems),
      ...problems,
      ...findStrandedRows(otherTables, rows),
      ...unclosed.map((line) => createWarning(line, "This fence or comment is never closed, so what follows is read.")),
    ],
  };
}

/** T1 and t01 are the same id, so they get one spelling and are then reported as a repeat. */
function unifyIdSpelling(rows: readonly TaskRow[]): TaskRow[] {
  const byKey = groupBy(rows, ({ id }) => normalizeId(id));
  return rows.map((row) => ({ ...row, id: byKey.get(normalizeId(row.id))?.[0]?.id ?? row.id }));
}

/** Reports rows that a sentence or a heading has cut off from their task table. */
function findStrandedRows(tables: readonly MarkdownTable[], rows: readonly TaskRow[]): PlanProblem[] {
  const toShape = (id: string) => normalizeId(id).replace(/\d+/g, "0");
  const shapes = new Set(rows.map(({ id }) => toShape(id)));
  const stranded = tables.filter(({ header }) => shapes.has(toShape(header.cells[0]?.text ?? "")));
  const message = "This row is cut off from the task table. Move it, or repeat the header.";
  return stranded.map(({ header }) => createError(header.line.number, message));
}

/** The sections that are headed by a task's id. */
function groupTaskSections(lines: readonly Line[], rows: readonly TaskRow[], taskRows: ReadonlySet<Line>) {
  const ids = new Map(rows.map(({ id }) => [normalizeId(id), id]));
  const owners = new Map<Line, string>();
  for (const line of lines) {
    if (!line.heading || line.heading.level === 1) continue;
    const title = stripEmphasis(line.heading.title);
    const [, name = "", colon] = HEADING_ID.exec(title) ?? [];
    const id = ids.get(normalizeId(name.replace(/\.$/, "")));
    // "## 2. Scope" is not about a task called 2.
    const isAboutTask = WORD_ID.test(name) || TASK_WORD.test(title) || colon !== undefined;
    if (id === undefined || !isAboutTask) continue;
    for (const own of getSectionLines(lines, line)) if (!taskRows.has(own)) owners.set(own, id);
  }
  return groupBy(owners.keys(), (line) => owners.get(line));
}

function buildTask(row: TaskRow, section: Line[], criteria: IdResolver, own: OwnNames): FormatReading["tasks"][number] {
  // Unknown ids stay in the lists, so that the plan's checks can report them.
  const listAll = ({ found, unknown }: ResolvedIds) => [...found, ...unknown];
  const files = row.files.length > 0 ? `Files: ${row.files.map((path) => `\`${path}\``).join(", ")}` : "";
  const { rest, outside } = splitOutsideReferences(row.dependsOn, own);
  const done = row.box?.ticked ?? false;
  return {
    id: row.id,
    title: row.title,
    text: joinParagraphs(row.title, ...row.remarks, files, joinLines(section)),
    line: row.line.number,
    dependsOn: listAll(own.tasks(rest)),
    ...(outside.length > 0 && { outside }),
    cites: listAll(criteria(row.criteria)),
    files: row.files,
    documents: [],
    items: [{ id: row.id, done, excused: false, line: row.line.number }],
    ...(row.ticket && { ticket: row.ticket }),
    done,
    manual: row.manual,
  };
}

/** The constraints are what remains of the spec without its criteria, tasks, notes and emptied headings. */
function readSpecConstraints(lines: readonly Line[], taken: ReadonlySet<Line>, text: string): string {
  const notes = new Set(findNotes(text).sections.flatMap(({ body }) => body.map((line) => line.number)));
  const left = lines.filter((line) => line.kind !== "frontMatter" && !taken.has(line) && !notes.has(line.number));
  const kept: Line[] = [];
  for (const line of left.toReversed()) {
    const next = kept.findLast((other) => !isBlank(other));
    const isEmpty = line.heading && (!next || (next.heading && next.heading.level <= line.heading.level));
    const isSecondBlank = line.kind === "prose" && isBlank(line) && kept.at(-1) !== next;
    if (!isEmpty && !isSecondBlank) kept.push(line);
  }
  return joinLines(kept.reverse());
}
