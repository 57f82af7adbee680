import type { Task } from "../../core/plan/index.ts";
import type { Fault, TaskRecord } from "../../core/records/index.ts";
import type { GateRule, Snapshot } from "../../core/rules/index.ts";
import type { Workspace } from "../../execution/index.ts";
import type { Session } from "../../store/index.ts";
import type { Tester } from "../tester.ts";
import type { TestEvidence } from "./evidence.ts";

/** What a gate looks at, and what it may use to do so. */
export interface GateInput {
  session: Session;
  workspace: Workspace;
  tester: Tester;
  snapshot: Snapshot;
  task: Task;
  /** The gate checks the change from `record.base` to `record.head`. */
  record: TaskRecord;
  /** Whether the tests run in a new worktree. A fix wave may be there to fix what only a new worktree shows. */
  isFresh: boolean;
  /** Says that the result is no longer wanted. */
  signal?: AbortSignal | undefined;
}

interface GateContext extends GateInput {
  /** Runs the tests on the first call, and gives every gate the same result. */
  readEvidence(): Promise<TestEvidence>;
  /** The same from the whole suite, for a gate that the task's own tests cannot satisfy. */
  readSuiteEvidence(): Promise<TestEvidence>;
}

/** What a sync brings is other people's work, which need not show that it was done well. */
export const isOthersWork = ({ kind }: TaskRecord): boolean => kind === "sync";

/** Such work may change earlier tests and rules too, unless it was committed to the deliverable. */
export const mayChangeRules = (record: TaskRecord): boolean => isOthersWork(record) && !record.isAdded;

export interface GateResult {
  faults: Fault[];
  /** Adds what the gate has learnt to the task's record. */
  update?(record: TaskRecord): TaskRecord;
}

/** A gate that needs no agent. */
export interface Gate extends GateRule {
  step: "verify" | "prove";
  check(context: GateContext): Promise<GateResult>;
}
