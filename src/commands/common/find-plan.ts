import { existsSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import type { Snapshot } from "../../core/rules/index.ts";
import { ignoreExpectedFailure } from "../../lib/index.ts";
import {
  findPlanStore,
  formatPlanArgument,
  listFittingPlans,
  type PlanChoice,
  type PlanStore,
  type RepoLook,
  type Session,
  type System,
  searchPlans,
  withProject,
} from "../../store/index.ts";
import { keepPlanError } from "./every-plan.ts";
import { hasTask } from "./find-task.ts";

/** An extension is made of letters, because a task's id may have a dot in it too, as "2.1" does. */
const EXTENSION = /^\.[a-z]+$/i;

/** Opens a plan for a command that only reads. `look` has the refs that the plan was found in. */
export function withPlanStore<T>(
  system: System,
  choice: PlanChoice,
  work: (store: PlanStore, look: RepoLook) => Promise<T>,
) {
  return withProject(system, async (project) => {
    const search = await searchPlans(project.repo);
    return work(await findPlanStore(project, choice, search), search.look);
  });
}

/** Where no plan is named and several are open, chooses the only one that has what the command is about. */
export async function narrowPlanChoice(
  system: System,
  choice: PlanChoice,
  fits: (snapshot: Snapshot) => boolean,
): Promise<PlanChoice> {
  if (choice.plan !== undefined || choice.path !== undefined) return choice;
  return withProject(system, async (project) => {
    const search = await searchPlans(project.repo);
    const plans = await listFittingPlans(search);
    if (plans.length < 2) return choice;
    const readings = plans.map(async ({ path }) => {
      const read = async () =>
        (await findPlanStore(project, { ...choice, path }, search)).readSnapshot({ look: search.look });
      const result = await keepPlanError(read);
      // A plan that cannot be read may be the one that is meant.
      return "error" in result || fits(result.value) ? [path] : [];
    });
    const [path, ...others] = (await Promise.all(readings)).flat();
    return path === undefined || others.length > 0 ? choice : { ...choice, path };
  });
}

export const narrowToTask = (system: System, choice: PlanChoice, typed: string) =>
  narrowPlanChoice(system, choice, (snapshot) => hasTask(snapshot, typed));

/** Reads `[plan] [task]`. A lone word is a task if it names no plan, is not like a file, and only one plan fits. */
export async function parsePlanAndTask(
  system: System,
  first?: string,
  second?: string,
): Promise<[PlanChoice, string | undefined]> {
  if (first === undefined || second !== undefined || EXTENSION.test(extname(first))) return [{ plan: first }, second];
  const exists = (choice: PlanChoice) => ignoreExpectedFailure(withPlanStore(system, choice, async () => true));
  if (await exists({ plan: first })) return [{ plan: first }, undefined];
  const owner = await narrowToTask(system, { plan: undefined }, first);
  return (await exists(owner)) ? [owner, first] : [{ plan: first }, undefined];
}

export function findCheckoutRoot(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : findCheckoutRoot(dirname(folder));
}

/** The names by which a message refers to a plan. */
export interface PlanNames {
  path: string;
  parent: string;
  /** The plan as it has to be typed in this folder. */
  typed: string;
}

export function getPlanNames(session: Session): PlanNames {
  const { path, parent } = session.location;
  return { path, parent, typed: formatPlanArgument(session, session.system.cwd) };
}
