import { unique } from "../../lib/index.ts";
import type { Oid } from "../../platform/git/index.ts";
import type { TaskRecord } from "../records/index.ts";
import type { StatusFacts, TaskStatus } from "./task-status.ts";

/** The unlanded work that a task needs under it. It is known only while all of it has passed its quick gates. */
export interface Footing {
  /** The ids of those tasks, each after its own dependencies. */
  tasks: string[];
  /** The length of the longest chain among them. */
  depth: number;
}

export const isSettled = ({ state }: TaskStatus): boolean => state === "landed" || state === "skipped";

/** Takes each task's dependencies into account. */
export function addDependencies(facts: StatusFacts, statuses: readonly TaskStatus[]): TaskStatus[] {
  const unsettled = new Map(statuses.filter((own) => !isSettled(own)).map((own) => [own.task.id, own]));
  const derived = new Map<string, TaskStatus>();
  function derive(own: TaskStatus): TaskStatus {
    const known = derived.get(own.task.id);
    if (known) return known;
    // A draft's dependencies may form a cycle.
    derived.set(own.task.id, { ...own, passed: undefined });
    const awaited = own.task.dependsOn.flatMap((id) => unsettled.get(id) ?? []);
    const status = waitForDependencies(
      facts,
      own,
      awaited.map((other) => (other.passed ? derive(other) : other)),
    );
    derived.set(own.task.id, status);
    return status;
  }
  return statuses.map((own) => (isSettled(own) ? own : derive(own)));
}

function waitForDependencies(facts: StatusFacts, status: TaskStatus, awaited: TaskStatus[]): TaskStatus {
  const { task, next } = status;
  const outside = (task.outside ?? []).flatMap((reference) => facts.unmet?.get(reference) ?? []);
  const footing = outside.length === 0 ? findFooting(awaited) : undefined;
  const passed = footing && status.passed;
  const record = facts.branches.get(task.id)?.record;
  const takesIn = next === "amend" || next === "adopt" || next === "steer";
  // A turn or a test on top of work that is being fixed would be wasted.
  const restsOnFooting = Boolean(record?.standsOn.length) && next !== undefined && !takesIn;
  const isUpToPerson = task.manual && status.remedy?.kind === "resolve";
  if (next !== "begin" && next !== "land" && !isUpToPerson && (footing || !restsOnFooting)) {
    const mustMove = record && restsOnFooting && next !== "judge" && hasOutdatedFooting(facts, record, footing);
    if (!mustMove) return { ...status, footing, passed };
    const reason = "the work that it was started on has changed, so its own is moved onto that";
    return { task, state: "started", reason, next: "restack", footing };
  }

  const wrong = outside.find(({ canBeMet }) => !canBeMet);
  if (wrong) return { task, state: "held", reason: wrong.reason, remedy: wrong.remedy };
  const reasons = outside.map(({ reason }) => reason);
  if (awaited.length > 0) reasons.unshift(`waits for ${awaited.map((other) => other.task.id).join(", ")}`);
  if (reasons.length === 0) return { ...status, footing, passed };
  const waitsAhead = Boolean(record?.standsOn.length);
  const waiting = postpone(status, `${waitsAhead ? "was started ahead, and " : ""}${reasons.join(", and ")}`);
  const mayStartAhead = footing !== undefined && next === "begin";
  return { ...waiting, footing, passed, mayStartAhead, waitsAhead, ...(outside[0] && { remedy: outside[0].remedy }) };
}

function findFooting(awaited: TaskStatus[]): Footing | undefined {
  if (!awaited.every(({ passed }) => passed)) return undefined;
  return {
    tasks: unique(awaited.flatMap(({ task, footing }) => [...(footing?.tasks ?? []), task.id])),
    depth: Math.max(0, ...awaited.map(({ footing }) => (footing?.depth ?? 0) + 1)),
  };
}

/** Work that has landed as it was is still the same footing. */
function hasOutdatedFooting({ branches, landed }: StatusFacts, { standsOn }: TaskRecord, footing?: Footing): boolean {
  const findWork = (task: string): Oid | undefined => {
    if (footing?.tasks.includes(task)) return branches.get(task)?.record.head;
    const record = landed.get(task);
    return record?.stage === "complete" ? (record.squashed[0] ?? record.head) : undefined;
  };
  return standsOn.some(({ task, head }) => findWork(task) !== head);
}

export function postpone({ task, state, reason }: TaskStatus, why: string): TaskStatus {
  return state === "stale" ? { task, state, reason: `${reason} It ${why}.` } : { task, state: "waiting", reason: why };
}
