import * as z from "zod";

const findingSchema = z.object({
  id: z.string(),
  /** The name of the gate that raised the finding. */
  gate: z.string(),
  /** A judge may park a matter of judgement, but never a finding that says the code does not work. */
  parkable: z.boolean(),
  state: z.enum(["open", "addressed", "parked", "deferred"]),
  text: z.string(),
  /** The fix rounds in which the finding was raised and closed. The first pass is round 0. */
  round: z.number().int().default(0),
  closedIn: z.number().int().optional(),
  /** The attempts that those rounds belong to. The first attempt is left out. */
  attempt: z.number().int().optional(),
  closedInAttempt: z.number().int().optional(),
  /** What the last review found still wrong, where it left the finding open. It is empty if no reason was given. */
  whyOpen: z.string().optional(),
  /** The implementer's case against the finding. Only the judge reads it. */
  dispute: z.string().optional(),
  /** The implementer's reason, where it said in its reply that it meant this. Only the judge reads it. */
  declared: z.string().optional(),
  /** Why the finding was parked. */
  ruling: z.string().optional(),
});

const decisionSchema = z.object({ decision: z.string(), why: z.string(), costIfWrong: z.string() });

const rulingSchema = decisionSchema.extend({
  by: z.enum(["planner", "implementer", "judge", "person", "landfall"]),
  at: z.string(),
  /** The id of the advice that the ruling passes on. Its text is in `why`. */
  advice: z.string().optional(),
});

export const ROLES = ["planner", "implementer", "reviewer", "judge", "author"] as const;

/** The models that a role can take besides its usual one. */
export const tierSchema = z.enum(["middle", "strong"]);

export const spendSchema = z.object({
  role: z.enum(ROLES),
  /** When the turn began. For a turn that was killed, this may be unknown. */
  at: z.string().optional(),
  /** This is left out for a turn on the role's usual model. */
  tier: tierSchema.optional(),
  seconds: z.number(),
  usd: z.number().nullable(),
  inputTokens: z.number().nullable(),
  outputTokens: z.number().nullable(),
});

/** What a task's record and the plan's record have in common: the turns taken, and what came of them. */
export const baseRecordSchema = z.object({
  /** Why the work waits for a person. */
  held: z.string().optional(),
  /** How many fix rounds have begun. */
  round: z.number().int().default(0),
  /** The rounds are counted afresh in each attempt: after a retry, a change to the plan or a reopening. */
  attempt: z.number().int().optional(),
  /** The reason for each turn that has failed since the last good turn. */
  failures: z.array(z.string()).default([]),
  findings: z.array(findingSchema).default([]),
  rulings: z.array(rulingSchema).default([]),
  turns: z.array(spendSchema).default([]),
  /** The seconds that each gate without an agent has taken in all, by its name. No decision depends on them. */
  gateSeconds: z.record(z.string(), z.number()).optional(),
  /** Lines that are not in the ledger yet. */
  ledger: z.array(z.string()).default([]),
  /** The record's body, which is for people. No decision depends on it. */
  log: z.string().default(""),
});

export type Finding = z.infer<typeof findingSchema>;
export type FindingState = Finding["state"];
export type Decision = z.infer<typeof decisionSchema>;
export type Ruling = z.infer<typeof rulingSchema>;
export type Spend = z.infer<typeof spendSchema>;
export type Tier = z.infer<typeof tierSchema>;
export type Role = Spend["role"];
export type BaseRecord = z.infer<typeof baseRecordSchema>;

/** Something wrong that a gate saw. It becomes a finding when it is recorded. */
export interface Fault {
  text: string;
  /** What a command printed. It may quote a secret, so it is never committed. */
  output?: string | undefined;
  /** The implementer's reason for what it did on purpose. Such a fault needs a ruling, and no fix. */
  declared?: string;
}

export type NewFinding = Fault & Pick<Finding, "gate" | "parkable">;

export const formatFinding = ({ id, text }: Finding): string => `${id}: ${text}`;

export const getLastFindingNumber = (findings: Finding[]): number =>
  Math.max(0, ...findings.map(({ id }) => Number(id.slice(1))));

export const listOpenFindings = ({ findings }: BaseRecord): Finding[] =>
  findings.filter(({ state }) => state === "open");

export const hasOpenFinding = (record: BaseRecord, gate: string): boolean =>
  listOpenFindings(record).some((finding) => finding.gate === gate);

export const wasRejectedByHook = (record: BaseRecord): boolean => hasOpenFinding(record, "pre-commit");

export interface SpendTotal {
  turns: number;
  seconds: number;
  /** The cost and the token counts are null when no turn reported them. */
  usd: number | null;
  inputTokens: number | null;
  outputTokens: number | null;
  /** How many turns reported no cost. */
  unpriced: number;
}

export const sumSpend = (turns: readonly Spend[]): SpendTotal =>
  addUpSpend(turns.map((turn) => ({ ...turn, turns: 1, unpriced: Number(turn.usd === null) })));

export function addUpSpend(parts: readonly SpendTotal[]): SpendTotal {
  const sum = (field: keyof SpendTotal) => {
    const known = parts.flatMap((part) => part[field] ?? []);
    return known.length > 0 ? known.reduce((a, b) => a + b) : null;
  };
  return {
    turns: sum("turns") ?? 0,
    seconds: sum("seconds") ?? 0,
    usd: sum("usd"),
    inputTokens: sum("inputTokens"),
    outputTokens: sum("outputTokens"),
    unpriced: sum("unpriced") ?? 0,
  };
}
