import {
  applyEdits,
  findTaskTables,
  identifyColumns,
  isDelimiterRow,
  joinLines,
  type MarkdownTable,
  readTaskRows,
  scanMarkdown,
  splitCells,
  type Task,
  takeLinesWhile,
} from "../../../core/plan/index.ts";
import type { ProposedTask } from "../agent-replies.ts";
import { detectSpecVocabulary, type SpecDocument } from "../document.ts";
import type { AllowedChanges } from "../revision/allowed-changes.ts";
import { formatTableRow, insertAfterLine, removeLines, replaceLines, toInlineText } from "./lines.ts";
import { demoteHeadings } from "./sections.ts";

const LIST_COLUMNS = [
  ["criteria", "Criteria"],
  ["dependsOn", "Depends on"],
  ["files", "Files"],
] as const;

export type TaskText = Omit<ProposedTask, "details" | "because">;

/** Returns a task's values as its row in the table has them. */
export function toTaskText({ id, title, cites, declared, dependsOn, outside = [], files }: Task): TaskText {
  return { id, title, criteria: cites, dependsOn: [...(declared ?? dependsOn), ...outside], files };
}

/** Changes only the cells that differ, so tickets, boxes and a person's own columns stay. */
export function editTasks({ text, plan }: SpecDocument, { tasks: changed, retired }: AllowedChanges): string {
  const needed = LIST_COLUMNS.filter(([column]) => changed.some((task) => task[column].length > 0));
  const widened = needed.reduce((result, [column, header]) => ensureColumn(result, column, header), text);
  const tables = findTaskTables(widened);
  const present = new Map(plan.tasks.map((task) => [task.id, toTaskText(task)]));
  const edits = tables.flatMap((table) =>
    readTaskRows(table).rows.flatMap(({ id, line }) => {
      if (retired.includes(id)) return removeLines([line]);
      const task = changed.find((candidate) => candidate.id === id);
      if (!task) return [];
      const [saved, before] = [splitCells(line), formatCells(table, present.get(id) ?? task)];
      const cells = formatCells(table, task).map((cell, i) => (cell === before[i] ? (saved[i]?.text ?? "") : cell));
      return replaceLines([line], formatTableRow(cells));
    }),
  );

  const table = tables.at(-1);
  const last = table?.lines.at(-1);
  const added = changed.filter(({ id }) => !present.has(id));
  if (table && last) {
    const rows = added.map((task) => `\n${formatTableRow(formatCells(table, task))}`);
    edits.push(insertAfterLine(last, rows.join("")));
  }
  return applyEdits(widened, edits);
}

function formatCells({ header }: MarkdownTable, { id, title, criteria, dependsOn, files }: TaskText): string[] {
  const columns = identifyColumns(header);
  const withoutId = columns.includes("title") ? { task: id, title } : { task: `${id}: ${title}` };
  const name = columns.includes("id") ? { id, [columns.includes("task") ? "task" : "title"]: title } : withoutId;
  const values: Record<string, string | undefined> = {
    ...name,
    criteria: criteria.join(", "),
    dependsOn: dependsOn.join(", "),
    files: files.join(", "),
  };
  return columns.map((column) => toInlineText(values[column ?? ""] ?? ""));
}

function ensureColumn(text: string, column: (typeof LIST_COLUMNS)[number][0], header: string): string {
  const lacking = findTaskTables(text).filter((table) => !identifyColumns(table.header).includes(column));
  const edits = lacking.flatMap((table) =>
    table.lines.flatMap((line) => {
      const saved = splitCells(line);
      const filler = isDelimiterRow(line.text) ? "---" : "";
      const added = line === table.header.line ? header : filler;
      return replaceLines([line], formatTableRow([...table.header.cells.map((_, i) => saved[i]?.text ?? ""), added]));
    }),
  );
  return applyEdits(text, edits);
}

/** Returns the text of a task's own section, without its heading. */
export const readTaskDetails = ({ details }: SpecDocument, task: string): string =>
  joinLines(details.get(task)?.slice(1) ?? []);

type DetailChanges = Pick<AllowedChanges, "details" | "retired">;

/** Writes the changed sections, and removes the sections of retired tasks. */
export function editTaskDetails(document: SpecDocument, { details: changed, retired }: DetailChanges): string {
  const { text, lines, plan, details } = document;
  // Lines are removed one by one, because a person may keep criteria inside a task's section.
  const edits = [...details].flatMap(([id, [heading, ...body]]) => {
    const words = changed.get(id);
    if (!heading || (words === undefined && !retired.includes(id))) return [];
    if (words === undefined) return [heading, ...body].flatMap((line) => removeLines([line]));
    const section = `${heading.text}\n\n${demoteHeadings(words, heading.heading?.level ?? 3)}`;
    return [...replaceLines([heading], section), ...body.flatMap((line) => removeLines([line]))];
  });
  const edited = applyEdits(text, edits);

  const title = detectSpecVocabulary(lines).headings.details;
  const added = [...changed].filter(([id]) => !details.has(id));
  const sections = added.map(([id, words]) => `\n\n### ${id}: ${title}\n\n${demoteHeadings(words, 3)}`);
  const now = scanMarkdown(edited).lines;
  const lastRow = lines[(plan.tasks.at(-1)?.line ?? 0) - 1]?.text;
  const row = now.findLast((line) => line.text === lastRow);
  const end = row && takeLinesWhile(now, row, ({ heading }) => !heading || heading.level > 2).at(-1);
  return end ? applyEdits(edited, [insertAfterLine(end, sections.join(""))]) : edited;
}
