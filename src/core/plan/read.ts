import picomatch from "picomatch";
import { listIds, memoize, unique } from "../../lib/index.ts";
import { listDeliverables, readBinding } from "./binding.ts";
import { detectFormat, getFormat, listEarlierFormats } from "./formats/detect.ts";
import { freeformFormat } from "./formats/freeform/format.ts";
import { landfallFormat } from "./formats/landfall/format.ts";
import { escapeGlob } from "./formats/paths.ts";
import { assignDueCriteria, findGraphProblems } from "./graph/order.ts";
import { chainInDocumentOrder } from "./graph/planner-table.ts";
import { findFileDamage, findTaskProblems } from "./lint.ts";
import { readApprovalStatus } from "./markdown/front-matter.ts";
import { scanMarkdown } from "./markdown/scan.ts";
import type { BegunPlan, FormatName, FormatReading, Plan, PlanFiles, PlanProblem, Task } from "./model.ts";
import { readHistory } from "./notes/history.ts";
import { blankOutNotes, findNotes, isWrittenByLandfall } from "./notes/notes.ts";
import { getNotesPath, readQuestions } from "./notes/questions.ts";

/** Callers refuse a larger file before they read it. */
export const MAX_PLAN_BYTES = 2 * 1024 * 1024;

const CHANGE_LOG = /change ?log/i;

/** Globs, from the repository's root, for the other files that `readPlan` needs. A run asks after every step. */
export const listSiblingGlobs = memoize(4, findSiblingGlobs);

function findSiblingGlobs(path: string, text: string): readonly string[] {
  const body = readPlanBody({ path }, text);
  const format = detectFormat(path, body, undefined);
  const notes = getNotesPath({ path, format: format.name });
  // Files are read before the record is, and the record may keep a reader that would not be chosen today.
  const possible = [format, ...listEarlierFormats(path, body)];
  const globs = possible.flatMap((one) => one.siblings(path, body));
  return unique(notes === path ? globs : [...globs, escapeGlob(notes)]);
}

/** Reads a plan of any format. What is wrong with it is in `problems`, by line. */
export function readPlan(path: string, files: PlanFiles, begun?: BegunPlan): Plan {
  const damage = findFileDamage(files.get(path));
  if (damage) return createUnreadablePlan(path, damage);

  const text = files.get(path) ?? "";
  const format = detectFormat(path, readPlanBody({ path }, text), begun);
  const body = readPlanBody({ path, format: format.name }, text);
  const isSibling = picomatch(format.siblings(path, body), { dot: true });
  const siblings = [...files].filter(([file]) => isSibling(file));
  const reading = format.read(path, new Map([...siblings, [path, body]]), begun?.split);
  const draft = reading.draft || readApprovalStatus(scanMarkdown(body).lines) === "draft";
  const deliverables = listDeliverables(reading);
  const plan = { ...reading, draft, format: format.name, path, deliverables, tasks: arrangeTasks(reading) };
  const notes = readNotes(plan, files);
  const problems = [
    ...reading.problems,
    ...findTaskProblems(format.name, reading),
    ...findGraphProblems(reading.tasks),
    ...notes.problems,
  ];
  // The planner judges a change to a free-form document's context, so no task is judged for it a second time.
  const binding = format === freeformFormat ? format.name : readBinding(plan, files).fingerprint;
  return { ...plan, ...notes, binding, problems: problems.sort((a, b) => a.line - b.line) };
}

/** Marks the tasks as done in the plan, and returns only the files that changed. */
export function tickPlan(plan: Plan, files: PlanFiles, tasks: readonly Task[]): PlanFiles {
  const ticked = getFormat(plan.format).tick(plan.path, files, tasks);
  return new Map([...ticked].filter(([path, text]) => text !== files.get(path)));
}

/** The plan's text without its notes. In a free-form document, the author's own dated lines are text like any other. */
export function readPlanBody({ path, format }: { path: string; format?: FormatName }, text: string): string {
  if (getNotesPath({ path }) !== path) return text;
  return blankOutNotes(text, (note) => format !== "freeform" || isWrittenByLandfall(note));
}

function arrangeTasks(reading: FormatReading): Task[] {
  const criteria = new Set(listIds(reading.criteria));
  const tasks = reading.tasks.map((task) => ({
    ...task,
    declared: task.dependsOn,
    cites: unique(task.cites).filter((id) => criteria.has(id)),
  }));
  return assignDueCriteria(reading.ordering === "document" ? chainInDocumentOrder(tasks) : tasks);
}

function readNotes(plan: Omit<Plan, "binding" | "questions" | "changes">, files: PlanFiles) {
  const path = getNotesPath(plan);
  const notes = findNotes(files.get(path) ?? "");
  const asked = readQuestions(notes, plan);
  const history = readHistory(notes, plan.criteria);
  // A document's own log of changes, such as a BMAD story's, is not mistyped History.
  const logs = notes.sections.filter(({ heading }) => plan.format !== "landfall" && CHANGE_LOG.test(heading.text));
  const isOwnLog = ({ line }: PlanProblem) =>
    plan.format === "freeform" || logs.some(({ body }) => body.some(({ number }) => number === line));
  const problems = [...asked.problems, ...history.problems.filter((problem) => !isOwnLog(problem))].map((problem) =>
    path === plan.path ? problem : { ...problem, line: 1, message: `${path}:${problem.line}: ${problem.message}` },
  );
  return { questions: asked.questions, changes: history.changes, problems };
}

function createUnreadablePlan(path: string, problem: PlanProblem): Plan {
  const nothing = { binding: "", deliverables: [], tasks: [], questions: [], changes: [] };
  return { ...landfallFormat.read(path, new Map()), format: "landfall", path, ...nothing, problems: [problem] };
}
