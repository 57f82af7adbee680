import { type OtherPlan, sumSpend } from "../core/records/index.ts";
import { listBudgetTurns } from "../core/rules/index.ts";
import { formatDollars, ignoreExpectedFailure } from "../lib/index.ts";
import { setBudget } from "../run/index.ts";
import {
  findPlanStore,
  listFittingPlans,
  openSession,
  type PlanChoice,
  type PlanStore,
  type Session,
  type System,
  searchPlans,
  withProject,
  withSession,
} from "../store/index.ts";
import { describeWhatFollows } from "./common/what-follows.ts";

/**
 * Sets a plan's budget in dollars, or lifts it. A run that is under way keeps to it from its next turn on.
 * A budget that plans share changes for them all.
 */
export async function changeBudget(system: System, choice: PlanChoice, usd: number | null): Promise<string> {
  return withSession(system, await narrowToSharedBudget(system, choice), async (session) => {
    const budgetWith = await readBudgetWith(session);
    await changeOwnBudget(session, usd, budgetWith);
    for (const { name } of budgetWith ?? []) {
      // A plan that has yet to start takes the budget from the others.
      const other = await ignoreExpectedFailure(openSession(session, { plan: name }));
      const sharers = other && (await readSharers(other));
      const isSharing = sharers?.some((sharer) => sharer.name === session.location.name);
      if (other && isSharing) await changeOwnBudget(other, usd, sharers);
    }
    const spent = formatDollars(sumSpend(listBudgetTurns(await session.readSnapshot())).usd ?? 0);
    const outcome = `The budget is ${usd === null ? "lifted" : formatDollars(usd)}, and ${spent} is spent.`;
    // The budget is no task's own, so any run keeps to it.
    return `${outcome} ${await describeWhatFollows(session, [])}`;
  });
}

/** Where no plan is named and all the open ones share a budget, any of them will do. */
async function narrowToSharedBudget(system: System, choice: PlanChoice): Promise<PlanChoice> {
  if (choice.plan !== undefined || choice.path !== undefined) return choice;
  return withProject(system, async (project) => {
    const search = await searchPlans(project.repo);
    const [first, ...others] = await listFittingPlans(search);
    if (!first || others.length === 0) return choice;
    const chosen = { ...choice, path: first.path };
    const sharers = await ignoreExpectedFailure(findPlanStore(project, chosen, search).then(readBudgetWith));
    return others.every(({ name }) => sharers?.some((sharer) => sharer.name === name)) ? chosen : choice;
  });
}

/** Reads the other plans under this plan's budget, or under the one that it is offered. */
async function readBudgetWith(store: PlanStore): Promise<OtherPlan[] | undefined> {
  const { record } = await store.readSnapshot();
  return (record?.budget === undefined ? store.location.offeredBudget : record)?.budgetWith;
}

const changeOwnBudget = (session: Session, usd: number | null, budgetWith: OtherPlan[] | undefined) =>
  setBudget(session, usd === null ? {} : { budget: usd, budgetWith });

/** A merged plan is left as it is. */
async function readSharers(session: Session): Promise<OtherPlan[] | undefined> {
  const { parent, record } = await session.readSnapshot();
  return parent === "uncut" ? undefined : record?.budgetWith;
}
