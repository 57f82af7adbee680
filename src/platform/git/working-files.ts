import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { listNamesIn } from "../files/index.ts";
import { linkFilterFiles } from "./encryption.ts";
import { explainGitFailure } from "./exec.ts";
import { keepIndexPlain, listHiddenFiles } from "./hidden-files.ts";
import type { Oid } from "./objects.ts";
import type { Repo } from "./repo.ts";
import { updateSubmodules } from "./submodules.ts";
import {
  flushWorktree,
  readGitFile,
  readHeadFile,
  removeWorktree,
  targetWorktree,
  type Worktree,
} from "./worktrees.ts";

export interface CapturedFiles {
  tree: Oid;
  /** The paths that the tree lacks: edits in a submodule, and files that git refuses or was told to overlook. */
  passedOver: string[];
}

/** The files that git keeps for an unfinished operation. They have to go, since some hooks check less during a merge. */
const UNFINISHED = ["MERGE_HEAD", "MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

const NOT_ADDED =
  /^error: (?:unable to index file |unable to add )?'(.*)'(?: to index| does not have a commit checked out)?$/gm;
/** These errors are about the repository, and not about one file. */
const NOT_STORED = /^fatal:|failed to insert into database/m;

/**
 * Leaves only the commit's files in the worktree, and the untracked files that match a pattern in `spared`. Returns
 * false if an edit may remain, because the index hides files from git.
 */
export async function resetFiles(repo: Repo, worktree: Worktree, commit: Oid, spared: string[]): Promise<boolean> {
  const options = targetWorktree(worktree);
  await clearLeftovers(worktree);
  linkFilterFiles(repo, worktree.gitDir);
  await keepIndexPlain(worktree, () => repo.git(["checkout", "--quiet", "--force", "--detach", commit], options));
  const clean = ["clean", "-ffdxq", ...spared.map((pattern) => `--exclude=${pattern}`)];
  const [hidden] = await Promise.all([listHiddenFiles(repo, worktree), repo.git(clean, options)]);
  await updateSubmodules(repo, worktree.path, repo.commonDir);
  return hidden?.length === 0;
}

/** Adds a worktree on a branch. The files come last, because a filter looks for its key in the new git folder. */
export async function addBranchWorktree(repo: Repo, path: string, branch: string): Promise<void> {
  await repo.git(["worktree", "add", "--quiet", "--no-checkout", path, branch]);
  try {
    linkFilterFiles(repo, flushWorktree(path).gitDir);
    await repo.git(["reset", "--quiet", "--hard"], { cwd: path });
  } catch (error) {
    await removeWorktree(repo, path);
    throw error;
  }
}

/** Stages the worktree's files and writes them as a tree, whatever was done to HEAD since `start`. */
export async function captureFiles(repo: Repo, worktree: Worktree, start: Oid): Promise<CapturedFiles> {
  const options = targetWorktree(worktree);
  await clearLeftovers(worktree);
  await setHead(repo, worktree, start);
  const hidden = await listHiddenFiles(repo, worktree);
  // Without --reset, read-tree replaces an unreadable index and does not try to read it.
  if (!hidden) await repo.git(["read-tree", start], options);
  const refused = await keepIndexPlain(worktree, () => stageAll(repo, worktree));
  const inSubmodules = (await repo.objects.findEntry(start, ".gitmodules"))
    ? await repo.gitFields(["diff-files", "-z", "--name-only", "--ignore-submodules=untracked"], options)
    : [];
  const overlooked = (hidden ?? []).filter((path) => existsSync(join(worktree.path, path)));
  const tree = await keepIndexPlain(worktree, () => repo.git(["write-tree"], options));
  return { tree, passedOver: [...refused, ...inSubmodules, ...overlooked] };
}

export async function stageTree(repo: Repo, worktree: Worktree, tree: Oid): Promise<void> {
  await repo.git(["read-tree", "--reset", tree], targetWorktree(worktree));
}

/** Returns the commit that HEAD is at, unless HEAD is still detached at `start`. */
export async function findMovedHead(repo: Repo, worktree: Worktree, start: Oid): Promise<Oid | undefined> {
  if (readHeadFile(worktree.gitDir) === start) return undefined;
  const { stdout } = await repo.tryGit(["rev-parse", "-q", "--verify", "HEAD"], targetWorktree(worktree));
  return stdout.trim() || undefined;
}

/** Moves only HEAD, so that whatever differs from the commit shows as staged. */
export async function setHead(repo: Repo, worktree: Worktree, commit: Oid): Promise<void> {
  if (readHeadFile(worktree.gitDir) === commit) return;
  await repo.git(["update-ref", "--no-deref", "HEAD", commit], targetWorktree(worktree));
}

/** Restores the `.git` link and removes locks. Nothing runs in the worktree by now, so any lock is a dead process's. */
async function clearLeftovers({ path, gitDir }: Worktree): Promise<void> {
  const remove = (file: string) => rm(file, { recursive: true, force: true });
  const leftovers = listNamesIn(gitDir).filter((name) => ["index.lock", "HEAD.lock", ...UNFINISHED].includes(name));
  await Promise.all(leftovers.map((name) => remove(join(gitDir, name))));
  const link = `gitdir: ${gitDir}`;
  if (readGitFile(path, ".git") === link) return;
  await remove(join(path, ".git"));
  await writeFile(join(path, ".git"), `${link}\n`);
}

/** Returns the paths that git refused: an empty repository, an unreadable file or a forbidden name. */
async function stageAll(repo: Repo, worktree: Worktree): Promise<string[]> {
  const { code, stderr } = await repo.tryGit(["add", "--all", "--ignore-errors"], targetWorktree(worktree));
  const refused = [...stderr.matchAll(NOT_ADDED)].map(([, path = ""]) => path);
  if (code !== 0 && (refused.length === 0 || NOT_STORED.test(stderr))) {
    throw explainGitFailure(`add in ${worktree.path}`, stderr);
  }
  return refused;
}
