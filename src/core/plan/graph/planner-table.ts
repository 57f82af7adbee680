import { groupBy, listIds, unique } from "../../../lib/index.ts";
import type { Plan, PlannerTable, Task } from "../model.ts";
import { addOrderEdges, assignDueCriteria, findCycle, sortByDependencies } from "./order.ts";

type TableEntry = PlannerTable["tasks"][number];

interface Arrangement {
  /** The tasks, with only the dependencies that the file or the table declares. */
  tasks: Task[];
  /** For each task, the tasks that the document's order puts before it. */
  earlier: Map<string, string[]>;
  /** For each task of the file, the task that it is now part of. */
  joined: Map<string, string>;
  cycle: string[];
}

/** Whether the planner has yet to say how the tasks depend on each other. A lone task depends on none. */
export const needsPlannerTable = ({ ordering, tasks }: Plan): boolean => ordering === "document" && tasks.length > 1;

/** Arranges the plan as the planner's table says. Where an edit has outdated the table, the plan's order applies. */
export function applyPlannerTable(plan: Plan, table: PlannerTable): Plan {
  const ids = new Set(listIds(plan.tasks));
  const isMarked = ({ id }: Task, mark: "manual" | "strong") =>
    table.tasks.some((entry) => entry.id === id && entry[mark]);
  const addMarks = (task: Task): Task => ({
    ...task,
    ...(isMarked(task, "manual") && { manual: true }),
    ...(isMarked(task, "strong") && { strong: true }),
  });
  const marked = { ...plan, tasks: plan.tasks.map(addMarks) };
  const current = table.tasks.filter((entry) => entry.dependsOn.every((id) => ids.has(id)));

  let arranged = arrangeByTable(marked, current, table.tasks);
  if (arranged.cycle.length > 0) arranged = arrangeByTable(marked, [], table.tasks);
  if (arranged.cycle.length > 0) arranged = arrangeByTable(marked, [], []);
  const { tasks, earlier, joined } = arranged;
  const ordered = addOrderEdges(tasks, (task) => earlier.get(task.id) ?? []);
  return {
    ...plan,
    ordering: "declared",
    tasks: assignDueCriteria(ordered.map((task) => ({ ...task, declared: task.dependsOn }))),
    criteria: plan.criteria.map((own) => ({ ...own, manual: own.manual || table.manualCriteria.includes(own.id) })),
    questions: plan.questions.map((own) => ({ ...own, tasks: unique(own.tasks.map((id) => joined.get(id) ?? id)) })),
  };
}

/** Lists what is wrong with a table, in words for the planner that wrote the table. */
export function findPlannerTableProblems(plan: Plan, table: PlannerTable): string[] {
  const tasks = new Set(listIds(plan.tasks));
  const criteria = new Set(listIds(plan.criteria));
  const named = unique(table.tasks.flatMap((entry) => [entry.id, ...entry.dependsOn, ...entry.joins]));
  const { cycle } = arrangeByTable(plan, table.tasks, table.tasks);
  const rule = plan.ordering === "document" ? " A task that is not listed runs after all earlier tasks." : "";
  return [
    ...named.filter((id) => !tasks.has(id)).map((id) => `The plan has no task ${id}.`),
    ...table.manualCriteria.filter((id) => !criteria.has(id)).map((id) => `The plan has no criterion ${id}.`),
    ...(cycle.length > 0 ? [`The dependencies form a cycle: ${cycle.join(" → ")}.${rule}`] : []),
  ];
}

/** Makes every task depend on the previous task, except where the file declares the opposite order. */
export function chainInDocumentOrder<T extends Pick<Task, "id" | "dependsOn">>(tasks: readonly T[]): T[] {
  const earlier = mapEarlierTasks(sortByDependencies(tasks), new Set());
  return addOrderEdges(tasks, (task) => earlier.get(task.id) ?? []);
}

function arrangeByTable(plan: Plan, listed: readonly TableEntry[], joins: readonly TableEntry[]): Arrangement {
  const joined = mapJoinedIds(plan.tasks, joins);
  const rename = (ids: readonly string[]) => unique(ids.flatMap((id) => joined.get(id) ?? []));
  const entries = groupBy(listed, (entry) => joined.get(entry.id));
  const declared = plan.tasks.map((task) => ({ ...task, dependsOn: task.declared ?? task.dependsOn }));
  const own = [...groupBy(declared, (task) => joined.get(task.id)).values()]
    .map((members) => members.reduce(joinTasks))
    .map((task) => ({ ...task, dependsOn: rename(task.dependsOn).filter((id) => id !== task.id) }));
  const tasks = own.map((task) => {
    const inferred = rename((entries.get(task.id) ?? []).flatMap((entry) => entry.dependsOn));
    return { ...task, dependsOn: unique([...task.dependsOn, ...inferred]).filter((id) => id !== task.id) };
  });
  const free = new Set(rename(listIds(listed)));
  const earlier = mapEarlierTasks(plan.ordering === "document" ? sortByDependencies(own) : [], free);
  const whole = tasks.map(({ id, dependsOn }) => ({ id, dependsOn: [...dependsOn, ...(earlier.get(id) ?? [])] }));
  return { tasks, earlier, joined, cycle: findCycle(whole) };
}

/** A task that keeps its place waits for the previous such task, and for the `free` tasks between the two. */
function mapEarlierTasks(ordered: readonly { id: string }[], free: ReadonlySet<string>): Map<string, string[]> {
  const earlier = new Map<string, string[]>();
  let since: string[] = [];
  for (const { id } of ordered) {
    if (!free.has(id)) {
      earlier.set(id, since);
      since = [];
    }
    since.push(id);
  }
  return earlier;
}

/** Maps each task's id to the id of the first task, in the document's order, of its joined group. */
function mapJoinedIds(tasks: readonly Task[], entries: readonly TableEntry[]): Map<string, string> {
  const joined = new Map(tasks.map((task) => [task.id, task.id]));
  for (const entry of entries.filter(({ joins }) => joins.length > 0)) {
    const heads = new Set([entry.id, ...entry.joins].map((id) => joined.get(id)));
    const members = [...joined].filter(([, head]) => heads.has(head)).map(([id]) => id);
    for (const id of members) joined.set(id, members[0] ?? id);
  }
  return joined;
}

function joinTasks(first: Task, next: Task): Task {
  return {
    ...first,
    title: `${first.title}; ${next.title}`,
    text: `${first.text}\n\n${next.text}`,
    dependsOn: [...first.dependsOn, ...next.dependsOn],
    cites: unique([...first.cites, ...next.cites]),
    files: unique([...first.files, ...next.files]),
    documents: unique([...first.documents, ...next.documents]),
    items: [...first.items, ...next.items],
    done: first.done && next.done,
    manual: first.manual || next.manual,
    ...(next.strong && { strong: true }),
  };
}
