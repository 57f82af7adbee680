import { formatList, listIds, truncate, unique } from "../../lib/index.ts";
import type { Oid } from "../../platform/git/index.ts";
import type { Plan, Task } from "../plan/index.ts";
import {
  baseRecordSchema,
  type DeclaredChange,
  type EarlierWork,
  ledgerLine,
  listOpenFindings,
  type NewFinding,
  RECORD_FORMAT,
  type TaskRecord,
  taskRecordSchema,
} from "../records/index.ts";
import { listUntakenAdvice, takeAdvice } from "./advice.ts";
import { dropChangedCriteria } from "./existing-work.ts";
import { isFromReview, REVIEW, raiseFindings } from "./findings.ts";
import {
  closeUncheckedFindings,
  dropFailedResults,
  dropTestResults,
  hasPassed,
  listDueGates,
  markChecked,
} from "./gates.ts";
import { describeBindingChange } from "./impact.ts";
import { addRulings, appendLog, holdRecord, releaseHold } from "./record-updates.ts";
import type { Judgement, Replies } from "./replies.ts";
import {
  describeNewRequirements,
  listNewlyClosedQuestions,
  listOutdatedBindings,
  listOutdatedTexts,
  readRequirements,
} from "./requirements.ts";
import { applyJudgement, applyReviewReply } from "./reviews.ts";
import { listFindingsToJudge, routeFindings, startRound, startRoundOrHold, type TaskPolicy } from "./rounds.ts";
import type { Snapshot } from "./snapshot.ts";
import { extendSummary, listCarriedSummaries, MAX_SUMMARY_LENGTH } from "./summaries.ts";

export function createTaskRecord(plan: Plan, task: Task, kind: TaskRecord["kind"], tip: Oid): TaskRecord {
  const identity = { format: RECORD_FORMAT, plan: plan.path, task: task.id, title: task.title, kind, generation: 1 };
  const requirements = readRequirements(plan, task);
  return taskRecordSchema.parse({ ...identity, stage: "implement", base: tip, head: tip, requirements });
}

/** Creates the record that a task starts with, and gives it any advice that was waiting. */
export const beginTaskRecord = (snapshot: Snapshot, task: Task, kind: TaskRecord["kind"]): TaskRecord =>
  takeAdvice(continueHistory(snapshot, task, kind), listUntakenAdvice(snapshot, task.id));

/** A rework keeps what the earlier generations learnt, proved and spent. */
function continueHistory(snapshot: Snapshot, task: Task, kind: TaskRecord["kind"]): TaskRecord {
  const { plan, tip, landed, record } = snapshot;
  const fresh = createTaskRecord(plan, task, kind, tip);
  const earlier = landed.get(task.id);
  if (earlier) {
    const { generation, rulings, turns, log, interfaces, proofs, bareTests } = earlier;
    const notes = [
      ...describeNewRequirements(plan, earlier.requirements, fresh.requirements),
      ...describeBindingChange(plan, earlier),
    ];
    const earlierBindings = listOutdatedBindings(plan, earlier);
    const findings = earlier.findings.filter((finding) => isFromReview(finding) && finding.state !== "open");
    const carried = { generation: generation + 1, findings, rulings, turns, log, interfaces, proofs, bareTests, notes };
    const history = { earlierTexts: listOutdatedTexts(task, earlier), earlierSummaries: listCarriedSummaries(earlier) };
    const past = { attempt: (earlier.attempt ?? 1) + 1, earlierWork: listLandedWork(earlier) };
    return appendLog(
      { ...fresh, ...carried, ...history, ...past, earlierBindings, gateSeconds: earlier.gateSeconds },
      "Reopened.",
      ...notes,
    );
  }

  const byHand = record?.unfinished.find((entry) => entry.task === task.id);
  if (!byHand) return appendLog(fresh, "Started.");
  const continued = appendLog({ ...fresh, ...baseRecordSchema.parse(byHand) }, "Continued from a run by hand.");
  const notes = ["Most of this task is in the code already. An earlier run left it in a fix round."];
  return byHand.round > 0 ? startRound({ ...continued, notes }) : continued;
}

/** Lists what each of a task's generations has landed, oldest first. */
export function listLandedWork(record: TaskRecord): EarlierWork[] {
  const { stage, generation, base, head, requirements, earlierWork = [] } = record;
  if (stage !== "complete" || (base === head && record.proofs.length === 0)) return earlierWork;
  const proofs = record.proofs.flatMap((proof) => {
    return requirements.criteria.filter(({ id }) => id === proof.id).map(({ words }) => ({ ...proof, words }));
  });
  return [...earlierWork, { generation, base, head, proofs }];
}

