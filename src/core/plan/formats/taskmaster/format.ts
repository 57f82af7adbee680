import { joinParagraphs, listIds, unique } from "../../../../lib/index.ts";
import { applyEdits } from "../../markdown/edits.ts";
import { createWarning, type FormatReading, type PlanFormat, type PlanProblem, type TaskItem } from "../../model.ts";
import { extractPaths, globBesidePlan } from "../paths.ts";
import { addLinks, type DependencyLink, reportUnknownDependency } from "../task-list/dependencies.ts";
import { findNumberingProblems, makeIdsUnique, matchLandedItems } from "../task-list/numbering.ts";
import { isManualTitle } from "../task-list/task-list.ts";
import { parseTasksJson, TASKMASTER_STATE, type TaskmasterTask } from "./tasks-json.ts";

const OWN_FILE = /(?:^|\/)(?:\.taskmaster\/|tasks\.json$)/;
const DONE = /^(?:done|completed?)$/;
const OPEN = /^(?:pending|todo|in[-_ ]progress|review|blocked)$/;
const EXCUSED = /^(?:deferred|cancell?ed)$/;

/** Reads Taskmaster's tasks.json, with or without tags. */
export const taskmasterFormat: PlanFormat = {
  name: "taskmaster",
  fits: (path, text) => (path.endsWith(".json") || text.trimStart().startsWith("{")) && text.includes('"tasks"'),
  isSure(path, text) {
    if (OWN_FILE.test(path)) return true;
    // Other tools have a list of "tasks" too, and mark progress in their own ways.
    const { tasks, problems } = parseTasksJson(path, new Map([[path, text]]));
    const isKnown = (task: TaskmasterTask) => task.title !== "" && reportUnknownStatus(task).length === 0;
    return problems.length === 0 && tasks.length > 0 && tasks.every(isKnown) && text.includes('"status"');
  },
  siblings: (path) => [globBesidePlan(path, TASKMASTER_STATE)],
  read(path, files) {
    const { tasks: written, problems } = parseTasksJson(path, files);
    const tasks = makeIdsUnique(written.map((source) => ({ id: source.id, source })));
    const graph = buildGraph(tasks);
    return {
      id: undefined,
      title: path,
      draft: false,
      constraints: "",
      documents: [],
      criteria: [],
      ordering: "declared",
      tasks: tasks.map(({ id, source }) => ({ ...buildTask(source), id, dependsOn: graph.edges.get(id) ?? [] })),
      problems: [
        ...problems,
        ...findNumberingProblems(written.flatMap(flattenSubtasks)),
        ...written.flatMap(flattenSubtasks).flatMap(reportUnknownStatus),
        ...written.flatMap(reportSkippedWork),
        ...graph.problems,
      ],
    };
  },
  tick(path, files, tasks) {
    const entries = parseTasksJson(path, files).tasks.flatMap((task) => listEntries(task));
    const isLanded = matchLandedItems(entries, tasks);
    const edits = entries.flatMap((entry) => (isLanded(entry) && !entry.done && !entry.excused ? entry.markDone : []));
    return new Map([[path, applyEdits(files.get(path) ?? "", edits)]]);
  },
};

function flattenSubtasks(task: TaskmasterTask): TaskmasterTask[] {
  return [task, ...task.subtasks.flatMap(flattenSubtasks)];
}

function isClosed({ status }: TaskmasterTask): boolean {
  return DONE.test(status) || EXCUSED.test(status);
}

/** A subtask that is for a person is excused, unless the whole task is. */
function listEntries(task: TaskmasterTask, manual = isManual(task), inherited = false): (TaskmasterTask & TaskItem)[] {
  const excused = inherited || EXCUSED.test(task.status) || (!manual && isManualTitle(task.title));
  const entry = { ...task, done: DONE.test(task.status), excused };
  return [entry, ...task.subtasks.flatMap((subtask) => listEntries(subtask, manual, excused))];
}

function isManual({ title, subtasks }: TaskmasterTask): boolean {
  return isManualTitle(title) || (subtasks.length > 0 && subtasks.every((subtask) => isManualTitle(subtask.title)));
}

function buildTask(task: TaskmasterTask): Omit<FormatReading["tasks"][number], "id" | "dependsOn"> {
  const subtasks = task.subtasks.flatMap(flattenSubtasks).map((subtask) => describeEntry(subtask, "### Subtask"));
  const text = joinParagraphs(describeEntry(task, "## Task"), ...subtasks);
  return {
    title: task.title || task.id,
    text,
    line: task.line,
    cites: [],
    files: extractPaths(text.split("\n")),
    documents: [],
    items: listEntries(task).map(({ id, done, excused, line }) => ({ id, done, excused, line })),
    done: isClosed(task),
    manual: isManual(task),
  };
}

function describeEntry(task: TaskmasterTask, heading: string): string {
  const accepted = task.acceptanceCriteria && `Acceptance criteria: ${task.acceptanceCriteria}`;
  const tested = task.testStrategy && `Test strategy: ${task.testStrategy}`;
  return joinParagraphs(`${heading} ${task.id}: ${task.title}`, task.description, task.details, accepted, tested);
}

function reportUnknownStatus(task: TaskmasterTask): PlanProblem[] {
  if (isClosed(task) || OPEN.test(task.status)) return [];
  return [createWarning(task.line, `The status "${task.status}" of ${task.id} is unknown, so it is read as pending.`)];
}

function reportSkippedWork(task: TaskmasterTask): PlanProblem[] {
  if (task.status === "deferred") return [createWarning(task.line, `Task ${task.id} is deferred, so it is not run.`)];
  const open = task.subtasks.filter((subtask) => !isClosed(subtask));
  if (DONE.test(task.status) && open.length > 0) {
    const names = listIds(open).join(", ");
    return [createWarning(task.line, `Task ${task.id} is done, so its open subtasks (${names}) are not run.`)];
  }
  const byHand = isClosed(task) || isManual(task) ? [] : open.filter((subtask) => isManualTitle(subtask.title));
  return byHand.map(({ id, line }) =>
    createWarning(line, `${id} is for a person. Task ${task.id} is done without it, and its status stays.`),
  );
}

/** An open task's own dependencies are kept as written, so that a cycle among open tasks is reported as an error. */
function buildGraph(tasks: readonly { id: string; source: TaskmasterTask }[]) {
  const owners = new Map(
    tasks.toReversed().flatMap((task) => flattenSubtasks(task.source).map((entry) => [entry.id, task])),
  );
  const edges = new Map<string, string[]>();
  const lifted: DependencyLink[] = [];
  const problems: PlanProblem[] = [];
  for (const { id, source } of tasks) {
    for (const entry of flattenSubtasks(source)) {
      for (const named of entry.dependencies ?? []) {
        const owner = (entry === source ? undefined : owners.get(`${source.id}.${named}`)) ?? owners.get(named);
        if (!owner) problems.push(reportUnknownDependency(entry.id, named, entry.line));
        if (!owner || owner.id === id) continue;
        if (!isClosed(source) && EXCUSED.test(owner.source.status)) {
          const message = `Task ${id} depends on ${owner.id}, which is ${owner.source.status}. It runs without it.`;
          problems.push(createWarning(entry.line, message));
        }
        if (entry !== source || isClosed(source)) lifted.push({ task: id, on: owner.id, line: entry.line });
        else edges.set(id, unique([...(edges.get(id) ?? []), owner.id]));
      }
    }
  }
  return { edges, problems: [...problems, ...addLinks(edges, lifted)] };
}
