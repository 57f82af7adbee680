import { listIds } from "../../../../lib/index.ts";
import { KEYWORDS, MANUAL_MARK } from "../../keywords.ts";
import { collapseWhitespace } from "../../markdown/edits.ts";
import { normalizeTitle, stripComments, stripEmphasis } from "../../markdown/inline.ts";
import { type Checkbox, type Line, parseCheckbox, scanMarkdown } from "../../markdown/scan.ts";
import { findTables, type MarkdownTable, type TableRow } from "../../markdown/tables.ts";
import { createError, type PlanProblem } from "../../model.ts";
import { createIdResolver, isEmptyCell, MARKDOWN_LINK } from "../../references/ids.ts";

/** A row of a task table, before its references are looked up. */
export interface TaskRow {
  id: string;
  title: string;
  criteria: string;
  dependsOn: string;
  files: string[];
  /** The cells of columns that mean nothing to Landfall, each after its header. */
  remarks: string[];
  ticket: string | undefined;
  manual: boolean;
  box: Checkbox | undefined;
  line: Line;
}

const COLUMNS = {
  id: new RegExp(`^(?:${KEYWORDS.task} ?)?${KEYWORDS.idColumn}$`),
  task: new RegExp(`^${KEYWORDS.taskColumn}$`),
  title: new RegExp(`^(?:task )?${KEYWORDS.titleColumn}$`),
  criteria: new RegExp(`^${KEYWORDS.criteriaColumnPrefix}?${KEYWORDS.criteriaColumn}$`),
  dependsOn: new RegExp(`^${KEYWORDS.dependsOnColumn}$`),
  files: new RegExp(`^${KEYWORDS.filesColumn}$`),
  ticket: new RegExp(`^${KEYWORDS.ticketColumn}$`),
  bookkeeping: new RegExp(`^${KEYWORDS.taskBookkeepingColumn}$`),
};
type Column = keyof typeof COLUMNS;
/** What each column of a table holds, if its header is known. */
type Columns = (Column | undefined)[];

