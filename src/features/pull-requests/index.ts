export { type BranchOutcome, decideTaskBranchPushes, findUnpushable } from "./branches.ts";
export { claimPullRequest } from "./claim.ts";
export { draftPullRequest } from "./draft.ts";
export { choosePauseMs } from "./feedback/pace.ts";
export { readFailedChecks, readTrust } from "./feedback/read.ts";
export {
  composeAnswerReplies,
  composeNotices,
  composeReplies,
  type DueReply,
  listUnanswered,
  type OwnersAnswer,
} from "./feedback/replies.ts";
export {
  createBaseEntry,
  createCommitsEntry,
  type DueBase,
  requestCheckFix,
  requestCommentFix,
  titleChange,
} from "./feedback/requests.ts";
export {
  type FailedCheck,
  gatherFeedbackHistory,
  isCheckGivenUp,
  sortComments,
  type Trust,
  type UnhandledComments,
} from "./feedback/sorting.ts";
export { openRemoteForge, type PullRequestOutcome, sendPullRequest } from "./send.ts";
export { choosePullRequestBase, findNextBase, hasSquashedEarlierPlan, listEarlierBranches } from "./stacking.ts";
