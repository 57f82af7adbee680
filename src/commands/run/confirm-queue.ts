import { sumSpend } from "../../core/records/index.ts";
import { listPlanTurns } from "../../core/rules/index.ts";
import type { Session } from "../../store/index.ts";
import { noteFailedStart } from "../common/failure-note.ts";
import { confirmRun, inspectRun, type RunPrompter } from "./confirm.ts";
import type { RunPreview } from "./preview.ts";
import type { QueuedPlan } from "./queued-plan.ts";
import { checkEach, countJobs, listEarlierPlans, type PlanQueue } from "./read-queue.ts";

/** What a person agrees to before several plans start. `run --json` prints these fields. */
export interface QueuePreview {
  plans: RunPreview[];
  /** The paths of the plans that need no more work. */
  finished: string[];
  inOrder: boolean;
  jobs: number;
  /** The budget that the plans share, and what they have spent of it. */
  budget: { usd: number; spent: number } | null;
}

export interface QueuePrompter extends RunPrompter {
  showQueue(preview: QueuePreview): void;
}

/** Shows the plans, refuses a queue in which one could not work, and asks once. Returns whether this process is to go on. */
export async function confirmQueue(queue: PlanQueue, prompter: QueuePrompter, dryRun: boolean | undefined) {
  const { plans, open, inOrder } = queue;
  const [first] = open;
  if (!first) return false;
  const noting = <T>(session: Session, check: () => Promise<T>) => (dryRun ? check() : noteFailedStart(session, check));
  if (plans.length === 1) {
    const { session, snapshot, setup, tickets } = first;
    return noting(session, () => confirmRun(session, snapshot, setup, prompter, { dryRun, tickets: tickets?.preview }));
  }

  const queued = plans.map(({ snapshot }) => snapshot);
  const previews = [];
  for (const plan of open) {
    const { session, snapshot, setup, tickets } = plan;
    const { preview, requireStartable } = await inspectRun(
      session,
      snapshot,
      setup,
      { tickets: tickets?.preview },
      queued,
    );
    const origin = describeOriginInOrder(queue, plan, preview.origin);
    previews.push({ ...session, preview: { ...preview, origin }, requireStartable });
  }
  prompter.showQueue({
    plans: previews.map(({ preview }) => preview),
    finished: plans.filter((plan) => !open.includes(plan)).map(({ session }) => session.location.path),
    inOrder,
    jobs: countJobs(plans),
    budget: describeSharedBudget(plans),
  });
  if (dryRun) return false;
  await checkEach(previews, (plan) => noting(plan, plan.requireStartable));
  return prompter.confirm(
    first.session,
    open.map(({ session }) => session.location.name),
  );
}

function describeOriginInOrder(queue: PlanQueue, plan: QueuedPlan, alone: string): string {
  const unmerged = listEarlierPlans(queue, plan).filter(
    (other) => queue.open.includes(other) || other.snapshot.parent !== "uncut",
  );
  const before = unmerged.at(-1)?.session.location.name;
  if (before === undefined) return alone;
  return `${plan.snapshot.parent === "uncut" ? "starts from" : `${alone}, and takes in`} the finished work of ${before}`;
}

function describeSharedBudget(plans: QueuedPlan[]): QueuePreview["budget"] {
  const usd = plans[0]?.setup.settings.budget;
  const isShared = plans.every(({ setup: { settings } }) => settings.budgetWith && settings.budget === usd);
  if (!isShared || typeof usd !== "number") return null;
  return { usd, spent: sumSpend(plans.flatMap(({ snapshot }) => listPlanTurns(snapshot))).usd ?? 0 };
}
