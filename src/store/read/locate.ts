import { basename, dirname, extname, join, relative, resolve } from "node:path";
import { getOutsidePath, getSentencePath, isKeptPlan, readPlan, splitKeptPath } from "../../core/plan/index.ts";
import { getDefaultParent, getDeliverableBranch, type OtherPlan } from "../../core/records/index.ts";
import type { Budget } from "../../core/rules/index.ts";
import { LandfallError, quoteForShell, shortHash } from "../../lib/index.ts";
import { resolveRealPath } from "../../platform/files/index.ts";
import { type CheckoutHead, findBranch, isBranchName, type Ref, type Repo } from "../../platform/git/index.ts";
import type { Environment } from "../../platform/os/index.ts";
import { findLockHolder, isHeldForOtherPurpose } from "../../platform/process/index.ts";
import { listDefaultBranches } from "./base-branch.ts";
import { readCloneId } from "./clones.ts";
import { type PlanOriginal, type PlanWithOriginal, readUserFiles, recallOriginal } from "./kept-plans.ts";
import { findOrphanedPlans, type PlanIdentity } from "./known-plans.ts";
import { locateLock } from "./locks.ts";
import { findOriginOfNewPlan, findOriginOfRun, type ParentOrigin } from "./origin.ts";
import { findPlanFile } from "./plan-files.ts";
import { findOnlyPlan, listStartingPlans, listUnmerged, type PlanSearch } from "./plan-search.ts";
import { chooseProjectFolder } from "./project-folder.ts";
import { findOfferedBudget } from "./shared-budget.ts";

/** Which plan a command is about, and where the plan is stored. A location does not change during a command. */
export interface PlanLocation extends ParentOrigin, PlanOriginal {
  /** Names the plan's folder of records and its branches. */
  name: string;
  path: string;
  /** Whether the plan had a record when the command began. */
  isBegun: boolean;
  parent: string;
  /** The project's folder, from the repository's root. */
  folder: string;
  head: CheckoutHead;
  /** This clone's id in the plan's record. */
  clone: string | undefined;
  /** The plan's folder under LANDFALL_HOME. */
  home: string;
  /** The earlier plans whose work a new parent is cut from. */
  buildsOn?: OtherPlan[];
  /** Until a plan of a queue starts, its budget is only in the other plans' records. */
  offeredBudget?: Budget | undefined;
}

/** The least that a function needs in order to read one plan from git. */
export interface LocatedPlan {
  repo: Repo;
  location: PlanLocation;
}

export interface PlanQuery {
  cwd: string;
  env: Environment;
  /** A path or a name, as typed. */
  plan: string | undefined;
  /** The path that a plan is known under, in place of what was typed. */
  path?: string;
  /** The text of `landfall do`, in place of a plan. */
  sentence?: string | undefined;
  parent?: string | undefined;
  /** The plans that this command has opened before, and that may have no record yet. */
  opened?: readonly Pick<PlanLocation, "name" | "path">[];
  /** For a new plan that derives from another plan: the other plan's base. */
  base?: string | undefined;
  /** For a spec that may not exist yet: the spec's id, and the path to use if no plan has that id. */
  drafting?: { id: string; path: string };
}

export async function locatePlan(search: PlanSearch, repoHome: string, query: PlanQuery): Promise<PlanLocation> {
  const { repo, refs, head, known } = search;
  const wanted = recallOriginal(repo, await findWantedPlan(search, query));
  const { path, file } = wanted;

  const live = known.filter((plan) => plan.path === path && (plan.ref || findBranch(refs, plan.parent)));
  const runs = live.length > 0 ? live : await findOrphanedPlans(search, (plan) => plan.path === path);
  // Which of several runs is merged only matters where there is a choice.
  const [unmerged] = runs.length > 1 || query.parent !== undefined ? await listUnmerged(repo, runs) : [];
  if (unmerged?.ref && query.parent !== undefined && query.parent !== unmerged.parent) {
    const hint = `Leave out --parent to continue there, or discard ${unmerged.parent} first.`;
    throw new LandfallError("input", `The plan ${unmerged.name} already runs on ${unmerged.parent}.`, hint);
  }
  const run = unmerged ?? runs.find(({ parent }) => parent === query.parent) ?? runs[0];
  const name =
    run?.name ??
    (await chooseNewName(
      repo,
      [...known, ...(query.opened ?? []).filter((plan) => plan.path !== path)],
      wanted,
      query.drafting?.id,
    ));
  const parent = query.parent ?? run?.parent ?? getDefaultParent(name);
  if (parent !== getDefaultParent(name)) await requireUsableParent(repo, refs, parent);

  const folder = run?.folder ?? chooseProjectFolder(repo.root, query.env, query.cwd, path);

  const isNeighbour = (plan: PlanIdentity) => plan.parent === parent;
  // A new plan on a shared parent takes its base from the plans that are already there.
  const existing =
    run ?? known.find((plan) => plan.ref && isNeighbour(plan)) ?? (await findOrphanedPlans(search, isNeighbour))[0];
  if (!existing && parent !== getDefaultParent(name)) requireFreeDeliverable(refs, parent);
  const found = existing
    ? await findOriginOfRun(search, existing)
    : await findOriginOfNewPlan(search, { name, path, parent, folder }, query.base);
  const { base, origin, recovered, cutRefusal } = found;
  return {
    name,
    path,
    file,
    // A merged deliverable leaves the sentence behind.
    sentence: run && (await repo.objects.findEntry(run.holder.tip, path)) ? undefined : wanted.sentence,
    isBegun: run !== undefined,
    parent,
    folder,
    head,
    // A parent with another name has to be cut, even if the old parent could have been continued.
    ...(existing && existing.parent !== parent ? { base, origin: recovered ?? origin, cutRefusal } : found),
    clone: readCloneId(repo),
    home: join(repoHome, name),
    offeredBudget: findOfferedBudget(known, name),
  };
}

