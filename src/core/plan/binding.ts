import { posix } from "node:path";
import { shortHash } from "../../lib/index.ts";
import { normalizeWords } from "./fingerprint.ts";
import { KEYWORDS, STATUS_LINE } from "./keywords.ts";
import { normalizeLineEnds } from "./markdown/edits.ts";
import { normalizeTitle, stripComments } from "./markdown/inline.ts";
import { getSectionLines } from "./markdown/outline.ts";
import { isBlank, joinLines, type Line, scanMarkdown } from "./markdown/scan.ts";
import type { FormatReading, Plan, PlanFiles } from "./model.ts";
import { blankOutNotes } from "./notes/notes.ts";

/** The text that binds every task of a plan, as opposed to one task's own text or criteria. */
export interface Binding {
  /** The plan's own text comes first, then each sibling document. An empty file is left out. */
  parts: { path: string; text: string }[];
  fingerprint: string;
}

const SOURCES_TITLE = new RegExp(`^${KEYWORDS.sourcesHeading}$`);
const SOURCE_ENTRY = /^[*_`]{0,2}S\d{1,6}\b/;

/** The work is judged by these documents, so a task may not change them even if it names them. */
const RULE_DOCUMENTS = ["spec.md", "requirements.md", "bugfix.md", "constitution.md"];
/** Spec Kit's guide describes the result, and its tasks name it without a folder. */
const GUIDE = "quickstart.md";

/**
 * Reads a plan's binding text. Layout, ticks, statuses, comments, notes, the list of sources and ticket keys do not
 * change its fingerprint. Nor does a document that a task writes, or a cited criterion, which has its own fingerprint.
 */
export function readBinding(plan: Omit<Plan, "binding" | "questions" | "changes">, files: PlanFiles): Binding {
  const documents = new Set([...plan.documents, ...plan.tasks.flatMap((task) => task.documents)]);
  const siblings = [...documents].filter((path) => !plan.deliverables.includes(path)).sort();
  const readSibling = (path: string) => extractBindingText(blankOutNotes(normalizeLineEnds(files.get(path) ?? "")));
  const parts = [
    { path: plan.path, text: extractBindingText(plan.constraints) },
    ...siblings.map((path) => ({ path, text: readSibling(path) })),
  ].filter(({ text }) => text !== "");
  const cited = new Set(siblings.length > 0 ? plan.tasks.flatMap(({ cites }) => cites) : []);
  const criteria = plan.criteria.filter(({ id }) => cited.has(id)).map(({ text }) => normalizeWords(text));
  const stripCriteria = (text: string) =>
    criteria.reduce((rest, words) => rest.replace(words, ""), normalizeWords(text));
  const words = parts.map(({ path, text }) => (path === plan.path ? normalizeWords(text) : stripCriteria(text)));
  return { parts, fingerprint: shortHash(words) };
}

function extractBindingText(markdown: string): string {
  const { lines } = scanMarkdown(markdown);
  const bookkeeping = new Set([...findSourceList(lines), ...findStatusLines(lines)]);
  const kept = lines.filter((line) => (line.kind === "prose" || line.kind === "code") && !bookkeeping.has(line));
  const isExtraBlank = (line: Line, index: number) =>
    line.kind === "prose" && isBlank(line) && isBlank(kept[index - 1] ?? line);
  const spaced = kept.filter((line, index) => !isExtraBlank(line, index));
  return joinLines(spaced.map((line) => ({ text: stripTickAndComments(line) })));
}

function stripTickAndComments({ kind, text, bullet }: Line): string {
  if (kind === "code") return text;
  const unticked = bullet?.box ? `${" ".repeat(bullet.indent)}${bullet.marker} ${bullet.text}` : text;
  return stripComments(unticked).trimEnd();
}

/** `landfall spec` rewrites the lines under Sources for each new version of a source, so they bind no task. */
function findSourceList(lines: readonly Line[]): Line[] {
  const isSources = ({ heading }: Line) => heading?.level === 2 && SOURCES_TITLE.test(normalizeTitle(heading.title));
  const heading = lines.find(isSources);
  if (!heading) return [];
  return [heading, ...getSectionLines(lines, heading).filter(({ bullet }) => SOURCE_ENTRY.test(bullet?.text ?? ""))];
}

/** A status counts only above the first section. Further down, "Status:" is more likely a field of the product. */
function findStatusLines(lines: readonly Line[]): Line[] {
  const firstSection = lines.findIndex(({ heading }) => heading !== undefined && heading.level > 1);
  const preamble = lines.slice(0, Math.max(firstSection, 0));
  return preamble.filter(({ kind, text }) => kind === "prose" && STATUS_LINE.test(text));
}

/** The documents that the plan itself asks tasks to write. */
export function listDeliverables({ documents, tasks }: FormatReading): string[] {
  const declared = new Set(tasks.flatMap(({ files }) => files));
  const all = new Set([...documents, ...tasks.flatMap((task) => task.documents)]);
  return [...all].filter((path) => {
    const name = posix.basename(path);
    return name === GUIDE || (declared.has(path) && !RULE_DOCUMENTS.includes(name));
  });
}
