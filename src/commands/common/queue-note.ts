import { quoteForShell } from "../../lib/index.ts";
import { formatPlanArgument, type PlanStore, type QueueNote, readQueueNote } from "../../store/index.ts";

/** Finds the plan's queue, without the plans that are done or have gone on elsewhere, unless the order needs them. */
export function findQueue({ repo, location }: PlanStore): QueueNote | null {
  const note = readQueueNote(repo, location.name);
  if (note?.path !== location.path) return null;
  const left = note.plans.filter(({ name }) => readQueueNote(repo, name)?.runId === note.runId);
  const hasEarlierPlans = note.inOrder && note.plans[0]?.name !== location.name;
  if (left.length < 2 && !hasEarlierPlans) return null;
  return note.inOrder ? note : { ...note, plans: left };
}

/** Finds the parent that these plans shared in their queue. Git does not know it for a plan that has yet to start. */
export function findSharedParent(stores: readonly PlanStore[]): string | undefined {
  const [first, ...others] = stores.map((store) => findQueue(store)?.sharedParent);
  return others.every((parent) => parent === first) ? first : undefined;
}

/** Gives the arguments with which `run` continues the plan, together with its queue if it has one. */
export function formatRunArguments(store: PlanStore, queue: QueueNote | null, cwd: string): string {
  if (!queue) return formatPlanArgument(store, cwd);
  const { plans, inOrder, sharedParent } = queue;
  return [
    ...plans.map((location) => formatPlanArgument({ repo: store.repo, location }, cwd)),
    ...(inOrder ? ["--in-order"] : []),
    ...(sharedParent ? ["--parent", quoteForShell(sharedParent)] : []),
  ].join(" ");
}
