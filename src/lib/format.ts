// The terminal and the page both use these, so that they word a value in the same way.

export function formatDuration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole}s`;
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes}m ${whole % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export const formatDollars = (usd: number): string => `$${usd.toFixed(2)}`;

/** Names who made a ruling, as it reads after "by". */
export const formatRulingAuthor = (by: string): string =>
  ({ landfall: "Landfall", person: "a person" })[by] ?? `the ${by}`;

/** With no run, nobody is at work on a task that has been started. */
export const nameTaskState = (state: string, running: number | null): string =>
  state === "started" && running === null ? "paused" : state;

/** Says what a task's work rests on, while that has yet to land. */
export const formatFooting = (standsOn: readonly string[]): string => `started ahead, on ${standsOn.join(", ")}`;

type MutantCount = { caught: number; tried: number };

type Proof = { red: string | null; mutants?: MutantCount | null | undefined };

/** Says how well a criterion is proven, as in "red shown" and "caught 2 of 3 mutants". */
export const listProofNotes = ({ red, mutants }: Proof): string[] =>
  [red ?? [], mutants ? formatMutantCount(mutants) : []].flat();

export const formatMutantCount = ({ caught, tried }: MutantCount): string =>
  `caught ${caught} of ${tried} ${tried === 1 ? "mutant" : "mutants"}`;
