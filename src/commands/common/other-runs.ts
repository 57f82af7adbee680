import { findLockHolder } from "../../platform/process/index.ts";
import type { JournalEntry } from "../../run/index.ts";
import { locateLock, locateWatchLock, type PlanStore } from "../../store/index.ts";

/** The run that holds a plan now, as another process sees it. */
export interface LiveRun {
  pid: number;
  /** When the run began, in epoch milliseconds. */
  since: number;
}

export const findLiveRun = ({ repo, location }: PlanStore) => findLockHolder(locateLock(repo, location.name));

export const findLiveWatch = ({ repo, location }: PlanStore) => findLockHolder(locateWatchLock(repo, location.name));

export type LiveCommand = "run" | "watch";

/** Finds the run's latest wait for a rate or usage limit. That wait may be over. */
export function findLastWait(journal: readonly JournalEntry[], { since }: LiveRun) {
  const wait = journal.findLast(({ until, at }) => until !== undefined && Date.parse(at) >= since);
  return wait?.until === undefined ? null : { text: wait.text, until: wait.until };
}
