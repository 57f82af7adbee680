import { chooseVocabulary, KEYWORDS } from "../../keywords.ts";
import { applyEdits, type TextEdit } from "../../markdown/edits.ts";
import { findField } from "../../markdown/front-matter.ts";
import { getLineEnd, type Line } from "../../markdown/scan.ts";
import { isDelimiterRow, type MarkdownTable, splitCells } from "../../markdown/tables.ts";
import type { MergeInputs, TextMerge } from "../../merge/lines.ts";
import { isEmptyCell, normalizeId } from "../../references/ids.ts";
import { findTaskTables, findTicketColumn, readTaskRows, repeatsHeader } from "./task-table.ts";

/** Ticket keys by task id. */
export type TicketKeys = ReadonlyMap<string, string>;

const CLOSING_PIPE = /(?<!\\)[|｜]$/;
const PLACEHOLDER = new RegExp(String.raw`^(?:${KEYWORDS.noTicketYet}|\?+)$`, "i");
const ISSUE_NUMBER = /^\s*(#\d+)(?!\S)/;

/** Reads the front matter's `story`. YAML takes `story: #12` for a comment, but the author means an issue. */
export function readStoryKey(lines: readonly Line[]): string | undefined {
  const field = findField(lines, "story");
  const line = lines.find(({ number }) => number === field?.line);
  if (!field || !line) return undefined;
  return field.value || ISSUE_NUMBER.exec(line.text.slice(field.offset - line.offset))?.[1];
}

/** Writes the keys into the rows that have no ticket, and adds a Ticket column if there is none. */
export function writeTicketKeys(text: string, keys: TicketKeys): string {
  const byId = new Map([...keys].map(([id, key]) => [normalizeId(id), key]));
  const widened = applyEdits(text, findTaskTables(text).flatMap(addTicketColumn));
  const edits = findTaskTables(widened).flatMap((table) =>
    readTaskRows(table).rows.flatMap(({ id, ticket, line }) => {
      const key = byId.get(normalizeId(id));
      return key && !ticket ? fillCell(line, findTicketColumn(table.header), key) : [];
    }),
  );
  return applyEdits(widened, edits);
}

/**
 * Writes the parent's ticket keys into the other two copies, and then merges. A new key thus does not conflict with the
 * user's edit of the same row, and a key that the user typed is kept.
 */
export function mergeAroundTickets(copies: MergeInputs, merge: (copies: MergeInputs) => TextMerge): TextMerge {
  const readRows = (text: string) => findTaskTables(text).flatMap((table) => readTaskRows(table).rows);
  const hasColumn = (text: string) => findTaskTables(text).every(({ header }) => findTicketColumn(header) >= 0);
  const before = new Set(readRows(copies.base).flatMap(({ id, ticket }) => (ticket ? normalizeId(id) : [])));
  const added = readRows(copies.theirs).filter(({ id }) => !before.has(normalizeId(id)));
  const keys = new Map(added.flatMap(({ id, ticket }) => (ticket ? [[id, ticket]] : [])));
  if (keys.size === 0 && (hasColumn(copies.base) || !hasColumn(copies.theirs))) return merge(copies);
  return merge({ ...copies, base: writeTicketKeys(copies.base, keys), mine: writeTicketKeys(copies.mine, keys) });
}

function addTicketColumn({ header, lines }: MarkdownTable): TextEdit[] {
  if (findTicketColumn(header) >= 0) return [];
  const { ticket } = chooseVocabulary(({ script }) => script.test(header.line.text)).columns;
  return lines.map((line) => {
    const label = repeatsHeader(splitCells(line), header) ? ticket : "";
    return fillCell(line, header.cells.length, isDelimiterRow(line.text) ? "---" : label);
  });
}

/** A remark that is already in the cell stays, after the new text. A row that is too short is lengthened. */
function fillCell(line: Line, column: number, text: string): TextEdit {
  const cells = splitCells(line);
  const cell = cells[column];
  if (cell) {
    const isFiller = isEmptyCell(cell.text) || PLACEHOLDER.test(cell.text);
    const end = cell.offset + (isFiller ? cell.written.length : 0);
    return { start: cell.offset, end, text: text === "" || end > cell.offset ? text : `${text} ` };
  }
  const row = line.text.trimEnd();
  const closing = CLOSING_PIPE.test(row) ? "" : " |";
  const added = `${closing}${" |".repeat(column - cells.length)}${text && ` ${text}`} |`;
  return { start: line.offset + row.length, end: getLineEnd(line), text: added };
}
