import type { Budget, RunSettings, Snapshot } from "../../core/rules/index.ts";
import { editPlanRecord, type Session } from "../../store/index.ts";

/** The budget is kept in the plan's record, so that it holds for every later run too. */
export async function setBudget(session: Session, { budget, budgetWith }: Budget): Promise<void> {
  await editPlanRecord(session, "Record the budget", ({ record }) => ({ ...record, budget, budgetWith }));
}

/**
 * A run records its own budget only once, so that a person can change it while the run goes on. The returned function
 * gives the settings without that budget from the moment that the recorded one has changed.
 */
export function askForBudgetOnce(asked: RunSettings): (snapshot: Snapshot) => RunSettings {
  const seen = new Set<Budget["budget"]>();
  return ({ record }) => (seen.add(record?.budget).size > 1 ? { ...asked, budget: undefined } : asked);
}
