import { isAbsolute, join } from "node:path";
import picomatch from "picomatch";
import { unique } from "../../../lib/index.ts";
import { isWithin, resolveRealPath } from "../../../platform/files/index.ts";
import { findGitFolders, findMainCheckout } from "../../../platform/git/index.ts";
import { type Environment, resolveHomeFolder, resolveXdgFolders } from "../../../platform/os/index.ts";

/** The folders that the paths in a user's settings refer to. Each is absolute, with its links resolved. */
export interface SettingsRoots {
  home: string;
  checkout: string;
  worktree: string;
}

/** Finds the folder in which each agent keeps the user's own settings. */
export function locateAgentFolders(env: Environment, home = resolveHomeFolder(env)) {
  return {
    claude: env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
    codex: env.CODEX_HOME || join(home, ".codex"),
    gemini: join(env.GEMINI_CLI_HOME || home, ".gemini"),
    opencode: join(resolveXdgFolders(env).config, "opencode"),
  };
}

/** Lists a folder and, if it is a linked worktree, its main checkout, where Claude Code keeps what worktrees share. */
export const includeMainCheckout = (folder: string): string[] =>
  unique([folder, findMainCheckout(findGitFolders(folder).commonDir) ?? folder]);

/**
 * Finds what an absolute path or glob names inside the checkout, relative to it, so that a rule about the checkout can
 * hold for a worktree too. A rule about the whole checkout gives nothing, since it would forbid all work.
 */
export function findPartsInCheckout(pattern: string, checkout: string): string[] {
  if (!isAbsolute(pattern)) return [];
  const parts = [pattern, resolveRealPath(pattern)].map((spelling) =>
    dropFolder(splitPath(spelling), splitPath(checkout)).join("/"),
  );
  return unique(parts).filter((part) => part !== "" && part !== "**");
}

const splitPath = (path: string) => path.split("/").filter(Boolean);

function dropFolder(pattern: string[], [name, ...deeper]: string[]): string[] {
  const [segment, ...rest] = pattern;
  if (name === undefined || segment === undefined || segment === "**") return pattern;
  return segment === name || picomatch.isMatch(name, segment, { dot: true }) ? dropFolder(rest, deeper) : [];
}

/** Whether permission to write a path would let an agent change the user's checkout. */
export function touchesCheckout(path: string, { checkout }: SettingsRoots): boolean {
  return isWithin(resolveRealPath(path), checkout) || isWithin(checkout, resolveRealPath(path));
}

/** Lists an absolute path or glob, and its counterpart in the worktree if it has one. */
export function mirrorPath(pattern: string, { checkout, worktree }: SettingsRoots): string[] {
  return [pattern, ...findPartsInCheckout(pattern, checkout).map((part) => join(worktree, part))];
}
