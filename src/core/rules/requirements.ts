import { listIds, unique } from "../../lib/index.ts";
import {
  type Criterion,
  findOverruledQuestionId,
  fingerprintText,
  type Plan,
  type Question,
  type Task,
  wasOverruled,
} from "../plan/index.ts";
import type { Requirements, TaskRecord } from "../records/index.ts";
import type { Snapshot } from "./snapshot.ts";

/** Finds the criteria with these ids, in the plan's order. */
export const findCriteria = ({ criteria }: Plan, ids: readonly string[]): Criterion[] =>
  criteria.filter(({ id }) => ids.includes(id));

/** Lists the questions that name the task or its criteria, and those that the task's implementer asked. */
export function listTaskQuestions(plan: Plan, task: Task, record: TaskRecord | undefined): Question[] {
  return plan.questions.filter(
    ({ id, tasks, criteria }) =>
      tasks.includes(task.id) || criteria.some((c) => task.criteria.includes(c)) || record?.questions.includes(id),
  );
}

/** Whether a task's briefs hold this question's answer. */
export const concernsTask = ({ scope, tasks, criteria }: Question, task: Task): boolean =>
  scope === "structural" ||
  tasks.includes(task.id) ||
  criteria.some((id) => task.cites.includes(id) || task.criteria.includes(id));

/** Takes the list of affected criteria off the end of a line of History. */
export const stripAffects = (text: string): string => text.replace(/ ?\(affects [^()]*\)$/, "");

export const isOpenQuestion = ({ answer }: Question): boolean => answer === undefined;

export const hasAnswer = (question: Question): boolean => !isOpenQuestion(question) && !question.superseded;

/** The fingerprint also changes when the answer is superseded or the question is opened again. */
export const fingerprintAnswer = ({ answer, superseded }: Question): string =>
  fingerprintText(superseded ? "[SUPERSEDED]" : (answer ?? "[OPEN]"));

export const fingerprintCriterion = ({ text, manual, preserves }: Criterion): string =>
  fingerprintText([text, ...(manual ? ["(manual)"] : []), ...(preserves ? ["(preserves)"] : [])].join(" "));

export const fingerprintTask = (task: Task): string => task.fingerprint ?? fingerprintText(task.text);

export function readRequirements(plan: Plan, task: Task, record?: TaskRecord): Requirements {
  const questions = listTaskQuestions(plan, task, record);
  const open = listIds(questions.filter(isOpenQuestion));
  const answered = listIds(questions.filter((question) => !isOpenQuestion(question)));
  const concerning = [...questions, ...plan.questions.filter((question) => concernsTask(question, task))];
  const closed = concerning.filter((question) => !isOpenQuestion(question));
  const answers = Object.fromEntries(closed.map((question) => [question.id, fingerprintAnswer(question)]));
  const criteria = findCriteria(plan, task.criteria).map((criterion) => ({
    id: criterion.id,
    fingerprint: fingerprintCriterion(criterion),
    words: criterion.text,
    changes: plan.changes.filter(({ criteria }) => criteria.includes(criterion.id)).map((c) => c.fingerprint),
  }));
  return { text: fingerprintTask(task), criteria, binding: plan.binding, open, answered, answers };
}

/** Describes what the plan asks of a task now that it did not ask before. A removed criterion asks nothing. */
export function describeNewRequirements(plan: Plan, before: Requirements, now: Requirements): string[] {
  const criteria = now.criteria.flatMap(({ id, fingerprint, words, changes }) => {
    const old = before.criteria.find((criterion) => criterion.id === id);
    if (!old) return [`${id} is new: "${words}"`];
    const unseen = plan.changes.filter(
      (change) => changes.includes(change.fingerprint) && !old.changes.includes(change.fingerprint),
    );
    // An update from before a change of mind may spell out the old answer.
    const changeOfMind = unseen.findLastIndex((change) => findOverruledQuestionId(change) !== undefined);
    const lines = unseen.flatMap(({ kind, text }, index) => {
      if (kind !== "defect" && index < changeOfMind) return [];
      return `${id} has ${kind === "defect" ? "a defect" : "an update"} in History: "${stripAffects(text)}"`;
    });
    // The receipt of a private plan does not keep its words.
    const was = old.words ? `was "${old.words}"` : "has changed,";
    return old.fingerprint === fingerprint ? lines : [`${id} ${was} and is now "${words}"`, ...lines];
  });
  const text = before.text === now.text ? [] : ["The task's own text has changed."];
  return [...criteria, ...text, ...listChangedAnswers(plan, before, now).map(describeChangedAnswer)];
}

/** A record of format 1 has no fingerprints of answers, so only History can tell which of them changed. */
function listChangedAnswers(plan: Plan, { answers, answered }: Requirements, now: Requirements): Question[] {
  const concerning = [...answered, ...Object.keys(now.answers ?? {})];
  return plan.questions.filter((question) =>
    answers
      ? question.id in answers && answers[question.id] !== fingerprintAnswer(question)
      : concerning.includes(question.id) && (question.superseded || wasOverruled(plan, question.id)),
  );
}

/** The old answer is left out, because no agent should see it again. */
const describeChangedAnswer = (question: Question): string =>
  hasAnswer(question)
    ? `${question.id} has a new answer, so what was built on the earlier one must change.`
    : `The answer to ${question.id} no longer holds, so nothing may rest on it.`;

/** Lists the questions that have been answered or withdrawn since the task was briefed. */
export function listNewlyClosedQuestions(before: Requirements, now: Requirements): string[] {
  const withdrawn = before.open.filter((id) => !now.open.includes(id));
  return unique([...withdrawn, ...now.answered.filter((id) => !before.answered.includes(id))]);
}

/** Gives the fingerprint of the binding text that a task was briefed on, if the plan's text has changed since. */
export const listOutdatedBindings = (plan: Plan, { kind, requirements }: TaskRecord): string[] =>
  kind === "sync" || requirements.binding === undefined || requirements.binding === plan.binding
    ? []
    : [requirements.binding];

/** Gives the fingerprints of the task's earlier texts that some of its work was written for. */
export const listOutdatedTexts = (task: Task, { earlierTexts, requirements }: TaskRecord): string[] =>
  unique([...earlierTexts, requirements.text]).filter((text) => text !== fingerprintTask(task));

/** Whether the plan has changed for a task since it was briefed. */
export function isOutdated(plan: Plan, task: Task, record: TaskRecord): boolean {
  if (listOutdatedBindings(plan, record).length > 0) return true;
  const now = readRequirements(plan, task, record);
  const before = record.requirements;
  if (listNewlyClosedQuestions(before, now).length > 0) return true;
  return before.criteria.length !== now.criteria.length || describeNewRequirements(plan, before, now).length > 0;
}

/** Lists the proofs on the parent whose criteria are no longer in the plan. */
export function listRemovedProofs({ plan, landed, record }: Pick<Snapshot, "plan" | "landed" | "record">) {
  const known = new Set([...listIds(plan.criteria), ...(record?.dropped ?? [])]);
  return [...landed.values()].flatMap(({ proofs }) => proofs.filter(({ id }) => !known.has(id)));
}
