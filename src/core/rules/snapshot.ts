import type { Oid, Ref } from "../../platform/git/index.ts";
import type { Plan, PlanFiles, Task } from "../plan/index.ts";
import {
  type BaseRecord,
  type PlanRecord,
  type Spend,
  type SpendTotal,
  sumSpend,
  type TaskRecord,
} from "../records/index.ts";

/** Everything that decides what happens next, as git has it now. */
export interface Snapshot {
  /**
   * "uncut": there is no parent yet, or it has been merged, and the base's tree stands in for it.
   * "remote": the local branch is missing or behind, and the next write moves it to the tip.
   */
  parent: "uncut" | "remote" | "local";
  tip: Oid;
  /** A hash of the tip's tree without Landfall's records. */
  code: string;
  /** The parent's plan, merged with the user's copy, with the planner's table applied. */
  plan: Plan;
  files: PlanFiles;
  /** The user's copies that the parent has not taken yet. */
  untaken: PlanFiles;
  /** Where the user's copies come from. This is recorded when they are taken in. */
  source: PlanSource;
  /** A warning for each of the user's copies that was not read as it is on disk. */
  copyWarnings: readonly string[];
  /** A user's copy may hold an edit that cannot be read until git has finished its work in the checkout. */
  hasUnreadEdit: boolean;
  record: PlanRecord | undefined;
  /** The record comes from a receipt. A delivery knows the parent's commits by the record's own file, so that is due. */
  hasOnlyReceipt?: boolean;
  /** The task records in the parent's tree, by task id. */
  landed: ReadonlyMap<string, TaskRecord>;
  /** The tasks in progress, by task id. */
  branches: ReadonlyMap<string, TaskBranch>;
  /** The plan's own refs and the user's branch, local and remote. */
  refs: readonly Ref[];
  /** The plan's dependencies on other stories that the parent does not have, by reference. */
  unmet?: ReadonlyMap<string, UnmetDependency>;
  /** The local branches whose work has all landed in another clone. */
  obsoleteBranches?: readonly Ref[];
  /** The records of skipped tasks, brought up to date with the turns that ended on their branches after the skip. */
  lateSpend?: readonly TaskRecord[];
  diverged?: DivergedParent | undefined;
  /** The turns of the other plans that share the budget. */
  sharersTurns?: readonly Spend[] | undefined;
}

/** A dependency on another story that the parent does not have yet. */
export interface UnmetDependency {
  /** False when the reference is wrong, so that waiting would not help. */
  canBeMet: boolean;
  reason: string;
  remedy: Remedy;
}

/** What a person can decide with `resolve`. */
export type ResolveChoice = "accept" | "retry" | "skip";

/** What frees a task that is held, or that waits for another story. */
export type Remedy =
  | { kind: "answer"; question: string }
  | { kind: "resolve"; choices: ResolveChoice[] }
  | { kind: "run"; plan: string; parent: string | undefined }
  | { kind: "sync"; from: string }
  | { kind: "other"; hint: string };

/** A fetched copy of the parent, where each of the two has commits that the other lacks. */
export interface DivergedParent {
  /** The name as people type it, such as origin/landfall/shop. */
  name: string;
  tip: Oid;
  /** The ids of the tasks that have landed there, in a generation that has not landed here. */
  landed: string[];
  /** The command that takes the fetched parent in. */
  remedy: string;
}

/** The user's branch that a plan follows, and the commit that it was at. A detached HEAD has only the commit. */
export interface PlanSource {
  branch?: string | undefined;
  commit?: Oid | undefined;
}

export interface TaskBranch {
  name: string;
  tip: Oid;
  /** False while the local branch is missing, or behind its fetched copy. */
  local: boolean;
  record: TaskRecord;
  /** For a sync: the ids of the tasks that have landed in what it takes in, and not yet here. */
  brings?: string[];
  /** Someone else has added commits to the branch. */
  edited: boolean;
  /** Why Landfall may not move the branch, and what would put that right. */
  obstacle: { cause: string; hint: string } | undefined;
}

/** What a step on a task's branch works on. */
export interface TaskInProgress {
  snapshot: Snapshot;
  task: Task;
  branch: TaskBranch;
  /** Stops the step's turn or tests. */
  signal?: AbortSignal | undefined;
}

/** A snapshot whose parent is a local branch that has taken in every edit and every fetched commit. */
export type ReadySnapshot = Snapshot & { record: PlanRecord };

export function isReady(snapshot: Snapshot): snapshot is ReadySnapshot {
  const { parent, record, untaken, branches, obsoleteBranches } = snapshot;
  return (
    parent === "local" &&
    record !== undefined &&
    !snapshot.hasOnlyReceipt &&
    untaken.size === 0 &&
    !obsoleteBranches?.length &&
    !snapshot.lateSpend?.length &&
    [...branches.values()].every(({ local }) => local)
  );
}

/** Finds a task's newest record, whether or not it has landed. */
export function findTaskRecord({ branches, landed }: Snapshot, task: string): TaskRecord | undefined {
  return branches.get(task)?.record ?? landed.get(task);
}

export function listTaskRecords(snapshot: Snapshot): TaskRecord[] {
  const ids = new Set([...snapshot.landed.keys(), ...snapshot.branches.keys()]);
  return [...ids].flatMap((id) => findTaskRecord(snapshot, id) ?? []);
}

/** Lists the plan's own record and the newest of each task. */
export const listRecords = (snapshot: Snapshot): BaseRecord[] => [
  ...(snapshot.record ? [snapshot.record] : []),
  ...listTaskRecords(snapshot),
];

export const listPlanTurns = (snapshot: Snapshot): Spend[] => listRecords(snapshot).flatMap(({ turns }) => turns);

export const sumPlanSpend = (snapshot: Snapshot): SpendTotal => sumSpend(listPlanTurns(snapshot));

/** Lists the turns that count against the plan's budget. */
export const listBudgetTurns = (snapshot: Snapshot): Spend[] => [
  ...listPlanTurns(snapshot),
  ...(snapshot.sharersTurns ?? []),
];

export function isOverBudget(snapshot: Snapshot): boolean {
  const budget = snapshot.record?.budget;
  return budget !== undefined && (sumSpend(listBudgetTurns(snapshot)).usd ?? 0) >= budget;
}
