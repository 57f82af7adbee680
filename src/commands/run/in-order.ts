import { getDeliverableBranch, type OtherPlan } from "../../core/records/index.ts";
import { listOwnPaths, nameSyncTask, type Snapshot } from "../../core/rules/index.ts";
import { PassedRuns } from "../../execution/index.ts";
import { LandfallError } from "../../lib/index.ts";
import {
  findMergeBase,
  findNewestBranch,
  isAncestor,
  LOCAL_REFS,
  listRefs,
  type Oid,
  REMOTE_REFS,
  shortenRef,
} from "../../platform/git/index.ts";
import { type Controller, createTestRequest } from "../../run/index.ts";
import { cutParentFrom, editPlanRecord, hasPlanWork, type Session } from "../../store/index.ts";
import { beginSync } from "../sync/sync.ts";
import type { QueuedPlan } from "./queued-plan.ts";

/** Where an earlier plan's finished work is: on its deliverable, or in the base once that has merged it. */
interface FinishedWork {
  earlier: Session;
  snapshot: Snapshot;
  /** The branch, as people type it. */
  name: string;
  commit: Oid;
  isMerged: boolean;
}

/** Refuses an order in which a plan could not be merged after the ones before it. */
export function requirePossibleOrder(plans: QueuedPlan[]): void {
  for (const [index, { session, snapshot }] of plans.entries()) {
    const { name, base } = session.location;
    for (const { location: later } of plans.slice(index + 1).map((plan) => plan.session)) {
      if (later.base !== base) {
        const cause = `${name} goes into ${base} and ${later.name} into ${later.base}, so one cannot be built on the other.`;
        throw new LandfallError("input", cause, "Leave out --in-order, or give them the same `base`.");
      }
      if (snapshot.parent !== "uncut" && snapshot.record?.buildsOn?.some((other) => other.name === later.name)) {
        throw new LandfallError("input", `${name} is built on ${later.name} already.`, `Name ${later.name} first.`);
      }
    }
  }
}

/** Lists the earlier plans' finished work that the plan lacks. */
export async function listMissingWork(session: Session, own: Snapshot, earlier: Session[]): Promise<FinishedWork[]> {
  const { repo, location } = session;
  const missing: FinishedWork[] = [];
  for (const other of earlier.filter((other) => other.location.parent !== location.parent)) {
    const work = await findFinishedWork(other);
    // A person who skips the sync has decided against that work.
    if (!work || own.landed.get(nameSyncTask(work.commit))?.stage === "skipped") continue;
    // After a squash the plan has the work, but in commits that would come back with its own merge.
    const holder = work.isMerged ? await findMergeBase(repo, own.tip, work.commit) : own.tip;
    if (!holder || !(await hasPlanWork(repo, other.location.name, holder, work.commit))) missing.push(work);
  }
  return missing;
}

async function findFinishedWork(earlier: Session): Promise<FinishedWork | undefined> {
  const { repo, location } = earlier;
  const snapshot = await earlier.readSnapshot();
  const isMerged = snapshot.parent === "uncut";
  if (!isMerged) {
    const ref = await findNewestBranch(repo, snapshot.refs, getDeliverableBranch(location.parent));
    return ref && { earlier, snapshot, name: shortenRef(ref.name), commit: ref.tip, isMerged };
  }
  const { base } = location;
  for (const ref of base && snapshot.record ? await listRefs(repo, LOCAL_REFS + base, `${REMOTE_REFS}*/${base}`) : []) {
    if (!(await hasPlanWork(repo, location.name, ref.tip, snapshot.tip))) continue;
    return { earlier, snapshot, name: shortenRef(ref.name), commit: ref.tip, isMerged };
  }
  return undefined;
}

/**
 * Gives the parent the earlier plans' finished work: a new parent is cut from it, and any other takes it in as a sync.
 * Returns the id of a sync that has to land before this is called again, if there is one.
 */
export async function buildOnEarlierPlans(controller: Controller, earlier: Session[]): Promise<string | undefined> {
  const { session } = controller;
  for (;;) {
    const snapshot = await session.readSnapshot();
    const missing = await listMissingWork(session, snapshot, earlier);
    // The last plan's work usually holds that of all the others.
    const last = missing.at(-1);
    if (!last) return undefined;
    const unmerged = missing.filter(({ isMerged }) => !isMerged).map(({ earlier }) => identifyPlan(earlier));
    if (await canCutFrom(session, snapshot, last.commit)) {
      await inheritTestResult(controller, snapshot, last);
      await cutParentFrom(session, last.commit, unmerged);
      continue;
    }
    await recordEarlierPlans(session, snapshot, unmerged);
    const [sync] = await beginSync(session, { name: last.name, commit: last.commit });
    if (sync) return sync;
    if ((await listMissingWork(session, await session.readSnapshot(), [last.earlier])).length > 0) {
      const cause = `${session.location.parent} has merged ${last.name}, and still lacks the work of ${last.earlier.location.name}.`;
      throw new LandfallError("person", cause, "Undo the commit that removed its receipt, or leave out --in-order.");
    }
  }
}

const identifyPlan = ({ location: { name, parent } }: Session): OtherPlan => ({ name, parent });

/** A plan that is cut from older work would miss what the base has gained since. */
async function canCutFrom({ repo, location }: Session, { parent, record, tip }: Snapshot, commit: Oid) {
  return parent === "uncut" && !record && (!location.head.commit || (await isAncestor(repo, tip, commit)));
}

/** The earlier plan's last test was of this very code. */
function inheritTestResult(
  { tester, workspace }: Controller,
  own: Snapshot,
  { earlier, snapshot, commit }: FinishedWork,
) {
  const passed = new PassedRuns({ ...workspace, home: earlier.location.home });
  return tester.inherit(createTestRequest(own, commit, undefined), { passed, ignoring: listOwnPaths(snapshot) });
}

async function recordEarlierPlans(session: Session, { parent, record }: Snapshot, plans: OtherPlan[]): Promise<void> {
  const known = (parent === "uncut" ? undefined : record?.buildsOn) ?? [];
  const added = plans.filter(({ name }) => !known.some((plan) => plan.name === name));
  if (added.length === 0) return;
  const buildsOn = [...known, ...added];
  await editPlanRecord(session, "Record the plans before this one", ({ record }) => ({ ...record, buildsOn }));
}
