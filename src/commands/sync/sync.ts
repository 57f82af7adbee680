import { describePlanPath } from "../../core/plan/index.ts";
import type { TaskRecord } from "../../core/records/index.ts";
import { createExtraTask, createTaskRecord, markChecked, nameSyncTask, type Snapshot } from "../../core/rules/index.ts";
import { LandfallError, shortenOid } from "../../lib/index.ts";
import {
  commitTree,
  findMergeBase,
  isAncestor,
  LOCAL_REFS,
  type Oid,
  resolveCommit,
} from "../../platform/git/index.ts";
import { GATES, hasSameCode, mergeWithParent, requireNoLeftoverBranch } from "../../run/index.ts";
import {
  type AddedCommits,
  type DeliverableHead,
  deliver,
  findAddedCommits,
  graftOnDeliveries,
  joinSquashedCommits,
  type PlanChoice,
  prepareParent,
  requireFitHistory,
  type Session,
  type System,
  saveTask,
  updateBranches,
  withReadySnapshot,
  withSession,
  wordCommitMessage,
} from "../../store/index.ts";
import { driveAndNotify, prepareRun, type RunSummary, summarizeRun } from "../common/drive.ts";
import { saveKilledTurns } from "../common/killed-turns.ts";
import { listNewerWork } from "../common/newer-work.ts";
import { requireMovableParent, requireNoOtherRun } from "../common/preflight.ts";
import { markAsAdded, openGates } from "./added.ts";
import { renumberClashes } from "./renumber.ts";

interface SyncSource {
  name: string;
  commit: Oid;
  /** The deliverable, if that is what is taken in. */
  head?: DeliverableHead;
  /** What the sync answers on a pull request: a conflict, or people's commits. */
  feedback?: TaskRecord["feedback"];
}

/**
 * A sync is a task whose work is done already and that mostly needs no review. It lands like any other, so a conflict or a red
 * merge goes to an implementer and through the gates. There is no summary when there is nothing to take in.
 */
export function syncParent(system: System, choice: PlanChoice, ref?: string): Promise<RunSummary | undefined> {
  return withSession(system, choice, async (session) => {
    const { repo, location } = session;
    const began = system.now();
    await requireNoOtherRun(session);
    const before = await session.readSnapshot();
    const added = await findAddedCommits(session, before);
    if (before.parent === "uncut" && !before.diverged && !added) {
      const hint = "`landfall run` creates one.";
      throw new LandfallError(
        "input",
        `There is no unmerged parent of ${describePlanPath(location.path)} to sync.`,
        hint,
      );
    }
    const isBehind =
      before.parent === "remote" && before.refs.some(({ name }) => name === LOCAL_REFS + location.parent);
    const source = isBehind && ref === undefined ? undefined : await findSyncSource(session, before, added, ref);
    const isNew = source !== undefined && !(await isAncestor(repo, source.commit, before.tip));
    if (!isNew && !isBehind) return undefined;

    await requireMovableParent(session, before);
    await saveKilledTurns(session);
    await prepareParent(session);
    const only = isNew ? await beginSync(session, source) : [];
    await landSyncs(session, only);
    // This second call deletes the branches of the tasks that the merge has brought in.
    await prepareParent(session);
    await deliver(session, { waits: true });
    return { ...(await summarizeRun(session, only, began)), synced: isNew ? source.name : "the fetched parent" };
  });
}

async function findSyncSource(
  session: Session,
  snapshot: Snapshot,
  added: AddedCommits | undefined,
  name?: string,
): Promise<SyncSource | undefined> {
  if (name === undefined) return added ?? (await listNewerWork(session, snapshot))[0];
  const commit = await resolveCommit(session.repo, name);
  if (!commit) throw new LandfallError("input", `${name} is not a branch or a commit.`, "Fetch it, or check its name.");
  if (commit === added?.commit) return added;
  return { name: name === "HEAD" ? (session.location.head.branch ?? shortenOid(commit)) : name, commit };
}

export async function mergeSource(session: Session, source: SyncSource): Promise<void> {
  await landSyncs(session, await beginSync(session, source));
}

