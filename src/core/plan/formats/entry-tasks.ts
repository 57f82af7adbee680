import { listIds } from "../../../lib/index.ts";
import { KEYWORDS } from "../keywords.ts";
import { applyEdits, type TextEdit } from "../markdown/edits.ts";
import { createWarning, type FormatReading, type PlanProblem, type Task } from "../model.ts";
import { extractPaths } from "./paths.ts";
import { addLinks, type DependencyEdges, reportUnknownDependency } from "./task-list/dependencies.ts";
import { makeIdsUnique, matchLandedItems } from "./task-list/numbering.ts";
import { isManualTitle } from "./task-list/task-list.ts";

/** An entry that is a whole task, and has a status in place of a checkbox. */
export interface StatusEntry {
  id: string;
  title: string;
  text: string;
  line: number;
  state: "open" | "done" | "stopped";
  manual?: boolean;
  dependsOn?: string[];
}

export interface MarkableEntry extends StatusEntry {
  markDone: TextEdit;
}

const DONE = new RegExp(`^${KEYWORDS.finished}$`, "i");
const STOPPED = new RegExp(`^${KEYWORDS.stopped}$`, "i");
const USABLE_ID = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,79}$/u;

export function parseStatus(status: string): StatusEntry["state"] {
  if (DONE.test(status)) return "done";
  return STOPPED.test(status) ? "stopped" : "open";
}

/** An entry is known by its place in the list if it has no id, or one that cannot name a branch. */
export function chooseEntryId(written: string | undefined, index: number): string {
  return written !== undefined && USABLE_ID.test(written) ? written : String(index + 1);
}

/** Reads a plan in which each entry is one task, and the entries' order applies. */
export function readStatusEntries(
  entries: readonly StatusEntry[],
  plan: Pick<FormatReading, "title" | "constraints" | "problems">,
): FormatReading {
  const unique = makeIdsUnique(entries.map((entry) => ({ ...entry, item: entry.id })));
  const ids = new Set(listIds(unique));
  const links = unique.flatMap(({ id, line, dependsOn = [] }) => dependsOn.map((on) => ({ task: id, on, line })));
  const edges: DependencyEdges = new Map();
  const known = links.filter(({ on }) => ids.has(on));
  const cycles = addLinks(edges, known);
  const unknown = links.flatMap(({ task, on, line }) => (ids.has(on) ? [] : reportUnknownDependency(task, on, line)));
  const tasks = unique.map(({ id, item, title, text, line, state, manual }) => ({
    id,
    title: title || id,
    text,
    line,
    dependsOn: edges.get(id) ?? [],
    cites: [],
    files: extractPaths(text.split("\n")),
    documents: [],
    items: [{ id: item, done: state === "done", excused: state === "stopped", line }],
    done: state !== "open",
    manual: manual === true || isManualTitle(title),
  }));
  const stopped = unique
    .filter(({ state }) => state === "stopped")
    .map(({ id, line }) => createWarning(line, `Task ${id} is cancelled or put off, so it is not run.`));
  const problems = [...plan.problems, ...cycles, ...unknown, ...stopped];
  return { ...plan, id: undefined, draft: false, documents: [], criteria: [], ordering: "document", tasks, problems };
}

/** Marks the open entries that belong to the landed tasks as done. */
export function markEntriesDone(text: string, entries: readonly MarkableEntry[], landed: readonly Task[]): string {
  const isLanded = matchLandedItems(entries, landed);
  const edits = entries.flatMap((entry) => (entry.state === "open" && isLanded(entry) ? entry.markDone : []));
  return applyEdits(text, edits);
}

/** Warns that the plan's tool would wait for other files, which Landfall does not read. */
export function warnOfEarlierPlans(names: readonly string[]): PlanProblem[] {
  const message = `This plan comes after ${names.join(", ")}. Landfall does not wait for that, so finish it first.`;
  return names.length > 0 ? [createWarning(1, message)] : [];
}
