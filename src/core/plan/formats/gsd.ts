import { posix } from "node:path";
import { stringify } from "yaml";
import { joinParagraphs } from "../../../lib/index.ts";
import { collapseWhitespace } from "../markdown/edits.ts";
import { findField, parseFrontMatter, readListField } from "../markdown/front-matter.ts";
import { joinLines, type Line, scanMarkdown } from "../markdown/scan.ts";
import { createError, type PlanFiles, type PlanFormat } from "../model.ts";
import {
  type MarkableEntry,
  markEntriesDone,
  parseStatus,
  readStatusEntries,
  warnOfEarlierPlans,
} from "./entry-tasks.ts";
import { escapeGlob } from "./paths.ts";

const OPENING = /^\s*(?:<tasks>\s*)?<task(?:\s[^<>]*)?(?=>)/;
const STATUS = /\sstatus=["']([^"']*)["']/;
const CHECKPOINT = /\stype=["']checkpoint/;
const NUMBER = /^Task\s?(\d{1,3}[a-z]?(?:\.\d{1,3})?)\s?[:：.—–-]\s*/i;
const UNFINISHED = /partial|blocked|progress|fail|incomplete|pending|paused|checkpoint/i;
/** These elements tell GSD's own executor what to load, and to write the summary that marks the plan as finished. */
const FOR_GSD = /^<(execution_context|output)>[\s\S]*?<\/\1>|^<\/?tasks>/gm;

interface TaskElement extends MarkableEntry {
  lines: Line[];
  closed: boolean;
  /** Where the status attribute is, or where one would be added. */
  statusAt: { start: number; end: number };
}

/** Reads the `<task>` elements of a GSD plan. */
export const gsdFormat: PlanFormat = {
  name: "gsd",
  fits: (_path, text) => findTaskElements(text).length > 0,
  isSure(_path, text) {
    // An unpaired code fence can hide a task, and prompts for models use the same tag.
    const elements = findTaskElements(text);
    const tags = text.match(/^.{0,12}<task[\s>]/gm) ?? [];
    return elements.length === tags.length && elements.every(({ closed, title }) => closed && title !== "");
  },
  siblings: (path) => listSummaryPaths(path).map(escapeGlob),
  read(path, files) {
    const text = files.get(path) ?? "";
    const elements = findTaskElements(text);
    const front = parseFrontMatter(text);
    const inTasks = new Set(elements.flatMap(({ lines }) => lines.map(({ number }) => number)));
    const rest = scanMarkdown(text).lines.filter(({ kind, number }) => kind !== "frontMatter" && !inTasks.has(number));
    // Once a task has a status, a summary may be an implementer's account of that task alone.
    const isFinished = hasSummary(path, files) && elements.every(({ state }) => state === "open");
    const mustHaves = front.get("must_haves");
    const isOpen = !isFinished && elements.some(({ state }) => state === "open");
    const unclosed = elements.filter(({ closed }) => !closed);
    return readStatusEntries(isFinished ? elements.map((element) => ({ ...element, state: "done" })) : elements, {
      title: readChild(text, "objective") || posix.parse(path).name,
      constraints: joinParagraphs(
        joinLines(rest)
          .replace(FOR_GSD, "")
          .replace(/\n{3,}/g, "\n\n")
          .trim(),
        mustHaves && front.errors.length === 0 ? stringify({ must_haves: mustHaves }) : "",
      ),
      problems: [
        ...unclosed.map(({ line }) => createError(line, "This <task> is never closed. Add </task>.")),
        ...warnOfEarlierPlans(isOpen ? readListField(front, "depends_on") : []),
      ],
    });
  },
  tick(path, files, tasks) {
    const text = files.get(path) ?? "";
    return new Map([[path, markEntriesDone(text, findTaskElements(text), tasks)]]);
  },
};

/** The elements hold raw code and prose, so they are not XML that a parser would accept. */
export function findTaskElements(text: string): TaskElement[] {
  const { lines } = scanMarkdown(text);
  const openings = lines.filter((line) => line.kind === "prose" && OPENING.test(line.text));
  let checkpoints = 0;
  return openings.map((first, index) => {
    const upToNext = lines.slice(first.number - 1, (openings[index + 1]?.number ?? lines.length + 1) - 1);
    const last = upToNext.findLastIndex((line) => line.text.includes("</task>"));
    const own = last < 0 ? upToNext : upToNext.slice(0, last + 1);
    const [tag = ""] = OPENING.exec(first.text) ?? [];
    const written = STATUS.exec(tag);
    const [attribute = "", status = ""] = written ?? [];
    const column = written?.index ?? tag.length;
    const statusAt = { start: first.offset + column, end: first.offset + column + attribute.length };
    const body = joinLines(own).replace(attribute, "");
    const name = readName(body, tag);
    const manual = CHECKPOINT.test(tag);
    const id = NUMBER.exec(name)?.[1] ?? (manual ? `checkpoint-${++checkpoints}` : String(index + 1 - checkpoints));
    const state = /^skipped$/i.test(status) ? "stopped" : parseStatus(status);
    const title = name.replace(NUMBER, "");
    const markDone = { ...statusAt, text: ' status="done"' };
    const element = { lines: own, closed: last >= 0, statusAt, markDone };
    return { id, title, text: body, line: first.number, state, manual, ...element };
  });
}

/** A checkpoint often has no name, and the options of a decision have names of their own. */
function readName(body: string, tag: string): string {
  const [own = ""] = body.split("<options>");
  const names = ["name", "title", "decision", "what-built", "action"].map((child) => readChild(own, child));
  return /\sname="([^"]+)"/.exec(tag)?.[1] ?? names.find((name) => name !== "") ?? "";
}

/** Returns the first line of an element's text. */
function readChild(text: string, name: string): string {
  return collapseWhitespace(new RegExp(String.raw`<${name}>\s*(.*?)(?:</${name}>|$)`, "m").exec(text)?.[1] ?? "");
}

function listSummaryPaths(path: string): string[] {
  return path.endsWith("PLAN.md") ? [path.replace(/PLAN\.md$/, "SUMMARY.md")] : [];
}

/** GSD writes a summary beside a plan once it has carried the plan out. */
function hasSummary(path: string, files: PlanFiles): boolean {
  const summaries = listSummaryPaths(path).flatMap((summary) => files.get(summary) ?? []);
  return summaries.some((text) => !UNFINISHED.test(findField(scanMarkdown(text).lines, "status")?.value ?? ""));
}
