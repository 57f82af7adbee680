import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { LandfallError } from "../../lib/index.ts";
import { readNote, writeNote } from "../../platform/files/index.ts";
import type { Repo } from "../../platform/git/index.ts";
import type { Environment } from "../../platform/os/index.ts";
import { acquireLock, type Lock } from "../../platform/process/index.ts";
import { listMachineFolders, locateLockFolder } from "./lock-folder.ts";
import { isTeardownOwed, locateTeardown } from "./setup/teardown.ts";

/** People add the number to a port. */
const MOST_NUMBERS = 1000;

/** Which worktree had a number last, and where its repository notes a teardown that the number is owed. */
const lastUseSchema = z.object({ worktree: z.string(), teardown: z.string() });

/** Gives out values of LANDFALL_SLOT that no other run of this user has, in any repository on this machine. */
export class SlotNumbers {
  readonly #repo: Repo;
  readonly #env: Environment;
  readonly #runId: string;
  /** The numbers that this run holds, or is asking for. */
  readonly #own = new Set<number>();
  readonly #locks: Lock[] = [];
  #shared: string[] | undefined;

  constructor(repo: Repo, env: Environment, runId: string) {
    this.#repo = repo;
    this.#env = env;
    this.#runId = runId;
  }

  /** Takes the preferred number if it is free, or else the lowest. It is kept until `close`. */
  async reserve(preferred: number | undefined): Promise<number> {
    if (preferred !== undefined && (await this.#tryNumber(preferred))) return preferred;
    for (let number = 1; number <= MOST_NUMBERS; number++) if (await this.#tryNumber(number)) return number;
    const cause = `All ${MOST_NUMBERS} values of LANDFALL_SLOT are in use, or wait for a teardown.`;
    throw new LandfallError("environment", cause, "Run `landfall clean` in each repository where a run was killed.");
  }

  /** Whether no other worktree has had the number since this one, and so its ports and databases are as it left them. */
  wasLastUsedBy(number: number, worktree: string): boolean {
    return this.#readLastUses(number).every((use) => use?.worktree === worktree);
  }

  noteUse(number: number, worktree: string): void {
    const use = { worktree, teardown: locateTeardown(this.#repo, number) };
    for (const folder of this.#listFolders(number)) writeNote(join(folder, "use.json"), use, { durable: false });
  }

  async close(): Promise<void> {
    await releaseAll(this.#locks.splice(0));
  }

  async #tryNumber(number: number): Promise<boolean> {
    if (this.#own.has(number)) return false;
    this.#own.add(number);
    const locks: Lock[] = [];
    try {
      const inRepo = locateLockFolder(this.#repo, "slots", String(number));
      for (const folder of [inRepo, ...this.#listFolders(number)]) locks.push(await acquireLock(folder, this.#runId));
      // A killed run's containers keep their ports until its teardown.
      const isOwed = this.#readLastUses(number).some((use) => use && existsSync(use.teardown));
      if (!isOwed && !isTeardownOwed(this.#repo, number)) {
        this.#locks.push(...locks.splice(0));
        return true;
      }
    } catch (error) {
      if (!(error instanceof LandfallError)) throw error;
    } finally {
      await releaseAll(locks);
    }
    this.#own.delete(number);
    return false;
  }

  #readLastUses(number: number) {
    return this.#listFolders(number).map((folder) => readNote(join(folder, "use.json"), lastUseSchema));
  }

  /** Two runs get different numbers if they share any of these. */
  #listFolders(number: number): string[] {
    this.#shared ??= listMachineFolders(this.#env);
    return this.#shared.map((folder) => join(folder, String(number)));
  }
}

const releaseAll = (locks: Lock[]) => Promise.all(locks.map((lock) => lock.release()));
