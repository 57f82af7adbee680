import { join } from "node:path";
import { findClaimedWorktrees } from "../execution/index.ts";
import { formatList, groupBy, LandfallError } from "../lib/index.ts";
import { findLockHolder, stopLockHolder } from "../platform/process/index.ts";
import { findPlanStore, listLockNames, locateLock, locateWatchLock, type System, withProject } from "../store/index.ts";

/** Interrupts a run or a watch as Ctrl-C would, and waits until it has saved its work. */
export function stopRun(system: System, plan: string | undefined): Promise<string> {
  return withProject(system, async (project) => {
    const { repo } = project;
    const findHolder = async (name: string) =>
      (await findLockHolder(locateWatchLock(repo, name))) ?? findLockHolder(locateLock(repo, name));
    const locks = await Promise.all(
      (await listLockNames(repo)).map(async (name) => ({ name, holder: await findHolder(name) })),
    );
    const held = locks.filter(({ holder }) => holder);
    const runs = [...groupBy(held, ({ holder }) => holder?.pid).values()].map((run) =>
      listPlans(run.map(({ name }) => name)),
    );
    const wanted = plan === undefined ? undefined : (await findPlanStore(project, { plan })).location.name;
    const [names = [], ...others] = runs.filter((run) => wanted === undefined || run.includes(wanted));
    const name = wanted ?? names[0];
    if (name === undefined || runs.length === 0) return "Nothing is running.";
    // A plan leaves its queue once it is done.
    if (names.length === 0) return `${name} is not running. Still running: ${formatList(runs.flat())}.`;
    if (others.length > 0) {
      throw new LandfallError("input", `Several plans are running: ${runs.flat().join(", ")}.`, "Name one of them.");
    }
    const watcher = await stopLockHolder(locateWatchLock(repo, name));
    const pid = (await stopLockHolder(locateLock(repo, name))) ?? watcher;
    const stopped = `Stopped ${names.length > 1 ? `the queue of ${formatList(names)}` : name} (pid ${pid}).`;
    const unsaved = names.flatMap((each) => findClaimedWorktrees(repo, join(project.repoHome, each)));
    if (unsaved.length > 0) {
      return `${stopped} The files in ${formatList(unsaved)} are not committed yet, and \`landfall run\` takes them up.`;
    }
    const command = names.length > 1 ? "the same command" : `\`landfall ${watcher ? "watch" : "run"}\``;
    return `${stopped} Its work is saved, and ${command} continues it.`;
  });
}

/** One process may hold several plans, and further locks for its worktrees. No plan's name has a dot. */
function listPlans(locks: string[]): string[] {
  const plans = locks.filter((name) => !name.includes("."));
  return plans.length > 0 ? plans : locks.slice(0, 1);
}
