import { visit } from "jsonc-parser";
import { groupBy } from "../../../lib/index.ts";
import { normalizeWords } from "../fingerprint.ts";
import { parseTodos } from "../formats/cursor.ts";
import { findTaskElements } from "../formats/gsd.ts";
import { JSON_START } from "../formats/json.ts";
import { findField } from "../markdown/front-matter.ts";
import { BARE_BOX, findCheckbox, getEntryLines, getLineContent, joinEntryText } from "../markdown/outline.ts";
import { type Line, scanMarkdown } from "../markdown/scan.ts";

/** A place where a plan records progress: a checkbox, or the value of a status. */
export interface ProgressMark {
  start: number;
  end: number;
  state: string;
  /** The id that the entry starts with, or an empty string. */
  id: string;
  words: string;
  /** The words of the heading or parent task above the entry. */
  under: string;
}

const LEADING_ID = /^\W{0,3}((?:step |task )?[A-Za-z]{0,8}-?\d[\w.]{0,16})/i;
const WORD = /[\p{L}\p{N}]+/gu;
const SIMILAR_ENOUGH = 0.5;
/** Past this many comparisons, entries that share neither id nor words stay unmatched. */
const MAX_COMPARISONS = 250_000;

const stripLeadingId = (words: string) => words.replace(LEADING_ID, "");

/** These keys recognise an entry in another copy, the surest first. Each key survives a different kind of edit. */
const IDENTITIES: ((mark: ProgressMark) => string)[] = [
  ({ under, id, words }) => `${under}\n${id}\n${words}`,
  ({ under, words }) => `${stripLeadingId(under)}\n${stripLeadingId(words)}`,
  ({ under, words }) => `${LEADING_ID.exec(under)?.[1]}\n${words}`,
  ({ under, id }) => id && `${under}\n${id}`,
  ({ words }) => stripLeadingId(words),
  ({ under, id }) => id && `${LEADING_ID.exec(under)?.[1]}\n${id}`,
];

export function findProgressMarks(text: string): ProgressMark[] {
  if (JSON_START.test(text)) return findJsonMarks(text);
  return [...findEntryMarks(text), ...findMarkdownMarks(scanMarkdown(text).lines)];
}

/** Pairs each mark with the same entry's mark in another copy, even if the entry was moved, reflowed or reworded. */
export function pairMarks(from: readonly ProgressMark[], to: readonly ProgressMark[]): Map<ProgressMark, ProgressMark> {
  const pairs = new Map<ProgressMark, ProgressMark>();
  const left = new Set(from);
  const right = new Set(to);
  const pair = (a: ProgressMark, b: ProgressMark | undefined) => {
    if (b && left.delete(a) && right.delete(b)) pairs.set(a, b);
  };
  for (const identity of IDENTITIES) {
    const others = groupBy(right, identity);
    for (const [key, group] of groupBy(left, identity)) {
      const twins = others.get(key);
      if (key !== "" && twins?.length === group.length) {
        for (const [index, mark] of group.entries()) pair(mark, twins[index]);
      }
    }
  }
  if (left.size * right.size > MAX_COMPARISONS) return pairs;
  for (const [a, b] of findLikelyPairs([...left], [...right])) if (right.has(b)) pair(a, b);
  return pairs;
}

/** Pairs reworded entries under one heading, the most alike first. Entries with different ids are never paired. */
function findLikelyPairs(from: readonly ProgressMark[], to: readonly ProgressMark[]): [ProgressMark, ProgressMark][] {
  const attachWords = (mark: ProgressMark) => ({ mark, words: new Set(mark.words.toLowerCase().match(WORD)) });
  const candidates = to.map(attachWords);
  const scored = from.map(attachWords).flatMap((a) =>
    candidates
      .filter(({ mark }) => mark.id === a.mark.id && mark.under === a.mark.under)
      .map((b) => {
        const shared = [...a.words].filter((word) => b.words.has(word)).length;
        return { a: a.mark, b: b.mark, score: (2 * shared) / (a.words.size + b.words.size) };
      }),
  );
  const alike = scored.filter(({ score }) => score > SIMILAR_ENOUGH).sort((x, y) => y.score - x.score);
  return alike.map(({ a, b }) => [a, b]);
}

/** Finds the statuses of Cursor's todos and of GSD's tasks. */
function findEntryMarks(text: string): ProgressMark[] {
  const entries = [
    ...parseTodos(text).todos.map((todo) => ({ ...todo, under: "todos" })),
    ...findTaskElements(text).map((element) => ({ ...element, under: "<tasks>" })),
  ];
  return entries.flatMap(({ id, title, statusAt, under }) =>
    statusAt ? { ...statusAt, state: text.slice(statusAt.start, statusAt.end), id, words: title, under } : [],
  );
}

function findMarkdownMarks(lines: readonly Line[]): ProgressMark[] {
  const marks: ProgressMark[] = [];
  const status = findField(lines, "status");
  if (status) {
    const { offset: start, value: state } = status;
    marks.push({ start, end: start + state.length, state, id: "", words: "status:", under: "---" });
  }
  let under = "";
  for (const line of lines) {
    const box = findCheckbox(line);
    if (box) {
      const text = line.bullet
        ? joinEntryText(getEntryLines(lines, line, (next) => next.bullet !== undefined))
        : getLineContent(line);
      const words = normalizeWords(text.replace(BARE_BOX, ""));
      const id = LEADING_ID.exec(words)?.[1] ?? "";
      marks.push({ start: box.offset, end: box.offset + box.mark.length, state: box.mark, id, words, under });
    }
    if (line.heading) under = normalizeWords(line.heading.title.replace(BARE_BOX, ""));
  }
  return marks;
}

function findJsonMarks(text: string): ProgressMark[] {
  const fields = new Map<string, string>();
  const statuses: { start: number; end: number; path: (string | number)[] }[] = [];
  visit(text, {
    onLiteralValue(value, offset, length, _line, _column, pathOf) {
      const path = pathOf();
      const name = path.at(-1);
      if (name === "id" || name === "title" || name === "description") fields.set(path.join("/"), String(value));
      if (name === "status" && typeof value === "string") {
        statuses.push({ start: offset + 1, end: offset + length - 1, path: path.slice(0, -1) });
      }
      if (name === "passes") statuses.push({ start: offset, end: offset + length, path: path.slice(0, -1) });
    },
  });
  const field = (path: (string | number)[], name: string) => fields.get([...path, name].join("/"));
  return statuses.map(({ start, end, path }) => {
    // A task is identified by its tag, and a subtask by its task's id, because positions in a list can change.
    const parents = path.slice(0, -1).map((step, depth) => field(path.slice(0, depth + 1), "id") ?? step);
    const [id = "", words = ""] = [field(path, "id"), field(path, "title") ?? field(path, "description")];
    return { start, end, state: text.slice(start, end), id, words, under: parents.join("/") };
  });
}
