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
  queue: PlanQueue,
  errors: Map<QueuedPlan, unknown>,
  began: Date,
): Promise<QueueSummary> {
  const outcomes = new Map<QueuedPlan, PlanOutcome>();
  let seconds = 0;
  for (const plan of queue.plans) {
    const { location, system } = plan.session;
    const { status, handover, ...result } = await summarizeRun(plan.session, undefined, began).catch((error) => ({
      ...{ status: undefined, handover: undefined, succeeded: false },
      error,
    }));
    const failure = errors.has(plan)
      ? { error: errors.get(plan) }
      : "error" in result
        ? { error: result.error }
        : undefined;
    const succeeded = result.succeeded && !failure;
    const unfinished = listEarlierPlans(queue, plan).find((other) => !outcomes.get(other)?.succeeded);
    const waitsFor = (!succeeded && !failure && unfinished?.session.location.name) || null;
    outcomes.set(plan, {
      plan: location.path,
      name: location.name,
      succeeded,
      waitsFor,
      ...failure,
      ...(status && { status, handover }),
    });
    seconds = (system.now().getTime() - began.getTime()) / 1000;
  }
  const plans = [...outcomes.values()];
  return { plans, succeeded: plans.every(({ succeeded }) => succeeded), seconds };
}
