import * as z from "zod";
import { type BaseRecord, type Finding, ROLES, type Role } from "../core/records/index.ts";
import {
  addFailedTry,
  addSpend,
  findCriteria,
  replySchemas,
  type TaskInProgress,
  toStrictJsonSchema,
} from "../core/rules/index.ts";
import type { Executor, OpenTurn, RoleAgents, TurnJob, TurnResult, WorkStart } from "../execution/index.ts";
import { formatDollars } from "../lib/index.ts";
import type { Oid } from "../platform/git/index.ts";
import type { System } from "../store/index.ts";
import type { BudgetShares } from "./budget-shares.ts";
import { type Pauses, RateLimits } from "./rate-limits.ts";

/** All that a step asks of one turn. Its `prompt` is the brief. */
export interface Assignment extends Omit<TurnJob, "task" | "findings" | "schema" | "maxUsd"> {
  task?: TurnJob["task"];
  findings?: Finding[];
  reply: z.ZodType;
  /** Ends the turn early. What it has done and cost is still kept. */
  signal?: AbortSignal | undefined;
}

type KeepTurn = (result: TurnResult) => Promise<unknown>;
type RunRole = keyof typeof replySchemas;

/** Runs agents' turns, and keeps track of which agents have to wait for a limit. */
export class TurnRunner {
  readonly #system: System;
  readonly #executor: Executor;
  readonly #agents: RoleAgents;
  readonly #limits: RateLimits;
  readonly #shares: BudgetShares | undefined;
  /** An agent tries the same forbidden command round after round, so each denial is reported once. */
  readonly #reportedDenials = new Set<string>();

  constructor(system: System, executor: Executor, agents: RoleAgents, shares?: BudgetShares, pauses?: Pauses) {
    this.#system = system;
    this.#executor = executor;
    this.#agents = agents;
    this.#shares = shares;
    this.#limits = new RateLimits(system, pauses);
  }

  /** `keep` puts the turn's result in git before anything else is made of it. */
  take(assignment: Assignment, keep: KeepTurn): Promise<void> {
    const run = (maxUsd?: number) => this.#run(assignment, maxUsd, keep);
    return this.#shares && this.#agents[assignment.role].agent.hasSpendCap
      ? this.#shares.withShare(assignment.role, run)
      : run();
  }

  async #run({ reply, signal, ...assignment }: Assignment, maxUsd: number | undefined, keep: KeepTurn): Promise<void> {
    const findings = (assignment.findings ?? []).map(({ id, text }) => ({ id, text }));
    const job = { ...assignment, maxUsd, task: assignment.task ?? null, findings, schema: toStrictJsonSchema(reply) };
    const task = job.task?.id;
    let ending: TurnResult["ending"] | undefined;
    const save = async (result: TurnResult) => {
      for (const text of result.denials) {
        if (!this.#reportedDenials.has(text)) this.#system.report({ kind: "notice", task, text });
        this.#reportedDenials.add(text);
      }
      await keep(result);
      ending = result.ending;
    };
    signal?.throwIfAborted();
    await this.#executor.runTurn(job, save, signal);
    // Only a signal from outside counts against the run.
    if (signal?.aborted && ending?.kind === "interrupted") return;
    if (ending?.kind === "capped") {
      const text = `The ${job.role}'s turn has cost its share of the budget, ${formatDollars(maxUsd ?? 0)}. It is taken up again while there is money left.`;
      this.#system.report({ kind: "notice", task, text });
    }
    if (ending) this.#limits.note(this.#agents[job.role].agent, task, ending);
  }

  listOpenTurns(): Promise<OpenTurn[]> {
    return this.#executor.listOpenTurns();
  }

  /** Stops and keeps a turn that a killed run has left. */
  collect(turn: OpenTurn & WorkStart, keep: KeepTurn): Promise<void> {
    return this.#executor.collectTurn(turn, async (result) => void (await keep(result)));
  }

  listPausedRoles(): Role[] {
    return ROLES.filter((role) => this.#limits.isPaused(this.#agents[role].agent));
  }
}

/** The assignment for a turn about the whole plan, which reads the parent at this commit. */
export function createPlanAssignment(role: RunRole, commit: Oid, prompt: string, findings: Finding[] = []): Assignment {
  return { role, commit, reply: replySchemas[role], key: `${role}-${commit}`, findings, prompt };
}

/** The assignment for a turn on a task's work. */
export function createTaskAssignment(
  role: RunRole,
  subject: TaskInProgress,
  prompt: string,
  findings: Finding[],
): Assignment {
  const { snapshot, task, branch, signal } = subject;
  const criteria = findCriteria(snapshot.plan, task.criteria).map(({ id, text }) => ({ id, text }));
  const header = { id: task.id, title: task.title, criteria };
  return { ...createPlanAssignment(role, branch.record.head, prompt, findings), key: branch.tip, task: header, signal };
}

export interface ReplyRules<Reply> {
  reply: z.ZodType<Reply>;
  /** Says why a reply of the right shape is still unusable. */
  problem?(reply: Reply): string | undefined;
}

/** A turn that was cut short has neither a reply nor a failure, and costs no try. */
export function readTurn<Reply>({ ending }: TurnResult, rules: ReplyRules<Reply>): { reply?: Reply; failure?: string } {
  if (ending.kind === "failed") return { failure: ending.reason };
  if (ending.kind !== "answered") return {};
  const { success, data, error } = rules.reply.safeParse(ending.reply);
  const failure = success ? rules.problem?.(data) : `Its reply does not fit the schema. ${z.prettifyError(error)}`;
  return failure === undefined ? { reply: data } : { failure };
}

/** Adds a turn to a record. Every turn is paid for, but only a valid reply moves the work on. */
export function applyTurn<Reply, T extends BaseRecord>(
  record: T,
  result: TurnResult,
  rules: ReplyRules<Reply> & { apply(record: T, reply: Reply): T },
): T {
  const charged = addSpend(record, result.spend);
  const { reply, failure } = readTurn(result, rules);
  if (failure !== undefined) return addFailedTry(charged, result.spend.role, failure);
  return reply === undefined ? charged : rules.apply(charged, reply);
}
