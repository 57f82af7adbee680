import type { Snapshot } from "../snapshot.ts";

/** Whether HTTP work has landed whose example requests are not written yet. */
export function needsRequests(_snapshot: Snapshot, _key: string): boolean {
  return false;
}
