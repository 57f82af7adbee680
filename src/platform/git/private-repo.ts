import { cpSync, existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listNamesIn } from "../files/index.ts";
import { linkFilterFiles } from "./encryption.ts";
import type { Repo } from "./repo.ts";
import { formatSettings, type GitSetting, LIST_SETTINGS, parseSettings } from "./settings.ts";
import { readHeadFile, targetWorktree, type Worktree } from "./worktrees.ts";

// Linked worktrees share the user's config, hooks and refs, so an installer or a test could change the user's own. A
// private repository borrows the user's objects and has a copy of everything else. Setting GIT_DIR would not do: the
// variable would also reach the repositories that tests create, and some installers read `.git` without git.

/** These settings describe the user's own git folder or lead to their hooks. Included files are already expanded. */
const NOT_COPIED =
  /^(core\.(bare|worktree|hookspath|fsmonitor|repositoryformatversion|sparsecheckout\w*|splitindex)|index\.sparse|extensions\.(refstorage|worktreeconfig|relativeworktrees)|include\.path|includeif\..*|maintenance\..*|lfs\.storage)$/;

const selectCopiedSettings = (repo: Repo, isWanted: (scope: string) => boolean) =>
  repo.settings.filter(({ scope, name }) => isWanted(scope) && !NOT_COPIED.test(name));
const isLocal = (scope: string) => scope === "local" || scope === "worktree";
const listGlobalSettings = (repo: Repo) =>
  selectCopiedSettings(repo, (scope) => !isLocal(scope) && scope !== "command");

function listLocalSettings(repo: Repo): GitSetting[] {
  const settings = selectCopiedSettings(repo, isLocal);
  // Older libraries for git open only version 0.
  const version = settings.some(({ name }) => name.startsWith("extensions.")) ? "1" : "0";
  const own = { "core.repositoryformatversion": version, "core.bare": "false", "gc.auto": "0" };
  return [...settings, ...Object.entries(own).map(([name, value]) => ({ scope: "local", name, value }))];
}

/** Creates or updates a private repository in the folder. Its hooks and its own objects are kept. */
export async function writePrivateRepo(repo: Repo, folder: string, head: string, added: GitSetting[]): Promise<void> {
  const refs = await repo.readPackedRefs();
  if (!existsSync(join(folder, "objects/info"))) {
    for (const name of ["objects/info", "refs/heads", "refs/tags", "hooks", "info"]) {
      mkdirSync(join(folder, name), { recursive: true });
    }
    for (const name of ["shallow", "info/exclude", "info/attributes"]) {
      copyWithTimes(join(repo.commonDir, name), join(folder, name));
    }
  }
  linkFilterFiles(repo, folder);
  const files = {
    HEAD: `${head}\n`,
    config: formatSettings([...listLocalSettings(repo), ...added]),
    "config.global": formatSettings(listGlobalSettings(repo)),
    "packed-refs": refs && `${refs}\n`,
    "objects/info/alternates": `${join(repo.commonDir, "objects")}\n`,
  };
  for (const [name, text] of Object.entries(files)) {
    const file = join(folder, name);
    // The last command may have left a symbolic link here, or a lock if the command was killed.
    rmSync(`${file}.lock`, { force: true });
    if (lstatSync(file, { throwIfNoEntry: false })?.isFile() && readFileSync(file, "utf8") === text) continue;
    rmSync(file, { force: true });
    writeFileSync(file, text, { mode: 0o600 });
  }
}

/** The variables that make `git config --global` write to the private repository too. */
export const redirectGlobalConfig = (folder: string): Record<string, string> => ({
  GIT_CONFIG_GLOBAL: join(folder, "config.global"),
  GIT_CONFIG_NOSYSTEM: "1",
});

/** Where a worktree's private repository is kept between commands. */
export const locatePrivateRepo = (worktree: string): string => `${worktree}.git`;

/** `added` holds the settings that `setup` has added. */
type SetUpWorktree = Worktree & { added: GitSetting[] };

/**
 * Puts the private repository in place of the worktree's `.git` file while `work` runs, with the worktree's HEAD and
 * index. The folder is moved and not linked, since hooks are often relative links from `.git/hooks` to tracked files.
 */
export async function withPrivateRepo<T>(repo: Repo, worktree: SetUpWorktree, work: () => Promise<T>): Promise<T> {
  const { path, gitDir, added } = worktree;
  const [kept, inPlace] = [locatePrivateRepo(path), join(path, ".git")];
  const head = readHeadFile(gitDir);
  const isDetached = /^[0-9a-f]+$/.test(head);
  const commit = isDetached ? head : await repo.git(["rev-parse", "HEAD"], targetWorktree(worktree));
  await writePrivateRepo(repo, kept, commit, added);
  for (const name of listNamesIn(gitDir)) {
    if (name === "index" || name.startsWith("sharedindex.")) copyWithTimes(join(gitDir, name), join(kept, name));
  }
  // If an earlier command deleted the worktree, `work` reports the failure.
  if (!existsSync(path)) return work();

  rmSync(inPlace, { recursive: true, force: true });
  renameSync(kept, inPlace);
  try {
    return await work();
  } finally {
    if (lstatSync(inPlace, { throwIfNoEntry: false })?.isDirectory()) renameSync(inPlace, kept);
    rmSync(inPlace, { force: true });
    if (existsSync(path)) writeFileSync(inPlace, `gitdir: ${gitDir}\n`);
  }
}

/** Git uses the index's timestamp to decide which files to read again, so the copy keeps the timestamp. */
function copyWithTimes(from: string, to: string): void {
  for (const old of [to, `${to}.lock`]) rmSync(old, { force: true });
  if (existsSync(from)) cpSync(from, to, { preserveTimestamps: true, dereference: true });
}

/** Lists the settings that commands added to a private repository. That repository has to be in place as `.git`. */
export async function readAddedSettings(repo: Repo, worktree: string): Promise<GitSetting[]> {
  const { stdout } = await repo.tryGit([...LIST_SETTINGS, "--includes", "--file", join(worktree, ".git/config")]);
  const given = listLocalSettings(repo);
  return parseSettings(stdout).filter(
    ({ name, value }) =>
      !/^(core\.(bare|worktree)|include\.path)$/.test(name) &&
      !given.some((setting) => setting.name === name && setting.value === value),
  );
}

/** Whether the last command left anything staged in the private repository that the commit lacks. */
export async function hasStagedChanges(repo: Repo, worktree: Worktree, commit: string): Promise<boolean> {
  const env = { GIT_INDEX_FILE: join(locatePrivateRepo(worktree.path), "index") };
  const options = { ...targetWorktree(worktree), env };
  return (await repo.tryGit(["diff-index", "--cached", "--quiet", commit], options)).code !== 0;
}
