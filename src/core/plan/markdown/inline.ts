import { applyEdits, collapseWhitespace, type TextEdit } from "./edits.ts";

/** Matches a code span, a backslash escape, or a run of emphasis marks. A mark in a span or an escape is plain text. */
const INLINE = /`[^`]*`|\\[*_[\]]|\*+|_+/g;
const ANY_MARK = /[`\\*_]/;
const CANNOT_PRECEDE_OPENER = /[A-Za-z0-9/\\.]/;
const CANNOT_FOLLOW_OPENER = /^$|[\s)\],;/]/;
const CANNOT_PRECEDE_CLOSER = /^$|[\s/(]/;
const ASCII_WORD = /[A-Za-z0-9]/;
const INLINE_COMMENT = /`[^`]*`|<!--(?:(?!<!--|-->).){0,2000}-->/g;
const TITLE_NUMBER = /^[^\p{L}]*(?:[ivx]{1,4}\.\s)?/u;
const TITLE_REMARK = /[(:].*$/;

/** Drops backticks and paired emphasis marks. The marks in `a*b`, `snake_case` and `src/*.ts` are text, and stay. */
export function stripEmphasis(text: string): string {
  if (!ANY_MARK.test(text)) return text;
  const removals: TextEdit[] = [];
  const remove = (start: number) => removals.push({ start, end: start + 1, text: "" });
  const openStars: number[] = [];
  const openUnderscores: number[] = [];

  for (const { 0: run, index } of text.matchAll(INLINE)) {
    if (run.startsWith("`")) continue;
    if (run.startsWith("\\")) {
      remove(index);
      continue;
    }
    const open = run.startsWith("*") ? openStars : openUnderscores;
    const before = text.charAt(index - 1);
    const after = text.charAt(index + run.length);
    if (open.length > 0 && closesEmphasis(run, before, after)) {
      for (const [position, opener] of open.splice(-run.length).entries()) {
        remove(opener);
        remove(index + position);
      }
    } else if (!CANNOT_PRECEDE_OPENER.test(before) && !CANNOT_FOLLOW_OPENER.test(after)) {
      for (let position = 0; position < run.length; position++) open.push(index + position);
    }
  }
  return applyEdits(text, removals).replaceAll("`", "");
}

function closesEmphasis(run: string, before: string, after: string): boolean {
  const isBoldLabel = run === "**" && before === ":";
  return !CANNOT_PRECEDE_CLOSER.test(before) && (isBoldLabel || !ASCII_WORD.test(after));
}

/** Prepares a heading or a header cell for comparison: lower case, with no number, emphasis or remark. */
export function normalizeTitle(title: string): string {
  const plain = collapseWhitespace(stripEmphasis(title.normalize("NFKC"))).toLowerCase();
  return plain.replace(TITLE_NUMBER, "").replace(TITLE_REMARK, "").trim();
}

export function stripComments(text: string): string {
  return text.replace(INLINE_COMMENT, (match) => (match.startsWith("`") ? match : ""));
}

/** Keeps a text from opening an HTML comment, which would hide what follows it in a plan. */
export const escapeComments = (text: string): string => text.replaceAll("<!--", "<\\!--");
