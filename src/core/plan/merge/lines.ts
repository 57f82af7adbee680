import { diffArrays } from "diff";
import { unique } from "../../../lib/index.ts";
import { applyEdits, type TextEdit } from "../markdown/edits.ts";
import { stripEmphasis } from "../markdown/inline.ts";
import { getLineContent } from "../markdown/outline.ts";
import { isBlank, type Line, measureIndent } from "../markdown/scan.ts";
import { isTableRow, splitCells } from "../markdown/tables.ts";
import { collectNoteLines, findNotes } from "../notes/notes.ts";
import { isEmptyCell, normalizeId } from "../references/ids.ts";
import { findProgressMarks } from "./marks.ts";

export interface MergeInputs {
  /** The user's copy as Landfall last read it. */
  base: string;
  /** The user's copy now. */
  mine: string;
  /** The parent's copy. */
  theirs: string;
}

export type TextMerge = { kind: "merged"; text: string } | { kind: "conflict"; line: number };

/** A line outside the notes. The key is the line's text without the state of any checkbox or status. */
interface BodyLine {
  line: Line;
  key: string;
  followsNote: boolean;
}

/** Puts `lines` in place of the base's lines from `start` up to `end`. */
interface Hunk {
  start: number;
  end: number;
  lines: BodyLine[];
}

/** A line of the text, with the lines that are put around it. `own` is empty once the line has been removed. */
type OutputLine = Record<"before" | "own" | "after", string[]>;

/** An item of a list, a row of a table, or a section. */
interface Entry {
  kind: string;
  /** Two entries with the same name describe the same thing, such as one criterion. */
  name: string;
  lines: BodyLine[];
}

const LEADING_ID = /^[|\s]*([A-Za-z]{0,8}-?\d[\w.]*)/;
const WHOLE_ID = /^(?:AC|FR|SC|T)-?\d[\d.]*$/i;

/** Applies the edits in `theirs` to `mine`, except for ticks and notes. All copies must have LF line ends. */
export function mergeLines(base: string, mine: string, theirs: string): TextMerge {
  const original = listBodyLines(base);
  const theirHunks = diffBodies(original, listBodyLines(theirs));
  if (theirHunks.length === 0) return { kind: "merged", text: mine };
  const body = listBodyLines(mine);
  const myHunks = diffBodies(original, body);

  const edits: Hunk[] = [];
  for (const hunk of theirHunks) {
    const overlapping = myHunks.find((own) => isOverlapping(own, hunk));
    if (overlapping && isSameEdit(overlapping, hunk)) continue;
    const moved = shiftHunk(hunk, myHunks);
    const lines = overlapping ? joinHunks(original, overlapping, hunk) : hunk.lines;
    if (!lines) {
      const first = overlapping?.lines[0] ?? body[moved.start] ?? body.at(-1);
      return { kind: "conflict", line: first?.line.number ?? 1 };
    }
    edits.push({ ...moved, lines });
  }
  return { kind: "merged", text: applyHunks(mine, body, edits) };
}

/** Moves a hunk of the base to where its lines are once the other side's hunks have been applied. */
function shiftHunk({ start, end, lines }: Hunk, applied: readonly Hunk[]): Hunk {
  const shift = applied.filter((other) => other.end <= start).reduce((sum, other) => sum + countAddedLines(other), 0);
  return { start: start + shift, end: end + shift, lines };
}

/** The hunks count only the lines of `body`. The notes that lie between those lines stay as they are. */
function applyHunks(text: string, body: readonly BodyLine[], hunks: readonly Hunk[]): string {
  const output = text.split("\n").map((own): OutputLine => ({ before: [], own: [own], after: [] }));
  const getOutput = (position: number) => output[(body[position]?.line.number ?? 0) - 1];
  const atEnd = output.at(-1)?.[text.endsWith("\n") ? "before" : "after"];
  for (const { start, end, lines } of hunks) {
    for (let position = start; position < end; position++) getOutput(position)?.own.pop();
    // A new line goes before or after the notes, as in the copy that it comes from.
    const afterNotes = getOutput(start)?.before ?? atEnd;
    const beforeNotes = start === end ? getOutput(start - 1)?.after : undefined;
    let place = beforeNotes ?? afterNotes;
    for (const { line, followsNote } of lines) {
      if (followsNote) place = afterNotes;
      place?.push(line.text);
    }
  }
  return output.flatMap(({ before, own, after }) => [...before, ...own, ...after]).join("\n");
}

