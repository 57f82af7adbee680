import {
  type BaseRecord,
  type Fault,
  type Finding,
  type FindingState,
  formatFinding,
  getLastFindingNumber,
  ledgerLine,
  listOpenFindings,
  type NewFinding,
} from "../records/index.ts";
import { appendLog } from "./record-updates.ts";

/** What a finding records of the gate that raised it. */
interface FindingSource {
  name: string;
  parkable: boolean;
}

type FindingFilter = (finding: Finding) => boolean;

/** The reviewer, of one task or of the whole branch. */
export const REVIEW: FindingSource = { name: "review", parkable: true };

export const isFromReview = ({ gate }: Finding): boolean => gate === REVIEW.name;

export const listOpenReviewFindings = (record: BaseRecord): Finding[] => listOpenFindings(record).filter(isFromReview);

export const formatFindings = (findings: Finding[]): string => findings.map(formatFinding).join(" ");

export const attributeFaults = <T extends Fault>({ name, parkable }: FindingSource, faults: readonly T[]) =>
  faults.map((fault) => ({ ...fault, gate: name, parkable }));

export function raiseFindings<T extends BaseRecord>(record: T, found: NewFinding[], state: FindingState = "open"): T {
  const { round, attempt } = record;
  let last = getLastFindingNumber(record.findings);
  const raised = found.map(({ gate, parkable, text, declared }) => {
    return {
      id: `F${++last}`,
      gate,
      parkable,
      state,
      text,
      round,
      ...(attempt && { attempt }),
      ...(declared && { declared }),
    };
  });
  const lines = raised.map(({ id, text }) => `${id}${state === "deferred" ? " (minor)" : ""}: ${text}`);
  return appendLog({ ...record, findings: [...record.findings, ...raised] }, ...lines);
}

/** Closes the chosen open findings: as parked if there is a ruling, and otherwise as addressed. */
export function closeFindings<T extends BaseRecord>(record: T, isChosen: FindingFilter, ruling?: string): T {
  const state: FindingState = ruling === undefined ? "addressed" : "parked";
  const closing = listOpenFindings(record).filter(isChosen);
  const closed = { state, ruling, whyOpen: undefined, closedIn: record.round, closedInAttempt: record.attempt };
  const findings = record.findings.map((finding) => (closing.includes(finding) ? { ...finding, ...closed } : finding));
  const parked = ruling === undefined ? [] : closing.map(({ text }) => ledgerLine.parked(text, ruling));
  const lines = closing.map(({ id }) => `${id} is ${state}.`);
  return appendLog({ ...record, findings, ledger: [...record.ledger, ...parked] }, ...lines);
}
