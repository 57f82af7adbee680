import type { PullRequest } from "../../adapters/forges/index.ts";
import { findDecliningOption } from "../../core/plan/index.ts";
import { getDeliverableBranch } from "../../core/records/index.ts";
import { isOverBudget, listCurrentAnswers, type Snapshot, type TakenFeedback } from "../../core/rules/index.ts";
import {
  composeAnswerReplies,
  composeNotices,
  composeReplies,
  type DueReply,
  draftPullRequest,
  gatherFeedbackHistory,
  listEarlierBranches,
  listUnanswered,
  type OwnersAnswer,
} from "../../features/pull-requests/index.ts";
import { shortenOid, toOneLine, truncate } from "../../lib/index.ts";
import type { Oid } from "../../platform/git/index.ts";
import { deliver, findTaskCommits, loadSecrets, type Session } from "../../store/index.ts";
import { runNotifyCommand } from "../common/notify.ts";
import { buildPlanStatus, hasSucceeded } from "../common/plan-status.ts";
import { publishPlan } from "../publish.ts";
import { findPullRequest, type Survey } from "./survey.ts";
import type { Watcher } from "./watcher.ts";

/**
 * Pushes first, so that a reply names only a commit that is there. What is due is derived from the records and from our
 * marked replies, so after a kill the next poll sends what is missing. Returns the pull request as it now is.
 */
export async function pushAndReply(session: Session, watcher: Watcher, survey: Survey, hasWorked: boolean) {
  const { system, location } = session;
  const { written, tips } = survey;
  const delivered = await deliver(session);
  const snapshot = await session.readSnapshot();
  const unanswered = listUnanswered(gatherFeedbackHistory(survey.pull, written, snapshot));
  const hasNewCommits = delivered !== tips.get(getDeliverableBranch(location.parent));
  const mustPush = hasWorked || hasNewCommits || unanswered.length > 0 || snapshot.tip !== tips.get(location.parent);

  // It may have been merged while the work went on.
  const pull = hasWorked ? await findPullRequest(session, watcher) : survey.pull;
  if (pull.state !== "open") return pull;
  if (mustPush) await publishPlan(system, { plan: location.name, parent: location.parent, remote: watcher.remote });
  if (hasNewCommits && delivered)
    system.report({ kind: "notice", text: `Pushed ${shortenOid(delivered)} to ${pull.url}` });

  // The description of a plan that is built on another says what to merge first, until the base changes.
  const mayHaveMoved = listEarlierBranches(snapshot).length > 0 && watcher.describedBase !== pull.base;
  if (delivered && (mustPush || mayHaveMoved)) {
    const route = { remote: watcher.remote, base: pull.base, delivered };
    const status = buildPlanStatus(snapshot, session, system.cwd);
    await watcher.forge.updatePullRequest(await draftPullRequest(session, snapshot, status, route));
    watcher.describedBase = pull.base;
  }

  const commits = delivered ? await findCommits(session, snapshot, delivered, unanswered) : new Map();
  const replies = listDueReplies(session, survey, snapshot, commits);
  for (const reply of replies) await postReply(session, watcher, pull, reply);
  if (hasWorked && !hasSucceeded(snapshot, undefined) && !replies.some(({ needsPerson }) => needsPerson)) {
    await runNotifyCommand(session, "needs-person", `The work on ${pull.url} has gone as far as it can without you.`);
  }
  return pull;
}

/** `commits` has the pushed commit of each task that changed a file. */
export function listDueReplies(
  { location }: Session,
  { pull, written, checks, comments }: Survey,
  snapshot: Snapshot,
  commits: ReadonlyMap<string, Oid>,
): DueReply[] {
  const history = gatherFeedbackHistory(pull, written, snapshot);
  const left = { checks, base: pull.base, hasBotsOverLimit: comments.overLimit.length > 0 };
  return [
    ...composeReplies(history, { plan: location.name, commits }),
    ...composeAnswerReplies(history, listOwnersAnswers(snapshot, commits)),
    ...composeNotices(written, { ...left, spentBudget: findSpentBudget(snapshot) }),
  ];
}

/** Finds each task's commit. That of a conflict is the merge which took in the base, and the tip stands for any other sync. */
async function findCommits(session: Session, snapshot: Snapshot, delivered: Oid, entries: readonly TakenFeedback[]) {
  const commits = await findTaskCommits(session, snapshot, delivered);
  for (const { record, commit: base } of entries) {
    if (record.kind !== "sync" || record.stage !== "complete") continue;
    const merges = !base
      ? []
      : await session.repo.gitLines(["rev-list", "--merges", "--ancestry-path", `${base}..${delivered}`, "--"]);
    commits.set(record.task, merges.at(-1) ?? delivered);
  }
  return commits;
}

/** An answer is passed on once the work that it calls for has landed. */
function listOwnersAnswers(snapshot: Snapshot, commits: ReadonlyMap<string, Oid>): OwnersAnswer[] {
  if (!hasSucceeded(snapshot, undefined)) return [];
  const changed = [...snapshot.landed.values()].filter(({ head, base }) => head !== base);
  return listCurrentAnswers(snapshot).map(({ id, text, answer = "" }) => {
    const reworked = changed.filter(({ requirements }) => requirements.answered.includes(id));
    const declined = findDecliningOption(text, answer);
    return { question: id, answer, declined, commits: reworked.flatMap(({ task }) => commits.get(task) ?? []) };
  });
}

const findSpentBudget = (snapshot: Snapshot) =>
  isOverBudget(snapshot) && !hasSucceeded(snapshot, undefined) ? snapshot.record?.budget : undefined;

async function postReply(session: Session, { forge }: Watcher, pull: PullRequest, reply: DueReply): Promise<void> {
  const { marker, replyTo, needsPerson } = reply;
  const text = await (await loadSecrets(session)).mask(reply.text);
  // The token may be a person's, and these words are not theirs.
  await forge.commentOnce(pull, marker, `${text}\n\n_Written by Landfall._`, replyTo);
  const lead = replyTo ? `Replied to ${replyTo.author.login}` : "Commented";
  session.system.report({ kind: "notice", text: `${lead}: ${truncate(toOneLine(text), 300)}` });
  if (needsPerson) await runNotifyCommand(session, "needs-person", `${replyTo?.url ?? pull.url} ${text}`);
}
