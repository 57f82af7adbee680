import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Snapshot } from "../../core/rules/index.ts";
import { LandfallError } from "../../lib/index.ts";
import {
  findPlanStore,
  listEveryPlan,
  type PlanChoice,
  type PlanStore,
  type Project,
  type RepoLook,
  type System,
  searchPlans,
  withProject,
} from "../../store/index.ts";
import { keepPlanError, type PlanResult, readEveryPlan } from "../common/every-plan.ts";
import { findLiveRun, findLiveWatch, type LiveRun } from "../common/other-runs.ts";

/** A plan as it stands at one moment. */
export interface PlanReading {
  cwd: string;
  store: PlanStore;
  snapshot: Snapshot;
  run: LiveRun | undefined;
  /** A watch has a run only while it builds. */
  watch: LiveRun | undefined;
}

/** `typed` are plans to show even if they have never been run. */
export function withPlanReader<T>(system: System, typed: readonly string[], work: (reader: PlanReader) => Promise<T>) {
  return withProject(system, async (project) => {
    const stores = await Promise.all(typed.map((plan) => findPlanStore(project, { plan })));
    // A plan that cannot be read is refused in the terminal, before there is a page.
    for (const store of stores) await store.readSnapshot();
    return work(new PlanReader(project, stores));
  });
}

/** Names a plan in a way that holds from any folder, and after another plan has been started. */
export const toPlanArgument = ({ repo, location }: PlanStore): string =>
  location.file ?? join(repo.root, location.path);

/** Reads the repository's plans each time the page asks, by their paths. A reader takes no lock and changes nothing. */
export class PlanReader {
  readonly project: Project;
  /** The plan that a request means when it names none. */
  readonly defaultPlan: string | undefined;
  readonly #typed: readonly PlanStore[];
  readonly #stores = new Map<string, PlanStore>();

  constructor(project: Project, typed: readonly PlanStore[]) {
    this.project = project;
    this.#typed = [...new Map(typed.map((store) => [store.location.path, store])).values()];
    this.defaultPlan = this.#typed.length === 1 ? typed[0]?.location.path : undefined;
  }

  async read(path: string | undefined): Promise<PlanReading> {
    return this.#readStore(await this.find(path));
  }

  /** The path comes from a request, so it is only ever compared with the paths of the plans that are here. */
  async find(path = this.defaultPlan): Promise<PlanStore> {
    const search = await searchPlans(this.project.repo);
    const typed = this.#typed.find(({ location }) => location.path === path);
    const isListed = (plan: { path: string }) => plan.path === path;
    if (!typed && !search.known.some(isListed) && !(await listEveryPlan(search)).some(isListed)) {
      const cause = path === undefined ? "No plan was named." : `This repository has no plan ${path}.`;
      throw new LandfallError("input", cause, "Choose one from the list of all plans.");
    }
    const choice: PlanChoice = typed ? { plan: toPlanArgument(typed) } : { plan: undefined, path };
    return findPlanStore(this.project, choice, search);
  }

  async readAll(): Promise<PlanResult<PlanReading>[]> {
    const begun = await readEveryPlan(this.project, (store, look) => this.#readStore(store, look));
    const rest = this.#typed.filter(({ location }) => !begun.some(({ path }) => path === location.path));
    const unbegun = rest.map(async ({ location: { name, path } }) => {
      return { name, path, isOnly: false, ...(await keepPlanError(() => this.read(path))) };
    });
    return [...begun, ...(await Promise.all(unbegun))];
  }

  async #readStore(found: PlanStore, look?: RepoLook): Promise<PlanReading> {
    // A commit or a merge may move the plan. Otherwise the old store is kept, for the records that it has parsed.
    const old = this.#stores.get(found.location.path);
    const store = old && isDeepStrictEqual(old.location, found.location) ? old : found;
    this.#stores.set(store.location.path, store);
    const snapshot = await store.readSnapshot({ look });
    const [run, watch] = await Promise.all([findLiveRun(store), findLiveWatch(store)]);
    return { cwd: this.project.system.cwd, store, snapshot, run, watch };
  }
}
