import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { shortHash } from "../../lib/index.ts";
import type { Repo } from "../../platform/git/index.ts";
import { findLockHolder } from "../../platform/process/index.ts";

export const locateLock = (repo: Repo, name: string): string => join(repo.commonDir, "landfall", "plans", name);

/** A watch holds the plan's own lock only while it builds, and this one all the time. */
export const locateWatchLock = (repo: Repo, name: string): string => join(locateLock(repo, name), "watch");

export async function listLockNames(repo: Repo): Promise<string[]> {
  const entries = await readdir(locateLock(repo, ""), { withFileTypes: true }).catch(() => []);
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
}

/** Lists the locks that a live process holds. `path` is the plan's, unless the lock is for something else. */
export async function listHeldLocks(repo: Repo): Promise<{ name: string; pid: number; path: string | undefined }[]> {
  const locks = (await listLockNames(repo)).map(async (name) => {
    const holder = await findLockHolder(locateLock(repo, name));
    return holder ? [{ name, pid: holder.pid, path: holder.purpose }] : [];
  });
  return (await Promise.all(locks)).flat();
}

/** Names the lock and the folder of a project's nth pool of worktrees for queues. No plan's name has a dot. */
export const nameQueuePool = (folder: string, index: number): string =>
  `queue.${shortHash([folder, index]).slice(0, 6)}`;

export const isQueuePool = (name: string): boolean => /^queue\.[0-9a-f]{6}$/.test(name);
