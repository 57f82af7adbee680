import type { Task } from "../core/plan/index.ts";
import {
  isReady,
  listBatchTasks,
  type PlanStep,
  type RunSettings,
  type Snapshot,
  STEPS,
  type Step,
  type TaskStep,
} from "../core/rules/index.ts";
import { formatList } from "../lib/index.ts";
import { prepareParent } from "../store/index.ts";
import type { Controller } from "./controller.ts";
import { adoptCommits } from "./steps/adopt.ts";
import { testBaseline } from "./steps/baseline.ts";
import { amendTask, beginTask } from "./steps/begin.ts";
import { setBudget } from "./steps/budget.ts";
import { writeExampleRequests } from "./steps/example-requests.ts";
import { holdBranch, judgeBranch, reviewBranch, startFixWave, testFreshWorktree } from "./steps/finish.ts";
import { assessImpact } from "./steps/impact.ts";
import { implementTask } from "./steps/implement.ts";
import { landBatch } from "./steps/land.ts";
import { planTasks } from "./steps/plan.ts";
import { restackTask } from "./steps/restack.ts";
import { judgeTask, reviewTask } from "./steps/review.ts";
import { sendBackTask } from "./steps/send-back.ts";
import { splitPlan } from "./steps/split.ts";
import { steerTask } from "./steps/steer.ts";
import { testBatch } from "./steps/suite.ts";
import { verifyTask } from "./steps/verify.ts";

/**
 * Each step ends in a commit or in a result for the merge queue, and what to do next is read from git again. `signal`
 * stops a step whose result is no longer wanted.
 */
export async function performStep(
  controller: Controller,
  snapshot: Snapshot,
  step: Step,
  settings: RunSettings,
  signal: AbortSignal,
) {
  const { session, workspace, tester, mergeQueue } = controller;
  const ids = step.batch ? listBatchTasks(step.batch) : [];
  const text = labelStep(step, snapshot, ids.slice(0, -1));
  const subject = { task: step.task?.id ?? ids.at(-1), ...(ids.length > 1 && { batch: ids }), step: step.kind };
  if (text) session.system.report({ kind: "step", ...subject, text });
  try {
    const tools = { workspace, tester, mergeQueue };
    if (step.task) await performTaskStep(controller, snapshot, step.kind, step.task, signal);
    else if (!step.batch) await performPlanStep(controller, snapshot, step.kind, settings);
    else if (step.kind === "land") await landBatch(session, tools, snapshot, step.batch);
    else await testBatch(session, tools, snapshot, ids, signal);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    const interrupted = signal.aborted || session.system.signal.aborted;
    if (text) session.system.report({ kind: "over", ...subject, text, ...(interrupted && { interrupted }) });
  }
}

/** A batch's step is shown on its last task, and names the others. */
function labelStep({ kind, task }: Step, { branches }: Snapshot, others: string[]): string | undefined {
  if (others.length > 0) return `${STEPS[kind].label}, with ${formatList(others, 6)}`;
  const record = task && branches.get(task.id)?.record;
  return kind === "implement" && record?.fixing ? `fix round ${record.round}` : STEPS[kind].label;
}

function performPlanStep(
  { session, turns, tester, workspace }: Controller,
  snapshot: Snapshot,
  kind: PlanStep,
  settings: RunSettings,
): Promise<void> {
  if (kind === "baseline") return testBaseline(session, { tester, workspace }, snapshot, settings.commands);
  if (kind === "take" || !isReady(snapshot)) return prepareParent(session);
  switch (kind) {
    case "budget":
      return setBudget(session, { budget: settings.budget ?? undefined, budgetWith: settings.budgetWith });
    case "split":
      return splitPlan(session, turns, snapshot);
    case "plan":
      return planTasks(session, turns, snapshot);
    case "impact":
      return assessImpact(session, turns, snapshot);
    case "requests":
      return writeExampleRequests(session, turns, snapshot);
    case "fresh-test":
      return testFreshWorktree(session, tester, snapshot);
    case "branch-review":
      return reviewBranch(session, turns, snapshot);
    case "wave":
      return startFixWave(session);
    case "branch-judge":
      return judgeBranch(session, turns, snapshot);
    case "branch-hold":
      return holdBranch(session);
  }
}

function performTaskStep(
  controller: Controller,
  snapshot: Snapshot,
  kind: TaskStep,
  task: Task,
  signal: AbortSignal,
): Promise<void> {
  const { session, workspace, turns, tester, mergeQueue } = controller;
  const branch = snapshot.branches.get(task.id);
  if (kind === "begin" || !branch) return beginTask(session, { tester, mergeQueue }, snapshot, task);
  const subject = { snapshot, task, branch, signal };
  switch (kind) {
    case "adopt":
      return adoptCommits(session, subject);
    case "amend":
      return amendTask(session, subject);
    case "steer":
      return steerTask(session, workspace, subject);
    case "implement":
      return implementTask(session, { turns, workspace }, subject);
    case "restack":
      return restackTask(session, mergeQueue, subject);
    case "verify":
    case "prove":
      return verifyTask(session, { tester, workspace }, subject, kind);
    case "review":
      return reviewTask(session, turns, subject);
    case "judge":
      return judgeTask(session, turns, subject);
    case "send-back":
      return sendBackTask(session, { tester, workspace, mergeQueue }, subject);
  }
}
