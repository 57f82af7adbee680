import { join } from "node:path";
import { createIdResolver, describePlanPath, findCriteriaOwners, type Plan } from "../core/plan/index.ts";
import { getDefaultParent, type Spend } from "../core/records/index.ts";
import type { Snapshot } from "../core/rules/index.ts";
import type { SpecOptions } from "../features/authoring/index.ts";
import {
  askTriageQuestions,
  chooseTechnicalSpecNaming,
  commitSpend,
  FOLLOW_UP_ROUTES,
  type FollowUpReport,
  type FollowUpRoute,
  findPendingDefect,
  findPendingQuestion,
  findStartedFollowUp,
  findTechnicalSpec,
  formatSpecRequest,
  formatTechnicalRequest,
  nameTechnicalSpec,
  type RecordedQuestion,
  recordDefect,
  recordRequirementQuestion,
  requireUsableRoute,
  type TechnicalSpecNaming,
  type TriageReason,
  walkDecisionTree,
} from "../features/follow-ups/index.ts";
import type { QuestionConfirmer } from "../features/tickets/index.ts";
import { formatList, LandfallError, toOneLine, unique } from "../lib/index.ts";
import { derivePlanName, type PlanChoice, type Session, type System, withSession } from "../store/index.ts";
import { getPlanNames, type PlanNames } from "./common/find-plan.ts";
import { requireUsableText, type TextRules } from "./common/typed-text.ts";
import { describeWhatFollows } from "./common/what-follows.ts";
import { requestSpec, type SpecOutcome, type SpecRequest, writeSpec } from "./spec.ts";

export interface FollowupOptions extends PlanChoice {
  text: string;
  as?: FollowUpRoute | undefined;
  criteria?: string[] | undefined;
}

/** `confirm` asks about posting to the story. Agreeing to a follow-up does not answer that question. */
export interface FollowupPrompter extends QuestionConfirmer {
  show(proposal: FollowupProposal): void;
  /** Throws unless the person agrees. */
  agree(): Promise<void>;
}

export interface FollowupProposal {
  route: FollowUpRoute | undefined;
  reasons: TriageReason[];
  criteria: string[];
  /** The tasks that those criteria are due with. */
  tasks: string[];
  naming: TechnicalSpecNaming;
}

export type FollowupOutcome =
  | ({ kind: "defect"; tickets: string[]; follows: string } & PlanNames)
  | ({ kind: "question" } & RecordedQuestion & PlanNames)
  | ({ kind: "request" } & SpecRequest)
  | ({ kind: "spec" } & SpecOutcome);

interface Triage extends FollowUpReport {
  route: FollowUpRoute | undefined;
  reasons: TriageReason[];
  turns: Spend[];
}

const REPORT: TextRules = {
  name: "follow-up",
  maxCharacters: 4000,
  ifEmpty: "Say what is wrong, in quotes.",
  ifTooLong: "Say how to reproduce it, and link to the rest.",
};

export async function routeFollowup(system: System, options: FollowupOptions, prompter: FollowupPrompter) {
  const text = requireUsableText(toOneLine(options.text.replaceAll("\uFFFD", "?")), REPORT);
  const next = await withSession(system, options, async (session): Promise<FollowupOutcome | SpecOptions> => {
    const snapshot = await session.readSnapshot();
    const { plan } = snapshot;
    const report = { text, criteria: resolveCriteria(plan, options.criteria ?? []) };
    const triage = await triageReport(session, snapshot, report, options.as);
    const { route, criteria, turns } = triage;
    // No parent is created only to record a cost. The agent's answer is remembered, together with its cost.
    if (snapshot.parent !== "uncut") await commitSpend(session, turns);

    if (route) requireUsableRoute(session, snapshot, route, triage);
    const naming = await chooseTechnicalSpecNaming(session, plan, text);
    const tasks = findCriteriaOwners(plan, criteria).map(({ id }) => id);
    prompter.show({ ...triage, tasks, naming });
    if (!route) {
      const hint = `Choose with --as ${FOLLOW_UP_ROUTES.join("|")}, or describe it more exactly.`;
      throw new LandfallError("person", "This follow-up fits none of the routes, so nothing was done.", hint);
    }
    await prompter.agree();
    await commitSpend(session, turns);
    if (route === "technical") return planTechnicalSpec(session, snapshot, text, naming);
    const specPath = join(session.repo.root, plan.path);
    if (route === "spec") return { id: specPath, sources: [], request: formatSpecRequest(triage) };
    const names = getPlanNames(session);
    if (route === "defect") {
      const tickets = await recordDefect(session, triage);
      const follows = await describeWhatFollows(session, tasks, { ifLive: "reworks it", ifIdle: "Rework it" });
      return { kind: "defect", ...names, tickets, follows };
    }
    return { kind: "question", ...names, ...(await recordRequirementQuestion(session, triage, prompter)) };
  });
  // A fault of the spec and a technical matter are both handed to `spec`, which opens a session of its own.
  if (!("sources" in next)) return next;
  if (options.as) return { kind: "request" as const, ...(await requestSpec(system, next)) };
  return { kind: "spec" as const, ...(await writeSpec(system, next, prompter)) };
}

function resolveCriteria(plan: Plan, typed: string[]): string[] {
  const ids = plan.criteria.map(({ id }) => id);
  const { found, unknown } = createIdResolver(ids)(typed.join(", "));
  if (unknown.length === 0) return found;
  const hint = ids.length > 0 ? `Its criteria are ${formatList(ids, 20)}.` : "It has none, so leave out --criteria.";
  throw new LandfallError("input", `${describePlanPath(plan.path)} has no criterion ${unknown.join(", ")}.`, hint);
}

/** No agent is asked when the person has chosen, or when the spec shows how this report was sorted before. */
async function triageReport(
  session: Session,
  snapshot: Snapshot,
  report: FollowUpReport,
  as?: FollowUpRoute,
): Promise<Triage> {
  const unasked = { ...report, reasons: [], turns: [] };
  if (as) return { ...unasked, route: as };
  const defect = findPendingDefect(snapshot, report);
  if (defect) return { ...unasked, route: "defect", criteria: defect.criteria };
  const question = findPendingQuestion(snapshot, report);
  if (question) return { ...unasked, route: "new", criteria: question.criteria };
  const started = await findStartedFollowUp(session, snapshot, report);
  if (started) return { ...unasked, ...started };

  const { reply, turns } = await askTriageQuestions(session, snapshot, report);
  const criteria = report.criteria.length > 0 ? report.criteria : unique(reply.criteria);
  return { ...report, ...walkDecisionTree(reply), criteria, options: reply.options, turns };
}

/** Returns the options with which `spec` begins a technical spec for this report, or continues the existing one. */
async function planTechnicalSpec(session: Session, snapshot: Snapshot, text: string, naming: TechnicalSpecNaming) {
  const { plan } = snapshot;
  const started = await findTechnicalSpec(session, plan, text);
  if (started) return { id: join(session.repo.root, started), sources: [] };
  const id = await nameTechnicalSpec(plan, text, naming);
  // Until the work is merged, only its parent has the code that the new spec is about.
  const parent = snapshot.parent === "uncut" ? getDefaultParent(derivePlanName("", id)) : session.location.parent;
  const request = formatTechnicalRequest(plan, text);
  return { id, sources: [], request, kind: "technical" as const, parent, base: session.location.base };
}
