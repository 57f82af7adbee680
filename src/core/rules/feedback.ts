import { formatBullets, shortHash, toOneLine, truncate } from "../../lib/index.ts";
import { type FeedbackEntry, getChangeId, listOpenFindings, type TaskRecord } from "../records/index.ts";
import { attributeFaults, closeFindings, REVIEW, raiseFindings } from "./findings.ts";
import { markChecked } from "./gates.ts";
import { appendLog } from "./record-updates.ts";
import type { ChangeReply } from "./replies.ts";
import type { TaskPolicy } from "./rounds.ts";
import { listTaskRecords, type Snapshot, type TaskBranch } from "./snapshot.ts";
import { createExtraTask } from "./task-status.ts";
import { applyImplementerReply, beginTaskRecord, listWorkParents } from "./transitions.ts";

// A change is a task that the plan does not have. Its findings are feedback on finished work: what a person typed, a
// comment on the pull request, or a check that failed there.

/** One piece of feedback, as an implementer is to get it. */
export interface FeedbackRequest extends Pick<FeedbackEntry, "key" | "pull" | "about"> {
  text: string;
  /** The log of a failed check. It may quote a secret, so it is never committed. */
  output?: string | undefined;
}

export type TakenFeedback = FeedbackEntry & { record: TaskRecord };

const MAX_ANSWER_LENGTH = 4000;
const MAX_TITLE_LENGTH = 72;

/** A key is unique only within its pull request. */
export const isSameFeedback = (a: FeedbackEntry, b: FeedbackEntry): boolean => a.key === b.key && a.pull === b.pull;

/** Lists the feedback that some task has taken up, whether or not that task has landed. */
export const listTakenFeedback = (snapshot: Snapshot): TakenFeedback[] =>
  listTaskRecords(snapshot).flatMap((record) => record.feedback.map((entry) => ({ ...entry, record })));

export function beginChangeRecord(snapshot: Snapshot, title: string, requests: readonly FeedbackRequest[]): TaskRecord {
  const task = createExtraTask(nameChange(snapshot, requests), formatTitle(title));
  const record = raiseFindings(beginTaskRecord(snapshot, task, "change"), attributeFaults(REVIEW, requests));
  const feedback = requests.map(({ key, pull, about }, at) => ({ key, pull, about, finding: record.findings[at]?.id }));
  return { ...record, feedback };
}

const formatTitle = (text: string) => truncate(toOneLine(text), MAX_TITLE_LENGTH);

/** Two clones give one name to the same feedback, and never to different feedback. */
function nameChange({ landed, branches }: Snapshot, requests: readonly FeedbackRequest[]): string {
  for (let salt = 0; ; salt++) {
    const id = getChangeId(shortHash([salt, requests.map(({ key, pull }) => [key, pull])]));
    if (!landed.has(id) && !branches.has(id)) return id;
  }
}

/** Whether these landed tasks have taken up all of a change's feedback. */
export const isAnsweredBy = ({ kind, feedback }: TaskRecord, landed: readonly TaskRecord[]): boolean =>
  kind === "change" && feedback.length > 0 && feedback.every((entry) => isTakenBy(entry, landed));

const isTakenBy = (entry: FeedbackEntry, records: readonly TaskRecord[]) =>
  records.some(({ stage, feedback }) => stage === "complete" && feedback.some((other) => isSameFeedback(other, entry)));

/** Finds a change in progress, some of whose feedback a landed task has answered. */
export function findDuplicateChange({ branches, landed }: Snapshot): TaskBranch | undefined {
  const records = [...landed.values()];
  const changes = [...branches.values()].filter(({ record, edited }) => record.kind === "change" && !edited);
  return changes.find(({ record }) => record.feedback.some((entry) => isTakenBy(entry, records)));
}

export function findResponseProblem({ responses }: ChangeReply): string | undefined {
  const unanswered = responses.filter(({ kind, answer }) => kind !== "fix" && kind !== "remark" && !answer.trim());
  return unanswered.length > 0 ? `${unanswered.map(({ finding }) => finding).join(", ")} has no answer.` : undefined;
}

