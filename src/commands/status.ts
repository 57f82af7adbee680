import { formatPlanArgument, type PlanChoice, type PlanStore, type RepoLook, type System } from "../store/index.ts";
import { withPlanStore } from "./common/find-plan.ts";
import { findLiveRun } from "./common/other-runs.ts";
import { readPlanActivity } from "./common/plan-activity.ts";
import { buildPlanStatus, type PlanStatus } from "./common/plan-status.ts";
import { readSpecState, type SpecState } from "./common/spec-state.ts";

/** What `status --json` prints. */
export type StatusReport = PlanStatus & Pick<SpecState, "contract">;

export function readPlanStatus(system: System, choice: PlanChoice): Promise<StatusReport> {
  return withPlanStore(system, choice, (store, look) => readStatusReport(store, system.cwd, look));
}

export async function readStatusReport(store: PlanStore, cwd: string, look: RepoLook): Promise<StatusReport> {
  const snapshot = await store.readSnapshot({ look });
  const activity = await readPlanActivity(store, await findLiveRun(store));
  const status = buildPlanStatus(snapshot, store, cwd, activity);
  const { contract, unmerged, blocker, notes } = await readSpecState(store, snapshot, cwd);
  const report = { ...status, contract, warnings: [...notes, ...status.warnings] };

  // Wherever `spec` has to come first, it becomes the next command.
  const typed = formatPlanArgument(store, cwd);
  const spec = `landfall spec ${typed}`;
  if (blocker) return { ...report, done: false, warnings: [blocker, ...report.warnings], next: [spec] };
  if (status.done || (unmerged.length === 0 && !contract?.stale)) return report;
  const isPremature = (command: string) => unmerged.length > 0 && command === `landfall approve ${typed}`;
  return { ...report, next: [spec, ...status.next.filter((command) => !isPremature(command))] };
}
