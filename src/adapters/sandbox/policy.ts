import { mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { SandboxSettings } from "../../config/index.ts";
import { tryOrUndefined } from "../../lib/index.ts";
import { expandPath, isWithin, listNamesIn, listPathsIn } from "../../platform/files/index.ts";
import { findMainCheckout } from "../../platform/git/index.ts";
import { type Environment, resolveHomeFolder, resolveXdgFolders } from "../../platform/os/index.ts";
import type { Command } from "../../platform/process/index.ts";
import { findCachesInUse, listPackageCaches, listSystemCaches } from "./caches.ts";
import { listCredentialPaths } from "./credentials.ts";

export type SandboxAccess = "write" | "read" | "none";

/** What a sandbox allows at and below one real path that exists. */
export interface SandboxRule {
  path: string;
  access: SandboxAccess;
  isFolder: boolean;
}

/** The deepest rule decides, and of two rules for one path, the later. A path that no rule covers can be read. */
export function resolveAccess(path: string, rules: readonly SandboxRule[]): SandboxAccess {
  return sortOutermostFirst(rules).findLast((rule) => isWithin(path, rule.path))?.access ?? "read";
}

/** Keeps the rules that make a difference, in the order in which a sandbox has to apply them. */
function simplifyRules(rules: readonly SandboxRule[]): SandboxRule[] {
  const kept: SandboxRule[] = [];
  for (const rule of sortOutermostFirst([...new Map(rules.map((rule) => [rule.path, rule])).values()])) {
    if (resolveAccess(rule.path, kept) !== rule.access) kept.push(rule);
  }
  return kept;
}

const sortOutermostFirst = (rules: readonly SandboxRule[]) => rules.toSorted((a, b) => a.path.length - b.path.length);

/** What a sandbox protects, and what one command may touch nevertheless. */
export interface SandboxPolicy {
  settings: SandboxSettings;
  env: Environment;
  checkout: string;
  /** The folder that the repository's worktrees share. */
  commonDir: string;
  /** Paths that may be written. Credentials inside them are not hidden. */
  writable: string[];
  /** Paths that may be read but not written, even inside a writable or hidden folder. */
  readable: string[];
}

/** Builds the exceptions to the default, under which everything can be read and nothing written. */
export function buildSandboxRules(policy: SandboxPolicy): SandboxRule[] {
  const { env, checkout, commonDir } = policy;
  const home = resolveHomeFolder(env);
  const temporary = ["/tmp", env.TMPDIR, env.XDG_RUNTIME_DIR];
  const mainCheckout = findMainCheckout(commonDir);
  const gitConfig = [join(home, ".gitconfig"), join(resolveXdgFolders(env).config, "git")];
  const publicKeys = listPathsIn(join(home, ".ssh")).filter((path) => path.endsWith(".pub"));
  // With these files and ssh-agent, ssh can fetch a private dependency without reading the keys.
  const ssh = [join(home, ".ssh/known_hosts"), join(home, ".ssh/config"), ...publicKeys, env.SSH_AUTH_SOCK];
  const own = makeRules("write", policy.writable);
  const isOwn = ({ path }: SandboxRule) => own.some((rule) => isWithin(path, rule.path));
  const rules = simplifyRules([
    ...makeRules("write", [...temporary, ...listSystemCaches(env), ...listPackageCaches(env)]),
    ...makeRules("read", [checkout, mainCheckout, commonDir, ...gitConfig, env.GIT_CONFIG_GLOBAL, ...ssh]),
    ...hideCredentials(env).filter((rule) => !isOwn(rule)),
    ...makeRules("read", [...policy.readable, ...listConfiguredPaths(policy, "read")]),
    ...own,
    ...makeRules("write", listConfiguredPaths(policy, "paths")),
  ]);
  return [...rules, ...restoreHiddenLinks(ssh, rules)];
}

/** Dotfile managers replace files with links. A link in a hidden folder vanishes, so it needs a rule of its own. */
function restoreHiddenLinks(paths: readonly (string | undefined)[], rules: readonly SandboxRule[]): SandboxRule[] {
  return paths.flatMap((path) => {
    const [target] = makeRules("read", [path]);
    if (!path || !target) return [];
    const link = join(realpathSync.native(dirname(path)), basename(path));
    const hasVanished = resolveAccess(link, rules) === "none" && resolveAccess(target.path, rules) !== "none";
    return hasVanished ? { ...target, path: link } : [];
  });
}

/** Makes the writable folders in advance, since a rule needs a path that exists. */
export function makeWritableFolders(policy: SandboxPolicy, { argv, cwd }: Command): void {
  const { env } = policy;
  const words = [...listNamesIn(cwd), ...argv.flatMap((word) => word.split(/[^\w.-]+/))];
  const { folders, locks } = findCachesInUse(env, words);
  // A failure is ignored: the command would meet it without a sandbox too, and will report it if it matters.
  for (const folder of [...folders, ...listConfiguredPaths(policy, "paths")]) {
    tryOrUndefined(() => mkdirSync(folder, { recursive: true }));
  }
  for (const lock of locks) tryOrUndefined(() => writeFileSync(lock, "", { flag: "wx" }));
}

function listConfiguredPaths({ settings, env, checkout }: SandboxPolicy, key: "paths" | "read"): string[] {
  const paths = settings ? settings[key] : [];
  return paths.map((path) => expandPath(path, checkout, resolveHomeFolder(env)));
}

/** A variable such as GNUPGHOME may name the home folder or /tmp, and neither can be hidden. */
function hideCredentials(env: Environment): SandboxRule[] {
  const home = resolveHomeFolder(env);
  return makeRules("none", listCredentialPaths(env)).filter(({ path }) => !isWithin(home, path) && path !== "/tmp");
}

function makeRules(access: SandboxAccess, paths: readonly (string | undefined)[]): SandboxRule[] {
  return paths.flatMap((path) => {
    const stats = path?.startsWith("/") && tryOrUndefined(() => statSync(path, { throwIfNoEntry: false }));
    // People link a history file to /dev/null, which must stay usable.
    if (!path || !stats || stats.isCharacterDevice()) return [];
    return { path: realpathSync.native(path), access, isFolder: stats.isDirectory() };
  });
}
