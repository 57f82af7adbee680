import { groupBy } from "../../../../lib/index.ts";
import { KEYWORDS } from "../../keywords.ts";
import { collapseWhitespace } from "../../markdown/edits.ts";
import { normalizeTitle, stripComments } from "../../markdown/inline.ts";
import { getEntryLines, getLineContent, getSectionLines, joinEntryText } from "../../markdown/outline.ts";
import { isBlank, type Line, measureIndent } from "../../markdown/scan.ts";
import type { MarkdownTable, TableRow } from "../../markdown/tables.ts";
import { type Criterion, createError, createWarning, type PlanProblem } from "../../model.ts";
import { normalizeId } from "../../references/ids.ts";
import { stripSourceCitations } from "../../references/quotations.ts";

interface WrittenCriterion extends Criterion {
  lines: Line[];
}

/** A line that starts with a criterion's id. It defines the criterion, or only mentions it. */
interface Candidate {
  id: string;
  line: Line;
  /** The line with the highest rank is the definition. An odd rank means that the id is set off as a label. */
  rank: number;
  /** The criterion's text, if the line is a table's row. */
  text?: string;
}

interface SpecLayout {
  lines: readonly Line[];
  /** The tables that are not task tables. */
  tables: readonly MarkdownTable[];
  taskRows: ReadonlySet<Line>;
  taskSections: ReadonlySet<Line>;
  /** The letters that a criterion's id can start with, in capitals. */
  prefixes: ReadonlySet<string>;
}

