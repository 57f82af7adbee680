import { gitFailure } from "./exec.ts";
import type { Oid } from "./objects.ts";
import type { Repo } from "./repo.ts";

export const short = (id: Oid): string => id.slice(0, 7);

const YES = /^(true|yes|on|1)$/i;

export interface NewCommit {
  tree: Oid;
  parents: readonly Oid[];
  /** Left out for a commit that is only made to be tested, which is then not signed either. */
  message?: string;
}

export async function commitTree(repo: Repo, { tree, parents, message }: NewCommit): Promise<Oid> {
  const sign = message !== undefined && YES.test((await repo.setting("commit.gpgSign")) ?? "");
  const args = ["commit-tree", tree, ...[...new Set(parents)].flatMap((id) => ["-p", id]), ...(sign ? ["-S"] : [])];
  const input = `${(message ?? "Candidate").replaceAll("\0", "").trimEnd()}\n`;
  return repo.git(args, { input, before: await identity(repo) });
}

/** Stands in for what the user has not set. Git prefers its environment variables to these. */
async function identity(repo: Repo): Promise<string[]> {
  const name = (await repo.setting("user.name")) || "Landfall";
  const email = (await repo.setting("user.email")) || "landfall@localhost";
  return ["-c", `user.name=${name}`, "-c", `user.email=${email}`];
}

/** The commit that a revision names, if any. */
export async function resolveCommit(repo: Repo, revision: string): Promise<Oid | undefined> {
  const { stdout } = await repo.attempt(["rev-parse", "-q", "--verify", "--end-of-options", `${revision}^{commit}`]);
  return stdout.trim() || undefined;
}

export async function isAncestor(repo: Repo, ancestor: Oid, commit: Oid): Promise<boolean> {
  return ancestor === commit || (await repo.attempt(["merge-base", "--is-ancestor", ancestor, commit])).code === 0;
}

/** The newest commit that `commit` shares with any of the others. */
export async function mergeBase(repo: Repo, commit: Oid, ...others: Oid[]): Promise<Oid | undefined> {
  return (await repo.attempt(["merge-base", commit, ...others])).stdout.trim() || undefined;
}

export async function countAhead(repo: Repo, commit: Oid, of: Oid): Promise<number> {
  return Number(await repo.git(["rev-list", "--count", `${of}..${commit}`]));
}

export interface Merge {
  /** With conflict markers in it, where there are conflicts. */
  tree: Oid;
  conflicts: string[];
}

export async function mergeTrees(repo: Repo, ours: Oid, theirs: Oid): Promise<Merge> {
  const options = ["--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories"];
  const { code, stdout, stderr } = await repo.attempt(["merge-tree", ...options, ours, theirs]);
  const [tree, ...paths] = stdout.split("\0").filter(Boolean);
  if (code > 1 || !tree) throw gitFailure("merge-tree", stderr);
  // A split folder rename is a conflict that belongs to no one file.
  return { tree, conflicts: code === 1 && paths.length === 0 ? ["."] : paths };
}
