import type { Budget } from "../../core/rules/index.ts";
import { editPlanRecord, type Session } from "../../store/index.ts";

/** The budget is kept in the plan's record, so that it holds for every later run too. */
export async function setBudget(session: Session, { budget, budgetWith }: Budget): Promise<void> {
  await editPlanRecord(session, "Record the budget", ({ record }) => ({ ...record, budget, budgetWith }));
}
