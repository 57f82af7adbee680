import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LandfallError } from "../errors.ts";
import { type ExecGit, type GitResult, gitFailure } from "./exec.ts";
import { Objects } from "./objects.ts";

export interface GitOptions {
  /** Git's own options, which go before the command. */
  before?: readonly string[];
  cwd?: string;
  env?: Record<string, string>;
  input?: string;
}

/** Saving work never depends on a hook or on line ends, and nothing that git starts may linger. */
const OVERRIDES = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.ignoreStat=false",
  "core.quotePath=false",
  "core.safecrlf=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "submodule.recurse=false",
].flatMap((setting) => ["-c", setting]);

/** Another git holds a lock, is halfway through adding a worktree, or has just removed their folder with the last. */
const CONTENTION =
  /\.lock': File exists|could not lock config|failed to read .*commondir|could not create directory of '.*worktrees\/[^/]*': No such file/;
const PATIENCE_MS = [20, 50, 100, 250, 500, 1000, 2000, 4000];

/** The user's repository, as seen from their checkout. */
export class Repo {
  readonly root: string;
  /** The folder that all of its worktrees share. */
  readonly commonDir: string;
  /** Where the checkout's own hooks are, so that no worktree can swap them. */
  hooksDir: string;
  readonly objects: Objects;
  readonly #exec: ExecGit;
  readonly #env: Record<string, string>;
  #identity: ReturnType<Repo["identity"]> | undefined;
  #settings: Promise<Map<string, string>> | undefined;

  static async find(cwd: string, exec: ExecGit, inherited: Record<string, string>): Promise<Repo> {
    const env = { ...inherited, LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0" };
    const args = ["rev-parse", "--path-format=absolute", "--git-common-dir", "--git-path", "hooks", "--show-toplevel"];
    const { stdout, stderr } = await exec({ args, cwd, env });
    const [commonDir = "", hooksDir = "", top] = stdout.split("\n");
    // A checkout whose core.bare was flipped has no top level, and still has to be opened to be mended.
    const root = top || (basename(commonDir) === ".git" ? dirname(commonDir) : undefined);
    if (!root) {
      const hint = "Run this inside your project's checkout, or start one with `git init`.";
      throw new LandfallError("environment", `${cwd} is not in a git checkout (${stderr.trim()}).`, hint);
    }
    return new Repo({ root, commonDir, hooksDir }, exec, env);
  }

  private constructor(
    paths: Pick<Repo, "root" | "commonDir" | "hooksDir">,
    exec: ExecGit,
    env: Record<string, string>,
  ) {
    this.root = paths.root;
    this.commonDir = paths.commonDir;
    this.hooksDir = paths.hooksDir;
    this.#exec = exec;
    this.#env = env;
    this.objects = new Objects((...args) => ({ args, cwd: this.root, env }), join(this.commonDir, "landfall"));
  }

  /** For when core.hooksPath has been put back. */
  async findHooksAgain(): Promise<void> {
    const args = ["rev-parse", "--path-format=absolute", "--git-path", "hooks"];
    this.hooksDir = (await this.#exec({ args, cwd: this.root, env: this.#env })).stdout.trimEnd();
  }

  /** For commands whose exit code is an answer. */
  async attempt(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    const call = {
      args: [...OVERRIDES, ...(options.before ?? []), ...args],
      cwd: options.cwd ?? this.root,
      env: { ...this.#env, ...options.env },
      input: options.input,
    };
    for (const pause of PATIENCE_MS) {
      const result = await this.#exec(call);
      if (result.code === 0 || !CONTENTION.test(result.stderr)) return result;
      await sleep(pause);
    }
    return this.#exec(call);
  }

  /** The command's output, less its last line end. */
  async git(args: readonly string[], options?: GitOptions): Promise<string> {
    const { code, stdout, stderr } = await this.attempt(args, options);
    if (code !== 0) throw gitFailure(`${args[0]}${options?.cwd ? ` in ${options.cwd}` : ""}`, stderr);
    return stdout.replace(/\n$/, "");
  }

  /** The output of a command that was given `-z`. */
  async fields(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.git(args, options)).split("\0").slice(0, -1);
  }

  /** A setting from git's config, as it stood at the first call. */
  async setting(name: string): Promise<string | undefined> {
    this.#settings ??= this.fields(["config", "--list", "-z"]).then(parseSettings);
    return (await this.#settings).get(name.toLowerCase());
  }

  /** Who makes the commits: git's own answer, where Landfall stands in for a name or address that the user has not set. */
  identity(): Promise<{ settings: string[]; author: string; committer: string }> {
    this.#identity ??= this.#readIdentity();
    return this.#identity;
  }

  async #readIdentity() {
    const name = (await this.setting("user.name")) || "Landfall";
    const email = (await this.setting("user.email")) || "landfall@localhost";
    const settings = ["-c", `user.name=${name}`, "-c", `user.email=${email}`];
    const ident = (variable: string) => this.git(["var", variable], { before: settings });
    const [author, committer] = await Promise.all([ident("GIT_AUTHOR_IDENT"), ident("GIT_COMMITTER_IDENT")]);
    return { settings, author, committer };
  }

  close(): void {
    this.objects.close();
  }
}

export function parseSettings(fields: string[]): Map<string, string> {
  return new Map(
    fields.map((field) => {
      const [name = "", ...value] = field.split("\n");
      return [name, value.length > 0 ? value.join("\n") : "true"];
    }),
  );
}
