import type { Question } from "../core/plan/index.ts";
import { type SpendTotal, sumSpend } from "../core/records/index.ts";
import { isOpenQuestion } from "../core/rules/index.ts";
import {
  listBlockingItems,
  notifyTicketsOfChanges,
  parseSpecScores,
  postOpenQuestions,
  readAuthoringState,
  recordSources,
  runAuthoringSteps,
  type SpecOptions,
  type SpecScore,
  withAuthoringContext,
  workAroundOutage,
} from "../features/authoring/index.ts";
import type { QuestionConfirmer } from "../features/tickets/index.ts";
import type { System } from "../store/index.ts";
import { getPlanNames, type PlanNames } from "./common/find-plan.ts";
import { requireMovableParent } from "./common/preflight.ts";
import { readContractStatus } from "./common/spec-state.ts";
import { findWhatFollows, type WhatFollows } from "./common/what-follows.ts";
import { updateContract } from "./contract.ts";

export interface SpecOutcome extends PlanNames {
  draft: boolean;
  criteria: number;
  tasks: number;
  /** What this command did, in words. */
  remarks: string[];
  spend: SpendTotal;
  scores: SpecScore[];
  /** What the last review found. */
  findings: string[];
  open: Question[];
  story: string | undefined;
  /** The open questions that the story has not been asked. */
  unposted: string[];
  /** The rubric's items that scored 0, which blocks approval. */
  blocking: string[];
  /** Approval is blocked, or questions wait for permission to be posted. */
  needsPerson: boolean;
  follows: WhatFollows;
}

export interface SpecRequest extends PlanNames {
  /** Nothing is due when the spec has taken the request in already. */
  isDue: boolean;
}

/** Commits what a spec is to be written from, and leaves the writing to `spec`. No agent is asked. */
export function requestSpec(system: System, options: SpecOptions): Promise<SpecRequest> {
  return withAuthoringContext(system, options, async (context) => {
    await recordSources(context);
    const { record } = await readAuthoringState(context);
    return { ...getPlanNames(context.session), isDue: record.due !== undefined };
  });
}

/** Writes a spec from its sources, or brings it up to date with them. */
export function writeSpec(system: System, options: SpecOptions, confirmer: QuestionConfirmer): Promise<SpecOutcome> {
  return withAuthoringContext(system, { ...options, allowsOutage: true }, async (context) => {
    const { session, story, remarks } = context;
    const before = await session.readSnapshot();
    // Edits that are not committed in a worktree of the parent would be missed, and no turn could be kept.
    await requireMovableParent(session, before);
    if (context.outage) return workAroundOutage(context, context.outage, confirmer);
    const earlierTurns = before.record?.turns.length ?? 0;
    await recordSources(context);
    const state = await runAuthoringSteps(context);
    await notifyTicketsOfChanges(context, state);
    const unposted = await postOpenQuestions(context, state, confirmer);
    if ((await readContractStatus(session, state.snapshot))?.stale) remarks.push(await updateContract(session));

    const { plan, record } = await session.readSnapshot();
    const scores = parseSpecScores(state.document.text);
    const score = scores.at(-1);
    const blocking = score && plan.draft ? listBlockingItems(score) : [];
    return {
      ...getPlanNames(session),
      draft: plan.draft,
      criteria: plan.criteria.length,
      tasks: plan.tasks.length,
      remarks,
      spend: sumSpend(record?.turns.slice(earlierTurns) ?? []),
      scores,
      findings: state.record.findings,
      open: plan.questions.filter(isOpenQuestion),
      story: story?.key,
      unposted,
      blocking,
      follows: await findWhatFollows(session),
      needsPerson: unposted.length + blocking.length > 0,
    };
  });
}
