import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { quoteForShell, tryOrUndefined } from "../../lib/index.ts";
import { isExecutable, listNamesIn } from "../files/index.ts";
import type { Repo } from "./repo.ts";
import { findSettingValue, type GitSetting, listConfiguredHooks } from "./settings.ts";

const HOOK_NAMES = ["pre-commit", "commit-msg"] as const;

export type HookName = (typeof HOOK_NAMES)[number];

/** What `setup` added to a worktree's private repository. That repository has to be in place as `.git`. */
interface SetupInstallation {
  worktree: string;
  settings: readonly GitSetting[];
}

/**
 * Returns the argv that runs every hook of this name, in git's order, until a hook fails. The checkout's own hook is
 * run from the checkout, so that an agent cannot replace the hook in its worktree.
 */
export function findHookCommand(repo: Repo, name: HookName, installation?: SetupInstallation): string[] | undefined {
  const files = [findOwnHook(repo, name), installation && findInstalledHook(repo, name, installation)];
  const isConfigured = hasConfiguredHook([...repo.settings, ...(installation?.settings ?? [])], name);
  const commands = [
    ...(isConfigured ? [`git -c core.hooksPath=/dev/null hook run --ignore-missing ${name} --`] : []),
    ...files.flatMap((file) => (file ? quoteForShell(file) : [])),
  ];
  // A shell runs the hooks, since git also accepts a hook that has no #! line.
  return commands.length > 0
    ? ["sh", "-c", commands.map((command) => `${command} "$@"`).join(" && "), name]
    : undefined;
}

/** Matches the names that git runs as hooks, and git's samples. */
const HOOK_OR_SAMPLE = /^(pre|post|prepare|commit|reference)-[a-z-]+$|\.sample$/;

/**
 * Hooks look in the repository's hooks folder for their helpers, and a global hook may call the repository's own hook.
 * This links those files into a private repository, and returns a function that removes the links.
 */
export function linkHookFiles(repo: Repo, name: HookName, privateRepo: string): () => void {
  const [from, to] = [join(repo.commonDir, "hooks"), join(privateRepo, "hooks")];
  const missing = existsSync(to) ? listNamesIn(from).filter((file) => !listNamesIn(to).includes(file)) : [];
  const linked = missing.filter((file) => !HOOK_OR_SAMPLE.test(file));
  for (const file of linked) symlinkSync(join(from, file), join(to, file));
  if (missing.includes(name) && repo.hooksDir !== from && isExecutable(join(from, name))) {
    // The hook gets a script instead of a link, since an installer would write through a link.
    writeFileSync(join(to, name), `#!/bin/sh\nexec ${quoteForShell(join(from, name))} "$@"\n`, { mode: 0o755 });
    linked.push(name);
  }
  return () => {
    for (const file of linked) rmSync(join(to, file), { recursive: true, force: true });
  };
}

/** Lists the hooks that `setup` installed and that the checkout lacks. */
export function listInstalledHooks(repo: Repo, installation: SetupInstallation): HookName[] {
  return HOOK_NAMES.filter(
    (name) => findInstalledHook(repo, name, installation) || hasConfiguredHook(installation.settings, name),
  );
}

const hasConfiguredHook = (settings: readonly GitSetting[], name: HookName) =>
  listConfiguredHooks(settings).some(({ event }) => event === name);

const findOwnHook = (repo: Repo, name: HookName) => findExecutable(join(repo.hooksDir, name));

/** Ignores a copy of the checkout's own hook, so that the hook does not run twice. */
function findInstalledHook(repo: Repo, name: HookName, { worktree, settings }: SetupInstallation): string | undefined {
  const installed = findExecutable(
    resolve(worktree, findSettingValue(settings, "core.hooksPath") ?? ".git/hooks", name),
  );
  const own = findOwnHook(repo, name);
  return installed && own && readHookText(installed, worktree) === readHookText(own, repo.root) ? undefined : installed;
}

const findExecutable = (path: string) => (isExecutable(path) ? path : undefined);

/** Installers write their working folder into a hook, so that path is removed before two hooks are compared. */
const readHookText = (hook: string, folder: string) =>
  tryOrUndefined(() => readFileSync(hook, "latin1"))?.replaceAll(folder, "");
