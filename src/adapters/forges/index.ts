export type { CommitCheck, Feedback, Forge, ForgeUser, NewPullRequest, PullRequest } from "./forge.ts";
export { openForge } from "./open.ts";
