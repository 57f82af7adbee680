import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { listOwnWorktrees } from "../../execution/index.ts";
import { hasErrorCode, unique } from "../../lib/index.ts";
import { listFolders, SOURCES_CACHE } from "../../platform/files/index.ts";
import { acquireLock, findLockHolder, type Lock } from "../../platform/process/index.ts";
import { isQueuePool, locateLock, type Project, type System, searchPlans, withProject } from "../../store/index.ts";
import { BranchCleanup } from "./branches.ts";
import { cleanWorktrees, tearDownLeftovers } from "./worktrees.ts";

interface CleanResult {
  removed: string[];
  /** Each line says what was kept, and why. */
  kept: string[];
  /** These commands delete the merged branches that a remote still had at the last fetch. */
  unpublish: string[];
}

/** Removes what is merged and unused. Work that exists nowhere else is kept, and named. */
export function cleanRepository(system: System, dryRun: boolean): Promise<CleanResult> {
  return withProject(system, async (project) => {
    const idle: string[] = [];
    const running: string[] = [];
    for (const name of await listNames(project)) {
      const holder = await findLockHolder(locateLock(project.repo, name));
      if (holder) running.push(`${isQueuePool(name) ? "a queue" : name}: it is running (pid ${holder.pid})`);
      else idle.push(name);
    }
    if (!dryRun) for (const name of idle) await tearDownLeftovers(project, name);

    const result = await withLocks(project, dryRun ? [] : idle, () => cleanPlans(project, idle, dryRun));
    const kept = [...running, ...result.kept];
    // Some sources ration their reads, and any plan that is left may need them again.
    if (!dryRun && kept.length === 0) await rm(join(project.repoHome, SOURCES_CACHE), { recursive: true, force: true });
    return { ...result, kept };
  });
}

/** Lists the plans and the queues' pools that have a record, a worktree or a folder under LANDFALL_HOME. */
async function listNames({ repo, repoHome }: Project): Promise<string[]> {
  const names = [
    ...(await searchPlans(repo)).known.map(({ name }) => name),
    ...listOwnWorktrees(repo).map(({ plan }) => plan),
    ...listFolders(repoHome).map((folder) => basename(folder)),
  ];
  return unique(names).filter((name) => name !== SOURCES_CACHE);
}

async function withLocks<T>({ repo, runId }: Project, names: string[], work: () => Promise<T>): Promise<T> {
  const locks: Lock[] = [];
  try {
    for (const name of names) locks.push(await acquireLock(locateLock(repo, name), runId));
    return await work();
  } finally {
    await Promise.all(locks.map((lock) => lock.release()));
  }
}

async function cleanPlans(project: Project, names: string[], dryRun: boolean): Promise<CleanResult> {
  const worktrees = [];
  for (const name of names) worktrees.push({ name, ...(await cleanWorktrees(project, name, dryRun)) });

  // The refs are listed only now, since a worktree that is gone may have had a branch checked out.
  const branches = new BranchCleanup(await searchPlans(project.repo));
  const homes: string[] = [];
  for (const { name, kept } of worktrees) {
    const home = join(project.repoHome, name);
    const hasAllLanded = await branches.sortTaskBranches(name);
    const isMerged = await branches.checkMerged(name);
    if (!hasAllLanded || !isMerged || kept.length > 0) continue;
    await branches.sortPlanBranches(name, home);
    homes.push(home);
  }
  if (!dryRun) await branches.deleteAll();
  const undeletable = dryRun ? [] : await Promise.all(homes.map(removeHome));
  return {
    removed: [...worktrees.flatMap(({ removed }) => removed), ...branches.describeRemoved()],
    kept: [...worktrees.flatMap(({ kept }) => kept), ...branches.kept, ...undeletable.flat()],
    unpublish: branches.unpublish,
  };
}

/** Returns a line for what had to be kept. */
async function removeHome(home: string): Promise<string[]> {
  try {
    await rm(home, { recursive: true, force: true });
    return [];
  } catch (error) {
    if (!hasErrorCode(error, "EACCES", "EPERM")) throw error;
    return [`${home}: it has files that you may not delete`];
  }
}
