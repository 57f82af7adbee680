import { type Forge, type NewPullRequest, openForge } from "../../adapters/forges/index.ts";
import { type Oid, readRemoteUrl } from "../../platform/git/index.ts";
import type { Session } from "../../store/index.ts";

/** One that is "unsent" is for a person to open. */
export type PullRequestOutcome =
  { state: "opened" | "updated" | "merged"; url: string } | { state: "unsent"; pull: NewPullRequest };

/** The address may be a shorthand that git expands with `insteadOf`, or a forge's that git sends to a mirror. */
export async function openRemoteForge(
  { repo, config, system }: Pick<Session, "repo" | "config" | "system">,
  remote: string,
): Promise<Forge | undefined> {
  const open = (url: string) => openForge(config, system.env, system.signal, url);
  return open(readRemoteUrl(repo, remote)) ?? open(await repo.git(["remote", "get-url", "--", remote]));
}

/**
 * `head` is the commit that was pushed. A clone that has not fetched the merge must not propose that again. A pull request
 * into one of the `earlier` plans' branches moves on once that is merged. Any other base may be a person's choice.
 */
export async function sendPullRequest(
  forge: Forge | undefined,
  pull: NewPullRequest,
  head: Oid,
  earlier: string[],
): Promise<PullRequestOutcome> {
  if (!forge) return { state: "unsent", pull };
  const last = await forge.findPullRequest(pull.branch);
  if (last?.state === "merged" && last.head === head && last.base === pull.base)
    return { state: "merged", url: last.url };
  if (last?.state === "open" && last.base !== pull.base && earlier.includes(last.base)) {
    await forge.moveToBase(last, pull.base);
  }
  const { url, created } = await forge.upsertPullRequest(pull);
  return { state: created ? "opened" : "updated", url };
}
