import { needsStrongModel } from "../plan/index.ts";
import type { Role, Spend, TaskRecord, Tier } from "../records/index.ts";
import type { TaskInProgress } from "./snapshot.ts";

/** The roles that take a routine task's turns on the middle model. */
export const ECONOMY_ROLES = ["implementer", "reviewer"] as const satisfies Role[];

export interface TierPolicy {
  economy: boolean;
  rounds: number;
}

/** Chooses the model for a turn on a task. Undefined stands for the role's usual one. */
export function chooseTier(
  role: (typeof ECONOMY_ROLES)[number],
  { snapshot, task, branch: { record } }: TaskInProgress,
  { economy, rounds }: TierPolicy,
): Tier | undefined {
  if (role === "implementer" && record.round > 0 && record.round > rounds - 2) return "strong";
  // The review of a plan's only task stands in for the whole-branch review.
  if (role === "reviewer" && snapshot.plan.tasks.length === 1) return undefined;
  const isRoutine = record.kind === "task" && !needsStrongModel(task);
  return economy && isRoutine && !hasMovedUp(role, record) ? "middle" : undefined;
}

/** Any setback moves a task up, and it stays there even when its rounds start again. */
function hasMovedUp(role: Role, record: TaskRecord): boolean {
  const { generation, round, failures, findings } = record;
  const wasSentBack = generation > 1 || round > 0 || findings.some(({ state }) => state !== "deferred");
  return wasSentBack || failures.length > 0 || listKnownTurns(role, record).some(({ tier }) => tier !== "middle");
}

/** A killed turn whose start is not on record has no known tier either. */
const listKnownTurns = (role: Role, { turns }: TaskRecord): Spend[] =>
  turns.filter((turn) => turn.role === role && turn.at !== undefined);

/**
 * Finds the conversation for the implementer to continue. The last fix rounds start a new one, unless the turn only
 * passes on advice. So does a move to a stronger model, since a conversation may keep the model that it began with.
 */
export function findConversation(record: TaskRecord, tier: Tier | undefined): TaskRecord["conversation"] {
  const last = listKnownTurns("implementer", record).at(-1);
  const movesUp = tier !== "middle" && last?.tier === "middle";
  const isSteered = record.hasNewAdvice && last?.tier === "strong";
  return (tier === "strong" && !isSteered) || movesUp ? undefined : record.conversation;
}
