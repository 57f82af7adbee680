import type { PullRequest } from "../../adapters/forges/index.ts";
import { getDeliverableBranch } from "../../core/records/index.ts";
import { isOpenQuestion, type Snapshot } from "../../core/rules/index.ts";
import { gatherFeedbackHistory, isCheckGivenUp } from "../../features/pull-requests/index.ts";
import { isAncestor, LOCAL_REFS, resolveCommit } from "../../platform/git/index.ts";
import type { Session } from "../../store/index.ts";
import { getPlanNames } from "../common/find-plan.ts";
import type { Survey } from "./survey.ts";

/** Lists what keeps an open pull request waiting for a person, although no task is held. */
export function listNeeds(session: Session, snapshot: Snapshot, { pull, written, checks, comments }: Survey): string[] {
  const history = gatherFeedbackHistory(pull, written, snapshot);
  const isAsked = (id: string) => history.taken.some(({ question }) => question === id);
  const questions = snapshot.plan.questions.filter((question) => isOpenQuestion(question) && isAsked(question.id));
  const { typed } = getPlanNames(session);
  return [
    ...questions.map(({ id }) => `A comment waits for your decision: landfall answer ${typed} ${id} <answer>`),
    ...checks
      .filter((failed) => isCheckGivenUp(history, failed))
      .map(({ check }) => `The check ${check.name} fails, and is left to you.`),
    ...(comments.overLimit.length > 0 ? ["Some comments of bots are left to you."] : []),
  ];
}

/** Lists the work that came too late for a pull request that has been merged. */
export async function listLeftBehind(session: Session, snapshot: Snapshot, pull: PullRequest) {
  if (pull.state !== "merged") return [];
  const { repo, location } = session;
  const branch = getDeliverableBranch(location.parent);
  const ours = await resolveCommit(repo, LOCAL_REFS + branch);
  const isAhead =
    ours && ours !== pull.head && (await repo.objects.has(pull.head)) && (await isAncestor(repo, pull.head, ours));
  const { typed } = getPlanNames(session);
  const unlanded = [...snapshot.branches.values()].filter(({ record }) => record.feedback.length > 0);
  return [
    ...(isAhead ? [`${branch} has commits that were not merged. To offer them: landfall publish ${typed} --pr`] : []),
    ...unlanded.map(({ name }) => `The unfinished work on ${name} was not merged.`),
  ];
}