/** When the plan changes under work in progress, or a question is answered, the task starts its rounds again. */
export function amendTaskRecord(record: TaskRecord, plan: Plan, task: Task): TaskRecord {
  const requirements = readRequirements(plan, task, record);
  const gone = record.requirements.criteria.filter(({ id }) => !task.criteria.includes(id));
  const answered = listNewlyClosedQuestions(record.requirements, requirements);
  const notes = [
    ...describeNewRequirements(plan, record.requirements, requirements),
    ...describeBindingChange(plan, record),
    ...gone.map(({ id }) => `${id} is no longer part of this task.`),
    ...answered.map((id) => `${id} is no longer open.`),
  ];
  const existing = dropChangedCriteria(record, requirements);
  const earlierBindings = unique([...record.earlierBindings, ...listOutdatedBindings(plan, record)]);
  const restarted = { ...closeUncheckedFindings(restartRounds(record)), reviewed: undefined, title: task.title };
  const amended = { ...restarted, requirements, existing, earlierBindings, notes: unique([...record.notes, ...notes]) };
  return appendLog({ ...amended, earlierTexts: listOutdatedTexts(task, record) }, "The plan changed.", ...notes);
}

/** Advice sends a task back to its implementer within the present round. It lifts a hold, as a retry does. */
export function steerTaskRecord(snapshot: Snapshot, record: TaskRecord): TaskRecord {
  const told = takeAdvice(record, listUntakenAdvice(snapshot, record.task));
  if (record.held !== undefined) return restartRounds(told);
  // A reviewer's or a judge's failed tries are not the implementer's.
  return { ...dropDisputes(told), stage: "implement", failures: record.stage === "implement" ? record.failures : [] };
}

/** Sends the task back to its implementer, with all of its tries and rounds. */
export function restartRounds(record: TaskRecord): TaskRecord {
  const isUntouched = record.stage === "implement" && record.round === 0 && Object.keys(record.results).length === 0;
  const attempt = isUntouched ? record.attempt : (record.attempt ?? 1) + 1;
  const restarted = { stage: "implement" as const, round: 0, attempt, fixing: undefined, results: {} };
  return { ...dropDisputes(releaseHold(record)), ...restarted };
}

function dropDisputes(record: TaskRecord): TaskRecord {
  return { ...record, findings: record.findings.map((finding) => ({ ...finding, dispute: undefined })) };
}

/** New work is a draft until it has been checked for conflict markers and secrets, and by the pre-commit hook. */
export function setWork(record: TaskRecord, head: Oid): TaskRecord {
  const parents = listWorkParents(record);
  return { ...record, head, draftOn: parents.includes(head) ? undefined : parents };
}

export const listWorkParents = ({ draftOn, head }: TaskRecord): Oid[] => draftOn ?? [head];

export function applyImplementerReply(
  record: TaskRecord,
  reply: Replies["implementer"],
  at: string,
  policy: TaskPolicy,
): TaskRecord {
  const findings = record.findings.map((finding) => {
    const dispute = reply.disputes.find((candidate) => candidate.finding === finding.id);
    return dispute && finding.state === "open" && finding.parkable ? { ...finding, dispute: dispute.why } : finding;
  });
  const summary = truncate(reply.summary, MAX_SUMMARY_LENGTH);
  const next: TaskRecord = {
    ...dropFailedResults(record),
    stage: "gates",
    hasNewAdvice: undefined,
    wasIdle: record.reviewed === record.head || undefined,
    failures: [],
    findings,
    declaredChanges: addDeclarations(record.declaredChanges, reply.declaredChanges),
    summary: reply.status === "stop" ? record.summary : extendSummary(record, summary),
    interfaces: truncate(reply.interfaces, MAX_SUMMARY_LENGTH) || record.interfaces,
  };
  const logged = appendLog(next, `Implementer: ${summary || reply.status}`);
  const reported = addRulings(logged, "implementer", at, reply.rulings);
  if (reply.status === "stop") return holdRecord(reported, `The implementer stopped: ${summary}`);
  return routeFindings(reported, policy);
}

/** A declaration counts only with a reason, and stands for the rest of the task. */
function addDeclarations(earlier: DeclaredChange[], added: DeclaredChange[]): DeclaredChange[] {
  const reasoned = added.filter(({ why }) => why.trim() !== "");
  return [...new Map([...earlier, ...reasoned].map((change) => [change.subject, change])).values()];
}

/** Someone else's commits are new work like any other, and lift a hold. */
export function applyAdoption(record: TaskRecord, base: Oid): TaskRecord & { draftOn: Oid[] } {
  const draftOn = unique([...listWorkParents(record), ...(base === record.base ? [] : [base])]);
  const next = { ...dropDisputes(releaseHold(record)), stage: "gates" as const, base, draftOn };
  return appendLog(next, "Someone committed to the task's branch.");
}

