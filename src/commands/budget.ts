import { sumSpend } from "../core/records/index.ts";
import { listBudgetTurns } from "../core/rules/index.ts";
import { formatDollars, LandfallError } from "../lib/index.ts";
import { setBudget } from "../run/index.ts";
import { openSession, type PlanChoice, type Session, type System, withSession } from "../store/index.ts";
import { describeWhatFollows } from "./common/other-runs.ts";

/**
 * Sets a plan's budget in dollars, or lifts it. A run that is under way keeps to it from its next turn on.
 * A budget that plans share changes for them all.
 */
export function changeBudget(system: System, choice: PlanChoice, usd: number | null): Promise<string> {
  return withSession(system, choice, async (session) => {
    const { budgetWith = [] } = (await session.readSnapshot()).record ?? {};
    await changeOwnBudget(session, usd);
    for (const { name } of budgetWith) {
      const other = await openSession(session, { plan: name }).catch((error) => {
        // A plan that has yet to start takes the budget from the others.
        if (!(error instanceof LandfallError)) throw error;
      });
      if (other && (await sharesBudget(other, session.location.name))) await changeOwnBudget(other, usd);
    }
    const spent = formatDollars(sumSpend(listBudgetTurns(await session.readSnapshot())).usd ?? 0);
    const outcome = `The budget is ${usd === null ? "lifted" : formatDollars(usd)}, and ${spent} is spent.`;
    return `${outcome} ${await describeWhatFollows(session)}`;
  });
}

async function changeOwnBudget(session: Session, usd: number | null): Promise<void> {
  const { budgetWith } = (await session.readSnapshot()).record ?? {};
  await setBudget(session, usd === null ? {} : { budget: usd, budgetWith });
}

async function sharesBudget(session: Session, plan: string): Promise<boolean> {
  const { parent, record } = await session.readSnapshot();
  return parent !== "uncut" && (record?.budgetWith?.some(({ name }) => name === plan) ?? false);
}
