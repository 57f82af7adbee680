import type { Role, Spend } from "../records/index.ts";

export interface BudgetFacts {
  budget: number;
  /** Every turn that the plan has paid for. */
  turns: readonly Spend[];
  /** The cap of each turn in progress. */
  reserved: readonly number[];
  /** How many turns are likely to be in progress at once. */
  atOnce: number;
}

const CENT = 0.01;

/**
 * Gives a turn its share of what is neither spent nor promised to another turn, so that together they keep the budget.
 * A turn that is cut short is partly wasted, so a cap is at least twice the role's dearest turn, while that much is left.
 */
export function chooseTurnCap(role: Role, { budget, turns, reserved, atOnce }: BudgetFacts): number | "wait" | "spent" {
  const left = budget - turns.reduce((sum, { usd }) => sum + (usd ?? 0), 0);
  if (left <= 0) return "spent";
  const free = reserved.reduce((rest, cap) => rest - cap, left);
  const dearest = turns.reduce((most, turn) => Math.max(most, turn.role === role ? (turn.usd ?? 0) : 0), 0);
  const least = Math.max(CENT, 2 * dearest);
  if (free < least) return reserved.length > 0 ? "wait" : Math.max(CENT, free);
  return Math.max(least, free / Math.max(1, atOnce - reserved.length));
}
