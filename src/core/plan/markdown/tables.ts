import { isBlank, type Line } from "./scan.ts";

interface Cell {
  /** The cell's text, trimmed and with its pipes unescaped. */
  text: string;
  /** The same with its escapes, as the file has it from `offset` on. */
  written: string;
  offset: number;
}

export interface TableRow {
  line: Line;
  cells: Cell[];
}

export interface MarkdownTable {
  header: TableRow;
  rows: TableRow[];
  /** All of the table's lines, including the header and the dashes. */
  lines: Line[];
}

/** A pipe separates cells unless it is escaped or, as people tend to assume, inside a code span. */
const PIPE_ESCAPE_OR_CODE = /\\.|`[^`]*`|[|｜]/g;
const PIPE = /[|｜]/;
const STARTS_WITH_PIPE = /^\s*[|｜]/;
const DELIMITER_CHARACTERS = /^[\s|｜:：—–-]+$/;
const DASH = /[—–-]{2}|:-|-:/;
const SINGLE_DASHES = /^[\s|]*-[\s|-]*$/;

export function isDelimiterRow(text: string): boolean {
  return PIPE.test(text) && DELIMITER_CHARACTERS.test(text) && (DASH.test(text) || SINGLE_DASHES.test(text));
}

export function isTableRow(line: Line): boolean {
  return line.kind === "prose" && STARTS_WITH_PIPE.test(line.text);
}

export function splitCells(line: Line): Cell[] {
  const pipes = [...line.text.matchAll(PIPE_ESCAPE_OR_CODE)].filter(([match]) => match.length === 1);
  const cells: Cell[] = [];
  let start = 0;
  for (const end of [...pipes.map((pipe) => pipe.index), line.text.length]) {
    const padded = line.text.slice(start, end);
    const padding = padded.length - padded.trimStart().length;
    const written = padded.trim();
    cells.push({ text: written.replaceAll("\\|", "|"), written, offset: line.offset + start + padding });
    start = end + 1;
  }
  return cells.slice(cells[0]?.text === "" ? 1 : 0, cells.at(-1)?.text === "" ? -1 : undefined);
}

/** Finds the tables. A blank line or a comment between two rows does not end a table, so that no row is lost. */
export function findTables(lines: readonly Line[]): MarkdownTable[] {
  const tables: MarkdownTable[] = [];
  let table: MarkdownTable | undefined;
  for (const [index, line] of lines.entries()) {
    if (line.kind === "comment" || isBlank(line)) continue;
    const hasPipes = line.kind === "prose" && !line.heading && PIPE.test(line.text);
    const adjoins = table?.lines.at(-1)?.number === line.number - 1;
    const isHeader = hasPipes && !adjoins && isDelimiterRow(lines[index + 1]?.text ?? "");
    if (isHeader || (!table && isTableRow(line))) {
      table = { header: { line, cells: splitCells(line) }, rows: [], lines: [line] };
      tables.push(table);
    } else if (table && (isTableRow(line) || (hasPipes && adjoins))) {
      table.lines.push(line);
      if (!isDelimiterRow(line.text)) table.rows.push({ line, cells: splitCells(line) });
    } else {
      table = undefined;
    }
  }
  return tables;
}
