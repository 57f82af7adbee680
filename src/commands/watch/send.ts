import type { PullRequest } from "../../adapters/forges/index.ts";
import { getDeliverableBranch } from "../../core/records/index.ts";
import { isOverBudget, listCurrentAnswers, type Snapshot, type TakenFeedback } from "../../core/rules/index.ts";
import {
  composeAnswerReplies,
  composeNotices,
  composeReplies,
  type DueReply,
  draftPullRequest,
  gatherFeedbackHistory,
  listUnanswered,
  type OwnersAnswer,
} from "../../features/pull-requests/index.ts";
import { shortenOid, toOneLine, truncate } from "../../lib/index.ts";
import type { Oid } from "../../platform/git/index.ts";
import { deliver, findDeliveredCommit, loadSecrets, type Session } from "../../store/index.ts";
import { runNotifyCommand } from "../common/drive.ts";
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
  const { written, tips, checks, comments } = survey;
  const delivered = await deliver(session);
  const snapshot = await session.readSnapshot();
  const history = gatherFeedbackHistory(survey.pull, written, snapshot);
  const unanswered = listUnanswered(history);
  const hasNewCommits = delivered !== tips.get(getDeliverableBranch(location.parent));
  const mustPush = hasWorked || hasNewCommits || unanswered.length > 0 || snapshot.tip !== tips.get(location.parent);

  // It may have been merged while the work went on.
  const pull = hasWorked ? await findPullRequest(session, watcher) : survey.pull;
  if (pull.state !== "open") return pull;
  if (mustPush) await publishPlan(system, { plan: location.name, parent: location.parent, remote: watcher.remote });
  if (hasNewCommits && delivered)
    system.report({ kind: "notice", text: `Pushed ${shortenOid(delivered)} to ${pull.url}` });

  if (mustPush && delivered) {
    const route = { remote: watcher.remote, base: pull.base, delivered };
    const status = buildPlanStatus(snapshot, session, system.cwd);
    await watcher.forge.updatePullRequest(await draftPullRequest(session, snapshot, status, route));
  }

  const commits = delivered ? await findCommits(session, delivered, unanswered) : new Map();
  const left = { checks, base: pull.base, hasBotsOverLimit: comments.overLimit.length > 0 };
  const replies = [
    ...composeReplies(history, { plan: location.name, commits }),
    ...composeAnswerReplies(history, delivered ? await listOwnersAnswers(session, snapshot, delivered) : []),
    ...composeNotices(written, { ...left, spentBudget: findSpentBudget(snapshot) }),
  ];
  for (const reply of replies) await postReply(session, watcher, pull, reply);
  if (hasWorked && !hasSucceeded(snapshot, undefined) && !replies.some(({ needsPerson }) => needsPerson)) {
    await runNotifyCommand(session, "needs-person", `The work on ${pull.url} has gone as far as it can without you.`);
  }
  return pull;
}

/** Work that the deliverable took in with other work has no commit of its own, and the tip stands for it. */
async function findCommits(session: Session, delivered: Oid, entries: readonly TakenFeedback[]) {
  const commits = new Map<string, Oid>();
  for (const { record, commit: base } of entries.filter(({ record }) => record.stage === "complete")) {
    if (record.head === record.base) continue;
    const own = base
      ? (await session.repo.gitLines(["rev-list", "--merges", "--ancestry-path", `${base}..${delivered}`, "--"])).at(-1)
      : await findDeliveredCommit(session, delivered, record.task);
    commits.set(record.task, own ?? delivered);
  }
  return commits;
}

/** An answer is passed on once the work that it calls for has landed. */
async function listOwnersAnswers(session: Session, snapshot: Snapshot, delivered: Oid): Promise<OwnersAnswer[]> {
  if (!hasSucceeded(snapshot, undefined)) return [];
  const changed = [...snapshot.landed.values()].filter(({ head, base }) => head !== base);
  const answers = listCurrentAnswers(snapshot).map(async ({ id, answer = "" }) => {
    const reworked = changed.filter(({ requirements }) => requirements.answered.includes(id));
    const commits = await Promise.all(reworked.map(({ task }) => findDeliveredCommit(session, delivered, task)));
    return { question: id, answer, commits: commits.filter((commit) => commit !== undefined) };
  });
  return Promise.all(answers);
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
