import { type Fault, type Finding, hashContent, hasOpenFinding, type TaskRecord } from "../records/index.ts";
import { attributeFaults, closeFindings, isFromReview, REVIEW, raiseFindings } from "./findings.ts";

/** What the rules know of a gate. The gates themselves, with their checks, are in run/gates. */
export interface GateRule {
  /** The name is stored in records, so changing it needs a migration. */
  name: string;
  /** The gates that have to pass first. Gates that do not need each other run side by side. */
  needs: readonly GateRule[];
  /** The step that runs the gate. Those of "verify" are the quick gates, after which others may build on the work. */
  step: "verify" | "prove" | "review";
  /** Whether the gate runs again on the work's merge with the parent, just before that lands. */
  runsOn: "work" | "work and merge";
  /** Whether a judge may park the gate's findings. */
  parkable: boolean;
  /** Work that has not passed this gate is a draft, and stays out of history. */
  guardsHistory?: true;
}

/** Whether the gate has run on the task's present content. */
export const hasResult = (record: TaskRecord, gate: string): boolean => record.results[gate] === hashContent(record);

export const hasPassed = (record: TaskRecord, gate: GateRule): boolean =>
  haveAllPassed(record, hashContent(record), [gate]);

/** A gate has passed only if the gates that it needs have passed too. */
function haveAllPassed(record: TaskRecord, content: string, gates: readonly GateRule[]): boolean {
  return gates.every(
    ({ name, needs }) =>
      record.results[name] === content && !hasOpenFinding(record, name) && haveAllPassed(record, content, needs),
  );
}

/** The gates that have no result for the task's present content, and that can run now. */
export function listDueGates<Gate extends GateRule>(record: TaskRecord, gates: readonly Gate[]): Gate[] {
  const content = hashContent(record);
  return gates.filter(({ name, needs }) => record.results[name] !== content && haveAllPassed(record, content, needs));
}

/** Gives the gates a result for the present content, whether they have run or are waived. */
export function markChecked(record: TaskRecord, gates: readonly Pick<GateRule, "name">[]): TaskRecord {
  const content = hashContent(record);
  const results = Object.fromEntries(gates.map(({ name }) => [name, content]));
  return { ...record, results: { ...record.results, ...results } };
}

/** A gate's open findings are the faults of its last run. A fault that comes back keeps its id, and stays parked. */
export function recordGateResult(record: TaskRecord, gate: GateRule, faults: readonly Fault[]): TaskRecord {
  const isFault = (finding: Finding, { text }: Fault) => finding.gate === gate.name && finding.text === text;
  const isGone = (finding: Finding) => finding.gate === gate.name && !faults.some((fault) => isFault(finding, fault));
  const closed = closeFindings(record, isGone);
  const known = closed.findings.filter(({ state }) => state !== "addressed");
  const unseen = faults.filter((fault) => !known.some((finding) => isFault(finding, fault)));
  return markChecked(raiseFindings(closed, attributeFaults(gate, unseen)), [gate]);
}

/** Closes the findings that are about earlier content. Only a reviewer closes a reviewer's findings. */
export const closeUncheckedFindings = (record: TaskRecord): TaskRecord =>
  closeFindings(record, (finding) => !isFromReview(finding) && !hasResult(record, finding.gate));

/** Makes every gate but the review run again. */
export function dropTestResults(record: TaskRecord): TaskRecord {
  const kept = Object.entries(record.results).filter(([gate]) => gate === REVIEW.name);
  return { ...record, results: Object.fromEntries(kept) };
}

/** A gate that failed runs again even on the same content, because the cause may have been outside the code. */
export function dropFailedResults(record: TaskRecord): TaskRecord {
  const kept = Object.entries(record.results).filter(([gate]) => !hasOpenFinding(record, gate));
  return { ...record, results: Object.fromEntries(kept) };
}
