import { existsSync } from "node:fs";
import { join } from "node:path";
import { isKeptPlan } from "../../core/plan/index.ts";
import { SEEN_REFS } from "../../core/records/index.ts";
import { ignoreExpectedFailure, LandfallError } from "../../lib/index.ts";
import { LOCAL_REFS, listRefs, REMOTE_REFS, type Repo, readCheckoutHead } from "../../platform/git/index.ts";
import { findAbandonedClaim, findLockHolder } from "../../platform/process/index.ts";
import type { RepoState } from "./base-branch.ts";
import { type RepoLook, STASH_REF } from "./checkout-reader.ts";
import { readFailureNote } from "./failures.ts";
import { findOrphanedPlans, type KnownPlan, listKnownPlans, type PlanIdentity } from "./known-plans.ts";
import { listLockNames, locateLock } from "./locks.ts";
import { isPlanMerged } from "./merged-plans.ts";
import { readQueueNote } from "./queues.ts";

/** One look at a repository, in which any number of plans can be found. */
export interface PlanSearch extends RepoState {
  known: KnownPlan[];
  look: RepoLook;
}

export type ListedPlan = Pick<PlanIdentity, "name" | "path">;

export async function searchPlans(repo: Repo): Promise<PlanSearch> {
  const [head, all] = await Promise.all([
    readCheckoutHead(repo),
    listRefs(repo, LOCAL_REFS, REMOTE_REFS, SEEN_REFS, STASH_REF),
  ]);
  const refs = all.filter(({ name }) => name.startsWith(LOCAL_REFS) || name.startsWith(REMOTE_REFS));
  return { repo, refs, head, known: await listKnownPlans(repo, head, refs), look: { head, refs: all } };
}

/** Lists each plan that has been run, is starting or has failed to start, once. */
export async function listEveryPlan(search: PlanSearch): Promise<ListedPlan[]> {
  const { known } = search;
  const orphaned = await findOrphanedPlans(search, ({ path }) => !known.some((plan) => plan.path === path));
  const plans = [...(await listUnstartedPlans(search)), ...known, ...orphaned, ...(await listStartingPlans(search))];
  return [...new Map(plans.map(({ name, path }) => [path, { name, path }])).values()];
}

/** Lists the plans that a command may mean when it names none. A merged plan counts only where all are merged. */
export async function listFittingPlans(search: PlanSearch): Promise<ListedPlan[]> {
  const { repo, known } = search;
  const starting = await listStartingPlans(search);
  const hasChoice = known.length + starting.length > 1;
  const unmerged = [...(hasChoice ? await listUnmerged(repo, known) : known), ...starting];
  return unmerged.length > 0 ? unmerged : known;
}

export async function findOnlyPlan(search: PlanSearch): Promise<ListedPlan> {
  const [first, ...others] = await listFittingPlans(search);
  if (!first) throw explainNoPlans();
  if (others.length === 0) return first;
  const choices = [first, ...others]
    .map(({ name, path }) => (isKeptPlan(path) ? name : `${name} (${path})`))
    .join(", ");
  throw new LandfallError("input", `Several plans fit: ${choices}.`, "Name one of them.");
}

export const explainNoPlans = (): LandfallError =>
  new LandfallError("input", "No plan has been run here yet.", "Give the path of a plan, such as docs/spec.md.");

/** A plan whose records cannot be read counts as unmerged, and fails only the command that opens it. */
export async function listUnmerged(repo: Repo, plans: KnownPlan[]): Promise<KnownPlan[]> {
  const merged = await Promise.all(plans.map((plan) => ignoreExpectedFailure(isPlanMerged(repo, plan))));
  return plans.filter((_, i) => !merged[i]);
}

/** Lists the plans that failed to start or never had their turn. Such a plan is forgotten once its file is gone. */
async function listUnstartedPlans(search: PlanSearch): Promise<ListedPlan[]> {
  const { repo } = search;
  const findPath = async (name: string) =>
    (readFailureNote(repo, name) ?? readQueueNote(repo, name))?.path ??
    (await findAbandonedClaim(locateLock(repo, name)))?.purpose;
  return (await listUnrecordedPlans(search, findPath)).filter(({ path }) => existsSync(join(repo.root, path)));
}

/** While its base is first tested, a plan has a lock and no record. */
export function listStartingPlans(search: PlanSearch): Promise<ListedPlan[]> {
  return listUnrecordedPlans(search, async (name) => (await findLockHolder(locateLock(search.repo, name)))?.purpose);
}

/** Lists the plans that have a lock's folder and no record, as far as `findPath` knows their files. */
async function listUnrecordedPlans(
  { repo, known }: PlanSearch,
  findPath: (name: string) => Promise<string | undefined>,
) {
  const names = (await listLockNames(repo)).filter((name) => !known.some((plan) => plan.name === name));
  const plans = names.map(async (name) => {
    const path = await findPath(name);
    return path === undefined ? [] : [{ name, path }];
  });
  return (await Promise.all(plans)).flat();
}
