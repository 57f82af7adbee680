import { getTaskBranch, type Spend, type TaskRecord } from "../../core/records/index.ts";
import { addSpend, type Snapshot, type TaskBranch } from "../../core/rules/index.ts";
import type { LeftTurn } from "../../execution/index.ts";
import { findLocalBranch, type Oid } from "../../platform/git/index.ts";
import { editPlanRecord, type Session, saveTask } from "../../store/index.ts";

/** Reads a task's branch as it was at this commit. */
export async function readBranchAt({ records, location }: Session, task: string, tip: Oid) {
  // The commit may be gone, with a branch that was deleted.
  const record = await records.readRecordOfTask(tip, task).catch(() => undefined);
  const name = getTaskBranch(location.name, task);
  return record && ({ name, tip, local: true, record, edited: false, obstacle: undefined } satisfies TaskBranch);
}

/** Finds the task's branch, unless it has a person's commits or is in their hands. A skipped task keeps its branch. */
export async function findWritableBranch(session: Session, snapshot: Snapshot, task: string) {
  const branch = snapshot.branches.get(task);
  if (branch) return branch.edited || branch.obstacle ? undefined : branch;
  if (snapshot.landed.get(task)?.stage !== "skipped") return undefined;
  const ref = findLocalBranch(snapshot.refs, getTaskBranch(session.location.name, task));
  const left = ref && !ref.checkout ? await readBranchAt(session, task, ref.tip) : undefined;
  const isAsLeft = left && (await session.repo.objects.readCommit(left.tip)).parents.includes(left.record.head);
  return isAsLeft ? left : undefined;
}

/** A kill may have come between the commit of a turn and the removal of what says that it is open. */
export function isRecorded({ branches, landed, record }: Snapshot, task: string | undefined, spend: Spend): boolean {
  const own = task === undefined ? [] : [branches.get(task)?.record, landed.get(task)];
  return [record, ...own].some((each) => each?.turns.some(({ role, at }) => role === spend.role && at === spend.at));
}

/** Gives the plan as it will be once the next run has recorded the cost of a killed run's turns. */
export function addLeftTurns(snapshot: Snapshot, turns: readonly LeftTurn[]): Snapshot {
  const branches = new Map(snapshot.branches);
  let { record } = snapshot;
  for (const { task = "", spend } of turns.filter(({ task, spend }) => !isRecorded(snapshot, task, spend))) {
    const branch = branches.get(task);
    if (branch) branches.set(task, { ...branch, record: addSpend(branch.record, spend) });
    else record &&= addSpend(record, spend);
  }
  return { ...snapshot, branches, record };
}

/** Counts a turn whose result came too late to be used: for its task if that is possible, and else for the plan. */
export async function recordLateSpend(session: Session, task: string | undefined, spend: Spend): Promise<void> {
  const snapshot = await session.readSnapshot();
  if (!snapshot.record || isRecorded(snapshot, task, spend)) return;
  const branch = task === undefined ? undefined : await findWritableBranch(session, snapshot, task);
  if (branch && (await saveTask(session, branch, addSpend(branch.record, spend)))) return;
  await editPlanRecord(session, "Record the cost of a turn", ({ record }) => addSpend(record, spend));
}

/** Commits a record that has the result of a turn. If the branch has moved meanwhile, only the turn's cost is kept. */
export async function saveTurn(session: Session, branch: TaskBranch, record: TaskRecord, spend: Spend) {
  const isSaved = await saveTask(session, branch, record);
  if (!isSaved) await recordLateSpend(session, record.task, spend);
  return isSaved;
}