/** Ends a run of the gates that need no agent. The work stops being a draft once it is fit to be in history. */
export function applyVerification(record: TaskRecord, policy: TaskPolicy): TaskRecord {
  const isFit = policy.gates.every((gate) => !gate.guardsHistory || hasPassed(record, gate));
  const checked = { ...record, draftOn: isFit ? undefined : record.draftOn };
  // A gate that is still to run may find the same again, and such a finding keeps its id and its dispute.
  if (listDueGates(checked, policy.gates).some(({ step }) => step !== "review")) return checked;
  const next = closeUncheckedFindings(checked);
  const works = listOpenFindings(next).every(({ parkable }) => parkable);
  return routeFindings(works ? appendLog(next, "The tests pass.") : next, policy);
}

export function applyTaskReview(record: TaskRecord, reply: Replies["reviewer"], policy: TaskPolicy): TaskRecord {
  return keepReview(applyReviewReply(record, reply), policy);
}

/** Lets what the reviewer last said stand for the present content. */
export function keepReview(record: TaskRecord, policy: TaskPolicy): TaskRecord {
  return routeFindings(markChecked({ ...record, reviewed: record.head, reviewedOn: record.base }, [REVIEW]), policy);
}

export function applyTaskJudgement(record: TaskRecord, reply: Judgement, at: string, policy: TaskPolicy): TaskRecord {
  const judged = applyJudgement(record, listFindingsToJudge(record), reply, at);
  return judged.held === undefined ? routeFindings(judged, policy) : judged;
}

export interface FailedMerge {
  /** The automatic merge, with any conflict markers, and the parent's commit that it takes in. */
  merge: Oid;
  tip: Oid;
  findings: NewFinding[];
  conflicted: boolean;
  /** False when the parent's code is what the task was already tested with, so that the failure is the task's own. */
  parentMoved: boolean;
}

/** Each new conflict or red merge gets one turn that is not a round. */
export function applyFailedMerge(record: TaskRecord, failed: FailedMerge, policy: TaskPolicy): TaskRecord {
  const merged: TaskRecord = {
    ...raiseFindings(appendLog(record, "The merge with the parent failed."), failed.findings),
    head: failed.merge,
    base: failed.tip,
    standsOn: [],
    draftOn: failed.conflicted ? [record.head, failed.tip] : undefined,
  };
  const next = failed.conflicted ? merged : requireWholeSuite(merged);
  // A fix round that has yet to be played takes these findings too.
  if (record.stage === "implement")
    return { ...next, fixing: record.fixing && { findings: listIds(listOpenFindings(next)) } };
  return failed.parentMoved ? { ...next, stage: "implement" } : startRoundOrHold(next, policy);
}

export const requireWholeSuite = (record: TaskRecord): TaskRecord =>
  record.ownTestsOnly ? { ...dropTestResults(record), needsSuite: true, ownTestsOnly: undefined } : record;

export function completeTaskRecord(record: TaskRecord, earlier: TaskRecord | undefined): TaskRecord {
  const wasParkedBefore = (id: string) => earlier?.findings.some((old) => old.id === id && isFromReview(old));
  const parked = record.findings.filter(({ id, state }) => state === "parked" && !wasParkedBefore(id)).length;
  const left = record.untracked ? [`Left untracked: ${formatList(record.untracked.paths, 20)}.`] : [];
  const lastLine = ledgerLine.complete(record.base, record.head, parked);
  return settleTaskRecord(appendLog(record, ...left, "Landed."), "complete", lastLine);
}

/** Drops what only work in progress needs, and leaves the record as the parent keeps it. */
export function settleTaskRecord(record: TaskRecord, stage: "complete" | "skipped", lastLine: string): TaskRecord {
  const unset = { conversation: undefined, fixing: undefined, draftOn: undefined, untracked: undefined };
  const unqueued = {
    standsOn: [],
    reviewedOn: undefined,
    ownTestsOnly: undefined,
    needsSuite: undefined,
    testIds: undefined,
  };
  const emptied = { notes: [], results: {}, earlierBindings: [], earlierTexts: [], declaredChanges: [] };
  return {
    ...releaseHold(record),
    hasNewAdvice: undefined,
    ...unset,
    ...unqueued,
    ...emptied,
    stage,
    ledger: [...record.ledger, lastLine],
  };
}

export function addAskedQuestions(record: TaskRecord, ids: string[]): TaskRecord {
  const requirements = { ...record.requirements, open: [...record.requirements.open, ...ids] };
  return appendLog({ ...record, requirements, questions: [...record.questions, ...ids] }, `Asked ${ids.join(", ")}.`);
}
