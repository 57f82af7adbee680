import { existsSync, lstatSync, readFileSync, writeFileSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { hasErrorCode, tryOrUndefined } from "../../lib/index.ts";
import { flushToDisk, listPathsIn } from "../files/index.ts";
import { explainGitFailure } from "./exec.ts";
import type { Oid } from "./objects.ts";
import { listRefs, type Ref } from "./refs.ts";
import type { GitOptions, Repo } from "./repo.ts";
import { listSubmodules } from "./submodules.ts";

/** A linked worktree of Landfall's own, with a detached HEAD. */
export interface Worktree {
  path: string;
  /** The worktree's own git folder. Every call names this folder, so a damaged `.git` cannot lead git elsewhere. */
  gitDir: string;
}

export function targetWorktree({ path, gitDir }: Worktree): GitOptions {
  const globalOptions = [`--git-dir=${gitDir}`, `--work-tree=${path}`, "-c", "core.sparseCheckout=false"];
  return { cwd: path, globalOptions };
}

/** Replaces whatever is at the path. The new worktree has no files until it is reset. */
export async function addWorktree(repo: Repo, path: string, commit: Oid): Promise<Worktree> {
  await removeWorktree(repo, path);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await repo.git(["worktree", "add", "--quiet", "--detach", "--no-checkout", path, commit]);
  return flushWorktree(path);
}

/** `git worktree add` does not flush its files, and an emptied file would stop git in the whole repository. */
export function flushWorktree(path: string): Worktree {
  const gitDir = readGitLink(path);
  if (!gitDir) throw explainGitFailure("worktree add", `${path} has no .git file`);
  for (const name of ["HEAD", "commondir", "gitdir"]) flushToDisk(join(gitDir, name));
  flushToDisk(join(path, ".git"));
  return { path, gitDir };
}

/** Returns the git folder that a worktree's `.git` file names. */
export function readGitLink(path: string): string | undefined {
  const link = /^gitdir: (.+)/.exec(readGitFile(path, ".git"))?.[1];
  return link && resolve(path, link);
}

/** Finds a checkout's or a worktree's own git folder, and the folder that all worktrees share. */
export function findGitFolders(path: string): { gitDir: string; commonDir: string } {
  const gitDir = readGitLink(path) ?? join(path, ".git");
  return { gitDir, commonDir: resolve(gitDir, readGitFile(gitDir, "commondir")) };
}

/** Returns the worktree that a git folder points back to. */
export function readWorktreeLink(gitDir: string): string | undefined {
  const link = readGitFile(gitDir, "gitdir");
  return link ? dirname(resolve(gitDir, link)) : undefined;
}

/**
 * Links a worktree and its git folder again after either has moved. `git worktree repair` is not used, because in a
 * copied repository that command would take over the original's worktrees.
 */
export async function relinkWorktree(repo: Repo, { path, gitDir }: Worktree): Promise<void> {
  await relinkSubmodules(repo, path, gitDir);
  writeFileSync(join(gitDir, "gitdir"), `${join(path, ".git")}\n`);
  flushToDisk(join(gitDir, "gitdir"));
  // While a command runs, a private repository stands in the link's place.
  if (readGitLink(path)) writeFileSync(join(path, ".git"), `gitdir: ${gitDir}\n`);
}

async function relinkSubmodules(repo: Repo, folder: string, gitDir: string): Promise<void> {
  for (const submodule of await listSubmodules(repo, folder)) {
    const [path, stored] = [join(folder, submodule.path), join(gitDir, "modules", submodule.name)];
    const isInside = path.startsWith(`${folder}/`) && stored.startsWith(`${gitDir}/modules/`);
    if (!isInside || !readGitLink(path) || !existsSync(stored)) continue;
    await repo.git(["config", "--file", join(stored, "config"), "core.worktree", path]);
    writeFileSync(join(path, ".git"), `gitdir: ${stored}\n`);
    await relinkSubmodules(repo, path, stored);
  }
}

/** Unlike `git worktree prune`, this touches no other worktree; and `rm` never follows a link. */
export async function removeWorktree(repo: Repo, path: string): Promise<void> {
  await rm(path, { recursive: true, force: true }).catch((error) =>
    // Files that a container wrote as root cannot be deleted, but their folder can be renamed.
    hasErrorCode(error, "EACCES", "EPERM") ? rename(path, `${path}.undeletable-${Date.now()}`) : Promise.reject(error),
  );
  for (const worktree of listWorktrees(repo)) {
    if (worktree.path === path) await repo.git(["worktree", "remove", "--force", "--force", path]);
  }
}

export function listLinkedGitDirs({ commonDir }: Repo): string[] {
  return listPathsIn(join(commonDir, "worktrees"));
}

/** Lists every linked worktree that git knows of, even if the worktree's folder is gone. */
export function listWorktrees(repo: Repo): Worktree[] {
  return listLinkedGitDirs(repo).flatMap((gitDir) => {
    const path = readWorktreeLink(gitDir);
    return path ? [{ gitDir, path }] : [];
  });
}

/** Returns the branches that some worktree has checked out. Git is asked only if a HEAD file may name one of them. */
export async function listCheckedOutBranches(repo: Repo, branches: readonly string[]): Promise<Ref[]> {
  const heads = [repo.commonDir, ...listLinkedGitDirs(repo)].map(readHeadFile);
  const mayBe = heads.some((head) => head === REFTABLE_HEAD || branches.includes(head.replace("ref: ", "")));
  return mayBe ? (await listRefs(repo, ...branches)).filter(({ checkout }) => checkout) : [];
}

/** What a HEAD file holds where refs are not kept in files. */
const REFTABLE_HEAD = "ref: refs/heads/.invalid";

/** Returns a git file's text without the final newline, or an empty string if the file cannot be read. */
export function readGitFile(folder: string, name: string): string {
  return tryOrUndefined(() => readFileSync(join(folder, name), "utf8").trimEnd()) ?? "";
}

export const readHeadFile = (gitDir: string): string => readGitFile(gitDir, "HEAD");

export function isWorktreeIntact({ path, gitDir }: Worktree): boolean {
  const isFolder = tryOrUndefined(() => lstatSync(path).isDirectory()) === true;
  return isFolder && readWorktreeLink(gitDir) === path;
}
