import type { CommitCheck, Feedback, Forge, PullRequest } from "./forge.ts";

/** Where a repository is. */
export interface ForgeAddress {
  kind: "github" | "gitlab" | "gitea";
  site: string;
  api?: string | undefined;
  /** Its path, such as acme/shop. */
  repo: string;
}

export interface PullRequestText {
  title: string;
  body: string;
}

export type StoredPullRequest = PullRequest & PullRequestText;

/** The calls that differ between forges. `createForge` adds the rules that they share. */
export interface ForgeApi extends Pick<Forge, "name" | "readSelf" | "hasWriteAccess" | "moveToBase"> {
  /** A bot can write here only if the repository's owners have let it in. */
  hasOnlyInvitedBots: boolean;
  /** What starts the title of a draft, where the title decides. */
  draftPrefix?: string;
  /** A name in a title notifies its owner, even if it is set as code. */
  hasMentionsInTitles?: boolean;
  findOpenPull(branch: string): Promise<StoredPullRequest | undefined>;
  findLastPull(branch: string): Promise<PullRequest | undefined>;
  createPull(pull: PullRequestText & { branch: string; base: string; isDraft: boolean }): Promise<PullRequest>;
  editPull(number: number, text: PullRequestText): Promise<unknown>;
  /** In any order, and with each text as it is stored, even if that is empty. */
  listFeedback(number: number): Promise<Feedback[]>;
  /** Leaves out a run that has been repeated since. Several may still share a name. */
  listChecks(commit: string): Promise<CommitCheck[]>;
  downloadLog(job: number, lastBytes: number): Promise<Buffer>;
  comment(number: number, body: string): Promise<unknown>;
  /** Resolves to false if the thread cannot take a reply. */
  reply(number: number, feedback: Feedback, body: string): Promise<boolean>;
}
