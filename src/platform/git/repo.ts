import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LandfallError, tryOrUndefined } from "../../lib/index.ts";
import { type ExecGit, explainGitFailure } from "./exec.ts";
import { ObjectStore } from "./objects.ts";
import { findSettingValue, type GitSetting, LIST_SETTINGS, listConfiguredHooks, parseSettings } from "./settings.ts";
import type { ProgramResult } from "./shell-pool.ts";

export interface GitOptions {
  /** Git's own options, which go before the command. */
  globalOptions?: readonly string[];
  cwd?: string;
  env?: Record<string, string>;
  input?: string;
  /** Lets the user's hooks run. By default they are disabled. */
  runsHooks?: boolean;
}

/** Git speaks English, takes no optional lock and never prompts. `disableHooks` refers to LANDFALL_FALSE. */
const ENVIRONMENT = { LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", LANDFALL_FALSE: "false" };

/** With these settings, line ends cannot stop work from being saved, messages are UTF-8, and git leaves no background process. */
const OVERRIDES = [
  "core.fsmonitor=false",
  "core.ignoreStat=false",
  "core.quotePath=false",
  "core.safecrlf=false",
  "gc.auto=0",
  "i18n.commitEncoding=UTF-8",
  "i18n.logOutputEncoding=UTF-8",
  "maintenance.auto=false",
  "submodule.recurse=false",
].flatMap((setting) => ["-c", setting]);

/** The hook events that Landfall's commands trigger. Disabling them by name covers a hook that is defined mid-run. */
const EVENTS = ["post-checkout", "post-index-change", "reference-transaction"];

/** Saving work must not depend on a hook. Hooks that are defined in config (git 2.54) can be disabled only by name. */
function disableHooks(settings: readonly GitSetting[]): string[] {
  const names = new Set([...listConfiguredHooks(settings).map(({ name }) => name), ...EVENTS]);
  // Unlike -c, this option takes a name that has an equals sign in it.
  const switches = [...names].map((name) => `--config-env=hook.${name}.enabled=LANDFALL_FALSE`);
  return ["-c", "core.hooksPath=/dev/null", ...switches];
}

/** Another git holds a lock, is halfway through adding a worktree, or has just removed the empty `worktrees` folder. */
const CONTENTION =
  /\.lock': File exists|could not lock config|failed to read .*commondir|could not create directory of '.*worktrees\/[^/]*': No such file/;
const RETRY_PAUSES_MS = [20, 50, 100, 250, 500, 1000, 2000, 4000];

const LOCATE = ["rev-parse", "--path-format=absolute"];

/** The checkout that holds the shared git folder. A bare repository has no such checkout. */
export function findMainCheckout(commonDir: string): string | undefined {
  return basename(commonDir) === ".git" ? dirname(commonDir) : undefined;
}

type RepoFacts = Pick<Repo, "root" | "commonDir" | "hooksDir" | "settings">;

/** The user's repository, as seen from their checkout. */
export class Repo {
  readonly root: string;
  /** The git folder that all of the repository's worktrees share. */
  readonly commonDir: string;
  /** The folder of the checkout's own hooks. */
  hooksDir: string;
  /** Git's config, as it stood when the repository was opened. */
  readonly settings: readonly GitSetting[];
  readonly objects: ObjectStore;
  readonly #exec: ExecGit;
  readonly #env: Record<string, string>;
  #packedRefs: Promise<string> | undefined;
  #identity: ReturnType<Repo["getIdentity"]> | undefined;

  static async find(cwd: string, exec: ExecGit, inherited: Record<string, string>): Promise<Repo> {
    const env = { ...inherited, ...ENVIRONMENT };
    const locate = [...LOCATE, "--git-common-dir", "--git-path", "hooks", "--show-toplevel"];
    const git = (args: string[]) => exec({ args, cwd, env });
    const [{ stdout, stderr }, listing] = await Promise.all([git(locate), git(LIST_SETTINGS)]);
    const [commonDir = "", hooksDir = "", top] = stdout.split("\n");
    // A checkout whose core.bare was set by accident has no top level, and has to be opened so that it can be fixed.
    const root = top || findMainCheckout(commonDir);
    if (!root) {
      const hint = "Run this inside your project's checkout, or start one with `git init`.";
      throw new LandfallError("environment", `${cwd} is not in a git checkout (${stderr.trim()}).`, hint);
    }
    return new Repo({ root, commonDir, hooksDir, settings: parseSettings(listing.stdout) }, exec, env);
  }

  private constructor(found: RepoFacts, exec: ExecGit, env: Record<string, string>) {
    this.root = found.root;
    this.commonDir = found.commonDir;
    this.hooksDir = found.hooksDir;
    this.settings = found.settings;
    this.#exec = exec;
    this.#env = env;
    this.objects = new ObjectStore({ cwd: this.root, env }, this.commonDir, this.getSetting("extensions.objectFormat"));
  }

  /** Follows a change of core.hooksPath. A value that switches hooks off is ignored, so a run keeps its hooks. */
  async refreshHooksDir(): Promise<void> {
    const args = [...LOCATE, "--git-path", "hooks"];
    const folder = (await this.#exec({ args, cwd: this.root, env: this.#env })).stdout.trimEnd();
    if (tryOrUndefined(() => statSync(folder).isDirectory())) this.hooksDir = folder;
  }

  /** Runs git and returns its result, even if the exit code is not 0. Another git's lock is waited out. */
  async tryGit(args: readonly string[], options: GitOptions = {}): Promise<ProgramResult> {
    const hooks = options.runsHooks ? [] : disableHooks(this.settings);
    const call = {
      args: [...OVERRIDES, ...hooks, ...(options.globalOptions ?? []), ...args],
      cwd: options.cwd ?? this.root,
      env: { ...this.#env, ...options.env },
      input: options.input,
      mayLeaveChildren: options.runsHooks,
    };
    for (const pause of RETRY_PAUSES_MS) {
      const result = await this.#exec(call);
      if (result.code === 0 || !CONTENTION.test(result.stderr)) return result;
      await sleep(pause);
    }
    return this.#exec(call);
  }

  /** Runs git and returns its output without the final newline. Throws if git fails. */
  async git(args: readonly string[], options?: GitOptions): Promise<string> {
    const { code, stdout, stderr } = await this.tryGit(args, options);
    if (code !== 0) throw explainGitFailure(`${args[0]}${options?.cwd ? ` in ${options.cwd}` : ""}`, stderr);
    return stdout.replace(/\n$/, "");
  }

  async gitLines(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.git(args, options)).split("\n").filter(Boolean);
  }

  /** Splits the output of a command that was given `-z`. */
  async gitFields(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.git(args, options)).split("\0").slice(0, -1);
  }

  getSetting(name: string): string | undefined {
    return findSettingValue(this.settings, name);
  }

  /** Lists branches and tags in the format of `packed-refs`. Like the settings, they are read once in a command. */
  readPackedRefs(): Promise<string> {
    const format = "--format=%(objectname) %(refname)";
    this.#packedRefs ??= this.git(["for-each-ref", format, "refs/heads", "refs/remotes", "refs/tags"]);
    return this.#packedRefs;
  }

  /** The author and committer as git reports them. Landfall fills in a name or address that the user has not set. */
  getIdentity(): Promise<{ settings: string[]; author: string; committer: string }> {
    this.#identity ??= this.#readIdentity();
    return this.#identity;
  }

  async #readIdentity() {
    const name = this.getSetting("user.name") || "Landfall";
    const email = this.getSetting("user.email") || "landfall@localhost";
    const settings = ["-c", `user.name=${name}`, "-c", `user.email=${email}`];
    const readIdent = (variable: string) => this.git(["var", variable], { globalOptions: settings });
    const [author, committer] = await Promise.all([readIdent("GIT_AUTHOR_IDENT"), readIdent("GIT_COMMITTER_IDENT")]);
    return { settings, author, committer };
  }

  close(): void {
    this.objects.close();
  }
}