const ID = /^#?([\p{L}\p{N}][\p{L}\p{N}._-]{0,63})$/u;
const ID_THEN_TITLE = /^[*_`]{0,2}([A-Za-z]{0,8}-?\d[\w.]{0,16}?)[*_`]{0,2}[:：.)]?[*_`]{0,2}\s+(?:[-–—]\s)?(.*)$/;
const CRITERION_ID = /^[*_`]{0,2}AC[- ]?\d/i;
const FILE_SEPARATOR = /[,;，、]|<br ?\/?>|(?<=`) (?=`)/i;
const FILE_REMARK = / \([^()]*\)$/;
const LINKED_TICKET = /^\[[^[\]]*\]\((https?:[^()\s]+)\)/;
/** Matches a key or an address at the start of the cell, or a number that fills the cell. */
const TICKET = /^<?(https?:[^\s<>]+|[\w./-]{0,140}[#-]\d+\b|\d+$)/;

export const findTaskTables = (text: string): MarkdownTable[] =>
  findTables(scanMarkdown(text).lines).filter(isTaskTable);

export function isTaskTable({ header, rows }: MarkdownTable): boolean {
  const columns = new Set(identifyColumns(header));
  const isDescribed = columns.has("title") && columns.has("criteria");
  if (rows.length > 0 && rows.every((row) => CRITERION_ID.test(row.cells[0]?.text ?? ""))) return false;
  if (columns.has("task")) return columns.has("id") || columns.has("dependsOn") || isDescribed;
  return columns.has("id") && isDescribed;
}

export const repeatsHeader = (cells: TableRow["cells"], header: TableRow): boolean =>
  cells.map(({ text }) => text).join() === header.cells.map(({ text }) => text).join();

/** Returns -1 if the table has no such column. */
export const findTicketColumn = (header: TableRow): number => identifyColumns(header).indexOf("ticket");

export function readTaskRows(table: MarkdownTable): { rows: TaskRow[]; problems: PlanProblem[] } {
  const columns = identifyColumns(table.header);
  const rows: TaskRow[] = [];
  const problems: PlanProblem[] = [];
  for (const row of table.rows) {
    if (row.cells.every(({ text }) => isEmptyCell(text)) || repeatsHeader(row.cells, table.header)) continue;
    const task = readRow(row, table.header, columns);
    const problem = findRowProblem(task, row, columns.length);
    if (problem) problems.push(createError(row.line.number, problem));
    if (ID.test(task.id)) rows.push(task);
  }
  return { rows, problems: [...problems, ...findMisnamedDependencyColumns(table, columns, rows)] };
}

/** A column of task ids under an unknown header would be lost, and the tasks would all start at once. */
function findMisnamedDependencyColumns(table: MarkdownTable, columns: Columns, rows: readonly TaskRow[]) {
  if (columns.includes("dependsOn")) return [];
  const resolve = createIdResolver(listIds(rows));
  const namesTasks = (index: number) => {
    const cells = table.rows.map((row) => resolve(row.cells[index]?.text ?? ""));
    return cells.some(({ found }) => found.length > 0) && cells.every(({ unknown }) => unknown.length === 0);
  };
  const hasGaps = (index: number) => table.rows.some((row) => isEmptyCell(row.cells[index]?.text ?? ""));
  const misnamed = table.header.cells.filter((_, index) => !columns[index] && hasGaps(index) && namesTasks(index));
  return misnamed.map(({ text }) => {
    const message = `The column "${text}" names tasks, but its header is unknown. Call it "Depends on", or remove it.`;
    return createError(table.header.line.number, message);
  });
}

export function identifyColumns(header: TableRow): Columns {
  const patterns = Object.entries(COLUMNS) as [Column, RegExp][];
  const titles = header.cells.map(({ text }) => normalizeTitle(text));
  const columns = titles.map((title) => patterns.find(([, pattern]) => pattern.test(title))?.[0]);
  // A "#" column holds the ids only if the table has no ID column.
  const numbers = header.cells.findIndex(({ text }) => text === "#");
  if (numbers >= 0) columns[numbers] = columns.includes("id") ? "bookkeeping" : "id";
  return columns;
}

function readRow(row: TableRow, header: TableRow, columns: Columns): TaskRow {
  const boxes = row.cells.map((cell) => parseCheckbox(cell.text, cell.offset));
  const texts = row.cells.map(({ text }, index) => {
    const box = boxes[index];
    return collapseWhitespace(stripComments(box ? text.slice(box.mark.length + 2) : text));
  });
  const cell = (column: Column) => texts.filter((_, index) => columns[index] === column).join(", ");
  const { id, title, titleColumn } = readIdAndTitle(cell, columns);
  const isRemark = (column?: Column) => column === undefined || (column === "title" && titleColumn !== column);
  const plainId = stripEmphasis(id.replace(MARKDOWN_LINK, "$1").replace(MANUAL_MARK, "")).normalize("NFKC").trim();
  return {
    id: plainId.replace(/^#|[.:]$/g, ""),
    title,
    criteria: cell("criteria"),
    dependsOn: cell("dependsOn"),
    files: isEmptyCell(cell("files")) ? [] : readFilesCell(cell("files")),
    remarks: texts.flatMap((text, index) =>
      isRemark(columns[index]) && !isEmptyCell(text) ? [`${header.cells[index]?.text ?? ""}: ${text}`] : [],
    ),
    ticket: readTicketCell(texts[columns.indexOf("ticket")] ?? ""),
    manual: MANUAL_MARK.test(`${id} ${title}`),
    box: boxes.find((box) => box !== undefined),
    line: row.line,
  };
}

/** Without an ID column, the Task column holds the id: alone, or before the title. */
function readIdAndTitle(cell: (column: Column) => string, columns: Columns) {
  if (columns.includes("id")) {
    const titleColumn = columns.includes("task") ? "task" : "title";
    return { id: cell("id"), title: cell(titleColumn), titleColumn } as const;
  }
  const [, id, title] = ID_THEN_TITLE.exec(cell("task")) ?? [];
  if (id && title) return { id, title, titleColumn: "task" };
  return { id: cell("task"), title: cell("title"), titleColumn: "title" };
}

function readTicketCell(cell: string): string | undefined {
  return (LINKED_TICKET.exec(cell) ?? TICKET.exec(stripEmphasis(cell).replace(/[`\\]/g, "")))?.[1];
}

function readFilesCell(cell: string): string[] {
  const paths = cell.replace(MARKDOWN_LINK, "$1").split(FILE_SEPARATOR);
  return paths.map((path) => path.trim().replace(FILE_REMARK, "").replaceAll("`", "")).filter((path) => path !== "");
}

function findRowProblem(task: TaskRow, row: TableRow, width: number): string | undefined {
  if (task.id === "") return "This row has no task id. Give it one, such as T1.";
  if (!ID.test(task.id)) return `"${task.id.slice(0, 80)}" cannot be a task id. Use one word, such as T1.`;
  if (task.title === "") return `Task ${task.id} has no title. Say what is to be done.`;
  if (row.cells.slice(width).some(({ text }) => text !== "")) {
    return `Task ${task.id} has more cells than the table has columns. Write a pipe inside a cell as \\|.`;
  }
  return undefined;
}
