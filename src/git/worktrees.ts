import { existsSync, readdirSync } from "node:fs";
import { lstat, mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { hasCode } from "../process/errno.ts";
import { gitFailure } from "./exec.ts";
import type { Oid } from "./objects.ts";
import { listRefs, type Ref } from "./refs.ts";
import type { GitOptions, Repo } from "./repo.ts";
import { updateSubmodules } from "./submodules.ts";

/** A linked worktree of Landfall's own, with a detached HEAD. */
export interface Worktree {
  path: string;
  /** Its folder inside git's. Naming it in every call means that a damaged `.git` cannot lead git to another repository. */
  gitDir: string;
}

export function inside({ path, gitDir }: Worktree): GitOptions {
  return { cwd: path, before: [`--git-dir=${gitDir}`, `--work-tree=${path}`, "-c", "core.sparseCheckout=false"] };
}

/** Replaces whatever is at the path, half-made or not. It has no files until it is reset. */
export async function addWorktree(repo: Repo, path: string, commit: Oid): Promise<Worktree> {
  await removeWorktree(repo, path);
  await mkdir(dirname(path), { recursive: true });
  await repo.git(["worktree", "add", "--quiet", "--detach", "--no-checkout", path, commit]);
  const link = await readFile(join(path, ".git"), "utf8");
  return { path, gitDir: resolve(path, link.replace(/^gitdir: /, "").trimEnd()) };
}

/** Unlike `git worktree prune`, this touches no other worktree; and `rm` never follows a link. */
export async function removeWorktree(repo: Repo, path: string): Promise<void> {
  await rm(path, { recursive: true, force: true }).catch((error) =>
    // Such as what a container wrote as root. It can still be moved out of the way.
    hasCode(error, "EACCES", "EPERM") ? rename(path, `${path}.undeletable-${Date.now()}`) : Promise.reject(error),
  );
  for (const worktree of await listWorktrees(repo)) {
    if (worktree.path === path) await repo.git(["worktree", "remove", "--force", "--force", path]);
  }
}

/** Every linked worktree that git knows of, whether or not its folder still exists. */
export async function listWorktrees(repo: Repo): Promise<Worktree[]> {
  const folder = join(repo.commonDir, "worktrees");
  const found = (await readdir(folder).catch(() => [])).map(async (name) => {
    const gitDir = join(folder, name);
    const link = await readFile(join(gitDir, "gitdir"), "utf8").catch(() => undefined);
    return link ? [{ gitDir, path: dirname(resolve(gitDir, link.trimEnd())) }] : [];
  });
  return (await Promise.all(found)).flat();
}

/** Those of the branches that some worktree has checked out. Git is asked only if a HEAD file gives reason to. */
export async function checkedOut(repo: Repo, branches: readonly string[]): Promise<Ref[]> {
  const linked = join(repo.commonDir, "worktrees");
  const folders = [
    repo.commonDir,
    ...(existsSync(linked) ? readdirSync(linked).map((name) => join(linked, name)) : []),
  ];
  const heads = await Promise.all(folders.map(headIn));
  const mayBe = heads.some((head) => head === REFTABLE_HEAD || branches.includes(head.replace("ref: ", "")));
  return mayBe ? (await listRefs(repo, ...branches)).filter(({ checkout }) => checkout) : [];
}

/** What a HEAD file holds where refs are not kept in files. */
const REFTABLE_HEAD = "ref: refs/heads/.invalid";

async function headIn(gitDir: string): Promise<string> {
  return (await readFile(join(gitDir, "HEAD"), "utf8").catch(() => "")).trim();
}

export async function isIntact({ path, gitDir }: Worktree): Promise<boolean> {
  const [folder, link] = await Promise.all([
    lstat(path).catch(() => undefined),
    readFile(join(gitDir, "gitdir"), "utf8").catch(() => ""),
  ]);
  return folder?.isDirectory() === true && resolve(gitDir, link.trimEnd()) === join(path, ".git");
}

/** Nothing else runs in the worktree by now, so any lock in it is a dead process's. */
async function mend({ path, gitDir }: Worktree): Promise<void> {
  const link = `gitdir: ${gitDir}\n`;
  const isLinked = (await readFile(join(path, ".git"), "utf8").catch(() => "")) === link;
  const leftovers = ["index.lock", "HEAD.lock", "rebase-merge", "rebase-apply"].map((name) => join(gitDir, name));
  for (const file of [...leftovers.filter(existsSync), ...(isLinked ? [] : [join(path, ".git")])]) {
    await rm(file, { recursive: true, force: true });
  }
  if (!isLinked) await writeFile(join(path, ".git"), link);
}

/** Leaves the commit's files and nothing else, apart from what the ignore patterns spare. */
export async function resetWorktree(repo: Repo, worktree: Worktree, commit: Oid, spared: string[]): Promise<void> {
  await mend(worktree);
  await repo.git(["checkout", "--quiet", "--force", "--detach", commit], inside(worktree));
  await repo.git(["clean", "-ffdxq", ...spared.map((pattern) => `--exclude=${pattern}`)], inside(worktree));
  if (await repo.objects.entry(commit, ".gitmodules")) await updateSubmodules(repo, worktree.path, repo.commonDir);
}

export interface Capture {
  tree: Oid;
  /** What a tree cannot hold: edits in a submodule, an empty repository, an unreadable file, a name that git refuses. */
  passedOver: string[];
}

const NOT_ADDED =
  /^error: (?:unable to index file |unable to add )?'(.*)'(?: to index| does not have a commit checked out)?$/gm;
/** The fault is the repository's, and not one file's. */
const NOT_STORED = /^fatal:|failed to insert into database/m;

/** The worktree's files as a tree, whatever was done to its HEAD. */
export async function captureWorktree(repo: Repo, worktree: Worktree, start: Oid): Promise<Capture> {
  await mend(worktree);
  await setHead(repo, worktree, start);
  const { code, stderr } = await repo.attempt(["add", "--all", "--ignore-errors"], inside(worktree));
  const refused = [...stderr.matchAll(NOT_ADDED)].map(([, path = ""]) => path);
  if (code !== 0 && (refused.length === 0 || NOT_STORED.test(stderr))) {
    throw gitFailure(`add in ${worktree.path}`, stderr);
  }
  const edited = (await repo.objects.entry(start, ".gitmodules"))
    ? await repo.fields(["diff-files", "-z", "--name-only", "--ignore-submodules=untracked"], inside(worktree))
    : [];
  return { tree: await stagedTree(repo, worktree), passedOver: [...refused, ...edited] };
}

export async function movedHead(repo: Repo, worktree: Worktree, start: Oid): Promise<Oid | undefined> {
  if ((await headIn(worktree.gitDir)) === start) return undefined;
  return (await repo.attempt(["rev-parse", "-q", "--verify", "HEAD"], inside(worktree))).stdout.trim() || undefined;
}

/** Moves HEAD alone, so that what differs from the commit shows as staged. */
export async function setHead(repo: Repo, worktree: Worktree, commit: Oid): Promise<void> {
  if ((await headIn(worktree.gitDir)) === commit) return;
  await repo.git(["update-ref", "--no-deref", "HEAD", commit], inside(worktree));
}

export async function stageTree(repo: Repo, worktree: Worktree, tree: Oid): Promise<void> {
  await repo.git(["read-tree", "--reset", tree], inside(worktree));
}

export function stagedTree(repo: Repo, worktree: Worktree): Promise<Oid> {
  return repo.git(["write-tree"], inside(worktree));
}

export interface Dirt {
  /** Changed, staged or untracked. */
  uncommitted: string[];
  untracked: string[];
  /** Folders end in a slash. */
  ignored: string[];
}

export async function dirtOf(repo: Repo, options: GitOptions = {}): Promise<Dirt> {
  const args = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching"];
  const rows = await repo.fields(args, options);
  const paths = (wanted: (code: string) => boolean) =>
    rows.filter((row) => wanted(row.slice(0, 2))).map((row) => row.slice(3));
  return {
    uncommitted: paths((code) => code !== "!!"),
    untracked: paths((code) => code === "??"),
    ignored: paths((code) => code === "!!"),
  };
}
