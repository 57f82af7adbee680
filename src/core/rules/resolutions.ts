import { LandfallError } from "../../lib/index.ts";
import {
  type BaseRecord,
  type Finding,
  ledgerLine,
  listOpenFindings,
  type PlanRecord,
  type Ruling,
  type TaskRecord,
} from "../records/index.ts";
import { attributeFaults, closeFindings, formatFindings, REVIEW, raiseFindings } from "./findings.ts";
import { markReviewed, startFinish } from "./finish.ts";
import { type GateRule, markChecked } from "./gates.ts";
import { addRulings, releaseHold } from "./record-updates.ts";
import { deriveNextStep } from "./rounds.ts";
import type { ReadySnapshot, ResolveChoice } from "./snapshot.ts";
import { restartRounds, settleTaskRecord } from "./transitions.ts";

/** A person's decision, and when they made it. */
export interface Resolution {
  choice: ResolveChoice;
  note: string | undefined;
  at: string;
}

const RULINGS = {
  accept: { decision: "Accept it as it is", costIfWrong: "what was found stays in the code" },
  retry: { decision: "Try it again", costIfWrong: "more turns are paid for" },
  skip: { decision: "Skip it", costIfWrong: "its dependants go on without it" },
  byHand: { decision: "It was done by hand", costIfWrong: "the work is missing" },
};

const NO_NOTE = "no reason was given";

export const hasNote = ({ why }: Ruling): boolean => why !== NO_NOTE;

/** A retry without a note decides nothing about the work. */
export const isPlainRetry = (ruling: Ruling): boolean => ruling.decision === RULINGS.retry.decision && !hasNote(ruling);

/** An acceptance parks the open findings with its note, so that note tells them from those that a judge has parked. */
export const isAccepted = ({ rulings }: BaseRecord, { state, ruling }: Finding): boolean =>
  state === "parked" && rulings.some(({ decision, why }) => decision === RULINGS.accept.decision && why === ruling);

const quoteNote = ({ note }: Resolution) => (note === undefined ? [] : [`The plan's owner says: ${note}`]);

function addOwnerRuling<T extends BaseRecord>(
  record: T,
  { choice, note, at }: Resolution,
  ruling = RULINGS[choice],
): T {
  return addRulings(releaseHold(record), "person", at, [{ ...ruling, why: note ?? NO_NOTE }]);
}

function refuseRed(what: string, cause: string): never {
  const hint = "Fix it in `landfall open`, or use --retry --note to steer the implementer.";
  throw new LandfallError("input", `--accept overrides review findings, never a failing test. ${what}: ${cause}`, hint);
}

/** The work is verified once more. The review is waived only if the task was held at the review. */
export function acceptTask(record: TaskRecord, resolution: Resolution, gates: readonly GateRule[]): TaskRecord {
  const blocking = listOpenFindings(record).filter(({ parkable }) => !parkable);
  if (blocking.length > 0) refuseRed(`${record.task} has these open`, formatFindings(blocking));
  const isWaived = deriveNextStep(record, gates) === "review";
  const reviewed = isWaived ? record.head : record.reviewed;
  const parked = closeFindings(record, () => true, resolution.note ?? NO_NOTE);
  const unchecked: TaskRecord = {
    ...parked,
    stage: "gates",
    hasNewAdvice: undefined,
    results: {},
    reviewed,
    ...(isWaived && { reviewWaived: true, reviewedOn: record.base }),
  };
  return addOwnerRuling(markChecked(unchecked, reviewed === record.head ? [REVIEW] : []), resolution);
}

export function completeByHand(record: TaskRecord, resolution: Resolution): TaskRecord {
  const lastLine = ledgerLine.completeByHand("done by a person");
  return settleTaskRecord(addOwnerRuling(record, resolution, RULINGS.byHand), "complete", lastLine);
}

/** If only the agent's turns failed, the same step is tried again. Otherwise the task goes back to its implementer. */
export function retryTask(record: TaskRecord, resolution: Resolution): TaskRecord {
  const onlyFailedTurns = record.failures.length > 0 && resolution.note === undefined;
  const notes = [...record.notes, ...quoteNote(resolution)];
  // A note may change the verdict on code that stays as it is.
  const reviewed = resolution.note === undefined ? record.reviewed : undefined;
  return addOwnerRuling({ ...(onlyFailedTurns ? record : restartRounds(record)), notes, reviewed }, resolution);
}

/** Reopening a landed task without a note overrules every finding that was parked in it. */
export function reopenParkedFindings(record: TaskRecord): TaskRecord {
  const reopened = {
    state: "open",
    closedIn: undefined,
    closedInAttempt: undefined,
    ruling: undefined,
    dispute: undefined,
  } as const;
  const findings = record.findings.map((old) => (old.state === "parked" ? { ...old, ...reopened } : old));
  return { ...record, findings };
}

/** A skipped task keeps its branch. None of its work lands, so its requirements and proofs stay as they were. */
export function skipTask(record: TaskRecord, earlier: TaskRecord | undefined, resolution: Resolution): TaskRecord {
  const { requirements = record.requirements, proofs = [], bareTests = [] } = earlier ?? {};
  const kept = { requirements, proofs, bareTests };
  const ledger = record.ledger.filter((entry) => !ledgerLine.isRound(entry));
  return settleTaskRecord(addOwnerRuling({ ...record, ...kept, ledger }, resolution), "skipped", ledgerLine.skipped);
}

export function applyFinishResolution(snapshot: ReadySnapshot, resolution: Resolution): PlanRecord {
  const { choice, note } = resolution;
  const record = startFinish(snapshot);
  const { finish } = record;
  if (choice === "skip") {
    throw new LandfallError("input", "The whole-branch review cannot be skipped.", "Use --accept or --retry.");
  }
  if (choice === "retry") {
    const faults = quoteNote(resolution).map((text) => ({ text }));
    const asked = raiseFindings(record, attributeFaults(REVIEW, faults));
    // With a note there is something to fix already, and the fresh test runs again after that.
    const fresh = note === undefined ? undefined : record.fresh;
    return addOwnerRuling({ ...asked, finish: { ...finish, wave: undefined }, fresh }, resolution);
  }
  if (record.fresh?.failure) refuseRed("In a fresh worktree", record.fresh.failure);
  // Only a review that failed is waived. A commit that was added during the hold still gets a review.
  const waived = finish.reviewDue ? markReviewed(finish, snapshot) : finish;
  const parked = closeFindings(record, ({ parkable }) => parkable, note ?? NO_NOTE);
  return addOwnerRuling({ ...parked, finish: waived }, resolution);
}
