import { getPlanFolder, getPlanRecordPath, type TaskRecord } from "../../core/records/index.ts";
import { digestTreeWithout, isAncestor, listPresentParents, type Oid, type Repo } from "../../platform/git/index.ts";
import type { DeliverableHead } from "./heads.ts";
import { type DeliveredPlan, listPlanPaths } from "./plans.ts";

// This file reads the parent's history as the changes that the deliverable is to show.

export interface LandedTask {
  plan: DeliveredPlan;
  record: TaskRecord;
}

/** One commit of the parent's first-parent line, without its bookkeeping. */
export interface ParentChange {
  commit: Oid;
  /** The commit before it on that line. */
  before: Oid | undefined;
  /** The tasks that it lands, in their order. */
  tasks: LandedTask[];
  /** For a merge: the commits that it takes in and that hold none of the parent's bookkeeping. */
  merged?: Oid[];
}

export interface History {
  repo: Repo;
  tip: Oid;
  plans: DeliveredPlan[];
  heads: DeliverableHead[];
  /** The parent's commits that the base lacks. */
  unmerged: ReadonlySet<Oid>;
  shared: Oid | undefined;
}

/** A task that was discarded and built again has the same generation, but other work. */
const identify = ({ plan, record }: LandedTask) =>
  [plan.location.name, record.task, record.generation, record.head].join(" ");

/**
 * Lists the changes since the last delivery. The first is a merge that brings the deliverable level with the parent as
 * it then was. That takes no commit, unless the parent was rewritten or cut anew, or has taken in the deliverable.
 */
export async function listParentChanges(history: History): Promise<ParentChange[]> {
  const { repo, heads } = history;
  const { start, line } = await readLine(history);
  const tips = heads.map(({ ref }) => ref.tip);
  const known = new Set<string>();
  const seen = new Set(heads.flatMap(({ last }) => last?.from ?? []));
  const noteTasks = async (commit: Oid) => {
    const added = (await readTasks(history, commit)).filter((task) => !known.has(identify(task)));
    for (const task of added) known.add(identify(task));
    return orderTasks(added);
  };
  const readMerge = async (commit: Oid, before: Oid | undefined): Promise<Required<ParentChange>> => {
    const merged = await findMergedCommits(history, commit, seen);
    for (const other of merged) await noteTasks(other);
    return { commit, before, tasks: await noteTasks(commit), merged };
  };

  for (const tip of tips) await noteTasks(tip);
  const commits = [...(start ? [start] : []), ...line];
  const level = await findLevel(history, commits, known);
  const changes: ParentChange[] = [];
  for (const [index, commit] of [...commits.entries()].slice(level)) {
    const before = commits[index - 1];
    const change = await readMerge(commit, before);
    const isMerge = (await repo.objects.readCommit(commit)).parents.length > 1;
    const isSync = change.tasks.some(({ record }) => record.kind === "sync");
    const isLanding = change.tasks.length > 0 && !isSync && change.merged.length === 0;
    const tasks = change.tasks.filter(({ record }) => record.kind !== "sync");
    if (index === level) changes.push({ ...change, tasks, merged: [...tips.slice(1), ...change.merged] });
    else if (!isMerge) await addPlainCommit(history, changes, { commit, before, tasks });
    else changes.push(isLanding ? { commit, before, tasks } : { ...change, tasks });
  }
  return changes;
}

/** Follows the first parents back to the last delivery, or else to the commit that the parent was cut from. */
async function readLine(history: History): Promise<{ start: Oid | undefined; line: Oid[] }> {
  const from = history.heads[0]?.last?.from;
  const line: Oid[] = [];
  let commit: Oid | undefined = history.tip;
  while (commit && commit !== from && (await hasBookkeeping(history, commit))) {
    line.unshift(commit);
    [commit] = await listPresentParents(history.repo, commit);
  }
  return { start: commit, line };
}

async function hasBookkeeping({ repo: { objects }, plans, unmerged, shared }: History, commit: Oid): Promise<boolean> {
  for (const { location } of unmerged.has(commit) ? plans : []) {
    if (!(await objects.findEntry(commit, getPlanRecordPath(location.name)))) continue;
    const findFolder = async (at: Oid) => (await objects.findEntry(at, getPlanFolder(location.name)))?.id;
    if (!shared || (await findFolder(commit)) !== (await findFolder(shared))) return true;
  }
  return false;
}

async function readTasks({ plans }: History, commit: Oid): Promise<LandedTask[]> {
  const found = plans.map(async (plan) =>
    [...(await plan.records.readLanded(commit)).values()].map((record) => ({ plan, record })),
  );
  return (await Promise.all(found)).flat().filter(({ record }) => record.stage === "complete");
}

/** Finds the first of the commits that has all that the deliverable has and the parent has kept. */
async function findLevel(history: History, commits: Oid[], delivered: ReadonlySet<string>): Promise<number> {
  const { repo, tip, heads } = history;
  const countDelivered = async (commit: Oid) =>
    new Set((await readTasks(history, commit)).map(identify).filter((key) => delivered.has(key))).size;
  const kept = await countDelivered(tip);
  let level = 0;
  for (const { ref, last, isEdited } of heads) {
    const wanted = isEdited ? ref.tip : last?.from;
    if (!wanted || wanted === commits[0] || !(await isAncestor(repo, wanted, tip))) continue;
    while (!(await isAncestor(repo, wanted, commits[level] ?? tip))) level++;
  }
  while ((await countDelivered(commits[level] ?? tip)) < kept) level++;
  return level;
}

/** Walks down from a commit to where the bookkeeping ends. `seen` holds the commits that were walked before. */
async function findMergedCommits(history: History, top: Oid, seen: Set<Oid>): Promise<Oid[]> {
  const merged: Oid[] = [];
  const queue = [top];
  for (const commit of queue) {
    if (seen.has(commit)) continue;
    seen.add(commit);
    if (await hasBookkeeping(history, commit)) queue.push(...(await listPresentParents(history.repo, commit)));
    else merged.push(commit);
  }
  return merged;
}

/** In a batch, each task's base is the head of the one before it. */
function orderTasks(tasks: LandedTask[]): LandedTask[] {
  const changing = tasks.filter(({ record }) => record.head !== record.base || record.kind === "sync");
  const byHead = new Map(changing.map((task) => [task.record.head, task]));
  const ordered = new Set<LandedTask>();
  const add = (task: LandedTask) => {
    const below = byHead.get(task.record.base);
    byHead.delete(task.record.base);
    if (below) add(below);
    ordered.add(task);
  };
  for (const task of changing) add(task);
  return [...ordered];
}

/**
 * A rebase leaves each task's work as a plain commit before the one with the records, and gives it another id. Such
 * commits are given their tasks, and the one with the records is left out.
 */
async function addPlainCommit(history: History, changes: ParentChange[], change: ParentChange): Promise<void> {
  const { commit, before, tasks } = change;
  const work = tasks.length > 0 ? changes.slice(-tasks.length) : [];
  const hasWork = work.length === tasks.length && work.every((each) => !each.merged && each.tasks.length === 0);
  const digestCode = (at: Oid) => digestTreeWithout(history.repo, at, listPlanPaths(history.plans));
  const isOnlyRecords = async () => before && (await digestCode(commit)) === (await digestCode(before));
  if (tasks.length > 0 && hasWork && (await isOnlyRecords())) {
    for (const [index, each] of work.entries()) each.tasks = tasks.slice(index, index + 1);
  } else changes.push(change);
}
