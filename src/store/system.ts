import type { Agent } from "../adapters/agents/index.ts";
import type { AgentChoice } from "../config/index.ts";
import type { Snapshot, Step } from "../core/rules/index.ts";
import type { ExecGit } from "../platform/git/index.ts";
import type { Environment } from "../platform/os/index.ts";
import type { RunCommand } from "../platform/process/index.ts";
import type { PlanStore } from "./read/plan-store.ts";

/** The outside world. Every program is started through here, so a test can make any effect fail. */
export interface System {
  cwd: string;
  env: Environment;
  execGit: ExecGit;
  startSupervisor(runId: string): { run: RunCommand; close(): Promise<void> };
  createAgent(choice: AgentChoice, run: RunCommand): Promise<Agent>;
  now(): Date;
  /** Aborted when the user interrupts. */
  signal: AbortSignal;
  report(event: RunEvent): void;
  /** Called with each snapshot that a run decides on. */
  follow?(snapshot: Snapshot, store: PlanStore): void;
}

export interface RunEvent {
  /** "step" is reported when a step starts, and "over" when the step ends in any way. */
  kind: "step" | "over" | "finding" | "landed" | "held" | "waiting" | "notice";
  /** In a run of several plans, the path and the name of the one that the event belongs to. */
  plan?: string;
  name?: string;
  /** Undefined for an event of the whole plan. */
  task?: string | undefined;
  step?: Step["kind"];
  /** All the tasks of a batch that has more than one. `task` is the last of them. */
  batch?: string[];
  /** The step was cut short: the run was interrupted, or its result was no longer wanted. */
  interrupted?: true;
  /** When a wait ends, in epoch milliseconds. */
  until?: number;
  /** What a wait is for, if only a person can end it. */
  awaits?: "approval";
  text: string;
}

export const formatNow = ({ system }: { system: System }): string => system.now().toISOString();

/** Formats the local date as 2027-01-04, which is how Swedish writes dates. */
export const formatToday = (system: System): string => system.now().toLocaleDateString("sv");
