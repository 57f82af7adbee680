import type { Detail } from "../api.ts";

type Finding = Detail["findings"][number];

/** The whole branch has no attempts, and no rounds either. */
type Attempts = Detail["attempts"];

function nameRound(round: number, attempt: number, attempts: number): string {
  const name = round > 0 ? `fix round ${round}` : "the first pass";
  return attempts > 1 ? `${name} of attempt ${attempt}` : name;
}

export const nameOpeningRound = ({ round, attempt = 1 }: Finding, attempts: Attempts): string =>
  attempts === null ? "the whole branch" : nameRound(round, attempt, attempts);

export const nameClosingRound = ({ closedIn, closedInAttempt = 1 }: Finding, attempts: Attempts) =>
  attempts === null || closedIn === undefined ? undefined : nameRound(closedIn, closedInAttempt, attempts);
