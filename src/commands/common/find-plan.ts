import { existsSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { ignoreExpectedFailure } from "../../lib/index.ts";
import {
  findPlanStore,
  formatPlanArgument,
  type PlanChoice,
  type PlanStore,
  type Session,
  type System,
  searchPlans,
  withProject,
} from "../../store/index.ts";

/** An extension is made of letters, because a task's id may have a dot in it too, as "2.1" does. */
const EXTENSION = /^\.[a-z]+$/i;

/** Opens a plan for a command that only reads. */
export function withPlanStore<T>(system: System, choice: PlanChoice, work: (store: PlanStore) => Promise<T>) {
  return withProject(system, async (project) => work(await findPlanStore(project, choice)));
}

/** Reads `[plan] [task]`. A lone word is a task if it names no plan, is not like a file, and only one plan fits. */
export async function parsePlanAndTask(system: System, first?: string, second?: string) {
  if (first === undefined || second !== undefined || EXTENSION.test(extname(first))) return [first, second];
  return withProject(system, async (project) => {
    const search = await searchPlans(project.repo);
    const fits = (plan: string | undefined) => ignoreExpectedFailure(findPlanStore(project, { plan }, search));
    return !(await fits(first)) && (await fits(undefined)) ? [undefined, first] : [first, undefined];
  });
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
