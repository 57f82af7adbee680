import type { PlanStatus, RunPreview } from "../../commands/index.ts";
import { needsStrongModel } from "../../core/plan/index.ts";
import { addUpSpend } from "../../core/records/index.ts";
import { isSettled } from "../../core/rules/index.ts";
import { formatCount, formatDollars, formatDuration, formatList } from "../../lib/index.ts";
import { formatSpend, formatTable, formatWithNotes, indentLines } from "./format.ts";

const MAX_GATES = 5;

/** Names a role's models, in the order in which a task would meet them. */
export function describeModels({ model, strongModel, economyModel }: RunPreview["roles"][number], economy: boolean) {
  const usual = model ?? "default model";
  const first = economy && economyModel ? `${economyModel} for routine tasks, else ${usual}` : usual;
  return strongModel ? `${first}, ${strongModel} in the last fix rounds` : first;
}

export function describeEconomy({ economy, roles, tasks, workers }: RunPreview): string {
  const middle = roles.find(({ economyModel }) => economyModel)?.economyModel;
  if (!economy) return `off (\`economy: true\` starts routine tasks on ${middle ?? "a cheaper model"})`;
  if (!middle && !workers) return "on, but no cheaper model is known. Name one with `economyModel`.";
  const strong = tasks
    .filter((status) => !isSettled(status) && needsStrongModel(status.task))
    .map(({ task }) => task.id);
  return [
    "on: a task moves up after a failed round.",
    !middle && "Each worker chooses its agent's middle model.",
    strong.length > 0 && `Marked as strong: ${formatList(strong, 20)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function renderEstimate({ estimate, needsSplit }: RunPreview): string {
  if (!estimate) return "Estimate: none, since no task with recorded turns has landed in this repository.";
  const { seconds, usd } = needsSplit ? estimate.perTask : estimate;
  // No task can start, as when all are held.
  if (!needsSplit && estimate.tasks === 0 && seconds === 0 && !usd) return "";
  const amount = `about ${formatDuration(seconds)}${usd === null ? "" : ` and ${formatDollars(usd)}`}`;
  const scope = needsSplit ? "each task" : estimate.tasks > 0 ? formatCount(estimate.tasks, "task") : "what is left";
  const basis = `going by ${formatCount(estimate.samples, "task")} that landed in this repository`;
  return `Estimate: ${amount} for ${scope}, ${basis}.${usd === null ? " No cost was recorded." : ""}`;
}

/** Shows the plan's spend as that of its tasks and of all other work, where there is any. */
export function renderSpendByWork({ tasks, otherWork }: PlanStatus): string[] {
  const paid = otherWork.filter(({ spend }) => spend.turns > 0);
  if (paid.length === 0) return [];
  const others = paid.map(({ id, kind, title, spend }) => {
    return [
      id === null ? title : formatWithNotes(id, kind === "removed" && "no longer in the plan"),
      formatSpend(spend),
    ];
  });
  return indentLines(formatTable([["The tasks", formatSpend(addUpSpend(tasks.map(({ spend }) => spend)))], ...others]));
}

/** Says where the plan's time and money went. */
export function renderSpendBreakdown({ spend: { byRole, byGate } }: PlanStatus): string[] {
  const roles = byRole.map((own) => [own.tier === "usual" ? own.role : `${own.role} (${own.tier})`, formatSpend(own)]);
  if (roles.length === 0) return [];
  const total = formatDuration(byGate.reduce((sum, { seconds }) => sum + seconds, 0));
  const slow = byGate
    .filter(({ seconds }) => seconds >= 0.5)
    .map(({ gate, seconds }) => `${gate} ${formatDuration(seconds)}`);
  const gates = slow.length > 0 ? `${total}: ${formatList(slow, MAX_GATES)}` : total;
  return indentLines(formatTable(byGate.length > 0 ? [...roles, ["gates", gates]] : roles));
}
