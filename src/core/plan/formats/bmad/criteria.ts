import { unique } from "../../../../lib/index.ts";
import { MANUAL_MARK } from "../../keywords.ts";
import { collapseWhitespace } from "../../markdown/edits.ts";
import { stripEmphasis } from "../../markdown/inline.ts";
import { getLineContent, joinEntryText } from "../../markdown/outline.ts";
import { type Line, measureIndent } from "../../markdown/scan.ts";
import type { Criterion } from "../../model.ts";

interface StoryCriterion extends Criterion {
  lines: Line[];
}

const NUMBER = String.raw`\d{1,3}(?:\.\d{1,3}){0,3}`;
const LABEL = new RegExp(String.raw`^(?:AC[-\s#]{0,2}(${NUMBER})(?!\w)|(\d{1,3}(?:\.\d{1,3}){1,3})(?=:))[\s:：.)—–-]*`);
const HEADING_NUMBER = /^(\d{1,3})[.:)] /;
const REFERENCE = String.raw`(?:AC[-\s]?)?#?${NUMBER}`;
const CITATION = new RegExp(
  String.raw`\bACs?[:：\s-]{0,3}(${REFERENCE}(?:(?:[\s,&/–—-]|and){1,6}${REFERENCE})*)`,
  "gi",
);
const RANGE = new RegExp(String.raw`(${NUMBER})(?:\s?[–—-]\s?(?:AC[-\s]?)?#?(${NUMBER}))?`, "g");
const IN_BRACKETS = /[([（][^()[\]（）]*[)\]）]/g;

/** Reads the section of a story's criteria. They have labels such as "AC1", or else are the items of a list. */
export function readStoryCriteria(section: readonly Line[]): StoryCriterion[] {
  const outermost = section.filter((line) => line.kind === "prose" && measureIndent(line) < 2);
  const ways: ((line: Line) => string | undefined)[] = [
    readLabel,
    ({ heading }) => HEADING_NUMBER.exec(heading?.title ?? "")?.[1],
    ({ bullet }) => /^\d+/.exec(bullet?.marker ?? "")?.[0],
  ];
  const listStarts = (read: (line: Line) => string | undefined) =>
    outermost.map((line) => ({ line, number: read(line) ?? "" })).filter(({ number }) => number !== "");
  const numbered = ways.map(listStarts).find((found) => found.length > 0);
  const items = numbered ?? outermost.filter(({ bullet }) => bullet).map((line) => ({ line, number: "1" }));
  // A list may number every item "1.", or none.
  const isCounted = items.every(({ number }) => number === "1");
  if (!isCounted && unique(items.map(({ number }) => number)).length < items.length) return [];
  return items.map(({ line, number }, index) => {
    const next = items[index + 1]?.line;
    const upToNext = section.slice(section.indexOf(line), next && section.indexOf(next));
    const end = upToNext.findIndex(
      ({ heading }, at) => at > 0 && heading && heading.level <= (line.heading?.level ?? 6),
    );
    const lines = end < 0 ? upToNext : upToNext.slice(0, end);
    const words = stripEmphasis(joinEntryText(lines)).replace(LABEL, "");
    const text = collapseWhitespace(words.replace(MANUAL_MARK, ""));
    return {
      id: `AC-${isCounted ? index + 1 : number}`,
      text,
      manual: MANUAL_MARK.test(words),
      line: line.number,
      lines,
    };
  });
}

function readLabel(line: Line): string | undefined {
  const [, named, dotted] = LABEL.exec(stripEmphasis(getLineContent(line))) ?? [];
  return named ?? dotted;
}

/** Lists the criteria that a task cites, as in "(AC: #1, #3-5)". "All" cites none, because it tells no task apart. */
export function findStoryCitations(lines: readonly Line[], ids: readonly string[]): string[] {
  const remarks = lines.flatMap(({ kind, text }) => (kind === "prose" && text.match(IN_BRACKETS)) || []);
  const lists = remarks.flatMap((remark) => [...remark.matchAll(CITATION)].map(([, list = ""]) => list));
  const cited = lists.flatMap((list) =>
    [...list.matchAll(RANGE)].flatMap(([, from, to]) => {
      const ends = [`AC-${from}`, `AC-${to ?? from}`] as const;
      const range = ends.every((id) => ids.includes(id)) && ids.slice(ids.indexOf(ends[0]), ids.indexOf(ends[1]) + 1);
      return range || ends;
    }),
  );
  return unique(cited);
}
