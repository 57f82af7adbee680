import { appendNotes, normalizeId } from "../../../core/plan/index.ts";
import type { RecordedAnswer } from "../../../core/records/index.ts";
import { listCurrentAnswers, listOutdatedAnswers } from "../../../core/rules/index.ts";
import { listIds, subtractIds } from "../../../lib/index.ts";
import type { SpecRevision } from "../agent-replies.ts";
import { digestAnswer, listAbandonedAnswers, listAnswersToRecord, listUnmergedAnswers } from "../answers.ts";
import type { AuthoringState } from "../context.ts";
import { parseSpecDocument, type SpecDocument } from "../document.ts";
import { markAnswerSuperseded } from "../edit/questions.ts";
import { formatSpecSkeleton } from "../edit/sections.ts";
import { digestSubstance, findHighestIds, hasUnmergedInput, listUnmergedSources } from "../next-step.ts";
import type { AuthoringRecord } from "../record.ts";
import { isDirectRequest } from "../sources.ts";
import { applyRevision } from "./apply.ts";
import { digestAgentParts, findHandEdits } from "./hand-edits.ts";
import { compareSpecs, listRevisionOrigins, logRevision } from "./log.ts";

export interface RevisionOutcome {
  record: AuthoringRecord;
  /** The new spec, or undefined when the format check refused the reply. */
  text?: string;
  answers?: RecordedAnswer[];
  remarks: string[];
}

interface AuthorTurn {
  /** The state that the author was briefed with. */
  briefed: AuthoringState;
  reply: SpecRevision;
  /** The files of the repository that the reply cites, by path. */
  code: ReadonlyMap<string, string>;
  date: string;
}

/** Applies the author's reply to the spec as it is now, which may have changed during the turn. */
export function computeRevisionOutcome(state: AuthoringState, turn: AuthorTurn): RevisionOutcome {
  const { briefed, reply, code, date } = turn;
  const { record, sources, snapshot } = state;
  const { path } = state.document.plan;
  const before = record.placeholder
    ? parseSpecDocument(path, formatSpecSkeleton(state.document, reply))
    : state.document;
  const [newSources, newAnswers] = [listUnmergedSources(briefed), listUnmergedAnswers(briefed)];
  const merged = listIds([...newSources, ...newAnswers]);
  const { problems, kept, overruled, ...revised } = applyRevision(before, reply, {
    handEdits: findHandEdits(before, record.written),
    newRequests: new Set([...newSources.filter(isDirectRequest), ...newAnswers].map(({ id }) => id)),
    newInputs: new Set(merged),
    outdated: new Set(listOutdatedAnswers(snapshot).map(({ question }) => question.id)),
    highest: findHighestIds(state),
    sources,
    code,
    date,
  });
  if (problems.length > 0) {
    const rejected = { tries: (record.rejected?.tries ?? 0) + 1, problems, reply: JSON.stringify(reply) };
    return { record: { ...record, rejected }, remarks: [] };
  }

  const earlier = { landed: snapshot.landed, record: { answers: listAnswersToRecord(state, snapshot) } };
  const confirmed = listConfirmedAnswers(briefed, reply, revised.document);
  const abandoned = listAbandonedAnswers(before, revised.document, earlier).filter((id) => !confirmed.includes(id));
  const document = abandoned.reduce(
    (current, id) => parseSpecDocument(path, markAnswerSuperseded(current, id, merged, date)),
    revised.document,
  );

  const next: AuthoringRecord = {
    ...record,
    placeholder: undefined,
    rejected: undefined,
    sources: record.sources.map((source) => ({ ...source, merged: source.hash, analysis: undefined })),
    answers: digestMergedAnswers(document, state, briefed),
    written: digestAgentParts(before, document, record.written),
    highest: findHighestIds({ ...state, document }),
  };
  const isScored = digestSubstance({ document, sources, record: next }) === record.scored;
  const review = record.due === "revise" && !hasUnmergedInput(briefed) ? "rescore" : "review";
  const due = isScored ? undefined : review;
  const listSuperseded = ({ plan }: SpecDocument) => plan.questions.filter(({ superseded }) => superseded);
  const superseded = subtractIds(listSuperseded(document), listSuperseded(before));
  const remarks = [
    ...kept.map((part) => `Your edit was kept: ${part}`),
    ...overruled.map((part) => `Your edit was overruled: ${part}`),
    ...superseded.map((id) => `The answer to ${id} is superseded, and agents are no longer given it.`),
  ];
  if (record.placeholder) {
    const line = `- ${date}: drafted from ${listIds(sources).join(", ")}`;
    return { record: { ...next, due }, text: appendNotes(document.text, "history", [line]), remarks };
  }

  const summary = reply.summary || (merged.length > 0 ? `Merged ${merged.join(", ")}` : "Revised");
  const origins = listRevisionOrigins(newSources, newAnswers);
  const update = logRevision(before, document, { changes: compareSpecs(before, document), summary, date, origins });
  return {
    record: { ...next, due, untold: [...record.untold, ...update.untold] },
    text: update.text,
    answers: listAnswersToRecord({ document, record: next }, earlier, confirmed),
    remarks: [...update.remarks, ...remarks],
  };
}

/** An answer that came in during the turn is left out, because the author has not seen it. */
function digestMergedAnswers({ plan }: SpecDocument, state: AuthoringState, briefed: AuthoringState): string[] {
  const unmerged = listUnmergedAnswers(state).map(digestAnswer);
  const seen = listUnmergedAnswers(briefed).map(digestAnswer);
  const answers = plan.questions.filter(({ answer }) => answer !== undefined).map(digestAnswer);
  return answers.filter((answer) => seen.includes(answer) || !unmerged.includes(answer));
}

/** Lists the answers that still hold for the criteria as this revision words them. */
function listConfirmedAnswers(briefed: AuthoringState, reply: SpecRevision, after: SpecDocument): string[] {
  // Without a new source or answer, nobody has changed their mind.
  if (!hasUnmergedInput(briefed)) return listCurrentAnswers(briefed.snapshot).map(({ id }) => id);
  const returned = new Set(reply.criteria.map(({ id }) => normalizeId(id)));
  const cited = after.criteria.flatMap(({ id, quotations }) => (returned.has(normalizeId(id)) ? quotations : []));
  const settled = reply.settled.map(({ question }) => question.toUpperCase());
  return [...listIds(listUnmergedAnswers(briefed)), ...cited.map(({ source }) => source), ...settled];
}
