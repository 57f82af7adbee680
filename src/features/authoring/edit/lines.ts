import { escapeComments, getLineEnd, type Line, type TextEdit } from "../../../core/plan/index.ts";
import { toOneLine, truncate } from "../../../lib/index.ts";

// Everything in this folder edits text with LF line ends.

export function insertAfterLine(line: Line, text: string): TextEdit {
  return { start: getLineEnd(line), end: getLineEnd(line), text };
}

export function replaceLines(lines: readonly Line[], text: string): TextEdit[] {
  const [first, last] = [lines[0], lines.at(-1)];
  return first && last ? [{ start: first.offset, end: getLineEnd(last), text }] : [];
}

/** Removes the line end before the lines and not the one after, so that another edit can still insert after them. */
export const removeLines = (lines: readonly Line[]): TextEdit[] =>
  replaceLines(lines, "").map((edit) => ({ ...edit, start: Math.max(edit.start - 1, 0) }));

/** Turns untrusted text into one line that opens no HTML comment. */
export const toInlineText = (text: string): string => escapeComments(toOneLine(text)).replaceAll("\uFFFD", "?");

/** Round brackets are replaced, because in a line of History they would read as a list of criteria or scores. */
export const toHistoryText = (text: string, maxLength: number): string =>
  truncate(toInlineText(text), maxLength).replaceAll("(", "[").replaceAll(")", "]");

export const formatTableRow = (cells: readonly string[]): string =>
  `|${cells.map((cell) => (cell ? ` ${cell.replaceAll("|", "\\|")} ` : " ")).join("|")}|`;
