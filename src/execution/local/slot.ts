import { lstatSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { readNote, writeNote } from "../../platform/files/index.ts";
import {
  addWorktree,
  GitFailure,
  isWorktreeIntact,
  listCiphers,
  type Oid,
  type Repo,
  resetFiles,
  type Worktree,
} from "../../platform/git/index.ts";
import { isInstalledDependency, isToolJunk, listSparedPatterns } from "./file-kinds.ts";

const pathsSchema = z.array(z.string()).default([]);

const setupStateSchema = z.object({
  /** The last setup that succeeded. `key` covers how it ran, and `digest` the manifests. */
  installed: z.object({ command: z.string(), key: z.string(), digest: z.string(), hasRebuilt: z.boolean() }).optional(),
  /** The LANDFALL_SLOT that setup last ran with. */
  number: z.number().optional(),
  /** The untracked paths that setup created. */
  made: pathsSchema,
  /** Those of them that survive a reset, since they were not made from the source. */
  kept: pathsSchema,
  /** Those of the kept files that are copies of a template. */
  copies: pathsSchema,
  /** Every file in the others, where it takes that to tell whether a rebuild is complete. */
  built: pathsSchema,
  /** When setup ended. A path in `made` that is newer has been edited since. */
  madeAt: z.number().default(0),
});
type SetupState = z.infer<typeof setupStateSchema>;

const NOT_SET_UP = setupStateSchema.parse({});

const slotNoteSchema = setupStateSchema.extend({
  gitDir: z.string(),
  /** Where the worktree was created. Installed packages may not work at another path. */
  path: z.string().optional(),
  /** The filters that decrypted the files. Git does not write a file again when a checkout is locked or unlocked. */
  ciphers: z.array(z.string()).default([]),
});

type SlotNote = z.infer<typeof slotNoteSchema>;

export const readSlotNote = (path: string) => readNote(`${path}.json`, slotNoteSchema);

const claimSchema = z.object({ task: z.string(), tip: z.string(), plan: z.string().optional() });

/**
 * A claim marks a worktree's files as an implementer's uncommitted work. `tip` is where the task's branch was.
 * `plan` is set in a worktree that several plans share.
 */
type Claim = z.infer<typeof claimSchema>;

/** One worktree of the pool, and the notes kept beside it. */
export class Slot {
  readonly path: string;
  readonly repo: Repo;
  #note: SlotNote | undefined;
  #gitDir: string;

  constructor(repo: Repo, path: string) {
    this.repo = repo;
    this.path = path;
    this.#note = readSlotNote(path);
    // The repository may have moved since the note was written.
    this.#gitDir = this.#note ? join(repo.commonDir, "worktrees", basename(this.#note.gitDir)) : "";
  }

  get worktree(): Worktree {
    return { path: this.path, gitDir: this.#gitDir };
  }

  /** The note is written last, so a worktree without a note is incomplete. */
  exists(): boolean {
    return this.#note !== undefined && isWorktreeIntact(this.worktree);
  }

  /** Makes the next reset start from an empty folder. */
  discard(): void {
    this.#note = undefined;
    rmSync(`${this.path}.json`, { force: true });
  }

  /** Leaves the worktree as a new one at this commit would be, apart from what setup installed. */
  async reset(commit: Oid, beforeReplacing?: () => Promise<void>): Promise<void> {
    const hasMoved = (this.#note?.path ?? this.path) !== this.path;
    const hasSameCiphers = String(this.#note?.ciphers) === String(listCiphers(this.repo));
    if (this.exists() && !hasMoved && hasSameCiphers) {
      try {
        if (await this.#resetFiles(commit)) return;
      } catch (error) {
        // A damaged index, or a file that may not be deleted, is solved by a new worktree.
        if (!(error instanceof GitFailure)) throw error;
      }
    }
    await beforeReplacing?.();
    this.discard();
    this.#gitDir = (await addWorktree(this.repo, this.path, commit)).gitDir;
    this.noteSetup(NOT_SET_UP);
    await this.#resetFiles(commit);
  }

  get setupState(): SetupState {
    return this.#note ?? NOT_SET_UP;
  }

  noteSetup(state: SetupState): void {
    this.#writeNote({ ...state, path: this.path, gitDir: this.#gitDir, ciphers: listCiphers(this.repo) });
  }

  forgetSetup(): void {
    if (this.#note?.installed) this.#writeNote({ ...this.#note, installed: undefined });
  }

  /** Makes the next reset remove setup's files too, since one may hold a port that setup would not write again. */
  forgetSetupOutput(): void {
    if (this.#note?.madeAt) this.#writeNote({ ...this.#note, ...NOT_SET_UP, installed: undefined, number: undefined });
  }

  /** Whether a new file was installed or was left by setup, and so is not the implementer's work. */
  isSetupOutput(path: string): boolean {
    if (isInstalledDependency(path) || isToolJunk(path)) return true;
    if (!this.#note?.made.includes(path)) return false;
    return lstatSync(join(this.path, path)).mtimeMs <= this.#note.madeAt + 1;
  }

  readClaim(): Claim | undefined {
    return readNote(`${this.path}.claim`, claimSchema);
  }

  /** Returns when the turn began, by the file system's clock, which also stamps the files that the turn writes. */
  readClaimTime(): number | undefined {
    return statSync(`${this.path}.claim`, { throwIfNoEntry: false })?.ctimeMs;
  }

  claim(value: Claim): void {
    writeNote(`${this.path}.claim`, value);
  }

  unclaim(): void {
    rmSync(`${this.path}.claim`, { force: true });
  }

  #writeNote(note: SlotNote): void {
    this.#note = note;
    writeNote(`${this.path}.json`, note);
  }

  async #resetFiles(commit: Oid): Promise<boolean> {
    const usesCargo = (await this.repo.objects.findEntry(commit, "Cargo.toml")) !== undefined;
    return resetFiles(this.repo, this.worktree, commit, listSparedPatterns(this.setupState.kept, usesCargo));
  }
}
