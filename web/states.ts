import { nameTaskState } from "../src/lib/format.ts";
import type { Overview, Status, Task } from "./api.ts";

/** The states are in the order of the progress bar. A state is never shown by its colour alone. */
export const SIGNS: Record<string, string> = {
  landed: "✓",
  skipped: "–",
  started: "●",
  paused: "‖",
  interrupted: "✕",
  held: "!",
  stale: "↻",
  ready: "○",
  waiting: "◌",
} satisfies Record<Task["state"] | "paused" | "interrupted", string>;

/** Names a task's state as the page shows it. The name is also its tone. */
export function nameState({ id, state }: Task, { status, interrupted }: Pick<Overview, "status" | "interrupted">) {
  return state === "started" && interrupted.includes(id) ? "interrupted" : nameTaskState(state, status.running);
}

/** Lists the steps under way on a task, with the merge queue's last. */
export function listTaskSteps({ working }: Status, id: string): Status["working"] {
  const own = working.filter(({ tasks }) => tasks.includes(id));
  return own.toSorted((a, b) => Number(a.step === "suite") - Number(b.step === "suite"));
}
