import { sumPlanSpend } from "../core/rules/index.ts";
import { formatDollars } from "../lib/index.ts";
import { setBudget } from "../run/index.ts";
import { type PlanChoice, type System, withSession } from "../store/index.ts";
import { describeWhatFollows } from "./common/other-runs.ts";

/** Sets a plan's budget in dollars, or lifts it. A run that is under way keeps to it from its next turn on. */
export function changeBudget(system: System, choice: PlanChoice, usd: number | null): Promise<string> {
  return withSession(system, choice, async (session) => {
    await setBudget(session, usd ?? undefined);
    const spent = formatDollars(sumPlanSpend(await session.readSnapshot()).usd ?? 0);
    const outcome = `The budget is ${usd === null ? "lifted" : formatDollars(usd)}, and ${spent} is spent.`;
    return `${outcome} ${await describeWhatFollows(session)}`;
  });
}