/** A blank line before a note, or at the end of the file, counts as part of the notes. */
function listBodyLines(text: string): BodyLine[] {
  const stateless = findProgressMarks(text).map((mark) => ({ ...mark, text: "" }));
  const keys = applyEdits(text, stateless).split("\n");
  const notes = findNotes(text);
  const skipped = collectNoteLines(notes);
  for (const line of notes.lines.toReversed()) {
    const next = notes.lines[line.number];
    if (isBlank(line) && (!next || skipped.has(next))) skipped.add(line);
  }
  return notes.lines
    .filter((line) => !skipped.has(line))
    .map((line, index, body) => ({
      line,
      key: isTableRow(line) ? stripPadding(keys[line.number - 1] ?? "") : (keys[line.number - 1] ?? ""),
      followsNote: line.number - (body[index - 1]?.number ?? 0) > 1,
    }));
}

/** A formatter pads every row of a table anew when one cell grows, and that is no edit. */
const stripPadding = (row: string) =>
  row
    .replace(/ +/g, " ")
    .replace(/ ?\| ?/g, "|")
    .replace(/-{2,}/g, "-");

/** Each reworded line is a hunk of its own, because the other side may have made only some of the same edits. */
function diffBodies(base: readonly BodyLine[], edited: readonly BodyLine[]): Hunk[] {
  return listHunks(base, edited).flatMap(({ start, end, lines }) => {
    const [removed, added] = [end - start, lines.length];
    const keepsId = ({ line }: BodyLine, index: number) =>
      readLeadingId(line) && readLeadingId(line) === readLeadingId(lines[index]?.line);
    const isReworded = removed === added || (removed < added && base.slice(start, end).every(keepsId));
    if (!isReworded) return [{ start, end, lines }];
    const replaced = lines
      .slice(0, removed)
      .map((line, i) => ({ start: start + i, end: start + i + 1, lines: [line] }));
    return removed === added ? replaced : [...replaced, { start: end, end, lines: lines.slice(removed) }];
  });
}

function listHunks(base: readonly BodyLine[], edited: readonly BodyLine[]): Hunk[] {
  const listKeys = (body: readonly BodyLine[]) => body.map(({ key }) => key);
  const hunks: Hunk[] = [];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of diffArrays(listKeys(base), listKeys(edited))) {
    const [start, lines] = [from, added ? edited.slice(to, to + count) : []];
    if (!added) from += count;
    if (!removed) to += count;
    if (!added && !removed) continue;
    // A removal and the addition beside it are one hunk.
    const previous = hunks.at(-1)?.end === start ? hunks.pop() : undefined;
    hunks.push({ start: previous?.start ?? start, end: from, lines: [...(previous?.lines ?? []), ...lines] });
  }
  return hunks;
}

/** Joins two hunks that add entries at one place, or change one row. Returns undefined for any other overlap. */
function joinHunks(base: readonly BodyLine[], mine: Hunk, theirs: Hunk): BodyLine[] | undefined {
  if (mine.start !== theirs.start || mine.end !== theirs.end) return undefined;
  if (mine.start === mine.end) return findAddedEntries(mine.lines, theirs.lines);
  const [original, [own], [other]] = [base[mine.start], mine.lines, theirs.lines];
  const isOneForOne = mine.end === mine.start + 1 && countAddedLines(mine) === 0 && countAddedLines(theirs) === 0;
  const text = isOneForOne && original && own && other && mergeRow(original.line, own.line, other.line);
  return own && text ? [{ ...own, line: { ...own.line, text } }] : undefined;
}

function countAddedLines({ start, end, lines }: Hunk): number {
  return lines.length - (end - start);
}

function isOverlapping(a: Hunk, b: Hunk): boolean {
  return (a.start < b.end && b.start < a.end) || (a.start === b.start && a.end === b.end);
}

