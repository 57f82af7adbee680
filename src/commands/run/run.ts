import { type LandfallError, UnsavedWorkError } from "../../lib/index.ts";
import { PlanNameTakenError } from "../../platform/process/index.ts";
import { deliver, type PlanChoice, type Session, type System, withProject } from "../../store/index.ts";
import { type RunSummary, summarizeRun } from "../common/drive.ts";
import { forgetFailure, noteFailedStart } from "../common/failure-note.ts";
import type { RunPrompter } from "./confirm.ts";
import { confirmQueue, type QueuePrompter } from "./confirm-queue.ts";
import { driveQueue } from "./drive-queue.ts";
import type { PlanOptions } from "./queued-plan.ts";
import { checkEach, readQueue } from "./read-queue.ts";
import { type QueueSummary, summarizeQueue } from "./summary.ts";

export interface RunOptions extends PlanChoice, PlanOptions {}

export interface QueueOptions extends Omit<RunOptions, "plan"> {
  /** Paths or names, as typed. With none, the only plan that fits is meant. */
  plans: string[];
  /** Each plan starts from the finished work of the ones before it. */
  inOrder?: boolean | undefined;
}

/** Starts or continues one plan. There is no summary when the run stops at the confirmation. */
export async function runPlan(system: System, { plan, ...options }: RunOptions, prompter: RunPrompter) {
  const showQueue: QueuePrompter["showQueue"] = ({ plans }) => plans.map(prompter.show);
  const summary = await runPlans(
    system,
    { ...options, plans: plan === undefined ? [] : [plan] },
    { ...prompter, showQueue },
  );
  return summary && "status" in summary ? summary : undefined;
}

/** Runs plans as one queue. With a single plan, its error is thrown, and its summary is the run's. */
export function runPlans(system: System, options: QueueOptions, prompter: QueuePrompter) {
  const start = () => runOnce(system, options, prompter);
  // When another plan has just taken this plan's name, a second start chooses a free name.
  return start().catch((error) => (error instanceof PlanNameTakenError ? start() : Promise.reject(error)));
}

function runOnce(system: System, options: QueueOptions, prompter: QueuePrompter) {
  return withProject(system, async (project): Promise<RunSummary | QueueSummary | undefined> => {
    const began = system.now();
    const queue = await readQueue(project, options);
    const { plans, open } = queue;
    const idle = plans.filter((plan) => !open.includes(plan) && !options.dryRun).map(({ session }) => session);
    await checkEach(idle, (session) => noteFailedStart(session, () => deliverIdlePlan(session)));
    if (open.length > 0 && !(await confirmQueue(queue, prompter, options.dryRun))) return undefined;

    const errors = await driveQueue({ ...queue, useMyCopy: options.useMyCopy ?? false, prompter });

    const [first, second] = plans;
    const thrown = [...errors.values()];
    if (thrown.length > 0 && (!second || system.signal.aborted)) throw joinUnsavedWork(thrown) ?? thrown[0];
    return first && !second
      ? summarizeRun(first.session, first.setup.settings.only, began)
      : summarizeQueue(system, queue, errors, began);
  });
}

/** A plan that has no work may still have some to deliver, and a later plan may be built on that. */
async function deliverIdlePlan(session: Session): Promise<void> {
  await deliver(session);
  forgetFailure(session);
}

/** An interruption hides every other error. */
function joinUnsavedWork(errors: unknown[]): LandfallError | undefined {
  const unsaved = errors.filter((error) => error instanceof UnsavedWorkError);
  if (unsaved.length < 2) return unsaved[0];
  const join = (texts: string[]) => [...new Set(texts)].join("\n");
  return new UnsavedWorkError(
    "environment",
    join(unsaved.map(({ message }) => message)),
    join(unsaved.map(({ hint }) => hint)),
  );
}
