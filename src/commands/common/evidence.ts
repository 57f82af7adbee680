import {
  findTaskRecord,
  hasResult,
  isOutdated,
  listLandedWork,
  listProvenCriteria,
  listUncoveredChanges,
  type Snapshot,
} from "../../core/rules/index.ts";

export type TaskEvidence = ReturnType<typeof describeEvidence>;

/** Sorts a task's proofs into those about the plan's present words, and those of the work that it landed before. */
export function describeEvidence(snapshot: Snapshot, id: string | undefined) {
  const { plan, landed } = snapshot;
  const task = plan.tasks.find((candidate) => candidate.id === id);
  const record = id === undefined ? undefined : findTaskRecord(snapshot, id);
  if (!record) return { proofs: [], mutants: [], earlierWork: [] };
  const proven = listProvenCriteria(plan, landed);
  const isProven = (id: string) => proven.has(id) && listUncoveredChanges(plan, id, proven.get(id)).length === 0;
  const isSettled = record.stage === "complete" || record.stage === "skipped";
  // A record in progress carries its old results along, until each gate has run on the work as it is now.
  const hasRun = (gate: string) => !isSettled && hasResult(record, gate) && !(task && isOutdated(plan, task, record));
  const proofs = record.proofs.filter(({ id }) => hasRun("red-first") || isProven(id));

  const isCurrent = record.stage === "complete" && proofs.length === record.proofs.length;
  const earlierWork = isCurrent ? (record.earlierWork ?? []) : listLandedWork(record);
  const mutants = record.stage === "complete" || hasRun("mutants") ? (record.mutants?.tried ?? []) : [];
  return { proofs, mutants, earlierWork };
}
