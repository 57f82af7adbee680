import { FINAL, type Snapshot, type TaskStatus } from "../../core/rules/index.ts";
import { formatList, LandfallError } from "../../lib/index.ts";
import { listTaskStatuses } from "../../run/index.ts";

/** Strips the address, the repository or the "#" that may come before a ticket's key. */
const toBareKey = (ticket: string) => ticket.toLowerCase().replace(/\/$/, "").split(/[/#]/).at(-1);

const hasTicket = ({ ticket }: TaskStatus["task"], typed: string) => !!ticket && toBareKey(ticket) === toBareKey(typed);

/** The word "final" means the whole-branch review, unless a task has that id. */
export const isFinalReviewId = (all: readonly TaskStatus[], typed: string): boolean =>
  typed === FINAL && !all.some(({ task }) => task.id === FINAL);

export const hasTask = (snapshot: Snapshot, typed: string): boolean =>
  listTaskStatuses(snapshot).some(
    ({ task }) => task.id.toLowerCase() === typed.toLowerCase() || hasTicket(task, typed),
  );

/** Finds a task by its id, or else by its ticket's key. */
export function findTask(all: readonly TaskStatus[], typed: string): TaskStatus {
  const found =
    all.find(({ task }) => task.id === typed) ?? all.find(({ task }) => task.id.toLowerCase() === typed.toLowerCase());
  if (found) return found;
  const [ticketed, ...others] = all.filter(({ task }) => hasTicket(task, typed));
  if (ticketed && others.length === 0) return ticketed;
  if (ticketed) {
    const ids = [ticketed, ...others].map(({ task }) => task.id);
    throw new LandfallError("input", `${typed} is the ticket of ${formatList(ids)}.`, "Name the task by its id.");
  }
  const ids = all.map(({ task }) => task.id);
  if (ids.length === 0) {
    const hint = "`landfall run`, without --only, has the planner split it and shows the tasks.";
    throw new LandfallError("input", `There is no task ${typed}, since the plan has not been split yet.`, hint);
  }
  throw new LandfallError("input", `There is no task ${typed}.`, `The tasks are ${formatList(ids, 20)}.`);
}

/** Finds the id of a task that has a record or may get one. Undefined stands for the plan's own record. */
export function findRecordId(snapshot: Snapshot, typed: string): string | undefined {
  const all = listTaskStatuses(snapshot);
  if (isFinalReviewId(all, typed)) return undefined;
  return snapshot.landed.has(typed) ? typed : findTask(all, typed).task.id;
}
