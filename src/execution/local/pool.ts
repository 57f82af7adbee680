import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { unique } from "../../lib/index.ts";
import { listPathsIn } from "../../platform/files/index.ts";
import type { Repo } from "../../platform/git/index.ts";
import type { Environment } from "../../platform/os/index.ts";
import { listOwnWorktrees } from "./relocation.ts";
import { Slot } from "./slot.ts";
import { SlotNumbers } from "./slot-numbers.ts";

/** A slot that this run has taken from the pool. */
export class ReservedSlot extends Slot {
  /** The value of LANDFALL_SLOT, which no other worktree in use has. */
  readonly number: number;

  constructor(repo: Repo, path: string, number: number) {
    super(repo, path);
    this.number = number;
  }
}

export const locatePool = (home: string): string => join(home, "worktrees");

/** Finds a plan's worktrees that hold a turn's uncommitted files, including any under an earlier LANDFALL_HOME. */
export function findClaimedWorktrees(repo: Repo, home: string): string[] {
  const here = listPathsIn(locatePool(home)).map((path) => path.replace(/\.claim$/, ""));
  const findOwner = (path: string) => new Slot(repo, path).readClaim()?.plan ?? basename(dirname(dirname(path)));
  const paths = unique([...here, ...listOwnWorktrees(repo).map(({ path }) => path)]);
  return paths.filter((path) => existsSync(`${path}.claim`) && findOwner(path) === basename(home));
}

/** The worktrees that one plan may use. `borrower` is the plan's name, if other plans use them too. */
export type Pool = Pick<WorktreePool, "withSlot" | "reserve" | "warm" | "listClaimed"> & { borrower?: string };

/** Lets the plan with this home use the worktrees of a pool that is not its own. */
export function lendPool(repo: Repo, pool: Pool, home: string): Pool {
  const borrower = basename(home);
  return {
    borrower,
    withSlot: (user, work) => pool.withSlot(`${borrower} ${user}`, work),
    reserve: (user) => pool.reserve(user),
    warm: (size, prepare) => pool.warm(size, prepare),
    listClaimed: () => findClaimedWorktrees(repo, home).map((path) => new Slot(repo, path)),
  };
}

/** Reuses worktrees from step to step, so that installed packages stay. The pool grows as needed. */
export class WorktreePool {
  readonly #repo: Repo;
  readonly #folder: string;
  readonly #numbers: SlotNumbers;

  /** The slot that has been free for longest comes first. */
  readonly #free: { slot: ReservedSlot; lastUser: string }[] = [];
  /** The slots that are being set up ahead of need, and that nobody waits for yet. */
  readonly #warming: Promise<ReservedSlot>[] = [];
  readonly #closing = new AbortController();
  #size = 0;

  constructor(repo: Repo, home: string, runId: string, env: Environment) {
    this.#repo = repo;
    this.#folder = locatePool(home);
    this.#numbers = new SlotNumbers(repo, env, runId);
  }

  async withSlot<T>(user: string, work: (slot: ReservedSlot) => Promise<T>): Promise<T> {
    const slot = await this.reserve(user);
    try {
      return await work(slot);
    } finally {
      // A slot with uncommitted work is not reused, so that the next run can rescue the work.
      if (!slot.readClaim()) this.#free.push({ slot, lastUser: user });
    }
  }

  /**
   * Takes a slot out of the pool. A user, such as a task, gets its last slot again if that slot is free, because an
   * agent's conversation remembers the worktree's path.
   */
  async reserve(user: string): Promise<ReservedSlot> {
    const own = this.#free.findLastIndex(({ lastUser }) => lastUser === user);
    return this.#free.splice(Math.max(0, own), 1)[0]?.slot ?? this.#warming.shift() ?? this.#grow();
  }

  /** Grows the pool to this size, and sets the new slots up in the background. Their first user meets any failure. */
  warm(size: number, prepare: (slot: ReservedSlot, signal: AbortSignal) => Promise<unknown>): void {
    while (this.#size < size) {
      const warming: Promise<ReservedSlot> = this.#grow().then(async (slot) => {
        await prepare(slot, this.#closing.signal).catch(() => {});
        const index = this.#warming.indexOf(warming);
        // `reserve` may have taken the slot while it was being set up.
        if (index < 0) return slot;
        this.#warming.splice(index, 1);
        this.#free.push({ slot, lastUser: "" });
        return slot;
      });
      this.#warming.push(warming);
      warming.catch(() => {});
    }
  }

  async stopWarming(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#warming);
  }

  /** Lists the slots that hold an implementer's uncommitted work. */
  listClaimed(): Slot[] {
    return findClaimedWorktrees(this.#repo, dirname(this.#folder)).map((path) => new Slot(this.#repo, path));
  }

  close(): Promise<void> {
    return this.#numbers.close();
  }

  async #grow(): Promise<ReservedSlot> {
    const path = join(this.#folder, String(++this.#size));
    const slot = new Slot(this.#repo, path);
    if (slot.readClaim()) return this.#grow();
    const last = slot.setupState.number;
    const number = await this.#numbers.reserve(last);
    if (number !== last || !this.#numbers.wasLastUsedBy(number, path)) slot.forgetSetupOutput();
    this.#numbers.noteUse(number, path);
    return new ReservedSlot(this.#repo, path, number);
  }
}
