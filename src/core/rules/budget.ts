import type { PlanRecord } from "../records/index.ts";

/** A budget in dollars, and the other plans whose spending counts against it. */
export type Budget = Pick<PlanRecord, "budget" | "budgetWith">;

const listSharers = ({ budgetWith = [] }: Budget) => String(budgetWith.map(({ name }) => name).sort());

export const isSameBudget = (a: Budget, b: Budget): boolean =>
  a.budget === b.budget && listSharers(a) === listSharers(b);
