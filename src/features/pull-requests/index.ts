export { type BranchOutcome, decideTaskBranchPushes, findUnpushable } from "./branches.ts";
export { draftPullRequest } from "./draft.ts";
export { openRemoteForge, type PullRequestOutcome, sendPullRequest } from "./send.ts";
