import type { Criterion, Problem } from "../model.ts";
import { type Line, scanMarkdown } from "./markdown.ts";
import { warning } from "./numbering.ts";
import type { Part } from "./outline.ts";
import { type Reference, referencesAfter, spell } from "./references.ts";

/** The requirements beside a plan, and how its tasks name them. */
export interface Requirements {
  /** The file that they are in. */
  source: string;
  criteria: Criterion[];
  /** Matches up to where a list of ids starts. */
  label: RegExp;
  /** The criteria that a reference names, or undefined if it is not meant as one. */
  resolve(reference: Reference): string[] | undefined;
}

const MANUAL_MARK = /[(（](?:manual|수동)[)）]/i;
const BEFORE_WORDS = /^[\s*_`:：.)—–-]+/;

export function linesOf(text: string | undefined): Line[] {
  return scanMarkdown(text ?? "").lines;
}

/** The criterion that starts with `words` on the line at `index`, with the lines that continue it. */
export function criterionAt(
  lines: readonly Line[],
  index: number,
  id: string,
  words: string,
  starts: (line: Line) => boolean,
): Criterion {
  const first = lines[index];
  const parts = [words.replace(BEFORE_WORDS, "")];
  for (
    let next = index + 1;
    continues(lines[next], first, parts.length > 1 && lines[next - 1]?.text.trim() === "");
    next++
  ) {
    const line = lines[next];
    if (!line || starts(line)) break;
    parts.push(line.bullet?.text ?? line.text);
  }
  const text = parts.join(" ").replace(MANUAL_MARK, "").replaceAll("**", "").replace(/\s+/g, " ").trim();
  return { id, text, manual: parts.some((part) => MANUAL_MARK.test(part)), line: first?.number ?? 1 };
}

function continues(line: Line | undefined, first: Line | undefined, afterBlank: boolean): boolean {
  if (!line || line.heading || line.text.startsWith("---")) return false;
  if (first?.heading) return true;
  if (line.bullet && first?.bullet) return line.bullet.indent > first.bullet.indent;
  return !afterBlank || /^(?:\s|$)/.test(line.text);
}

/** What each task cites. An optional entry's citation does not count, as nobody is asked to write its test. */
export function citesOf(
  parts: readonly Part[],
  requirements: Requirements,
): { cites: string[][]; problems: Problem[] } {
  const unknown = new Map<string, number>();
  const cites = parts.map((part) => {
    const ids = part.asked.flatMap((line) =>
      referencesAfter(requirements.label, line).flatMap((reference) => {
        const named = requirements.resolve(reference);
        if (named?.length === 0 && !unknown.has(spell(reference))) unknown.set(spell(reference), line.number);
        return named ?? [];
      }),
    );
    return [...new Set(ids)];
  });
  const { source, criteria } = requirements;
  const problems = [...unknown].map(([id, line]) =>
    warning(line, `Requirement ${id} is cited, but is not in ${source}.`),
  );
  if (criteria.length > 0) return { cites, problems };
  const message = `Tasks cite requirements, but none were found in ${source}, so no test has to prove them.`;
  return { cites, problems: problems.slice(0, 1).map(({ line }) => warning(line, message)) };
}
