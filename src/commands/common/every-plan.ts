import { LandfallError } from "../../lib/index.ts";
import { GitFailure } from "../../platform/git/index.ts";
import {
  findPlanStore,
  type ListedPlan,
  listEveryPlan,
  listFittingPlans,
  type PlanStore,
  type Project,
  type RepoLook,
  searchPlans,
} from "../../store/index.ts";

/** What was read of one plan, or why the plan cannot be read. */
export type PlanResult<T> = ListedPlan & {
  /** A command that names no plan means this one. */
  isOnly: boolean;
} & ({ value: T } | { error: LandfallError });

/** Reads each plan that has been run or is starting, in the order of their names. One failure does not stop the rest. */
export async function readEveryPlan<T>(project: Project, read: (store: PlanStore, look: RepoLook) => Promise<T>) {
  const search = await searchPlans(project.repo);
  const [plans, fitting] = await Promise.all([listEveryPlan(search), listFittingPlans(search)]);
  const results = sortByName(plans).map(async ({ name, path }): Promise<PlanResult<T>> => {
    const plan = { name, path, isOnly: fitting.length === 1 && fitting[0]?.path === path };
    const readOne = async () => read(await findPlanStore(project, { plan: undefined, path }, search), search.look);
    return { ...plan, ...(await keepPlanError(readOne)) };
  });
  return Promise.all(results);
}

export const sortByName = (plans: readonly ListedPlan[]): ListedPlan[] =>
  plans.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));

export async function keepPlanError<T>(read: () => Promise<T>): Promise<{ value: T } | { error: LandfallError }> {
  try {
    return { value: await read() };
  } catch (error) {
    // When git itself fails, the fault is the repository's.
    if (error instanceof LandfallError && !(error instanceof GitFailure)) return { error };
    throw error;
  }
}
