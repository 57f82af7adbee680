import { readFileSync } from "node:fs";
import { rm, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import pLimit from "p-limit";
import * as z from "zod";
import { parseSettings, type Repo } from "../git/repo.ts";
import { readNote, writeNote } from "../project/files.ts";

const HOOKS_PATH = "core.hooksPath";

/** A test that runs `git init` under the wrong GIT_DIR, or an agent that wants no hooks, changes these for the user too. */
const WATCHED = ["core.bare", HOOKS_PATH];

const values = z.record(z.string(), z.string().nullable());

/** Puts back the settings that would break the user's checkout. */
export class Tripwire {
  readonly #repo: Repo;
  readonly #config: string;
  readonly #note: string;
  readonly #report: (text: string) => void;
  readonly #inTurn = pLimit(1);
  #expected: z.infer<typeof values> = {};
  #lastSeen: string | undefined;

  constructor(repo: Repo, note: string, report: (text: string) => void) {
    this.#repo = repo;
    this.#config = join(repo.commonDir, "config");
    this.#note = note;
    this.#report = report;
  }

  /** A note that is still there is a killed run's, which had no chance to check. */
  async arm(): Promise<void> {
    const left = readNote(this.#note, values);
    const found = await this.#read();
    // The user may have installed hooks since, and a folder that exists is taken to be their choice.
    const hooks = found[HOOKS_PATH];
    const hasHooks = hooks && (await stat(resolve(this.#repo.root, hooks)).catch(() => undefined))?.isDirectory();
    this.#expected = { ...found, ...left, ...(hasHooks ? { [HOOKS_PATH]: hooks } : {}) };
    writeNote(this.#note, this.#expected);
    await this.check();
    if (this.#expected[HOOKS_PATH] !== hooks) await this.#repo.findHooksAgain();
  }

  check(): Promise<void> {
    return this.#inTurn(async () => {
      const text = readFileSync(this.#config, "utf8");
      if (text === this.#lastSeen) return;
      const found = await this.#read();
      const changed = WATCHED.filter((name) => found[name] !== this.#expected[name]);
      for (const name of changed) {
        const value = this.#expected[name] ?? undefined;
        const edit = value === undefined ? ["--unset-all", name] : ["--replace-all", "--", name, value];
        await this.#repo.git(["config", "--file", this.#config, ...edit]);
        const now = found[name] === null ? "was unset" : `was set to ${found[name]}`;
        this.#report(`${name} ${now} in the repository's config during the run. It has been put back.`);
      }
      this.#lastSeen = changed.length === 0 ? text : undefined;
    });
  }

  async disarm(): Promise<void> {
    await this.check();
    await rm(this.#note, { force: true });
  }

  async #read() {
    const settings = parseSettings(await this.#repo.fields(["config", "--file", this.#config, "--list", "-z"]));
    return Object.fromEntries(WATCHED.map((name) => [name, settings.get(name.toLowerCase()) ?? null]));
  }
}
