import { chmodSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { shortHash, tryOrUndefined } from "../../lib/index.ts";
import { type Environment, isMacOS, resolveHomeFolder } from "../os/index.ts";
import { makePrivateFolder, PRIVATE_FOLDER_MODE } from "./notes.ts";
import { resolveRealPath } from "./paths.ts";

/** A repository's folder, directly under LANDFALL_HOME, has a name like this. */
export const REPO_HOME_NAME = /^[\w-]+-[0-9a-f]{8}$/;

/** The cache of fetched sources, which lies in a repository's folder, beside the folders of its plans. */
export const SOURCES_CACHE = "sources.cache";

const SLOT_NUMBERS = "slot-numbers";

const ACCESS_FOR_OTHERS = 0o077;

/** The default avoids hidden folders such as `~/.local`, since Express and other tools refuse to serve files there. */
export function resolveLandfallHome(env: Environment): string {
  if (env.LANDFALL_HOME) return resolveRealPath(resolve(env.LANDFALL_HOME));
  return resolveRealPath(join(resolveHomeFolder(env), isMacOS ? "Library/Landfall" : "landfall-state"));
}

/** The folders in which runs take their values of LANDFALL_SLOT. The first is the same under any LANDFALL_HOME. */
export function locateSlotNumbers(env: Environment): string[] {
  return [join(resolveHomeFolder(env), ".local/state/landfall-slots"), join(resolveLandfallHome(env), SLOT_NUMBERS)];
}

/** Names a repository's folder. A higher `choice` gives another name, for when another repository has the first. */
export function nameRepoHome(commonDir: string, choice = 0): string {
  const project = basename(dirname(commonDir)).replace(/[^\w-]/g, "") || "repo";
  return `${project}-${shortHash(choice === 0 ? commonDir : [commonDir, choice]).slice(0, 8)}`;
}

/** Makes the folder for the worktrees, transcripts and logs of a repository that never moves, such as a worker's. */
export function makeDefaultRepoHome(env: Environment, commonDir: string): string {
  const home = resolveRealPath(join(resolveLandfallHome(env), nameRepoHome(commonDir)));
  makeRepoHome(home);
  return home;
}

export function makeRepoHome(home: string): void {
  makePrivateFolder(home);
  protectRepoHome(home);
}

/**
 * Closes a repository's folder to other users. The files inside keep their usual modes, since a container that runs the
 * tests as another user has to read a worktree's files.
 */
export function protectRepoHome(home: string): void {
  closeToOthers(home);
  // A LANDFALL_HOME that holds other things too, such as /tmp, is not Landfall's to close.
  const names = tryOrUndefined(() => readdirSync(dirname(home)));
  if (names?.every((name) => REPO_HOME_NAME.test(name) || [SLOT_NUMBERS, ".DS_Store"].includes(name)))
    closeToOthers(dirname(home));
}

function closeToOthers(folder: string): void {
  const stats = tryOrUndefined(() => statSync(folder));
  const isOpen = stats && stats.uid === process.getuid?.() && stats.mode & ACCESS_FOR_OTHERS;
  if (isOpen) chmodSync(folder, stats.mode & PRIVATE_FOLDER_MODE);
}
