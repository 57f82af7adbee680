import type { Checkbox } from "./scan.ts";

/** Replaces the characters from `start` up to `end`. */
export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

const BOM = "\uFEFF";
const LINE_END = /\r\n?|\n/g;

/** Converts line ends to LF, and drops a BOM. */
export function normalizeLineEnds(saved: string): string {
  return (saved.startsWith(BOM) ? saved.slice(1) : saved).replace(LINE_END, "\n");
}

/** Whether two texts are equal apart from line ends and a BOM. */
export function isSameText(a: string, b: string): boolean {
  return normalizeLineEnds(a) === normalizeLineEnds(b);
}

export function detectLineEnd(saved: string): string {
  return saved.match(LINE_END)?.[0] ?? "\n";
}

/** Gives a normalized text the line ends and the BOM that `saved` has. */
export function restoreLineEnds(saved: string, text: string): string {
  return (saved.startsWith(BOM) ? BOM : "") + text.replaceAll("\n", detectLineEnd(saved));
}

/** Applies all edits at once. Their offsets refer to the original text, and they must not overlap. */
export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  let result = "";
  let position = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(position, edit.start) + edit.text;
    position = edit.end;
  }
  return result + text.slice(position);
}

export function tickCheckboxes(text: string, boxes: readonly Checkbox[]): string {
  const open = boxes.filter(({ ticked }) => !ticked);
  const edits = open.map(({ offset, mark }) => ({ start: offset, end: offset + mark.length, text: "x" }));
  return applyEdits(text, edits);
}

/** Unlike `toOneLine`, this keeps control characters, because fingerprints are taken from the result. */
export function collapseWhitespace(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** Clears every tick, so that two versions of a plan can be compared without their progress. */
export const untick = (text: string): string => text.replace(/\[[xX]\]/g, "[ ]");
