import { existsSync } from "node:fs";
import { isAbsolute, join, posix, relative } from "node:path";
import { detectCommands } from "../../adapters/test-runners/index.ts";
import { listConfigFiles } from "../../config/index.ts";
import { tryOrUndefined } from "../../lib/index.ts";
import { resolveRealPath } from "../../platform/files/index.ts";
import type { Environment } from "../../platform/os/index.ts";

// A project's folder is a path from the repository's root, and "." is the root itself.

/** A member of a workspace has none of these, since it is installed from the workspace's root. */
const SIGNS_OF_OWN_INSTALL = `
  package-lock.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb deno.lock uv.lock poetry.lock requirements.txt go.mod
  Cargo.lock Gemfile.lock composer.lock gradlew mvnw`
  .trim()
  .split(/\s+/);

/** A plan that has been run keeps its folder, wherever a later command is typed, unless a config has moved since. */
export function findRecordedFolder(root: string, plan: string, recorded = "."): string {
  return findConfiguredFolder(root, [...listSubfoldersAbove(plan), ...listSubfolders(recorded), "."]) ?? recorded;
}

/** Chooses the folder for a new plan, or for a command that has no plan. */
export function chooseProjectFolder(root: string, env: Environment, cwd: string, plan?: string): string {
  const aroundPlan = plan === undefined ? [] : listSubfoldersAbove(plan);
  const aroundUser = listSubfolders(relative(root, resolveRealPath(cwd)));
  const configured = findConfiguredFolder(root, [...aroundPlan, ...aroundUser, "."]);
  if (configured) return configured;

  const hasRunner = (folder: string) => tryOrUndefined(() => detectCommands(join(root, folder), env)) !== undefined;
  const isOwnProject = (folder: string) =>
    SIGNS_OF_OWN_INSTALL.some((name) => existsSync(join(root, folder, name))) && hasRunner(folder);
  // A plan that lies elsewhere in the repository may be about more than this folder.
  const hasPlan = (folder: string) => plan === undefined || isOutside(plan) || aroundPlan.includes(folder);
  const own = aroundUser.filter(hasPlan).find(isOwnProject);
  if (own) return own;
  const nearest = [...aroundPlan, ...aroundUser].find(hasRunner);
  return nearest && !hasRunner(".") ? nearest : ".";
}

const findConfiguredFolder = (root: string, folders: string[]) =>
  folders.find((folder) => listConfigFiles(root, folder).length > 0);

const isOutside = (path: string) => isAbsolute(path) || /^(?:\.\.|~)(?:\/|$)/.test(path);

/** Lists a folder and those above it, the deepest first, without the root. */
function listSubfolders(folder: string): string[] {
  return folder === "" || folder === "." || isOutside(folder) ? [] : [folder, ...listSubfoldersAbove(folder)];
}

const listSubfoldersAbove = (path: string) => listSubfolders(posix.dirname(path));

export const toRecordedFolder = (folder: string): string | undefined => (folder === "." ? undefined : folder);
