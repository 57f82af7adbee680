import type { System } from "../../store/index.ts";
import { type RunSummary, summarizeRun } from "../common/drive.ts";
import type { QueuedPlan } from "./queued-plan.ts";
import { listEarlierPlans, type PlanQueue } from "./read-queue.ts";

/** How one plan of a queue has ended. */
export interface PlanOutcome extends Partial<Pick<RunSummary, "status" | "handover">> {
  plan: string;
  name: string;
  succeeded: boolean;
  /** The name of the unfinished plan that this one is to be built on. */
  waitsFor: string | null;
  /** What ended the plan's run. There is no status if the plan can no longer be read. */
  error?: unknown;
}

export interface QueueSummary {
  plans: PlanOutcome[];
  /** Every plan has landed. */
  succeeded: boolean;
  seconds: number;
}

export async function summarizeQueue(
  system: System,
  queue: PlanQueue,
  errors: Map<QueuedPlan, unknown>,
  began: Date,
): Promise<QueueSummary> {
  const outcomes = new Map<QueuedPlan, PlanOutcome>();
  for (const plan of queue.plans) {
    const failure = errors.has(plan) && { succeeded: false, error: errors.get(plan) };
    const outcome = { ...(await readOutcome(plan, began)), ...failure };
    const unfinished = listEarlierPlans(queue, plan).find((other) => !outcomes.get(other)?.succeeded);
    const isWaiting = unfinished && !outcome.succeeded && !("error" in outcome);
    outcomes.set(plan, { ...outcome, waitsFor: isWaiting ? unfinished.session.location.name : null });
  }
  const plans = [...outcomes.values()];
  const seconds = (system.now().getTime() - began.getTime()) / 1000;
  return { plans, succeeded: plans.every(({ succeeded }) => succeeded), seconds };
}

async function readOutcome({ session }: QueuedPlan, began: Date): Promise<Omit<PlanOutcome, "waitsFor">> {
  const { path: plan, name } = session.location;
  try {
    const { succeeded, status, handover } = await summarizeRun(session, undefined, began);
    return { plan, name, succeeded, status, handover };
  } catch (error) {
    return { plan, name, succeeded: false, error };
  }
}
