import { FINAL, type TaskStatus } from "../core/rules/index.ts";
import { formatDollars } from "../lib/index.ts";
import { findLockHolder } from "../platform/process/index.ts";
import { explainNoPlans, locateLock, locateWatchLock, type Project, type System, withProject } from "../store/index.ts";
import { type PlanResult, readEveryPlan } from "./common/every-plan.ts";
import { findWatchCommand, type PlanStatus } from "./common/plan-status.ts";
import { readStatusReport, type StatusReport } from "./status.ts";

/** One plan among many. `status --json` prints these as `plans`. */
export interface PlanSummary {
  /** The plan's path, from the repository's root. */
  plan: string;
  name: string;
  title: string;
  /** A plan is "held" when only a person can move it on, "waiting" when an earlier plan comes first, and "stopped" when a run would be enough. */
  state: "running" | "waiting" | "held" | "stopped" | "done" | "merged" | "unreadable";
  tasks: Record<TaskStatus["state"] | "total", number>;
  spend: Pick<StatusReport["spend"], "usd" | "unpriced" | "budget" | "shared">;
  needs: PlanNeed[];
  next: string[];
  running: number | null;
  watching: number | null;
  waitsFor: string | null;
  deliverable: string | null;
  error: { cause: string; next: string } | null;
}

/** Something that waits for a person. */
export interface PlanNeed {
  kind: "question" | "approval" | "held" | "budget" | "failure";
  /** The question or the task. */
  id: string | null;
  text: string;
  next: string[];
}

/** Lists every plan. Where only one plan fits a command that names none, its whole status comes too. */
export function readEveryStatus(system: System): Promise<{ plans: PlanSummary[]; only: StatusReport | undefined }> {
  return withProject(system, async (project) => {
    const plans = await readPlans(project);
    if (plans.length === 0) throw explainNoPlans();
    const only = plans.find(({ isOnly }) => isOnly);
    if (only && "error" in only && plans.length === 1) throw only.error;
    return { plans: plans.map(({ summary }) => summary), only: only && "value" in only ? only.value : undefined };
  });
}

async function readPlans(project: Project) {
  const results = await readEveryPlan(project, (store, look) => readStatusReport(store, project.system.cwd, look));
  return Promise.all(results.map(async (result) => ({ ...result, summary: await summarizeResult(project, result) })));
}

async function summarizeResult({ repo }: Project, result: PlanResult<StatusReport>): Promise<PlanSummary> {
  const { name, path } = result;
  if ("value" in result) return summarizeStatus(name, result.value);
  return {
    plan: path,
    name,
    title: name,
    state: "unreadable",
    tasks: countTasks([]),
    spend: { usd: null, unpriced: 0, budget: null, shared: undefined },
    needs: [],
    next: [],
    running: (await findLockHolder(locateLock(repo, name)))?.pid ?? null,
    watching: (await findLockHolder(locateWatchLock(repo, name)))?.pid ?? null,
    waitsFor: null,
    deliverable: null,
    error: { cause: result.error.message, next: result.error.hint },
  };
}

export function summarizeStatus(name: string, status: PlanStatus): PlanSummary {
  const { plan, title, next, running, watching, waitsFor, deliverable } = status;
  const { usd, unpriced, budget, shared } = status.spend;
  const needs = listNeeds(status);
  const [state, tasks] = [chooseState(status, needs), countTasks(status.tasks)];
  const spend = { usd, unpriced, budget, shared };
  return { plan, name, title, state, tasks, spend, needs, next, running, watching, waitsFor, deliverable, error: null };
}

function chooseState(status: PlanStatus, needs: PlanNeed[]): PlanSummary["state"] {
  const { running, waitsFor, done, merged, failure } = status;
  if (waitsFor !== null && needs.length === 0) return "waiting";
  if (running !== null) return needs.length > 0 && isStalled(status) ? "held" : "running";
  if (done && !failure) return merged ? "merged" : "done";
  return needs.length > 0 ? "held" : "stopped";
}

/** A run keeps a plan that can do no more, so as to take up a decision at once. */
const isStalled = ({ working, draft, spend, tasks }: PlanStatus) =>
  working.length === 0 &&
  (draft || spend.overBudget || !tasks.some(({ state }) => ["ready", "started", "stale"].includes(state)));

function countTasks(tasks: StatusReport["tasks"]): PlanSummary["tasks"] {
  const counts = { total: tasks.length, waiting: 0, ready: 0, started: 0, held: 0, landed: 0, stale: 0, skipped: 0 };
  for (const { state } of tasks) counts[state]++;
  return counts;
}

function listNeeds({ questions, draft, tasks, finish, spend, failure, next }: PlanStatus): PlanNeed[] {
  const answers = questions.map((question) => question.next);
  const others = next.filter((command) => !answers.includes(command));
  const needs = questions.map(({ id, text, next }): PlanNeed => ({ kind: "question", id, text, next: [next] }));
  if (failure && !failure.killed) {
    const toWatch = findWatchCommand({ next }) ?? [];
    needs.unshift({ kind: "failure", id: null, text: failure.cause, next: failure.next.split("\n").concat(toWatch) });
  }
  if (draft) needs.push({ kind: "approval", id: null, text: "The plan is a draft.", next: others });
  // A task that only waits for an answer is covered by its question.
  const held = tasks.filter(({ state, next }) => state === "held" && !answers.includes(next[0] ?? ""));
  for (const { id, reason, next } of [...held, ...(finish.state === "held" ? [{ ...finish, id: FINAL }] : [])]) {
    needs.push({ kind: "held", id, text: reason, next });
  }
  if (spend.overBudget) {
    const text = `The budget of ${formatDollars(spend.budget ?? 0)} is spent.`;
    needs.push({ kind: "budget", id: null, text, next: others.filter((command) => command.includes(" --budget ")) });
  }
  return needs;
}
