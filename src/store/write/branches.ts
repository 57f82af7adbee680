import { dirname } from "node:path";
import {
  formatRecord,
  getSeenRef,
  getTaskBranch,
  getTaskRecordPath,
  getUntrackedFolder,
  type TaskRecord,
  wasRejectedByHook,
} from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { detachOpenWorktree, locateOpenWorktrees } from "../../execution/index.ts";
import { LandfallError, toOneLine } from "../../lib/index.ts";
import {
  commitTree,
  editTree,
  findLocalBranch,
  LOCAL_REFS,
  listCheckedOutBranches,
  MODE,
  type RefUpdate,
  type TreeEntry,
} from "../../platform/git/index.ts";
import { type BranchVersion, findCheckoutObstacle } from "../read/plan-branches.ts";
import type { PlanStore } from "../read/plan-store.ts";
import { maskRecord, openCommitScreen, type Session } from "../session.ts";

/** A task's branch cannot be moved. The next snapshot shows that task as held, and the others go on. */
export class TaskObstructed extends LandfallError {}

/** Every branch is moved through here: atomically, never while checked out, and only from the expected tip. */
export async function updateBranches(store: PlanStore, updates: RefUpdate[], reason: string): Promise<boolean> {
  const { repo, location, refs } = store;
  const branches = updates
    .filter(({ ref, from, to }) => ref.startsWith(LOCAL_REFS) && from !== to)
    .map(({ ref }) => ref);
  for (const ref of await listCheckedOutBranches(repo, branches)) {
    const obstacle = await findCheckoutObstacle(store, ref);
    if (obstacle) {
      const isParent = ref.name === LOCAL_REFS + location.parent;
      throw new (isParent ? LandfallError : TaskObstructed)("person", obstacle.cause, obstacle.hint);
    }
    if (ref.checkout && dirname(ref.checkout) === locateOpenWorktrees(location.home)) {
      await detachOpenWorktree(repo, ref.checkout, ref.tip);
    }
  }
  return refs.update(updates, toOneLine(reason));
}

export function listBranchUpdates(name: string, from: string | undefined, to: string | undefined): RefUpdate[] {
  return [
    { ref: LOCAL_REFS + name, from, to },
    { ref: getSeenRef(name), from: "any", to },
  ];
}

/** An update that moves nothing, and makes its transaction fail unless the branch is as the snapshot saw it. */
export function pinBranch({ refs }: Snapshot, name: string): RefUpdate {
  const tip = findLocalBranch(refs, name)?.tip;
  return { ref: LOCAL_REFS + name, from: tip, to: tip };
}

/**
 * Commits a task's record, and returns the updates that put the commit on the task's branch. The record sits on top of
 * the work and never under it, so the work can land alone.
 */
export async function commitTaskRecord(session: Session, branch: BranchVersion | undefined, record: TaskRecord) {
  const { repo, location } = session;
  const { tree } = await repo.objects.readCommit(record.head);
  const edits = new Map<string, string | TreeEntry>();
  edits.set(getTaskRecordPath(location.name, record.task), formatRecord(await maskRecord(session, record)));
  if (record.untracked?.tree) {
    edits.set(getUntrackedFolder(location.name), { mode: MODE.folder, id: record.untracked.tree });
  }
  const keepsHistory = branch && !(await hasUnfitHistory(session, branch, record));
  const commit = await commitTree(repo, {
    tree: await editTree(repo, tree, edits),
    parents: keepsHistory ? [branch.tip, record.head] : [record.head],
    message: toOneLine(`Record ${record.task}: ${record.held === undefined ? record.stage : "held"}`),
  });
  return listBranchUpdates(getTaskBranch(location.name, record.task), branch?.tip, commit);
}

/** Work that the pre-commit hook rejected has to leave the branch's history, as does a secret that a person added. */
async function hasUnfitHistory(session: Session, { tip, record }: BranchVersion, next: TaskRecord) {
  if (wasRejectedByHook(record)) return true;
  const isEdited = !(await session.repo.objects.readCommit(tip)).parents.includes(record.head);
  if (!isEdited) return false;
  const screen = await openCommitScreen(session);
  return (await screen.checkHistory([tip, "--not", record.head, next.base])) !== undefined;
}

/** Returns false if someone else moved the branch first. The next snapshot then shows the branch's new state. */
export async function saveTask(
  session: Session,
  branch: BranchVersion | undefined,
  record: TaskRecord,
  pins: RefUpdate[] = [],
): Promise<boolean> {
  const updates = await commitTaskRecord(session, branch, record);
  return updateBranches(session, [...updates, ...pins], `${record.task}: ${record.stage}`);
}