async function findKnownOrOrphaned(search: PlanSearch, isWanted: (plan: PlanIdentity) => boolean) {
  return search.known.find(isWanted) ?? (await findOrphanedPlans(search, isWanted))[0];
}

async function findWantedPlan(
  search: PlanSearch,
  { cwd, plan, path, sentence, drafting }: PlanQuery,
): Promise<PlanWithOriginal> {
  if (path !== undefined) return { path };
  if (sentence !== undefined) return { path: getSentencePath(sentence), sentence };
  if (!drafting)
    return plan === undefined ? { path: (await findOnlyPlan(search)).path } : resolveTypedPlan(search, cwd, plan);
  const name = derivePlanName(drafting.path, drafting.id);
  return { path: (await findKnownOrOrphaned(search, (known) => known.name === name))?.path ?? drafting.path };
}

async function resolveTypedPlan(search: PlanSearch, cwd: string, typed: string): Promise<PlanWithOriginal> {
  const { repo, known } = search;
  const file = await findPlanFile(resolve(cwd, typed));
  const real = resolveRealPath(file ?? resolve(cwd, typed));
  const isOutside = relative(repo.root, real).startsWith("../");
  const path = isOutside ? getOutsidePath(real) : relative(repo.root, real);
  if (file) return isOutside ? { path, file: real } : { path };
  const isNamed = (plan: PlanIdentity) =>
    plan.path === path || plan.name === typed.toLowerCase() || plan.parent === typed;
  const named =
    (await findKnownOrOrphaned(search, isNamed)) ??
    (await listStartingPlans(search)).find(({ name }) => name === typed.toLowerCase());
  if (named) return { path: named.path };
  const hint = known.length > 0 ? `The plans here are ${known.map(({ name }) => name).join(", ")}.` : "Check the path.";
  throw new LandfallError("input", `There is no file or plan named ${typed}.`, hint);
}

async function chooseNewName(
  repo: Repo,
  known: { name: string }[],
  wanted: PlanWithOriginal,
  id: string | undefined,
): Promise<string> {
  const { path } = wanted;
  const name = derivePlanName(path, id ?? readPlan(path, await readUserFiles(repo.root, wanted)).id);
  // A plan of the same name that is still testing its base has a lock, but no branch yet.
  const isTaken =
    known.some((plan) => plan.name === name) ||
    isHeldForOtherPurpose(await findLockHolder(locateLock(repo, name)), path);
  return isTaken ? `${name}-${shortHash(path).slice(0, 6)}` : name;
}

/** A plan is named after its id, or else its file. A file called "tasks" takes the name of its folder. */
export function derivePlanName(path: string, id: string | undefined): string {
  const stem = basename(path, extname(path));
  const folder = basename(dirname(isKeptPlan(path) ? `${stem}/${splitKeptPath(path).rest}` : path));
  const words = (id ?? (stem === "tasks" ? folder : stem)).normalize("NFC").toLowerCase();
  const letters = [...(words.match(/[\p{L}\p{N}]+/gu) ?? [])].join("-");
  return [...letters].slice(0, 60).join("").replace(/-$/, "") || "plan";
}

async function requireUsableParent(repo: Repo, refs: readonly Ref[], parent: string): Promise<void> {
  const hint = "Give --parent another branch's name, or leave it out.";
  if (!(await isBranchName(repo, parent))) throw new LandfallError("input", `"${parent}" cannot name a branch.`, hint);
  if (listDefaultBranches(repo, refs).includes(parent)) {
    throw new LandfallError("input", `${parent} is a default branch, which Landfall never writes.`, hint);
  }
}

/** A branch of that name would be taken for the deliverable, merged into the parent and added to. */
function requireFreeDeliverable(refs: readonly Ref[], parent: string): void {
  const branch = getDeliverableBranch(parent);
  if (!findBranch(refs, branch)) return;
  const cause = `Landfall would deliver ${parent} to ${branch}, but you have a branch of that name.`;
  throw new LandfallError("input", cause, "Rename that branch, or give --parent another name.");
}

/** Formats the plan as the user would have to type it in `cwd`. A name also works in a clone, which has no outside file. */
export function formatPlanArgument(
  { repo, location }: { repo: Repo; location: Pick<PlanLocation, "path" | "name" | "file"> & { isBegun?: boolean } },
  cwd: string,
): string {
  const { path, name, file, isBegun } = location;
  if (!isKeptPlan(path)) return formatPathArgument(repo, path, cwd);
  return quoteForShell(isBegun ? name : (file ?? name));
}

export const formatPathArgument = ({ root }: Repo, path: string, cwd: string): string =>
  quoteForShell(relative(cwd, `${root}/${path}`).replace(/^-/, "./-"));
