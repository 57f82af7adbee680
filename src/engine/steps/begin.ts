import { LandfallError } from "../../errors.ts";
import { LOCAL } from "../../git/refs.ts";
import type { Task } from "../../plan/model.ts";
import { quote } from "../../process/shell.ts";
import { taskBranch } from "../../records/paths.ts";
import { amended, begun } from "../rules/transitions.ts";
import type { Session } from "../session.ts";
import type { Branch, Snapshot } from "../snapshot.ts";
import { saveTask } from "../write/publish.ts";
import { caughtUp } from "./merge.ts";

export async function begin(session: Session, snapshot: Snapshot, task: Task): Promise<void> {
  requireNoLeftover(session, snapshot, task.id);
  await saveTask(session, undefined, begun(snapshot, task, "task"));
}

/** Unmerged work is never deleted, so a branch that is in the way is a person's to deal with. */
export function requireNoLeftover({ location }: Session, { refs }: Snapshot, task: string): void {
  const branch = taskBranch(location.name, task);
  if (!refs.some(({ name }) => name === LOCAL + branch)) return;
  throw new LandfallError(
    "person",
    `${task} needs the branch ${branch}, which holds something other than its work in progress.`,
    `Rename it (\`git branch -m ${quote(branch)} another-name\`) or delete it, and run again.`,
  );
}

export async function amend(session: Session, snapshot: Snapshot, task: Task, branch: Branch): Promise<void> {
  await saveTask(session, branch, await caughtUp(session, snapshot, amended(branch.record, snapshot.plan, task)));
}
