import { loadConfig, readConfigText } from "../../config/index.ts";
import {
  getDeliverableBranch,
  getLedgerPath,
  getPlanFolder,
  getPlanRecordPath,
  isBranchOf,
} from "../../core/records/index.ts";
import type { Budget } from "../../core/rules/index.ts";
import {
  type CheckoutHead,
  findBranch,
  findFetchedBranch,
  findLocalBranch,
  findNewestBranch,
  isAncestor,
  LOCAL_REFS,
  listRefs,
  type Oid,
  REMOTE_REFS,
  type Ref,
  type Repo,
  shortenRef,
  toBranchName,
} from "../../platform/git/index.ts";
import { listIdentities, peekIdentity } from "./identities.ts";
import { findRecordedFolder } from "./project-folder.ts";
import { isDeliveredTo, listDeliveries } from "./receipts.ts";
import { RecordReader } from "./record-reader.ts";

/** A plan that has been run in this repository. */
export interface KnownPlan extends Budget {
  name: string;
  path: string;
  parent: string;
  /** Undefined when the parent is gone and only another branch has the records. */
  ref: Ref | undefined;
  /** The branch in whose tree the records were found. */
  holder: Holder;
  base: BaseBranch;
  /** The project's folder. */
  folder: string;
}

export type PlanIdentity = Pick<KnownPlan, "name" | "path" | "parent">;

type Holder = Pick<Ref, "name" | "tip">;

/** Reads the identity of each plan that has a record in one of these branches. */
async function listRecords(repo: Repo, holders: readonly Holder[]) {
  const found = holders.map(async (holder) =>
    (await listIdentities(repo, holder.tip)).map((record) => ({ ...record, path: record.plan, holder })),
  );
  return (await Promise.all(found)).flat();
}

type FoundRecord = Awaited<ReturnType<typeof listRecords>>[number];

function toKnownPlan(state: RepoState, record: FoundRecord, ref?: Ref): KnownPlan {
  const { name, path, parent, holder, budget, budgetWith } = record;
  const folder = findRecordedFolder(state.repo.root, path, record.folder);
  const base = findBaseBranch(state, folder, record.base);
  return { name, path, parent, holder, ref, folder, base, budget, budgetWith };
}

const toHolders = ({ commit, branch = "HEAD" }: CheckoutHead): Holder[] =>
  commit ? [{ name: branch, tip: commit }] : [];

/** A branch is a parent if a plan record in its own tree says so. This also finds a parent chosen with `--parent`. */
export async function listKnownPlans(repo: Repo, head: CheckoutHead, listed?: Ref[]): Promise<KnownPlan[]> {
  const refs = listed ?? (await listRefs(repo, LOCAL_REFS, REMOTE_REFS));
  const plans: KnownPlan[] = [];
  const records = await listRecords(repo, refs);
  const onParents = records.filter(({ parent, holder }) => toBranchName(holder.name) === parent);
  for (const plan of onParents) {
    const ref = await findNewestBranch(repo, refs, plan.parent);
    // A teammate may have started a plan on a shared parent that has diverged from the local parent.
    const isOnlyFetched =
      plan.holder === findFetchedBranch(refs, plan.parent) &&
      !onParents.some(({ name, holder }) => name === plan.name && holder === ref);
    if (plan.holder !== ref && !isOnlyFetched) continue;
    plans.push(toKnownPlan({ repo, refs, head }, plan, ref));
  }
  for (const plan of await listRecords(repo, toHolders(head))) {
    if (plans.some(({ name }) => name === plan.name)) continue;
    plans.push(toKnownPlan({ repo, refs, head }, plan));
  }
  return plans;
}

export function listPlansInCommit(repo: Repo, commit: Oid): Promise<KnownPlan[]> {
  return listKnownPlans(repo, { commit, branch: undefined }, []);
}

/**
 * Finds the plans whose parent is gone but whose records another branch has. The branch with the most landed work wins,
 * then the one with the longest ledger, and then the deliverable, which has nobody else's work.
 */
export async function findOrphanedPlans(state: RepoState, isWanted: (plan: PlanIdentity) => boolean) {
  const { repo, refs, head } = state;
  const furthest = new Map<string, { plan: KnownPlan; progress: number[] }>();
  const compared = new Set<string>();
  for (const plan of await listRecords(repo, [...toHolders(head), ...refs])) {
    const { name, parent, holder } = plan;
    if (!isWanted(plan) || findBranch(refs, parent)) continue;
    const isDeliverable = toBranchName(holder.name) === getDeliverableBranch(parent);
    if (!isDeliverable && isBranchOf(plan, toBranchName(holder.name))) continue;
    // Every branch that was cut after a merge has the same records, and the first of them wins.
    const onParent = (await listIdentities(repo, holder.tip)).filter((other) => other.parent === parent);
    const records = String([name, isDeliverable, ...onParent.map(({ tree }) => tree)]);
    if (compared.has(records)) continue;
    compared.add(records);
    const landed = [...(await new RecordReader(repo, name).readLanded(holder.tip).catch(() => new Map())).values()];
    const progress = [
      landed.reduce((sum, { generation }) => sum + generation, 0),
      (await listDeliveries(repo, holder.tip, parent).catch(() => [])).at(-1)?.delivery ?? 0,
      (await readLedger(repo, holder.tip, name)).length,
      Number(isDeliverable),
    ];
    const best = furthest.get(name)?.progress ?? [-1];
    if ((progress.map((value, index) => value - (best[index] ?? 0)).find(Boolean) ?? 0) <= 0) continue;
    furthest.set(name, { plan: toKnownPlan(state, plan), progress });
  }
  return [...furthest.values()].map(({ plan }) => plan);
}

