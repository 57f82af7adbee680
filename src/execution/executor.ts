import * as z from "zod";
import type { Agent, Conversation, TurnRequest } from "../adapters/agents/index.ts";
import type { TestRun } from "../core/evidence/index.ts";
import {
  conversationSchema,
  oidSchema,
  type Role,
  type SetAsideCheck,
  spendSchema,
  type Tier,
  untrackedSchema,
} from "../core/records/index.ts";
import type { Oid } from "../platform/git/index.ts";

/** Runs agent turns and tests, on this machine or on workers. An executor never moves a branch. */
export interface Executor {
  /** `signal` stops a run whose result is no longer wanted. */
  runTests(job: TestJob, signal?: AbortSignal): Promise<TestRun>;
  /**
   * `save` commits the result. Until `save` returns, the result is stored where a later run can find it. A turn that
   * `signal` stops has a result too, once its agent has started.
   */
  runTurn(job: TurnJob, save: SaveResult, signal?: AbortSignal): Promise<void>;
  /** Lists the turns that earlier runs have left unsaved. `runTurn` takes one up if it is asked for the same turn. */
  listOpenTurns(): Promise<OpenTurn[]>;
  /** Stops and saves an open turn that is no longer wanted. */
  collectTurn(turn: OpenTurn & WorkStart, save: SaveResult): Promise<void>;
}

export type OpenTurn = Pick<TurnJob, "role" | "key"> & { task: { id: string } | null };

/** What an implementer's files are compared with, and which of them it may not change. */
export type WorkStart = Pick<TurnJob, "commit" | "protectedPaths">;

export type SaveResult = (result: TurnResult) => Promise<void>;

export interface TestJob {
  commit: Oid;
  /** The task that the logs belong to, or undefined for the whole plan. */
  task: string | undefined;
  /** The tests whose failure does not make the run red. */
  tolerated: readonly string[];
  /** The checks whose failure does not make the run red. */
  setAside: readonly SetAsideCheck[];
  /** Whether a red run is tried a second time. */
  repeat: boolean | "unless tests fail";
  /** Whether to use a new worktree, where nothing left by earlier runs can help a test pass. */
  fresh: boolean;
  /** Runs only these tests, with no lint or type check. Where tests cannot be chosen, all of them run. */
  chosen?: ChosenTests | undefined;
}

export interface ChosenTests {
  /** Test files, from the repository's root. With none, all tests run. */
  files: readonly string[];
  /** Runs the checks first, as a whole run does. Then no files mean no tests. */
  withChecks?: boolean | undefined;
  /** Takes the place of `test.timeout` for the tests. */
  timeoutMs?: number | undefined;
}

export interface TurnJob
  extends Pick<TurnRequest, "role" | "duty" | "task" | "findings" | "prompt" | "schema" | "maxUsd"> {
  /** A unique name for the turn. A task's turn is named after the branch tip that the result will be committed on. */
  key: string;
  /** The commit that the worktree starts from. */
  commit: Oid;
  /** Without a tier, the role takes its usual model. */
  tier?: Tier | undefined;
  /** Whether the project's tests could be run by file when they last ran. */
  canChoose?: boolean | undefined;
  conversation?: Conversation | undefined;
  /** Paths that an implementer may not change. */
  protectedPaths?: string[];
  /** A tree of the ignored files that the task's last turn wrote, to be put back in the worktree. */
  restore?: Oid | undefined;
  /** Maps a path in the worktree to a local file to copy there, since an agent may not read outside its worktree. */
  attachments?: Record<string, string>;
}

const endingSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("answered"), reply: z.unknown() }),
  z.object({ kind: z.literal("failed"), reason: z.string() }),
  z.object({ kind: z.literal("interrupted") }),
  z.object({ kind: z.literal("capped") }),
  z.object({ kind: z.literal("limited"), resetsAt: z.number().optional(), reason: z.string().optional() }),
  z.object({ kind: z.literal("unavailable"), reason: z.string(), hint: z.string() }),
]);

export const turnResultSchema = z.object({
  ending: endingSchema,
  spend: spendSchema,
  conversation: conversationSchema.optional(),
  denials: z.array(z.string()),
  /** An implementer's files, however its turn ended. */
  work: z
    .object({
      tree: z.string(),
      leftOut: z.array(z.string()),
      untracked: untrackedSchema.optional(),
      /** The commit that the implementer moved HEAD to, if any. */
      ownCommit: oidSchema.optional(),
    })
    .optional(),
});

export type TurnResult = z.infer<typeof turnResultSchema>;
export type CapturedWork = NonNullable<TurnResult["work"]>;

export interface RoleAgent {
  agent: Agent;
  model: string | undefined;
  /** The model for the last two fix rounds. Undefined leaves the choice to the agent. */
  strongModel: string | undefined;
  /** The model for routine tasks under `economy`. Undefined leaves the choice to the agent. */
  economyModel: string | undefined;
}

export type RoleAgents = Record<Role, RoleAgent>;
