import { join } from "node:path";
import { findClaimedWorktrees } from "../execution/index.ts";
import { formatList, LandfallError } from "../lib/index.ts";
import { findLockHolder, stopLockHolder } from "../platform/process/index.ts";
import { findPlanStore, listLockNames, locateLock, locateWatchLock, type System, withProject } from "../store/index.ts";

/** Interrupts a run or a watch as Ctrl-C would, and waits until it has saved its work. */
export function stopRun(system: System, plan: string | undefined): Promise<string> {
  return withProject(system, async (project) => {
    const { repo } = project;
    const names =
      plan === undefined ? await listLockNames(repo) : [(await findPlanStore(project, { plan })).location.name];
    const findHolder = async (name: string) =>
      (await findLockHolder(locateWatchLock(repo, name))) ?? findLockHolder(locateLock(repo, name));
    const holders = await Promise.all(names.map(findHolder));
    const [name, ...others] = names.filter((_, i) => holders[i]);
    if (name === undefined) return "Nothing is running.";
    if (others.length > 0) {
      const cause = `Several plans are running: ${[name, ...others].join(", ")}.`;
      throw new LandfallError("input", cause, "Name one of them.");
    }
    const watcher = await stopLockHolder(locateWatchLock(repo, name));
    const pid = (await stopLockHolder(locateLock(repo, name))) ?? watcher;
    const unsaved = findClaimedWorktrees(repo, join(project.repoHome, name));
    if (unsaved.length > 0) {
      return `Stopped ${name} (pid ${pid}). The files in ${formatList(unsaved)} are not committed yet, and \`landfall run\` takes them up.`;
    }
    return `Stopped ${name} (pid ${pid}). Its work is saved, and \`landfall ${watcher ? "watch" : "run"}\` continues it.`;
  });
}
