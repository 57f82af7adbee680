export type { CommitCheck, Feedback, Forge, ForgeUser, PullRequest } from "./forge.ts";
export { openForge } from "./open.ts";
