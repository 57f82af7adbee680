/** A pull request, which GitLab calls a merge request. */
export interface PullRequest {
  number: number;
  url: string;
  state: "open" | "merged" | "closed";
  /** The commit at its tip. A forge may take some seconds to notice a push. */
  head: string;
  /** The branch that it goes into. */
  base: string;
}

export interface NewPullRequest {
  branch: string;
  base: string;
  title: string;
  /** Markdown, which is cut at its end if it is longer than 60,000 characters. */
  text: string;
  /** It counts only when the pull request is opened. After that, people decide. */
  isDraft: boolean;
}

export interface ForgeUser {
  id: number;
  /** The name that people type. A GitHub app's ends in "[bot]". */
  login: string;
  isBot: boolean;
}

/** Something that was written on a pull request. What the forge itself notes there, such as a push, is left out. */
export interface Feedback {
  /** It is unique in the pull request, stays the same after an edit, and has only letters, digits and hyphens. */
  id: string;
  /** An "inline" comment is about a file, and a "review" is the text that a reviewer sent with a verdict. */
  kind: "inline" | "review" | "comment";
  url: string;
  author: ForgeUser;
  /** The time in ISO 8601, in UTC. */
  created: string;
  /** Markdown as it was typed, without the marker. It is never empty. */
  text: string;
  /** A "pending" review has not been sent yet. "resolved" is also a hidden comment, and "dismissed" is about the review. */
  state: "open" | "resolved" | "pending" | "dismissed";
  /** The comments of one thread share this. */
  thread?: string | undefined;
  path?: string | undefined;
  /** The line in the file as the author saw it. A comment on a whole file has none. */
  line?: number | undefined;
  /** The part of the diff that the author saw, where the forge keeps it. */
  hunk?: string | undefined;
  /** Only what Landfall posted has a marker. One that a person without write access has typed does not count. */
  marker?: string | undefined;
}

/** A CI job or a commit status. Its latest run counts, or the worse one if both a push and a pull request ran it. */
export interface CommitCheck {
  /** It is the same on every commit that the check runs on. */
  name: string;
  /** "skipped" is any end that says nothing about the code: cancelled, left to a person, or allowed to fail. */
  state: "pending" | "passed" | "failed" | "skipped";
  description: string;
  url?: string | undefined;
  /** The forge's own job, which has a log. */
  job?: number | undefined;
}

/**
 * One repository on GitHub, GitLab or Gitea. It has no way to merge or approve.
 *
 * A request that fails throws a `LandfallError`. If that is an `HttpError`, its `retryDelayMs` is how long the forge
 * asks to be left alone. Keep one `Forge` while polling, since it makes its requests conditional on earlier answers.
 * Callers mask secrets in what they send, and in the logs that they read.
 */
export interface Forge {
  /** The forge's name in messages. */
  name: string;
  /** Returns the token's owner. The token of a GitHub app or of a CI job has none. */
  readSelf(): Promise<ForgeUser | undefined>;
  hasWriteAccess(user: ForgeUser): Promise<boolean>;
  /** Finds the branch's open pull request, or else its newest. One from a fork's branch of that name is not it. */
  findPullRequest(branch: string): Promise<PullRequest | undefined>;
  /** Opens a pull request, or updates the branch's open one. What people have written there is kept. */
  upsertPullRequest(pull: NewPullRequest): Promise<{ url: string; created: boolean }>;
  /** Updates what Landfall wrote in the branch's open pull request, if there is any such text. It opens none. */
  updatePullRequest(pull: NewPullRequest): Promise<void>;
  /** Changes the branch that a pull request goes into. */
  moveToBase(pull: PullRequest, base: string): Promise<unknown>;
  /** Lists all of it, oldest first. */
  listFeedback(pull: PullRequest): Promise<Feedback[]>;
  listChecks(commit: string): Promise<CommitCheck[]>;
  /** Returns the last megabyte of a check's log, without colours and times, if the forge has it. */
  readLog(check: CommitCheck): Promise<string | undefined>;
  /**
   * Posts unless something with this marker is there. With `replyTo`, it goes in that thread if there is one, and
   * otherwise links to it. Mentions, references and the forge's slash commands in the Markdown have no effect.
   */
  commentOnce(pull: PullRequest, marker: string, markdown: string, replyTo?: Feedback): Promise<void>;
}
