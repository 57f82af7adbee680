import type { GitOptions, Repo } from "./repo.ts";
import { targetWorktree, type Worktree } from "./worktrees.ts";

const STATUS = ["status", "--porcelain", "-z", "--no-renames", "--ignored=matching"];

interface DirtyPath {
  /** A folder that stands for its files ends in a slash. */
  path: string;
  state: "changed" | "untracked" | "ignored";
  /** Git's two letters: how the index differs from the commit, and how the file differs from the index. */
  code: string;
}

function parseStatus(output: string): DirtyPath[] {
  const rows = output.split("\0").filter(Boolean);
  return rows.map((row) => {
    const code = row.slice(0, 2);
    return { path: row.slice(3), code, state: code === "??" ? "untracked" : code === "!!" ? "ignored" : "changed" };
  });
}

/** Lists what a command has left in a worktree, with a wholly untracked folder as one path. It never fails a run. */
export async function listDirtyPaths(repo: Repo, worktree: Worktree): Promise<DirtyPath[]> {
  const args = [...STATUS, "--untracked-files=normal", "--ignore-submodules"];
  return parseStatus((await repo.tryGit(args, targetWorktree(worktree))).stdout);
}

interface WorktreeStatus {
  /** Paths that are changed, staged or untracked. */
  uncommitted: string[];
  untracked: string[];
  staged: string[];
  /** Paths that were marked with `git add -N`. */
  intended: string[];
  /** An ignored folder's path ends in a slash. */
  ignored: string[];
}

/** Reads what a worktree has besides its commit, file by file. By default that is the user's checkout. */
export async function readWorktreeStatus(repo: Repo, options: GitOptions = {}): Promise<WorktreeStatus> {
  const dirty = parseStatus(await repo.git([...STATUS, "--untracked-files=all"], options));
  const listPaths = (isWanted: (each: DirtyPath) => boolean) => dirty.filter(isWanted).map(({ path }) => path);
  return {
    uncommitted: listPaths(({ state }) => state !== "ignored"),
    untracked: listPaths(({ state }) => state === "untracked"),
    staged: listPaths(({ state, code }) => state === "changed" && !code.startsWith(" ")),
    intended: listPaths(({ code }) => code === " A"),
    ignored: listPaths(({ state }) => state === "ignored"),
  };
}
