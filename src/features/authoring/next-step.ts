import { findNotes, fingerprintText, listRetiredIds } from "../../core/plan/index.ts";
import { listTaskRecords } from "../../core/rules/index.ts";
import { listIds, shortHash } from "../../lib/index.ts";
import { listUnmergedAnswers } from "./answers.ts";
import { findFormatProblems } from "./checks/format.ts";
import type { AuthoringState } from "./context.ts";
import { type Discussion, listUnreadReplies } from "./discussion.ts";
import type { AuthoringRecord } from "./record.ts";
import { digestCriterion } from "./revision/hand-edits.ts";
import { isDirectRequest, type SpecSource } from "./sources.ts";

export type AuthoringStep = "collect" | "analyse" | "write" | "review";

/** Returns undefined when there is nothing new to work on. */
export function chooseAuthoringStep(state: AuthoringState, discussion?: Discussion): AuthoringStep | undefined {
  const { record, document, sources } = state;
  if (listUnreadReplies(discussion, record).length > 0) return "collect";
  // A spec without sources is a person's own. Its questions are posted and collected, and its text is never rewritten.
  if (record.sources.length === 0) return undefined;
  if (listUnanalysedSources(state).length > 0) return "analyse";
  if (hasUnmergedInput(state) || record.due === "revise") return "write";
  if (findFormatProblems(document, sources).length > 0) return "write";
  return record.scored === digestSubstance(state) ? undefined : "review";
}

export const listUnmergedSources = ({ sources }: AuthoringState): SpecSource[] =>
  sources.filter(({ merged, hash }) => merged !== hash);

export const listUnanalysedSources = (state: AuthoringState): SpecSource[] =>
  listUnmergedSources(state).filter((source) => !isDirectRequest(source) && !source.analysis);

export const hasUnmergedInput = (state: AuthoringState): boolean =>
  listUnmergedSources(state).length + listUnmergedAnswers(state).length > 0;

/** Digests what a score is about. Layout, status, tickets, History and new open questions do not change the digest. */
export function digestSubstance({ document, sources, record }: Omit<AuthoringState, "snapshot">): string {
  const { plan, criteria } = document;
  return shortHash([
    fingerprintText(plan.constraints),
    criteria.map((criterion) => [digestCriterion(criterion), criterion.quotations, criterion.byHand]),
    plan.tasks.map(({ id, text, cites, dependsOn }) => [id, fingerprintText(text), cites, dependsOn]),
    sources.map(({ hash }) => hash),
    record.answers,
  ]);
}

/** Finds the highest id numbers that the spec, its History or its tasks' records have ever used. */
export function findHighestIds({ snapshot, record, document }: AuthoringState): AuthoringRecord["highest"] {
  const ids = [
    ...[...document.criteria, ...document.plan.tasks, ...record.sources].map(({ id }) => id),
    ...document.sources.keys(),
    ...listRetiredIds(findNotes(document.text)),
    ...listTaskRecords(snapshot).flatMap(({ task, requirements }) => [task, ...listIds(requirements.criteria)]),
  ];
  const highest = (prefix: keyof AuthoringRecord["highest"]) => {
    const numbered = new RegExp(`^${prefix}-?(\\d+)`, "i");
    return Math.max(record.highest[prefix], ...ids.map((id) => Number(numbered.exec(id)?.[1] ?? 0)));
  };
  return { S: highest("S"), AC: highest("AC"), T: highest("T") };
}
