const SLOWDOWN = 1.5;
/** A quiet pull request is looked at this many times less often than a busy one, at most. */
const MAX_SLOWDOWN = 10;

export interface PollHistory {
  /** How many polls in a row have found nothing to do, or have failed. */
  quietPolls: number;
  /** How long the forge has asked to be left alone. */
  retryDelayMs?: number | undefined;
}

export function choosePauseMs(intervalMs: number, { quietPolls, retryDelayMs = 0 }: PollHistory): number {
  return Math.max(retryDelayMs, Math.round(intervalMs * Math.min(SLOWDOWN ** quietPolls, MAX_SLOWDOWN)));
}
