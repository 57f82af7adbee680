import { listIds } from "../../../../lib/index.ts";
import { KEYWORDS } from "../../keywords.ts";
import { createWarning, type PlanProblem } from "../../model.ts";
import { parsePhaseHeading } from "./grouping.ts";
import { expandRange, findRangesAfter, formatRange, type IdRange } from "./references.ts";
import type { ListTask } from "./task-list.ts";

/** Maps each task's id to the ids of the tasks that it depends on. */
export type DependencyEdges = Map<string, string[]>;

export interface DependencyLink {
  task: string;
  on: string;
  line: number;
}

/** The label opens a line or a clause, so "Task 5 depends on Task 3", said in passing, declares nothing. */
const LABEL = new RegExp(String.raw`(?:^|[([（_*—–;,.|-])\s?${KEYWORDS.dependsOn}[*_]{0,2}[:：]?[*_]{0,2}`, "giu");

/** Finds the dependencies that entries state in prose, and turns them into links between the entries' tasks. */
export function findStatedLinks(tasks: readonly ListTask[]): { links: DependencyLink[]; problems: PlanProblem[] } {
  const owners = new Map(tasks.toReversed().flatMap((task) => task.entries.map((entry) => [entry.id, task.id])));
  const entryIds = tasks.flatMap((task) => listIds(task.entries));
  const taskIds = listIds(tasks);
  const stories = new Map(tasks.map((task) => [parsePhaseHeading(task.title)?.id, task.id]));
  const resolve = (range: IdRange) => {
    const story = range.from.startsWith("US") ? stories.get(range.from) : undefined;
    if (story) return [story];
    const lettered = { ...range, from: `T${range.from}`, to: range.to && `T${range.to}` };
    const entries = range.phase ? [] : [range, lettered].flatMap((named) => expandRange(named, entryIds));
    return entries.length > 0 ? entries.flatMap((id) => owners.get(id) ?? []) : expandRange(range, taskIds);
  };
  const links: DependencyLink[] = [];
  const problems: PlanProblem[] = [];
  for (const task of tasks) {
    for (const source of task.asked) {
      const line = source.number;
      for (const range of findRangesAfter(LABEL, source)) {
        const needed = new Set(resolve(range));
        for (const on of needed) links.push({ task: task.id, on, line });
        const isUnknown = needed.size === 0 && !range.phase;
        if (isUnknown) problems.push(reportUnknownDependency(task.id, formatRange(range), line));
      }
    }
  }
  return { links, problems };
}

export function reportUnknownDependency(task: string, named: string, line: number): PlanProblem {
  const message = `Task ${task} depends on ${named}, which is not in the plan. That dependency is left out.`;
  return createWarning(line, message);
}

/** Entries of two tasks may rightly wait for each other, so a link that would close a cycle is only dropped. */
export function addLinks(edges: DependencyEdges, links: readonly DependencyLink[]): PlanProblem[] {
  const problems: PlanProblem[] = [];
  for (const { task, on, line } of links) {
    const own = edges.get(task) ?? [];
    if (task === on || own.includes(on)) continue;
    const cycle = `Task ${task} needs part of task ${on}, which comes after it. That is left out.`;
    if (isReachable(edges, on, task)) problems.push(createWarning(line, cycle));
    else edges.set(task, [...own, on]);
  }
  return problems;
}

function isReachable(edges: DependencyEdges, from: string, to: string): boolean {
  const reached = new Set([from]);
  for (const id of reached) for (const next of edges.get(id) ?? []) reached.add(next);
  return reached.has(to);
}