/** Takes the commits that people have added to the deliverable into the parent, through the gates. */
export async function takeInAddedCommits(session: Session): Promise<void> {
  await landSyncs(session, await beginAddedCommits(session));
}

/** Begins to take in people's commits on the deliverable. Returns the id of the task that is left to land, if any. */
export async function beginAddedCommits(session: Session): Promise<string[]> {
  const added = await findAddedCommits(session, await session.readSnapshot());
  return added ? beginSync(session, added) : [];
}

async function landSyncs(session: Session, only: string[]): Promise<void> {
  if (only.length === 0) return;
  const setup = await prepareRun(session, await session.readSnapshot(), { only });
  await driveAndNotify(session, { ...setup, settings: { ...setup.settings, onDraft: "go on" } });
}

/** Merges at once if it can, and otherwise begins a task. Returns the id of that task, if there is one. */
export async function beginSync(session: Session, { commit, head, ...rest }: SyncSource): Promise<string[]> {
  const isAdded = head?.isEdited === true;
  if (isAdded) {
    await requireFitHistory(session, await session.readSnapshot(), head);
    await joinSquashedCommits(session, head);
  }
  const before = await session.readSnapshot();
  const source = { ...rest, commit: await graftOnDeliveries(session, before, commit) };
  await renumberClashes(session, before.tip, source.commit);
  const only: string[] = [];
  await withReadySnapshot(session, async (snapshot) => {
    const record = await buildSyncRecord(session, snapshot, nameSyncTask(commit), source);
    if (!snapshot.branches.has(record.task)) {
      // A conflict in the plan is refused here, before there is a branch to clear away.
      const { commit: merged, conflicts } = await mergeWithParent(session, snapshot, record);
      const isPlain = conflicts.length === 0 && !(await needsTesting(session, snapshot, source, merged, isAdded));
      if (isPlain) return commitMerge(session, snapshot, record, merged);
      requireNoLeftoverBranch(session, snapshot, record.task);
      // The merge queue hands a conflict to an implementer, and the gates are due once that is settled.
      const gateAdded = () =>
        conflicts.length > 0 ? markAsAdded(record) : openGates(session, snapshot, record, merged);
      if (!(await saveTask(session, undefined, isAdded ? await gateAdded() : record))) return false;
    }
    only.push(record.task);
    return true;
  });
  return only;
}

async function buildSyncRecord(
  { repo, location }: Session,
  { plan, tip, landed }: Snapshot,
  id: string,
  source: SyncSource,
) {
  const { name, commit, feedback = [] } = source;
  const task = createExtraTask(id, `Merge ${name} into ${location.parent}`);
  const record: TaskRecord = {
    ...createTaskRecord(plan, task, "sync", (await findMergeBase(repo, tip, commit)) ?? tip),
    generation: (landed.get(task.id)?.generation ?? 0) + 1,
    stage: "gates",
    head: commit,
    synced: commit,
    reviewed: commit,
    feedback,
  };
  // Other people's work is checked only as it is merged.
  return markChecked(record, GATES);
}

/** Code that either side already has was tested there. A plan that has no baseline yet tests it as its base. */
async function needsTesting(
  session: Session,
  snapshot: Snapshot,
  { commit }: SyncSource,
  merged: Oid,
  isAdded: boolean,
) {
  const { tip, diverged, record } = snapshot;
  if (await hasSameCode(session, snapshot, merged, tip)) return false;
  const mayBeTheirs = !isAdded && (commit === diverged?.tip || !record?.baseline);
  return !(mayBeTheirs && (await hasSameCode(session, snapshot, merged, commit)));
}

async function commitMerge(session: Session, { plan, tip }: Snapshot, record: TaskRecord, merged: Oid) {
  const { repo, location } = session;
  const to = await commitTree(repo, {
    tree: await repo.objects.resolveTree(merged),
    parents: [tip, record.head],
    message: await wordCommitMessage(session, plan, { type: "chore", subject: record.title }),
  });
  return updateBranches(session, [{ ref: LOCAL_REFS + location.parent, from: tip, to }], record.title);
}
