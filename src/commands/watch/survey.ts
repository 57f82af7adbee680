import type { Feedback, PullRequest } from "../../adapters/forges/index.ts";
import { getDeliverableBranch, isBranchOf } from "../../core/records/index.ts";
import type { FeedbackRequest, Snapshot } from "../../core/rules/index.ts";
import {
  type DueBase,
  type FailedCheck,
  findNextBase,
  gatherFeedbackHistory,
  hasSquashedEarlierPlan,
  readFailedChecks,
  readTrust,
  requestCheckFix,
  requestCommentFix,
  sortComments,
  type Trust,
  type UnhandledComments,
} from "../../features/pull-requests/index.ts";
import { LandfallError, unique } from "../../lib/index.ts";
import { fetchBranches, findMergeBase, mergeTrees, type Oid } from "../../platform/git/index.ts";
import { loadSecrets, type Session } from "../../store/index.ts";
import { getPlanNames } from "../common/find-plan.ts";
import { requireRunnablePlan } from "../run/confirm.ts";
import type { Watcher } from "./watcher.ts";

/** One implementer turn is given no more than this. The rest is for the next poll. */
const MAX_COMMENTS = 30;

/** All that one poll has read from the forge and the remote. */
export interface Survey {
  /** Its base is the one that it is to go into, which the forge may not have been told yet. */
  pull: PullRequest;
  snapshot: Snapshot;
  /** The remote's branches, as they were fetched. */
  tips: ReadonlyMap<string, Oid>;
  written: Feedback[];
  trust: Trust;
  comments: UnhandledComments;
  checks: FailedCheck[];
  dueBase: DueBase | undefined;
}

export async function findPullRequest(session: Session, { forge }: Watcher): Promise<PullRequest> {
  const branch = getDeliverableBranch(session.location.parent);
  const pull = await forge.findPullRequest(branch);
  if (pull) return pull;
  const hint = `Open one: landfall publish ${getPlanNames(session).typed} --pr`;
  throw new LandfallError("input", `${forge.name} has no pull request from ${branch}.`, hint);
}

export async function surveyPullRequest(session: Session, watcher: Watcher, pull: PullRequest): Promise<Survey> {
  const { repo, location, config } = session;
  const { forge, remote } = watcher;
  const theirs = await fetchBranches(repo, remote, (name) => name === pull.base || isBranchOf(location, name));
  const snapshot = await session.readSnapshot();
  requireParent(session, snapshot, pull);
  await requireRunnablePlan(session, snapshot);
  const nextBase = await findNextBase(session, snapshot, { remote, theirs, target: pull.base });
  if (nextBase) return surveyPullRequest(session, watcher, { ...pull, base: nextBase });

  const written = await forge.listFeedback(pull);
  const history = gatherFeedbackHistory(pull, written, snapshot);
  const trust = await readTrust(forge, history, config.watch.bots);
  const comments = sortComments(history, trust);

  const { tips } = theirs;
  const [tip, base] = [tips.get(getDeliverableBranch(location.parent)), tips.get(pull.base)];
  const shared = tip && base && (await findMergeBase(repo, tip, base));
  const dueBase = shared && shared !== base ? await findDueBase(session, snapshot, tip, base) : undefined;
  const baseCommits = unique([base, shared].flatMap((commit) => commit || []));
  // Until the forge has noticed a push, it shows the checks of the commit before.
  const checks = tip === pull.head ? await readFailedChecks(forge, history, { commit: tip, baseCommits }) : [];

  return { pull, snapshot, tips, written, trust, comments, checks, dueBase };
}

/** A base that merges cleanly is left alone, unless the pull request would show an earlier plan's work again. */
async function findDueBase({ repo }: Session, snapshot: Snapshot, tip: Oid, commit: Oid): Promise<DueBase | undefined> {
  if (await hasSquashedEarlierPlan(repo, snapshot, commit)) return { commit, reason: "squash" };
  return (await mergeTrees(repo, tip, commit)).conflicts.length > 0 ? { commit, reason: "conflict" } : undefined;
}

/** Without the parent's records, a run would start the plan again. */
function requireParent({ location }: Session, { parent }: Snapshot, { url }: PullRequest): void {
  if (parent !== "uncut") return;
  const hint = `If you have merged it here, push that. Otherwise run \`landfall publish\` in a clone that has ${location.parent}.`;
  throw new LandfallError("person", `${url} is open, but this clone has no unmerged parent for it.`, hint);
}

/** The feedback that one change is to answer. */
export interface FeedbackBatch {
  comments: FeedbackRequest[];
  checks: FeedbackRequest[];
}

export async function readFeedbackBatch(session: Session, { forge }: Watcher, survey: Survey): Promise<FeedbackBatch> {
  const { pull, written, snapshot, trust } = survey;
  const history = gatherFeedbackHistory(pull, written, snapshot);
  const comments = survey.comments.toAnswer
    .slice(0, MAX_COMMENTS)
    .map((comment) => requestCommentFix(comment, history, trust));
  const checks: FeedbackRequest[] = [];
  for (const failed of survey.checks.filter(({ verdict }) => verdict === "fix")) {
    // The log is masked whole, since an excerpt could cut a secret in two.
    const log = await (await loadSecrets(session)).mask(await forge.readLog(failed.check));
    checks.push(requestCheckFix(failed, log));
  }
  return { comments, checks };
}
