import { getDeliverableBranch, isBranchOf } from "../../core/records/index.ts";
import type { Budget } from "../../core/rules/index.ts";
import {
  type CheckoutHead,
  findBranch,
  findFetchedBranch,
  findNewestBranch,
  LOCAL_REFS,
  listRefs,
  type Oid,
  REMOTE_REFS,
  type Ref,
  type Repo,
  toBranchName,
} from "../../platform/git/index.ts";
import { type BaseBranch, findBaseBranch, type RepoState } from "./base-branch.ts";
import { listIdentities } from "./identities.ts";
import { findRecordedFolder } from "./project-folder.ts";
import { countDeliveries } from "./receipts.ts";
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
async function listPlansIn(repo: Repo, holders: readonly Holder[]) {
  const found = holders.map(async (holder) =>
    (await listIdentities(repo, holder.tip)).map((record) => ({ ...record, path: record.plan, holder })),
  );
  return (await Promise.all(found)).flat();
}

type FoundPlan = Awaited<ReturnType<typeof listPlansIn>>[number];

function toKnownPlan(state: RepoState, record: FoundPlan, ref?: Ref): KnownPlan {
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
  const records = await listPlansIn(repo, refs);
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
  for (const plan of await listPlansIn(repo, toHolders(head))) {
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
  for (const plan of await listPlansIn(repo, [...toHolders(head), ...refs])) {
    const { name, parent, holder } = plan;
    if (!isWanted(plan) || findBranch(refs, parent)) continue;
    const isDeliverable = toBranchName(holder.name) === getDeliverableBranch(parent);
    if (!isDeliverable && isBranchOf(plan, toBranchName(holder.name))) continue;
    // Every branch that was cut after a merge has the same records, and the first of them wins.
    const onParent = (await listIdentities(repo, holder.tip)).filter((other) => other.parent === parent);
    const records = String([name, isDeliverable, ...onParent.map(({ tree }) => tree)]);
    if (compared.has(records)) continue;
    compared.add(records);
    const progress = [...(await measureProgress(repo, plan)), Number(isDeliverable)];
    const best = furthest.get(name)?.progress;
    if (!best || isFurther(progress, best)) furthest.set(name, { plan: toKnownPlan(state, plan), progress });
  }
  return [...furthest.values()].map(({ plan }) => plan);
}

/** A damaged record counts as no progress, since it must not stop a command about another plan. */
async function measureProgress(repo: Repo, { name, parent, holder: { tip } }: FoundPlan): Promise<number[]> {
  const records = new RecordReader(repo, name);
  const landed = await records.readLanded(tip).catch(() => undefined);
  return [
    [...(landed?.values() ?? [])].reduce((sum, { generation }) => sum + generation, 0),
    await countDeliveries(repo, tip, parent).catch(() => 0),
    (await records.readLedger(tip)).length,
  ];
}

/** The first measure that differs decides. */
function isFurther(progress: number[], other: number[]): boolean {
  const leads = progress.map((value, index) => value - (other[index] ?? 0));
  return (leads.find((lead) => lead !== 0) ?? 0) > 0;
}
