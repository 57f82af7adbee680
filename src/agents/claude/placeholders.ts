import { lstat, readdir, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Run } from "../../process/command.ts";
import { probe } from "../probe.ts";

const ANY_WRITE_PERMISSION = 0o222;

/**
 * While a command runs, Claude Code's sandbox on Linux fills each name that it guards with an empty, read-only file:
 * .bashrc and .mcp.json in the worktree, config.lock in the user's repository. Killed outright, it leaves them there.
 * Git makes no such files itself, neither by a checkout nor as a lock.
 */
export async function removePlaceholders(run: Run, worktree: string): Promise<void> {
  const { stdout } = await probe(run, ["git", "rev-parse", "--git-dir", "--git-common-dir"], worktree);
  for (const name of [".", ".claude", ...stdout.split("\n").filter(Boolean)]) {
    const folder = resolve(worktree, name);
    if (!(await statusOf(folder))?.isDirectory()) continue;
    for (const entry of await readdir(folder)) {
      const status = await statusOf(join(folder, entry));
      const isPlaceholder = status?.isFile() && status.size === 0 && (status.mode & ANY_WRITE_PERMISSION) === 0;
      if (isPlaceholder) await rm(join(folder, entry), { force: true });
    }
  }
}

/** Git's lock files come and go while the folder is read. */
const statusOf = (path: string) => lstat(path).catch(() => undefined);
