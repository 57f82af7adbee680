import { listPlanTurns, type RunSettings } from "../../core/rules/index.ts";
import type { RunLimits } from "../common/drive.ts";
import type { QueuedPlan } from "./queued-plan.ts";

/** Puts the plans under one budget: the one that was typed, or else the one that an earlier run gave these plans. */
export function shareBudget(plans: QueuedPlan[], typed: RunLimits["budget"]): QueuedPlan[] {
  if (typed === null) return plans;
  const identities = plans.map(({ session: { location } }) => ({ name: location.name, parent: location.parent }));
  return plans.map((plan) => {
    const { name, offeredBudget } = plan.session.location;
    const { record } = plan.snapshot;
    // A plan that has worked and runs alone without a budget has had it lifted.
    const mayInherit = record?.budget === undefined && (plans.length > 1 || listPlanTurns(plan.snapshot).length === 0);
    const given = typed === undefined ? undefined : { budget: typed, budgetWith: identities };
    const { budget, budgetWith: all = [] } = given ?? (mayInherit ? offeredBudget : record) ?? {};
    const budgetWith = all.filter((other) => other.name !== name);
    if (budgetWith.length === 0) return plan;
    return { ...plan, setup: { ...plan.setup, settings: { ...plan.setup.settings, budget, budgetWith } } };
  });
}

/** Gives the settings for a plan that starts late. A person may have changed the budget that it shares meanwhile. */
export async function followChangedBudget(
  { setup: { settings } }: QueuedPlan,
  earlier: QueuedPlan[],
): Promise<RunSettings> {
  for (const { session, snapshot } of earlier.toReversed()) {
    if (!settings.budgetWith?.some(({ name }) => name === session.location.name)) continue;
    const { budget } = (await session.readSnapshot()).record ?? {};
    if (budget === snapshot.record?.budget) continue;
    return budget === undefined ? { ...settings, budget: null, budgetWith: undefined } : { ...settings, budget };
  }
  return settings;
}
