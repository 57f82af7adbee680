import { dirname } from "node:path";
import type { PlanOutcome, PlanStatus, QueuePreview, QueueSummary, RunPreview } from "../../commands/index.ts";
import { describePlanPath } from "../../core/plan/index.ts";
import {
  formatCount,
  formatDollars,
  formatDuration,
  formatList,
  joinParagraphs,
  toOneLine,
  unique,
} from "../../lib/index.ts";
import { EXIT } from "../exit.ts";
import { formatInvocation, type Invocation } from "../invocation.ts";
import { formatBlock, formatListBlock, indentLines } from "./format.ts";
import { renderEffects, renderPlanPreview, renderTools } from "./preview.ts";
import { renderEstimate } from "./spend.ts";
import { renderSummary } from "./status.ts";

/** A failure as the command line explains it. */
export interface ExplainedOutcome extends Omit<PlanOutcome, "error"> {
  error: { exitCode: number; cause: string; next: string } | null;
}

const MOST_COMMANDS = 6;

/** What all the plans have in common is shown once, after them. */
export function renderQueuePreview({ plans, finished, inOrder, jobs, budget }: QueuePreview): string {
  const shared = (render: (plan: RunPreview) => string) =>
    unique(plans.map(render)).length === 1 ? plans.map(render)[0] : undefined;
  const tools = shared(renderTools);
  const commonNotes = plans[0]?.notes.filter((note) => plans.every(({ notes }) => notes.includes(note))) ?? [];
  const sections = plans.map((plan, index) => {
    const notes = plan.notes.filter((note) => !commonNotes.includes(note));
    const split = plan.needsSplit
      ? ["At a terminal and without --yes, it waits for you to confirm its tasks once it is split."]
      : [];
    return joinParagraphs(
      `${index + 1}. ${renderPlanPreview(plan)}`,
      tools === undefined && renderTools(plan),
      formatBlock("Notes", [...notes, ...split].map(toOneLine)),
      plan.estimate !== null && renderEstimate(plan),
      !budget && plan.budget !== undefined && `Its budget is ${formatDollars(plan.budget)}.`,
    );
  });
  const parent = formatList(unique(plans.map((plan) => plan.parent)), plans.length);
  const counts = plans.map((plan) => plan.worktrees);
  // Side by side, each plan's merge queue needs a worktree beside those of the jobs.
  const most = Math.max(...counts, inOrder ? 0 : jobs + plans.length);
  const worktrees = Math.min(
    most,
    counts.reduce((sum, count) => sum + count, 0),
  );
  const effects = plans.map((plan) =>
    renderEffects({ ...plan, parent, home: dirname(plan.home), worktrees, budget: budget?.usd }),
  );
  const spent = budget?.spent ? `, of which ${formatDollars(budget.spent)} is spent` : "";
  const order = inOrder
    ? "Each plan starts once the one before it is done."
    : "A free job goes to the first plan that can use it.";
  return joinParagraphs(
    ...sections,
    formatListBlock("Done already", finished.map(describePlanPath), 30),
    tools,
    formatBlock("Notes", commonNotes.map(toOneLine)),
    [
      `The plans share ${formatCount(jobs, "job")}${budget ? ` and one budget${spent}` : ""}. ${order}`,
      ...unique(effects.flatMap((text) => text.split("\n"))),
    ].join("\n"),
  );
}

/** Gives each plan's own summary, and ends with what a person has to do. */
export function renderQueueSummary(
  { seconds }: Pick<QueueSummary, "seconds">,
  plans: ExplainedOutcome[],
  invocation: Invocation,
): string {
  const details = plans.flatMap(({ name, status, handover, succeeded, waitsFor, error }) => {
    const isUnbegun = (waitsFor !== null || error !== null) && status?.spend.turns === 0;
    return status && !isUnbegun
      ? `${name}\n${"─".repeat(Math.min(name.length, 40))}\n${renderSummary({ status, handover, succeeded })}`
      : [];
  });
  const done = plans.filter(({ succeeded }) => succeeded).length;
  const spends = plans.flatMap(({ status }) => status?.spend ?? []);
  const costs = spends.flatMap(({ usd }) => usd ?? []);
  const cost =
    costs.length > 0 ? ` The plans have cost ${formatDollars(costs.reduce((sum, usd) => sum + usd))} so far.` : "";
  const isOverBudget = spends.some(({ overBudget }) => overBudget);
  return joinParagraphs(
    ...details,
    formatBlock(
      `${done} of ${plans.length} plans done. This run took ${formatDuration(seconds)}.${cost}`,
      plans.flatMap(describeOutcome),
    ),
    done < plans.length && `To go on: ${formatRerun(invocation, isOverBudget)}`,
  );
}

function formatRerun(invocation: Invocation, isOverBudget: boolean): string {
  const isBudget = (arg: string, before: string | undefined) => arg.startsWith("--budget") || before === "--budget";
  const args = invocation.args.filter(
    (arg, i, all) => arg !== "--no-detach" && !(isOverBudget && isBudget(arg, all[i - 1])),
  );
  return `${formatInvocation({ ...invocation, args })}${isOverBudget ? " --budget <more dollars>" : ""}`;
}

function describeOutcome({ name, succeeded, waitsFor, error, status, handover }: ExplainedOutcome): string[] {
  const say = (state: string, lines: string[]) => [`${name}: ${state}`, ...indentLines(lines)];
  if (error)
    return say(error.exitCode === EXIT.person ? "needs you" : "failed", `${error.cause}\n${error.next}`.split("\n"));
  const skipped = status?.tasks.filter(({ state }) => state === "skipped").length;
  const done = skipped ? `done, with ${skipped} skipped` : "done";
  if (succeeded) return status?.merged ? say("merged already", []) : say(done, handover?.merge ? [handover.merge] : []);
  if (waitsFor) return say(`waits for ${waitsFor}, which is not done`, []);
  return status ? say(`needs you${describeNeeds(status)}`, listRemedies(status)) : say("needs you", []);
}

/** The summary ends with the command that continues every plan, so a plan's own is left out. */
function listRemedies({ next, tasks }: PlanStatus): string[] {
  const continuesPlan = (command: string) =>
    command.startsWith("landfall run ") && !tasks.some((task) => task.next.includes(command));
  return next.filter((command) => !continuesPlan(command)).slice(0, MOST_COMMANDS);
}

function describeNeeds({ tasks, questions, finish, spend }: PlanStatus): string {
  const held = tasks.filter(({ state }) => state === "held").map(({ id }) => id);
  const needs = [
    held.length > 0 && `${formatList(held)} held`,
    questions.length > 0 && `${formatList(questions.map(({ id }) => id))} open`,
    finish.state === "held" && "the whole-branch review is held",
    spend.overBudget && "the budget is spent",
  ].filter(Boolean);
  return needs.length > 0 ? ` (${toOneLine(needs.join("; "))})` : "";
}