/** Feedback that the reply does not mark stays open, for the reviewer to see fixed. */
export function applyChangeReply(record: TaskRecord, reply: ChangeReply, at: string, policy: TaskPolicy): TaskRecord {
  const title = formatTitle(reply.subject);
  const answered = { ...applyResponses(record, reply), ...(title && { title, changeType: reply.type }) };
  const isAllAnswered = listOpenFindings(record).length > 0 && listOpenFindings(answered).length === 0;
  const hasEarlierWork = listWorkParents(record).some((commit) => commit !== record.base);
  const isOnlyWords = reply.status === "done" && isAllAnswered && !hasEarlierWork;
  return applyImplementerReply(isOnlyWords ? dropWork(answered, policy) : answered, reply, at, policy);
}

/** A dispute of feedback is for its author to read, and not for the judge. */
function applyResponses(record: TaskRecord, { responses, disputes }: ChangeReply): TaskRecord {
  const disagreements = disputes.map(({ finding, why }) => {
    return { finding, kind: "disagreement" as const, answer: why, criteria: [] };
  });
  let result = record;
  for (const { finding, kind, answer, criteria } of [...responses, ...disagreements]) {
    const entry = result.feedback.find((candidate) => candidate.finding === finding);
    if (!entry || !listOpenFindings(result).some(({ id }) => id === finding)) continue;
    const said = truncate(answer.trim(), MAX_ANSWER_LENGTH);
    const marked = { ...entry, answer: said || entry.answer, ...(kind !== "fix" && { mark: kind, criteria }) };
    result = { ...result, feedback: result.feedback.map((other) => (other === entry ? marked : other)) };
    if (kind === "fix") continue;
    const isDeclined = kind === "disagreement" || kind === "spec";
    const logged = appendLog(result, `${finding} is marked "${kind}". ${said}`);
    result = closeFindings(logged, ({ id }) => id === finding, isDeclined ? said : undefined);
  }
  return result;
}

/** Nothing was to be fixed, so nothing that the turn wrote lands, and there is nothing for a gate to check. */
function dropWork(record: TaskRecord, { gates }: TaskPolicy): TaskRecord {
  const empty = { ...record, head: record.base, draftOn: undefined, untracked: undefined };
  return markChecked(appendLog(empty, "There is nothing to change."), gates);
}

export type FeedbackOutcome =
  | { kind: "pending" | "skipped" }
  | { kind: "held"; reason: string }
  | { kind: "fixed" | "partial" | NonNullable<FeedbackEntry["mark"]>; answer: string };

/** Says what has become of a piece of feedback. It counts as fixed only if a reviewer saw that, and it has landed. */
export function deriveFeedbackOutcome({ record, finding, commit, mark, answer = "" }: TakenFeedback): FeedbackOutcome {
  if (record.stage === "skipped") return { kind: "skipped" };
  if (record.stage !== "complete") return record.held ? { kind: "held", reason: record.held } : { kind: "pending" };
  const hasWork = record.head !== record.base;
  // What an earlier round wrote lands even if the implementer then disputes the rest.
  const isPartial = mark === "disagreement" && hasWork && record.feedback.every((entry) => entry.mark);
  if (mark) return { kind: isPartial ? "partial" : mark, answer };
  if (record.kind === "sync" && !commit) return deriveMending(record);
  const { ruling } = record.findings.find(({ id }) => id === finding) ?? {};
  if (ruling === undefined) return { kind: "fixed", answer };
  return { kind: hasWork ? "partial" : "disagreement", answer: ruling };
}

/** People hear of their commits only if an implementer had to fix them. */
function deriveMending({ findings }: TaskRecord): FeedbackOutcome {
  const fixed = findings.filter(({ state }) => state === "addressed").map(({ text }) => toOneLine(text));
  return { kind: fixed.length > 0 ? "fixed" : "remark", answer: truncate(formatBullets(fixed), MAX_ANSWER_LENGTH) };
}
