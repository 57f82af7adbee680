import { diffArrays } from "diff";
import { groupBy, unique } from "../../../../lib/index.ts";
import type { Line } from "../../markdown/scan.ts";

// This module follows a document's words through edits. It works on words, since a formatter may join or break lines.

/** A word or a sign in a line. */
interface Word {
  text: string;
  column: number;
  /** The earlier line that the word was on, or that it is an edit of. This is undefined for new text. */
  origin?: Line | undefined;
}

export interface TracedLine {
  line: Line;
  words: Word[];
}

const CJK = String.raw`[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}]`;
/** Chinese and Japanese lines may break anywhere, so each character counts as a word. Markdown's signs do not count. */
const WORD = new RegExp(String.raw`${CJK}|(?:(?!${CJK})[\p{L}\p{N}\p{M}])+|[^\s*_\x60~#>|\\+"'‘’“”✓✔✅☑☐⬜-]`, "gu");
/** Fewer words in a row may be the same by chance. */
const SHORTEST_MATCH = 3;
/** Past this many changed words, the rest of the text counts as new. */
const MOST_CHANGES = 2000;
/** One comparison keeps the order of the text, so each further one finds passages that have also moved. */
const COMPARISONS = 3;

/** Finds where each word of `now` comes from. Text that `isSamePart` keeps together is followed as one. */
export function traceWords(before: Line[], now: Line[], isSamePart: (a: Line, b: Line) => boolean): TracedLine[] {
  const traced = now.map(splitWords);
  const hasWords = ({ words }: TracedLine) => words.length > 0;
  const [earlier, later] = [before.map(splitWords).filter(hasWords), traced.filter(hasWords)];
  traceWholeLines(earlier, later, isSamePart);
  for (let round = 0; round < COMPARISONS; round++) tracePassages(listLostLines(earlier, later), later.filter(isNew));
  traceRewrittenLines(earlier, later, isSamePart);
  for (const { words } of later) {
    let origin = words.find((word) => word.origin)?.origin;
    for (const word of words) origin = word.origin ??= origin;
  }
  return traced;
}

function splitWords(line: Line): TracedLine {
  const start = line.bullet ? line.text.lastIndexOf(line.bullet.text) : 0;
  const found = [...line.text.slice(start).matchAll(WORD)];
  return { line, words: found.map((match) => ({ text: match[0].normalize("NFC"), column: start + match.index })) };
}

const isNew = ({ words }: TracedLine) => words.every(({ origin }) => !origin);

const joinWords = ({ words }: TracedLine) => words.map(({ text }) => text).join(" ");

function setOrigin({ words }: TracedLine, origin: Line | undefined): void {
  for (const word of words) word.origin = origin;
}

function listLostLines(earlier: TracedLine[], later: TracedLine[]): TracedLine[] {
  const found = new Set(later.flatMap(({ words }) => words.map(({ origin }) => origin)));
  return earlier.filter(({ line }) => !found.has(line));
}

/** This is Heckel's method. A line that each version has once is the same line, and so are its equal neighbours. */
function traceWholeLines(earlier: TracedLine[], later: TracedLine[], isSamePart: (a: Line, b: Line) => boolean): void {
  const [oldKeys, newKeys] = [earlier.map(joinWords), later.map(joinWords)];
  const oldPlaces = groupBy(oldKeys.keys(), (index) => oldKeys[index]);
  const newPlaces = groupBy(newKeys.keys(), (index) => newKeys[index]);
  const sources = newKeys.map((key) => {
    const places = oldPlaces.get(key) ?? [];
    return places.length === 1 && newPlaces.get(key)?.length === 1 ? places[0] : undefined;
  });
  const taken = new Set(sources);

  const spread = (step: 1 | -1, mayJoin: (a: Line, b: Line) => boolean) => {
    for (const index of step === 1 ? newKeys.keys() : [...newKeys.keys()].reverse()) {
      const source = sources[index - step];
      if (source === undefined || sources[index] !== undefined || taken.has(source + step)) continue;
      const [neighbour, candidate] = [earlier[source], earlier[source + step]];
      if (!neighbour || !candidate || oldKeys[source + step] !== newKeys[index]) continue;
      if (!mayJoin(neighbour.line, candidate.line)) continue;
      sources[index] = source + step;
      taken.add(source + step);
    }
  };
  // A line that every task repeats must stay with its own task when tasks change places.
  for (const mayJoin of [isSamePart, () => true]) for (const step of [1, -1] as const) spread(step, mayJoin);
  for (const [index, line] of later.entries()) setOrigin(line, earlier[sources[index] ?? -1]?.line);
}