const NEEDS_ID = 'This is not a criterion until it starts with an id, such as "AC-1:".';
const CRITERIA_TITLE = new RegExp(KEYWORDS.looseCriteriaHeading);
const ID = new RegExp(
  String.raw`^(?:>\s?)?(?:\d[\d.]{0,8} )?(?:\p{So}\uFE0F? ?)?([*_\x60[]{0,4})([A-Za-z]{1,8})[-‐‑–—－_ ]?(\d{1,6}(?:[.-]\d{1,6}){0,3}[a-z]?)(?!${KEYWORDS.wordCharacter})`,
  "u",
);
const SEPARATOR = /^([*_`\]]{0,4})(\s?[:：]|[.)](?![^\s*_])|\s[-–—]\s|[–—]|$)?/;
const MANUAL = new RegExp(String.raw`[*_\x60]{0,2}[(（[]${KEYWORDS.manual}[)）\]][*_\x60]{0,2}`, "i");
const PRESERVES = new RegExp(String.raw`[*_\x60]{0,2}[(（[]${KEYWORDS.preserves}[)）\]][*_\x60]{0,2}`, "i");
const MARKS = new RegExp(`${MANUAL.source}|${PRESERVES.source}`, "gi");
const PLACEHOLDER = /^(?:\[[ xX]?\]|\d{0,4}|[-–—])$/;
const STEP = new RegExp(`^${KEYWORDS.scenarioColumn}$`);
const BOOKKEEPING = new RegExp(`^${KEYWORDS.criteriaBookkeepingColumn}$`);

export function readCriteria(spec: SpecLayout): { criteria: WrittenCriterion[]; problems: PlanProblem[] } {
  const headings = spec.lines.filter(({ heading }) => heading && CRITERIA_TITLE.test(normalizeTitle(heading.title)));
  const underHeading = new Set(headings.flatMap((heading) => getSectionLines(spec.lines, heading)));
  const candidates = findCandidates(spec, underHeading);
  const best = new Map<string, number>();
  for (const { id, rank } of candidates) best.set(id, Math.max(rank, best.get(id) ?? 0));
  const definitions = candidates.filter(({ id, rank }) => rank === best.get(id));

  const starts = new Set(definitions.map(({ line }) => line));
  const criteria = definitions.map((definition) => {
    const lines = getEntryLines(spec.lines, definition.line, (line) => starts.has(line) || spec.taskRows.has(line));
    const written = stripSourceCitations(definition.text ?? joinEntryText(lines));
    const words = collapseWhitespace(written.replace(MARKS, ""));
    const text = definition.text === undefined ? stripId(words) : words;
    const marks = { manual: MANUAL.test(written), ...(PRESERVES.test(written) && { preserves: true }) };
    return { id: definition.id, text, ...marks, line: definition.line.number, lines };
  });

  const taken = new Set(criteria.flatMap(({ lines }) => lines));
  const isStray = (line: Line) => line.bullet?.indent === 0 && !taken.has(line) && !spec.taskSections.has(line);
  const defined = groupBy(criteria, ({ id }) => id);
  const describeRemark = (id: string) =>
    `This is read as a remark on ${id}, which is on line ${defined.get(id)?.[0]?.line}.`;
  const empty = criteria.filter(({ text }) => text === "");
  const remarks = candidates.filter(({ line, rank }) => rank % 2 === 1 && isStray(line));
  const withoutId = [...underHeading].filter((line) => isStray(line) && !ID.test(getLineContent(line)));
  const problems = [
    ...empty.map(({ id, line }) => createError(line, `${id} has no text. Add it.`)),
    ...remarks.map(({ id, line }) => createWarning(line.number, describeRemark(id))),
    ...withoutId.map((line) => createWarning(line.number, NEEDS_ID)),
  ];
  return { criteria, problems };
}

/** Returns the letters of the criterion id that a text starts with, such as "AC". */
export function readCriterionPrefix(text: string): string | undefined {
  return ID.exec(text)?.[2]?.toUpperCase();
}

function findCandidates(spec: SpecLayout, underHeading: ReadonlySet<Line>): Candidate[] {
  const rows = new Map(spec.tables.flatMap((table) => table.rows.map((row) => [row.line, { table, row }] as const)));
  const inTables = new Set(spec.tables.flatMap((table) => table.lines));
  const readId = (text: string) => {
    const [, , letters = "", number = ""] = ID.exec(text) ?? [];
    const prefix = letters.toUpperCase();
    if (!spec.prefixes.has(prefix)) return undefined;
    return `${prefix}-${prefix === "AC" ? normalizeId(number).toLowerCase() : number}`;
  };
  const rankPlace = (line: Line) => {
    if (spec.taskSections.has(line)) return 0;
    return underHeading.has(line) ? 4 : 2;
  };

  return spec.lines.flatMap((line): Candidate[] => {
    if (line.kind !== "prose" || spec.taskRows.has(line)) return [];
    const { table, row } = rows.get(line) ?? {};
    if (table && row) {
      const column = row.cells.findIndex(({ text }) => !PLACEHOLDER.test(text));
      const id = readId(row.cells[column]?.text ?? "");
      return id ? [{ id, line, rank: rankPlace(line), text: readRowText(table.header, row, column) }] : [];
    }
    const content = getLineContent(line).replace(MARKS, "").trim();
    const id = inTables.has(line) ? undefined : readId(content);
    if (!id) return [];
    const [, closer, separator] = SEPARATOR.exec(content.replace(ID, "")) ?? [];
    const previous = spec.lines[line.number - 2];
    const standsAlone = line.bullet || line.heading || !previous || isBlank(previous) || previous.heading;
    // A wrapped sentence can start with an id too.
    const isSetOff = closer || /[:：]/.test(separator ?? "");
    if (!standsAlone && (!isSetOff || measureIndent(line) > measureIndent(previous))) return [];
    const listed = underHeading.has(line) && line.bullet?.indent === 0;
    const labelled = listed || line.heading || closer || separator !== undefined;
    if (!labelled && !line.bullet && !underHeading.has(line)) return [];
    return [{ id, line, rank: rankPlace(line) + (labelled ? 1 : 0) }];
  });
}

function stripId(text: string): string {
  const opener = ID.exec(text)?.[1]?.replace("[", "") ?? "";
  const rest = text.replace(ID, "");
  const [lead = "", closer] = SEPARATOR.exec(rest) ?? [];
  // In "**AC-1: Title** and more", the emphasis closes after the id.
  return (closer ? rest.slice(lead.length) : rest.slice(lead.length).replace(opener, "")).trim();
}

function readRowText(header: TableRow, row: TableRow, idColumn: number): string {
  const parts = row.cells.map((cell, column) => {
    const title = header.cells[column]?.text ?? "";
    const text = stripComments(cell.text).replace(/<br ?\/?>/gi, " ");
    if (column === idColumn) return [stripId(text.replace(MARKS, "").trim()), ...(text.match(MARKS) ?? [])].join(" ");
    if (column < idColumn || BOOKKEEPING.test(normalizeTitle(title)) || /^\[[ xX]?\]$/.test(text)) return "";
    return STEP.test(normalizeTitle(title)) && text !== "" ? `${title} ${text}` : text;
  });
  return parts.join(" ");
}
