import picomatch from "picomatch";
import { commitTree, mergeBase } from "../../git/commits.ts";
import { type Difference, differences } from "../../git/diffs.ts";
import { MODE, type Oid } from "../../git/objects.ts";
import { editTree } from "../../git/trees.ts";
import type { Task } from "../../plan/model.ts";
import { taskRecordPath } from "../../records/paths.ts";
import type { TaskRecord } from "../../records/task-record.ts";
import { some } from "../../text.ts";
import { isManifest } from "../../workspace/litter.ts";
import type { Slot } from "../../workspace/slot.ts";
import type { Controller } from "../controller.ts";
import { isUnder, protectedPaths } from "../protected.ts";
import { logged } from "../rules/casework.ts";
import { afterAdoption, parentsOfWork, withWork } from "../rules/transitions.ts";
import type { Branch, Snapshot } from "../snapshot.ts";
import { messageForWork } from "../write/messages.ts";
import { saveTask } from "../write/publish.ts";

/** Where the runners that Landfall detects are told to write, whether or not the project has one yet. */
const USUAL_REPORTS = ".landfall-reports/**";

/** Makes the files in a worktree the task's work. */
export async function withFilesOf(
  controller: Controller,
  snapshot: Snapshot,
  record: TaskRecord,
  slot: Slot,
): Promise<TaskRecord> {
  const tree = await slot.capture(record.head);
  const changes = await differences(controller.repo, record.head, tree);
  if (changes.some(({ path }) => isManifest(path))) await slot.forgetSetup();

  const isReport = picomatch([USUAL_REPORTS, ...(controller.workshop.commands?.reports ?? [])], { dot: true });
  const litter: Difference[] = [];
  for (const change of changes) {
    if (isReport(change.path) || (!change.before && (await slot.isLitter(change.path)))) litter.push(change);
  }
  const isRepository = ({ after }: Difference) => after?.mode === MODE.submodule;
  const refused = changes.filter((change) => isOffLimits(controller, snapshot, change) || isRepository(change));
  const kept = await editTree(controller.repo, tree, undo([...litter, ...refused]));
  return withTree(controller, snapshot, leftOut(controller, record, refused), kept);
}

/** Makes a tree the task's work, in place of any draft. */
export async function withTree(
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
    isOffLimits(controller, snapshot, change),
  );
  const tree = await editTree(repo, (await repo.objects.commit(branch.tip)).tree, undo(refused));
  const message = await messageForWork(controller, snapshot.plan, {
    type: "chore",
    subject: `Take in the edits to ${task.id}`,
  });
  const head = await commitTree(repo, { tree, parents: [branch.tip], message });
  const reported = refused.filter(({ path }) => path !== taskRecordPath(location.name, task.id));
  await saveTask(controller, branch, leftOut(controller, afterAdoption(branch.record, head, base), reported));
}

function isOffLimits({ workshop }: Controller, snapshot: Snapshot, { path }: Difference): boolean {
  return isUnder(path, protectedPaths(snapshot)) || workshop.included.includes(path);
}

const undo = (changes: Difference[]) => new Map(changes.map(({ path, before }) => [path, before]));

function leftOut({ system }: Controller, record: TaskRecord, changes: Difference[]): TaskRecord {
  if (changes.length === 0) return record;
  const text = `Left out, since no task may change them: ${some(changes.map(({ path }) => path))}.`;
  system.report({ kind: "notice", task: record.task, text });
  return logged(record, text);
}
