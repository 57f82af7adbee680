import { groupBy, listIds, unique } from "../../../../lib/index.ts";
import { MANUAL_MARK } from "../../keywords.ts";
import { collapseWhitespace } from "../../markdown/edits.ts";
import type { Line } from "../../markdown/scan.ts";
import { type Criterion, createWarning } from "../../model.ts";
import { findRangesAfter, formatRange, type IdRange } from "./references.ts";
import type { ListTask } from "./task-list.ts";

/** The requirements beside a plan, and how its tasks name them. */
export interface RequirementsDocument {
  /** The name of the file that holds the requirements. */
  source: string;
  /** A requirement may be listed again, as in a table of coverage. Its first listing defines it. */
  listed: Criterion[];
  /** Matches the label that comes before a list of cited ids. */
  label: RegExp;
  /** Returns those of the `ids` that a range names, or undefined if the range is not meant to name criteria. */
  resolve(range: IdRange, ids: readonly string[]): string[] | undefined;
}

export interface CriterionDefinition {
  id: string;
  words: string;
}

const INDENTED_OR_BLANK = /^(?:\s|$)/;
const BEFORE_WORDS = /^[\s*_`:：.)—–-]+/;

/** Collects the criteria that start where `findDefinition` finds one, each with the lines that continue it. */
export function collectCriteria(
  lines: readonly Line[],
  findDefinition: (line: Line) => CriterionDefinition | undefined,
): Criterion[] {
  const found: { id: string; first: Line; parts: string[] }[] = [];
  let open: (typeof found)[number] | undefined;
  lines.forEach((line, index) => {
    const definition = line.kind === "prose" ? findDefinition(line) : undefined;
    if (definition) {
      open = { id: definition.id, first: line, parts: [definition.words.replace(BEFORE_WORDS, "")] };
      found.push(open);
    } else if (open && continuesCriterion(line, open.first, lines[index - 1]?.text.trim() === "")) {
      open.parts.push(line.bullet?.text ?? line.text);
    } else {
      open = undefined;
    }
  });
  return found.map(({ id, first, parts }) => {
    const words = parts.join(" ").replaceAll("**", "");
    const text = collapseWhitespace(words.replace(MANUAL_MARK, ""));
    return { id, text, manual: MANUAL_MARK.test(words), line: first.number };
  });
}

function continuesCriterion(line: Line, first: Line, afterBlank: boolean): boolean {
  if (line.heading || line.kind === "comment" || line.text.startsWith("---")) return false;
  if (first.heading) return true;
  if (line.bullet && first.bullet) return line.bullet.indent > first.bullet.indent;
  return !afterBlank || INDENTED_OR_BLANK.test(line.text);
}

/** Lists the criteria that each task cites. An optional entry cites nothing, as nobody must write its test. */
export function findCitedCriteria(tasks: readonly ListTask[], requirements: RequirementsDocument) {
  const { source, listed, label, resolve } = requirements;
  const criteria = [...groupBy(listed, ({ id }) => id).values()].flatMap((listings) => listings.slice(0, 1));
  const ids = listIds(criteria);
  const unknown = new Map<string, number>();
  const readCitations = (line: Line) =>
    findRangesAfter(label, line).flatMap((range) => {
      const named = resolve(range, ids);
      if (named?.length === 0 && !unknown.has(formatRange(range))) unknown.set(formatRange(range), line.number);
      return named ?? [];
    });
  const cites = tasks.map((task) => unique(task.asked.flatMap(readCitations)));
  const problems = [...unknown].map(([id, line]) =>
    createWarning(line, `Requirement ${id} is cited, but is not in ${source}.`),
  );
  if (criteria.length > 0) return { criteria, cites, problems };
  const message = `Tasks cite requirements, but none were found in ${source}, so no test has to prove them.`;
  return { criteria, cites, problems: problems.slice(0, 1).map(({ line }) => createWarning(line, message)) };
}
