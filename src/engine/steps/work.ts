import { commitTree, mergeBase } from "../../git/commits.ts";
import { differences } from "../../git/diffs.ts";
import type { Oid } from "../../git/objects.ts";
import { editTree } from "../../git/trees.ts";
import type { Task } from "../../plan/model.ts";
import { taskRecordPath } from "../../records/paths.ts";
import type { TaskRecord } from "../../records/task-record.ts";
import { some } from "../../text.ts";
import { isOffLimits, undo } from "../../workspace/capture.ts";
import type { Work } from "../../workspace/hands.ts";
import type { Controller } from "../controller.ts";
import { protectedPaths } from "../protected.ts";
import { logged } from "../rules/casework.ts";
import { afterAdoption, parentsOfWork, withWork } from "../rules/transitions.ts";
import type { Branch, Snapshot } from "../snapshot.ts";
import { messageForWork } from "../write/messages.ts";
import { saveTask } from "../write/publish.ts";

/** Makes what was captured from a worktree the task's work. */
export function withCaptured(
  controller: Controller,
  snapshot: Snapshot,
  record: TaskRecord,
  work: Work,
): Promise<TaskRecord> {
  return withTree(controller, snapshot, leftOut(controller, record, work.leftOut), work.tree);
}

/** Makes a tree the task's work, in place of any draft. */
async function withTree(
  controller: Controller,
  { plan }: Snapshot,
  record: TaskRecord,
  tree: Oid,
): Promise<TaskRecord> {
  const parents = parentsOfWork(record);
  const [only] = parents.length === 1 ? parents : [];
  if (only && (await controller.repo.objects.commit(only)).tree === tree) return withWork(record, only);

  // Never the implementer's own words: the reviewer can read the history.
  const isFirst = only === record.base;
  const subject = isFirst
    ? record.title
    : only
      ? `Fix ${record.task}: round ${record.round}`
      : `Merge the parent into ${record.task}`;
  const message = await messageForWork(controller, plan, { type: isFirst ? "feat" : "fix", subject });
  return withWork(record, await commitTree(controller.repo, { tree, parents, message }));
}

/** Takes the commits that someone else added to a task's branch as its work, less the record that they sit on. */
export async function adopt(controller: Controller, snapshot: Snapshot, task: Task, branch: Branch): Promise<void> {
  const { repo, location } = controller;
  const base = (await mergeBase(repo, branch.tip, snapshot.tip)) ?? branch.record.base;
  const refused = (await differences(repo, base, branch.tip)).filter((change) =>
    isOffLimits(controller.workshop, protectedPaths(snapshot), change),
  );
  const tree = await editTree(repo, (await repo.objects.commit(branch.tip)).tree, undo(refused));
  const message = await messageForWork(controller, snapshot.plan, {
    type: "chore",
    subject: `Take in the edits to ${task.id}`,
  });
  const head = await commitTree(repo, { tree, parents: [branch.tip], message });
  const reported = refused.map(({ path }) => path).filter((path) => path !== taskRecordPath(location.name, task.id));
  await saveTask(controller, branch, leftOut(controller, afterAdoption(branch.record, head, base), reported));
}

function leftOut({ system }: Controller, record: TaskRecord, paths: string[]): TaskRecord {
  if (paths.length === 0) return record;
  const text = `Left out, since no task may change them: ${some(paths)}.`;
  system.report({ kind: "notice", task: record.task, text });
  return logged(record, text);
}
