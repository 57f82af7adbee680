import { groupBy, listIds } from "../../../lib/index.ts";
import { createError, type Plan, type PlanProblem, type Task } from "../model.ts";

interface GraphNode {
  id: string;
  dependsOn: readonly string[];
}

/** Counts, for each task, the tasks in the longest chain of dependants that starts with that task. */
export function measureChains(tasks: readonly GraphNode[]): Map<string, number> {
  const lengths = new Map(tasks.map((task) => [task.id, 1]));
  for (const task of sortByDependencies(tasks).reverse()) {
    const throughThis = (lengths.get(task.id) ?? 1) + 1;
    for (const id of task.dependsOn) {
      if ((lengths.get(id) ?? throughThis) < throughThis) lengths.set(id, throughThis);
    }
  }
  return lengths;
}

/** Keeps the document's order, except that a task follows its dependencies. Tasks in or behind a cycle are left out. */
export function sortByDependencies<T extends GraphNode>(tasks: readonly T[]): T[] {
  const ids = new Set(listIds(tasks));
  const collectAwaited = (task: T) => new Set(task.dependsOn.filter((id) => ids.has(id)));
  const entries = tasks.map((task, position) => ({ task, position, awaited: collectAwaited(task) }));
  const edges = entries.flatMap((entry) => [...entry.awaited].map((id) => ({ id, entry })));
  const dependants = groupBy(edges, (edge) => edge.id);

  const ordered: T[] = [];
  const ready = entries.filter((entry) => entry.awaited.size === 0).reverse();
  for (let next = ready.pop(); next; next = ready.pop()) {
    ordered.push(next.task);
    for (const { id, entry } of dependants.get(next.task.id) ?? []) {
      if (!entry.awaited.delete(id) || entry.awaited.size > 0) continue;
      ready.splice(ready.findLastIndex((other) => other.position > entry.position) + 1, 0, entry);
    }
  }
  return ordered;
}

/** Returns one cycle as a path that ends where it starts. The path is empty if the graph has no cycle. */
export function findCycle(tasks: readonly GraphNode[]): string[] {
  const stuck = new Map(tasks.map((task) => [task.id, task]));
  for (const task of sortByDependencies(tasks)) stuck.delete(task.id);
  const path = new Set<string>();
  let [id] = stuck.keys();
  while (id !== undefined && !path.has(id)) {
    path.add(id);
    id = stuck.get(id)?.dependsOn.find((dependency) => stuck.has(dependency));
  }
  return id === undefined ? [] : [...[...path].slice([...path].indexOf(id)), id];
}

/** Makes each task depend on the tasks that `wanted` names, without redundant edges. The edges must form no cycle. */
export function addOrderEdges<T extends GraphNode>(tasks: readonly T[], wanted: (task: T) => readonly string[]): T[] {
  const ordered = sortByDependencies(
    tasks.map((task) => ({ task, id: task.id, dependsOn: [...task.dependsOn, ...wanted(task)] })),
  );
  // A task's ancestors are a set of bits, one for each position, which stays small for thousands of tasks.
  const seen = new Map<string, { id: string; position: number; ancestors: bigint }>();
  const lookUp = (ids: readonly string[]) => ids.flatMap((id) => seen.get(id) ?? []);
  const added = new Map<T, string[]>();
  for (const [position, { task }] of ordered.entries()) {
    let ancestors = lookUp(task.dependsOn).reduce((all, other) => all | other.ancestors, 1n << BigInt(position));
    const edges: string[] = [];
    for (const other of lookUp(wanted(task)).sort((a, b) => b.position - a.position)) {
      if ((ancestors >> BigInt(other.position)) & 1n) continue;
      ancestors |= other.ancestors;
      edges.push(other.id);
    }
    added.set(task, edges.reverse());
    seen.set(task.id, { id: task.id, position, ancestors });
  }
  return tasks.map((task) => ({ ...task, dependsOn: [...task.dependsOn, ...(added.get(task) ?? [])] }));
}

export function findGraphProblems(tasks: readonly Pick<Task, "id" | "dependsOn" | "line">[]): PlanProblem[] {
  const lines = new Map(tasks.toReversed().map((task) => [task.id, task.line]));
  const unknown = tasks
    .flatMap((task) => task.dependsOn.filter((id) => !lines.has(id)).map((id) => ({ task, id })))
    .map(({ task, id }) =>
      createError(task.line, `Task ${task.id} depends on ${id}, an unknown task. Correct the id or remove it.`),
    );
  const repeated = reportRepeatedIds("task", tasks);
  const cycle = repeated.length > 0 ? [] : findCycle(tasks);
  const [first] = cycle;
  if (first === undefined) return [...repeated, ...unknown];
  const message = `The dependencies form a cycle: ${cycle.join(" → ")}. Remove one of them.`;
  return [...unknown, createError(lines.get(first) ?? 1, message)];
}

export function reportRepeatedIds(noun: string, entries: readonly { id: string; line: number }[]): PlanProblem[] {
  return [...groupBy(entries, (entry) => entry.id)].flatMap(([id, [first, ...others]]) =>
    others.map(({ line }) =>
      createError(line, `The ${noun} id ${id} is repeated: it is also on line ${first?.line}. Give each its own id.`),
    ),
  );
}

/** Makes each criterion due with the last task that cites it, and puts that task after the others that do. */
export function assignDueCriteria(tasks: readonly Omit<Task, "criteria">[]): Task[] {
  const citations = sortByDependencies(tasks).flatMap((task) => task.cites.map((criterion) => ({ task, criterion })));
  const owners = new Map<string, string>();
  const earlier = new Map<string, string[]>();
  for (const [criterion, group] of groupBy(citations, (citation) => citation.criterion)) {
    const citers = group.map(({ task }) => task);
    const owner = citers.reduce((best, task) => (rankAsOwner(task) >= rankAsOwner(best) ? task : best));
    owners.set(criterion, owner.id);
    earlier.set(criterion, listIds(citers.slice(0, citers.indexOf(owner))));
  }
  const owning = tasks.map((task) => ({ ...task, criteria: task.cites.filter((id) => owners.get(id) === task.id) }));
  return addOrderEdges(owning, (task) => task.criteria.flatMap((id) => earlier.get(id) ?? []));
}

/** The tasks that any of these criteria are due with. */
export const findCriteriaOwners = ({ tasks }: Pick<Plan, "tasks">, criteria: readonly string[]): Task[] =>
  tasks.filter((task) => task.criteria.some((id) => criteria.includes(id)));

/** Only a task that an agent still has to do can prove a criterion. */
function rankAsOwner(task: Pick<Task, "done" | "manual">): number {
  if (task.manual) return 0;
  return task.done ? 1 : 2;
}