function isSameEdit(a: Hunk, b: Hunk): boolean {
  const joinKeys = ({ lines }: Hunk) => lines.map(({ key }) => `${key}\n`).join("");
  return a.start === b.start && a.end === b.end && joinKeys(a) === joinKeys(b);
}

/** Returns the entries that only `theirs` has, or undefined if the two sides' entries do not fit together. */
function findAddedEntries(mine: readonly BodyLine[], theirs: readonly BodyLine[]): BodyLine[] | undefined {
  const [my, their] = [splitEntries(mine), splitEntries(theirs)];
  if (!my || !their || new Set([...my, ...their].map(({ kind }) => kind)).size > 1) return undefined;
  const added = their.filter((entry) => !my.some((own) => getEntryKey(own) === getEntryKey(entry)));
  if (added.some(({ name }) => my.some((own) => own.name === name))) return undefined;
  return added.flatMap(({ lines }) => lines);
}

const getEntryKey = ({ lines }: Entry) => lines.flatMap(({ key }) => key.trim() || []).join("\n");

/** Returns undefined if the lines hold anything but entries of one kind, such as a paragraph. */
function splitEntries(lines: readonly BodyLine[]): Entry[] | undefined {
  const start = lines.findIndex(({ line }) => !isBlank(line));
  const first = lines[start]?.line;
  const kind = first && classifyLine(first);
  if (!first || !kind) return undefined;

  const entries: Entry[] = [{ kind, name: getEntryName(first), lines: lines.slice(0, start + 1) }];
  for (const own of lines.slice(start + 1)) {
    const { line } = own;
    if (classifyLine(line) === kind) entries.push({ kind, name: getEntryName(line), lines: [own] });
    else if (continuesEntry(first, line)) entries.at(-1)?.lines.push(own);
    else return undefined;
  }
  return entries;
}

function classifyLine(line: Line): string | undefined {
  if (line.kind !== "prose") return undefined;
  if (line.heading) return `heading ${line.heading.level}`;
  if (line.bullet) return `item ${line.bullet.indent}`;
  return isTableRow(line) ? "row" : undefined;
}

function continuesEntry(first: Line, line: Line): boolean {
  if (first.heading) return !line.heading || line.heading.level > first.heading.level;
  return first.bullet !== undefined && (isBlank(line) || measureIndent(line) > measureIndent(first));
}

const getEntryName = (line: Line): string => readLeadingId(line) ?? stripEmphasis(getLineContent(line));

/** The id that a line starts with, such as a criterion's or a task's. */
function readLeadingId(line: Line | undefined): string | undefined {
  const id = line && LEADING_ID.exec(stripEmphasis(getLineContent(line)))?.[1];
  return id && normalizeId(id);
}

/** Merges a table's row cell by cell. Returns undefined if both sides changed a cell that is not a list of ids. */
function mergeRow(base: Line, mine: Line, theirs: Line): string | undefined {
  const [original, my, their] = [splitCells(base), splitCells(mine), splitCells(theirs)];
  const isOneRow = [base, mine, theirs].every((row) => isTableRow(row) && readLeadingId(row) === readLeadingId(base));
  if (!isOneRow || my.length !== original.length || their.length !== original.length) return undefined;
  const edits: TextEdit[] = [];
  for (const [index, cell] of my.entries()) {
    const text = mergeCell(original[index]?.written ?? "", cell.written, their[index]?.written ?? "");
    if (text === undefined) return undefined;
    const start = cell.offset - mine.offset;
    edits.push({ start, end: start + cell.written.length, text });
  }
  return applyEdits(mine.text, edits);
}

function mergeCell(base: string, mine: string, theirs: string): string | undefined {
  if (theirs === base || theirs === mine) return mine;
  if (mine === base) return theirs;
  const listCellIds = (cell: string) => (isEmptyCell(cell) ? [] : cell.split(/, ?/));
  const [original, my, their] = [listCellIds(base), listCellIds(mine), listCellIds(theirs)];
  const all = unique([...original, ...my, ...their]);
  if (!all.every((id) => WHOLE_ID.test(id))) return undefined;
  return all.filter((id) => !original.includes(id) || (my.includes(id) && their.includes(id))).join(", ");
}
