import { applyPlannerTable, isKeptPlan, type Plan, type PlanFiles, readPlan } from "../../core/plan/index.ts";
import { getPlanRecordPath, type PlanRecord, RECORDS_FOLDER, restoreSplit } from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { AsyncCache } from "../../lib/index.ts";
import {
  digestTreeWithout,
  findNewestBranch,
  LOCAL_REFS,
  type Oid,
  type Ref,
  type Repo,
} from "../../platform/git/index.ts";
import { OldBindings } from "./bindings.ts";
import { CheckoutReader, type RepoLook } from "./checkout-reader.ts";
import { selectOwnCopies } from "./clones.ts";
import { mergeUserCopies, readLastTaken } from "./copies.ts";
import { readHandRunProgress } from "./hand-run.ts";
import type { LocatedPlan, PlanLocation } from "./locate.ts";
import { findUnmetDependencies } from "./other-stories.ts";
import { findDivergedParent, findLateSpend, findObsoleteBranches, readTaskBranches } from "./plan-branches.ts";
import { requireValidPlan } from "./plan-files.ts";
import { PlanRefs } from "./plan-refs.ts";
import { RecordReader } from "./record-reader.ts";
import { listSharersTurns } from "./shared-budget.ts";

interface SnapshotOptions {
  /** Takes the user's copies of the plan without a merge. */
  preferMine?: boolean;
  /** HEAD and the refs, if the command has just read them. */
  look?: RepoLook | undefined;
}

/** One plan in one repository, open for reading. */
export interface PlanStore extends LocatedPlan {
  records: RecordReader;
  refs: PlanRefs;
  /** Reads the plan's whole state from git. */
  readSnapshot(options?: SnapshotOptions): Promise<Snapshot>;
}

/** A plan with errors is refused, unless the plan is still being drafted. */
export function openPlanStore(repo: Repo, location: PlanLocation, isDrafting = false): PlanStore {
  const records = new RecordReader(repo, location.name);
  const store: PlanStore = { repo, location, records, refs: new PlanRefs(repo, location), readSnapshot };
  const checkout = new CheckoutReader(store);
  const oldBindings = new OldBindings(store);
  // A run reads a snapshot after every step, and the plan's text seldom changes in between.
  const plans = new AsyncCache<Plan>(4);
  // Only a change to the parent can meet a dependency, so the other specs are searched once for each parent commit.
  const dependencies = new AsyncCache<Snapshot["unmet"]>(2);

  async function readSnapshot({ preferMine = false, look }: SnapshotOptions = {}): Promise<Snapshot> {
    const refs = look?.refs ?? (await store.refs.list());
    const { parent, tip } = await findParentTip(store, refs);
    const stored = await records.readPlanRecord(tip);
    const own = stored && (await selectOwnCopies(store, stored, tip));

    // Even before the parent is cut, a base that is not checked out may have more of the plan than the user's copy.
    const isCheckedOut = tip === location.head.commit && !isKeptPlan(location.path);
    const mustMerge = parent !== "uncut" || (own !== undefined && !isCheckedOut);
    const taken = await readLastTaken(repo, own);
    const readUserCopies = () => (mustMerge ? checkout.read(taken, refs, look) : checkout.readBeforeCut(refs));
    const users = await (preferMine ? checkout.readAsTheyAre() : readUserCopies());
    const sides = { tip, record: own, lastTaken: taken.files, users, preferMine: preferMine || !mustMerge };
    const { files, untaken, warnings } = await mergeUserCopies(store, sides);
    const record = own && restoreSplit(own, files.get(location.path) ?? "");

    const planKey = JSON.stringify([[...files], record?.table, record && [record.reader, record.split]]);
    const plan = await plans.get(planKey, async () => parsePlan(files, record));
    const landed = await readLanded(plan, tip, record);
    return {
      parent,
      tip,
      code: await digestTreeWithout(repo, tip, [RECORDS_FOLDER]),
      plan,
      files,
      untaken,
      source: users.source,
      copyWarnings: [...users.warnings, ...warnings],
      hasUnreadEdit: users.hasUnreadEdit,
      record,
      hasOnlyReceipt: record && !(await repo.objects.findEntry(tip, getPlanRecordPath(location.name))),
      landed,
      branches: await oldBindings.fillBranches(await readTaskBranches(store, refs, landed)),
      obsoleteBranches: await findObsoleteBranches(store, { refs, tip, landed }),
      lateSpend: await findLateSpend(store, { refs, landed }),
      diverged: await findDivergedParent(store, { refs, tip, landed }),
      unmet: await dependencies.get(tip + planKey, () => findUnmetDependencies(store, plan, tip)),
      sharersTurns: record?.budgetWith && (await listSharersTurns(store, record.budgetWith, look?.refs)),
      refs,
    };
  }

  function parsePlan(files: PlanFiles, record: PlanRecord | undefined): Plan {
    const plan = readPlan(location.path, files, record);
    if (!isDrafting) requireValidPlan(plan);
    return record?.table && plan.ordering === "document" ? applyPlannerTable(plan, record.table) : plan;
  }

  /** Until the plan has a record, the tasks that were finished by hand count as landed. */
  async function readLanded(plan: Plan, tip: Oid, record: PlanRecord | undefined): Promise<Snapshot["landed"]> {
    const byHand = record ? [] : (await readHandRunProgress(repo, plan, tip)).complete;
    if (byHand.length > 0) return new Map(byHand.map((task) => [task.task, task]));
    return oldBindings.fillLanded(tip, await records.readLanded(tip));
  }

  return store;
}

/** A parent that does not exist, or that the base has merged, is "uncut", and the plan is read at its origin. */
async function findParentTip({ repo, location }: LocatedPlan, refs: Ref[]): Promise<Pick<Snapshot, "parent" | "tip">> {
  const ref = await findNewestBranch(repo, refs, location.parent);
  const tip = ref?.tip ?? location.recovered;
  if (tip === undefined || tip === location.merged) return { parent: "uncut", tip: location.origin };
  return { parent: ref?.name.startsWith(LOCAL_REFS) ? "local" : "remote", tip };
}