const readLedger = async (repo: Repo, commit: Oid, name: string): Promise<string[]> =>
  (await repo.objects.readFile(commit, getLedgerPath(name)))?.trimEnd().split(/\r?\n/) ?? [];

export const isPlanMerged = async (repo: Repo, plan: KnownPlan): Promise<boolean> =>
  (await findMergedInto(repo, plan)) !== undefined;

/** Returns the plan's base, local or fetched, if the base has all of the parent's work. No other branch counts. */
export async function findMergedInto(repo: Repo, plan: KnownPlan): Promise<Ref | undefined> {
  for (const base of plan.base.refs) {
    if (!isBranchOf(plan, toBranchName(base.name)) && (await hasWork(repo, base.tip, plan))) return base;
  }
  return undefined;
}

async function hasWork(repo: Repo, commit: Oid, { name, parent, ref, holder }: KnownPlan): Promise<boolean> {
  if (!(await peekIdentity(repo, commit, name))) return false;
  const hasFullRecords = async (at: Oid) => (await repo.objects.findEntry(at, getPlanRecordPath(name))) !== undefined;
  const isDelivered = () => isDeliveredTo(repo, commit, (ref ?? holder).tip, parent);
  if (!ref && !(await hasFullRecords(holder.tip))) {
    const findLast = async (at: Oid) => (await listDeliveries(repo, at, parent)).at(-1)?.delivery ?? 0;
    const isAsFar = (await hasFullRecords(commit)) || (await findLast(commit)) >= (await findLast(holder.tip));
    return (isAsFar && (await new RecordReader(repo, name).hasLandedAll(commit, holder.tip))) || isDelivered();
  }
  if ((await isDelivered()) || (ref && (await isAncestor(repo, ref.tip, commit)))) return true;
  if (!(await hasFullRecords(commit))) return false;
  if (!ref?.name.startsWith(LOCAL_REFS)) {
    // A ledger only grows, so the base's ledger shows whether a deleted or fetched parent was squashed into the base.
    const [merged, own] = await Promise.all([readLedger(repo, commit, name), readLedger(repo, holder.tip, name)]);
    const hasAll = own.every((line) => merged.includes(line));
    if (!ref || (hasAll && merged.length > own.length)) return hasAll;
  }

  // A squash keeps only the files. Equal records prove a merge only if the tip is the commit that wrote the records.
  const findRecordsTree = async (at: Oid | undefined) =>
    at && (await repo.objects.findEntry(at, getPlanFolder(name)))?.id;
  const [previous] = (await repo.objects.readCommit(ref.tip)).parents;
  const records = await findRecordsTree(ref.tip);
  return records === (await findRecordsTree(commit)) && records !== (await findRecordsTree(previous));
}

/** The branch that a plan starts from and counts as merged into. */
export interface BaseBranch {
  /** Undefined only on a detached HEAD, in a repository with no default branch. */
  branch: string | undefined;
  /** The local branch and then its fetched copy, as far as this clone has them. */
  refs: Ref[];
  isConfigured: boolean;
}

/** The checkout's HEAD and the repository's refs at one moment. */
export interface RepoState {
  repo: Repo;
  refs: readonly Ref[];
  head: CheckoutHead;
}

/** `startedOn` is the branch that the plan was started on. If that branch is gone, the default branch replaces it. */
export function findBaseBranch(
  { repo, refs, head }: RepoState,
  folder: string,
  startedOn: string | undefined,
): BaseBranch {
  const findRefs = (branch: string) =>
    [findLocalBranch(refs, branch), findFetchedBranch(refs, branch)].filter((ref) => ref !== undefined);
  const configured = readConfiguredBase(repo, folder);
  if (configured) {
    // The config may also name a remote's branch, such as "origin/main".
    const branch = toBranchName(refs.find(({ name }) => shortenRef(name) === configured)?.name ?? configured);
    return { branch, refs: findRefs(branch), isConfigured: true };
  }
  const candidates = [startedOn, ...listDefaultBranches(repo, refs)];
  const branch = candidates.find((name) => name && findRefs(name).length > 0) ?? head.branch;
  return { branch, refs: branch ? findRefs(branch) : [], isConfigured: false };
}

/** The names that the default branch may have, the likeliest first. */
export function listDefaultBranches(repo: Repo, refs: readonly Ref[]): string[] {
  const heads = refs.filter(({ name }) => name.startsWith(REMOTE_REFS) && toBranchName(name) === "HEAD");
  const isOrigin = ({ name }: Ref) => Number(name === `${REMOTE_REFS}origin/HEAD`);
  const ofRemotes = heads.toSorted((a, b) => isOrigin(b) - isOrigin(a)).map(({ target = "" }) => toBranchName(target));
  return [...ofRemotes, repo.getSetting("init.defaultBranch") ?? "main", "main", "master", "trunk"];
}

/** The config is parsed only if it names a base, so that commands which only read a plan survive an error in it. */
function readConfiguredBase({ root }: Repo, folder: string): string | undefined {
  return /\bbase["']?\s*:/.test(readConfigText(root, folder)) ? loadConfig(root, folder).base : undefined;
}
