import {
  appendNotes,
  describePlanPath,
  findFeatureSlug,
  findNotes,
  type Question,
  readPlan,
  setField,
} from "../core/plan/index.ts";
import { isOpenQuestion, type Snapshot } from "../core/rules/index.ts";
import {
  addStrictProblems,
  listBlockingItems,
  parseSpecDocument,
  parseSpecScores,
  readAuthoringRecord,
  toInlineText,
} from "../features/authoring/index.ts";
import { LandfallError } from "../lib/index.ts";
import {
  buildFeatureEdits,
  editParent,
  formatToday,
  type PlanChoice,
  readUserFiles,
  requireValidPlan,
  type Session,
  type System,
  withSession,
} from "../store/index.ts";
import { getPlanNames, narrowPlanChoice, type PlanNames } from "./common/find-plan.ts";
import { readSpecState } from "./common/spec-state.ts";
import { describeWhatFollows } from "./common/what-follows.ts";

export interface Approval extends PlanNames {
  changed: boolean;
  by: string;
  /** The user's checkout has a copy of the spec that says it is a draft. */
  hasDraftCopy: boolean;
  open: Question[];
  /** The questions whose answers have not been worked into the criteria yet. */
  unmerged: string[];
  /** Says who builds it. */
  follows: string;
}

/** Commits a person's approval on the parent. Their own copy of the spec stays as it is. */
export async function approveSpec(system: System, choice: PlanChoice): Promise<Approval> {
  return withSession(system, await narrowPlanChoice(system, choice, ({ plan }) => plan.draft), async (session) => {
    const { repo, location } = session;
    const before = await session.readSnapshot();
    const by = await identifyApprover(session);
    // A spec that cannot be approved is refused before any parent branch is created.
    if (before.plan.draft) await buildApprovedText(session, before, by);
    else requireValidPlan(addStrictProblems(before.plan, before.files));
    const changed =
      before.plan.draft &&
      (await editParent(session, async (snapshot) => {
        const { plan, tip, record } = snapshot;
        if (!plan.draft) return undefined;
        const feature = findFeatureSlug(snapshot);
        const register = feature ? await buildFeatureEdits(repo, tip, feature, plan.path, "tasked") : [];
        const files = new Map([[plan.path, await buildApprovedText(session, snapshot, by)], ...register]);
        const ledger = [...record.ledger, `approved by ${by}`];
        return { message: { type: "chore", subject: `Approve ${plan.title}` }, files, record: { ...record, ledger } };
      }));
    const open = before.plan.questions.filter(isOpenQuestion);
    const { unmerged } = await readSpecState(session, before, system.cwd);
    const copy = await readUserFiles(repo.root, location);
    const hasDraftCopy = copy.size > 0 && readPlan(location.path, copy).draft;
    return {
      ...getPlanNames(session),
      changed,
      by,
      hasDraftCopy,
      open,
      unmerged,
      follows: await describeWhatFollows(session, undefined, { ifLive: "builds it", ifIdle: "Build it" }),
    };
  });
}

async function buildApprovedText(session: Session, snapshot: Snapshot, by: string): Promise<string> {
  const { plan, files } = snapshot;
  const text = files.get(plan.path) ?? "";
  const specCommand = `landfall spec ${getPlanNames(session).typed}`;
  if ((await readAuthoringRecord(session, snapshot)).due) {
    const cause = `${plan.path} is still being written or reviewed.`;
    throw new LandfallError("person", cause, `Finish that first: ${specCommand}`);
  }
  const { blocker } = await readSpecState(session, snapshot, session.system.cwd);
  if (blocker) throw new LandfallError("person", blocker, `Have it brought up to date: ${specCommand}`);
  requireValidPlan(addStrictProblems(plan, files));

  if (plan.howToApprove) {
    const cause = `Landfall cannot approve ${describePlanPath(plan.path)}, which another tool wrote.`;
    throw new LandfallError("person", cause, plan.howToApprove);
  }
  const approved = setField(text, "status", "approved");

  const score = parseSpecDocument(plan.path, text).strict ? parseSpecScores(text).at(-1) : undefined;
  const blocking = score ? listBlockingItems(score) : [];
  if (blocking.length > 0) {
    const hint = `Answer its questions, add a source or edit it. Then have it scored again: ${specCommand}`;
    const cause = `${plan.path} scored 0 in ${blocking.join(" and ")}, which blocks approval.`;
    throw new LandfallError("person", cause, hint);
  }
  const logged = appendNotes(approved, "history", [`- ${formatToday(session.system)}: approved by ${by}`]);
  // Under a History heading that Landfall cannot read, the line would be taken for part of the plan.
  return findNotes(logged).entries.length > findNotes(approved).entries.length ? logged : approved;
}

/** Names the person as git does. Without a name, commits are made as Landfall, which must not pass for the approver. */
async function identifyApprover({ repo, system }: Session): Promise<string> {
  const { env } = system;
  const isNamed = env.GIT_AUTHOR_NAME || repo.getSetting("user.name");
  const name = isNamed ? (await repo.getIdentity()).author.replace(/>[^>]*$/, ">") : env.USER || "an unnamed user";
  return toInlineText(name.replace(" <landfall@localhost>", ""));
}