/** Finds runs of the same words in lines that were edited or wrapped differently. */
function tracePassages(lost: TracedLine[], added: TracedLine[]): void {
  const oldWords = lost.flatMap(({ line, words }) => words.map(({ text }) => ({ text, line })));
  const newWords = added.flatMap(({ words }) => words);
  const listTexts = (words: { text: string }[]) => words.map(({ text }) => text);
  const changes = diffArrays(listTexts(oldWords), listTexts(newWords), { maxEditLength: MOST_CHANGES }) ?? [];
  let [from, to] = [0, 0];
  for (const { added: isAdded, removed: isRemoved, count } of changes) {
    if (!isAdded && !isRemoved && (count >= SHORTEST_MATCH || changes.length === 1)) {
      for (const [index, word] of newWords.slice(to, to + count).entries()) word.origin = oldWords[from + index]?.line;
    }
    if (!isAdded) from += count;
    if (!isRemoved) to += count;
  }
}

/** New lines are an edit of the lines that they replace, or else of the part that they are put into. */
function traceRewrittenLines(earlier: TracedLine[], later: TracedLine[], isSamePart: (a: Line, b: Line) => boolean) {
  const lost = new Set(listLostLines(earlier, later).map(({ line }) => line));
  const oldLines = earlier.map(({ line }) => line);
  const listLostBeside = (neighbour: Line | undefined, step: 1 | -1) => {
    const found: Line[] = [];
    let index = neighbour ? oldLines.indexOf(neighbour) + step : step === 1 ? 0 : oldLines.length - 1;
    for (let line = oldLines[index]; line && lost.has(line); line = oldLines[index]) {
      found.push(line);
      index += step;
    }
    return found;
  };
  for (const { run, above, below } of listNewRuns(later)) {
    const from = above?.words.findLast(({ origin }) => origin)?.origin;
    const to = below?.words.find(({ origin }) => origin)?.origin;
    // The two sides give the same lines, unless one of the neighbours has moved.
    const replaced = unique([...listLostBeside(from, 1), ...listLostBeside(to, -1).reverse()]);
    const [first] = replaced;
    const addsSection = countHeadings(run.map(({ line }) => line)) > countHeadings(replaced);
    const replacesOnePart = first && !addsSection && replaced.every((line) => isSamePart(first, line));
    for (const [index, line] of run.entries()) {
      if (replaced.length === run.length) setOrigin(line, replaced[index]);
      else if (replacesOnePart) setOrigin(line, first);
      else if (from && to && isSamePart(from, to)) setOrigin(line, from);
    }
  }
}

const countHeadings = (lines: Line[]) => lines.filter((line) => line.heading).length;

/** Lists each run of new lines, with the lines on either side of it. */
function listNewRuns(lines: TracedLine[]) {
  const runs: { run: TracedLine[]; above: TracedLine | undefined; below: TracedLine | undefined }[] = [];
  let start = 0;
  for (let end = 0; end <= lines.length; end++) {
    const below = lines[end];
    if (below && isNew(below)) continue;
    if (end > start) runs.push({ run: lines.slice(start, end), above: lines[start - 1], below });
    start = end + 1;
  }
  return runs;
}
