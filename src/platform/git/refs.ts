import { join } from "node:path";
import { isAncestor } from "./commits.ts";
import { isEmptied } from "./damage.ts";
import { explainGitFailure } from "./exec.ts";
import type { Oid } from "./objects.ts";
import type { Repo } from "./repo.ts";

export interface Ref {
  /** The full name, such as refs/heads/main. */
  name: string;
  tip: Oid;
  /** The worktree in which the branch is checked out. */
  checkout: string | undefined;
  /** The target of a symbolic ref, or the upstream of a local branch. */
  target: string | undefined;
}

export const LOCAL_REFS = "refs/heads/";
export const REMOTE_REFS = "refs/remotes/";

export async function listRefs(repo: Repo, ...patterns: string[]): Promise<Ref[]> {
  const format = "--format=%(refname)%00%(objectname)%00%(worktreepath)%00%(symref)%(upstream)%00";
  const { code, stdout, stderr } = await repo.tryGit(["for-each-ref", format, ...patterns]);
  // Git only warns about an emptied ref and omits the ref, so finished work would look as if it was never done.
  const broken = stderr.match(/(?<=ignoring broken ref )\S+/g) ?? [];
  const hasEmptiedRef = broken.some((ref) => isEmptied(join(repo.commonDir, ref)));
  if (code !== 0 || hasEmptiedRef) throw explainGitFailure("for-each-ref", stderr);
  const rows = stdout.split("\0\n").filter(Boolean);
  return rows.map((row) => {
    const [name = "", tip = "", checkout, target] = row.split("\0");
    return { name, tip, checkout: checkout || undefined, target: target || undefined };
  });
}

/** Lists these branches as this clone has them, and as each remote had them at the last fetch. */
export async function listLocalAndFetched(repo: Repo, branches: readonly string[]): Promise<Ref[]> {
  const patterns = branches.flatMap((branch) => [LOCAL_REFS + branch, `${REMOTE_REFS}*/${branch}`]);
  return patterns.length > 0 ? listRefs(repo, ...patterns) : [];
}

/** The name without `refs/heads/` or `refs/remotes/<remote>/`. */
export const toBranchName = (ref: string): string => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, "");

/** The name as people type it: `main`, `origin/main`. */
export const shortenRef = (ref: string): string => ref.replace(/^refs\/(heads|remotes)\//, "");

export function findLocalBranch(refs: readonly Ref[], branch: string): Ref | undefined {
  return refs.find(({ name }) => name === LOCAL_REFS + branch);
}

/** Finds the local branch of that name, or else its remote-tracking branch. */
export function findBranch(refs: readonly Ref[], branch: string): Ref | undefined {
  return findLocalBranch(refs, branch) ?? findFetchedBranch(refs, branch);
}

/** Finds a remote-tracking branch, preferring the local branch's upstream, then origin, then any other remote. */
export function findFetchedBranch(refs: readonly Ref[], branch: string): Ref | undefined {
  const upstream = findLocalBranch(refs, branch)?.target;
  const fetched = refs.filter(({ name }) => name.startsWith(REMOTE_REFS) && toBranchName(name) === branch);
  const findNamed = (wanted: string | undefined) => fetched.find(({ name }) => name === wanted);
  return findNamed(upstream) ?? findNamed(`${REMOTE_REFS}origin/${branch}`) ?? fetched[0];
}

export interface RefUpdate {
  ref: string;
  /** The tip that the ref must have now. Undefined means that the ref must not exist, and "any" sets no condition. */
  from: Oid | "any" | undefined;
  /** Undefined deletes the ref. If it equals `from`, the ref is only checked. */
  to: Oid | undefined;
}

const REF_HAS_MOVED = /but expected|reference already exists|unable to resolve reference(?!.*reference broken)/;

/** Applies all of the updates or none. Returns false if a ref was not at its expected tip. */
export async function updateRefs(repo: Repo, updates: readonly RefUpdate[], reason: string): Promise<boolean> {
  const lines = updates.map(({ ref, from, to }) => {
    if (from === undefined) return to === undefined ? `verify ${ref}\n` : `create ${ref} ${to}\n`;
    const condition = from === "any" ? "" : ` ${from}`;
    return to === undefined ? `delete ${ref}${condition}\n` : `update ${ref} ${to}${condition}\n`;
  });
  const args = ["update-ref", "--no-deref", "-m", `landfall: ${reason}`, "--stdin"];
  const { code, stderr } = await repo.tryGit(args, { input: lines.join("") });
  if (code !== 0 && !REF_HAS_MOVED.test(stderr)) throw explainGitFailure("update-ref", stderr);
  return code === 0;
}

export async function isBranchName(repo: Repo, name: string): Promise<boolean> {
  const { stdout } = await repo.tryGit(["check-ref-format", "--branch", name]);
  return stdout.trim() === name;
}

export interface CheckoutHead {
  /** Undefined in a repository without commits. */
  commit: Oid | undefined;
  /** Undefined when HEAD is detached. */
  branch: string | undefined;
}

export async function readCheckoutHead(repo: Repo): Promise<CheckoutHead> {
  const { code, stdout } = await repo.tryGit(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"]);
  if (code !== 0) return { commit: undefined, branch: toBranchName(await repo.git(["symbolic-ref", "HEAD"])) };
  const [commit, ref = "HEAD"] = stdout.split("\n");
  return { commit, branch: ref === "HEAD" ? undefined : toBranchName(ref) };
}

/** Returns the local branch, or its fetched copy if the local branch is missing or merely behind. */
export async function findNewestBranch(repo: Repo, refs: readonly Ref[], branch: string): Promise<Ref | undefined> {
  const [own, fetched] = [findBranch(refs, branch), findFetchedBranch(refs, branch)];
  return own && fetched && own.tip !== fetched.tip && (await isAncestor(repo, own.tip, fetched.tip)) ? fetched : own;
}
