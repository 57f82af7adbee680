import { listUntakenAdvice } from "./advice.ts";
import { isAbandoned } from "./merge-queue.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Step, StepKind } from "./steps.ts";

/** The steps that are in vain on top of a dependency that will not land. */
const ON_FOOTING: readonly StepKind[] = ["implement", "verify", "prove", "review"];
/** A task's other steps run no agent and no test, and are soon over. */
const STOPPABLE: readonly StepKind[] = [...ON_FOOTING, "judge", "send-back"];

/** Whether a step that is under way should be stopped, since its result is no longer wanted. */
export function isOvertaken(snapshot: Snapshot, { kind, task, batch }: Step): boolean {
  if (kind === "suite") return isAbandoned(snapshot, batch);
  if (!task || !STOPPABLE.includes(kind)) return false;
  const { branches, landed } = snapshot;
  const isSkipped = (id: string) => !branches.has(id) && landed.get(id)?.stage === "skipped";
  const below = ON_FOOTING.includes(kind) ? (branches.get(task.id)?.record.standsOn ?? []) : [];
  return (
    [task.id, ...below.map((other) => other.task)].some(isSkipped) || listUntakenAdvice(snapshot, task.id).length > 0
  );
}
