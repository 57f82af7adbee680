import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isKeptPlan, isSameText, type PlanFiles } from "../../core/plan/index.ts";
import type { PlanSource } from "../../core/rules/index.ts";
import { shortHash } from "../../lib/index.ts";
import {
  type CheckoutHead,
  findGitFolders,
  findLocalBranch,
  LOCAL_REFS,
  listRefs,
  type Ref,
  type Repo,
  readCheckoutHead,
  resolveCommit,
} from "../../platform/git/index.ts";
import { readUserFiles } from "./kept-plans.ts";
import type { LocatedPlan, PlanLocation } from "./locate.ts";
import { acceptCopies, type CheckoutState, findUserEdits, type TakenCopies, type UserCopies } from "./user-edits.ts";

/** Git writes a checkout's files before moving HEAD, so a changed plan has to stay the same for this long. */
const SETTLE_MS = 100;
const MOST_TRIES = 20;

const INDEX_LOCKED = "a git command that holds index.lock";

/** Git keeps these files while an operation is in progress, and the checkout's files may then be half written. */
const OPERATION_FILES = [
  ["rebase-merge", "a rebase"],
  ["rebase-apply", "a rebase"],
  ["MERGE_HEAD", "a merge"],
  ["CHERRY_PICK_HEAD", "a cherry-pick"],
  ["REVERT_HEAD", "a revert"],
  ["index.lock", INDEX_LOCKED],
] as const;

export const STASH_REF = "refs/stash";

/** HEAD and every ref that a snapshot needs. A list of plans is read from one look, and not with git calls for each. */
export interface RepoLook {
  head: CheckoutHead;
  refs: Ref[];
}

/** Reads the user's copies of a plan's files, from a checkout in which the user may still be working. */
export class CheckoutReader {
  readonly #repo: Repo;
  readonly #location: PlanLocation;
  /** The last result. An unchanged checkout is not waited for again. */
  #last: { key: string; copies: UserCopies } | undefined;
  #beforeCut: UserCopies | undefined;

  constructor({ repo, location }: LocatedPlan) {
    this.#repo = repo;
    this.#location = location;
  }

  /** Returns the files on disk, whether the user or git wrote them. */
  async readAsTheyAre(): Promise<UserCopies> {
    return acceptCopies(await this.#readDisk(), this.#location.head);
  }

  /** Testing the base may take minutes. Until the parent is cut, edits are measured against the previous read. */
  async readBeforeCut(refs: readonly Ref[]): Promise<UserCopies> {
    const last = this.#beforeCut;
    const copies = last ? await this.read(last, refs) : await this.readAsTheyAre();
    this.#beforeCut = last && !copies.files.has(this.#location.path) ? last : copies;
    return this.#beforeCut;
  }

  async read(taken: TakenCopies, refs: readonly Ref[], look?: RepoLook): Promise<UserCopies> {
    const { branch } = taken.source;
    const disk = await this.#readDisk();
    // Git never changes a plan that is not in the checkout, so every change to it is an edit.
    if (isKeptPlan(this.#location.path)) return acceptCopies(disk, taken.source);
    const isOnSource = !branch || findLocalBranch(refs, branch)?.checkout === this.#repo.root;
    if (isOnSource && hasNothingNew(disk, taken.files)) return acceptCopies(disk, taken.source);

    for (let tries = 1; ; tries++) {
      const checkout = await this.#readState(taken.source, look);
      const key = shortHash([digestCheckout(checkout), [...taken.files], taken.source]);
      if (this.#last?.key === key) return this.#last.copies;
      if (tries < MOST_TRIES && !(await this.#isSettled(checkout, taken.source, look))) continue;
      const copies = await findUserEdits({ ...checkout, repo: this.#repo, location: this.#location, taken });
      this.#last = { key, copies };
      return copies;
    }
  }

  async #isSettled(checkout: CheckoutState, source: PlanSource, look?: RepoLook): Promise<boolean> {
    await sleep(SETTLE_MS);
    const later = await this.#readState(source, look);
    return checkout.operation !== INDEX_LOCKED && digestCheckout(later) === digestCheckout(checkout);
  }

  async #readState({ branch, commit }: PlanSource, look?: RepoLook): Promise<CheckoutState> {
    const repo = this.#repo;
    const { gitDir } = findGitFolders(repo.root);
    const operation = OPERATION_FILES.find(([file]) => existsSync(join(gitDir, file)))?.[1];
    const [disk, head, refs] = await Promise.all([
      this.#readDisk(),
      look?.head ?? readCheckoutHead(repo),
      look?.refs ?? listRefs(repo, STASH_REF, ...(branch ? [LOCAL_REFS + branch] : [])),
    ]);
    const findTip = (ref: string) => refs.find(({ name }) => name === ref)?.tip;
    const sourceTip = findTip(LOCAL_REFS + branch) ?? (commit && (await resolveCommit(repo, commit)));
    return { disk, head, operation, sourceTip, stash: findTip(STASH_REF) };
  }

  #readDisk(): Promise<PlanFiles> {
    return readUserFiles(this.#repo.root, this.#location);
  }
}

const digestCheckout = (checkout: CheckoutState) => shortHash({ ...checkout, disk: [...checkout.disk] });

function hasNothingNew(disk: PlanFiles, taken: PlanFiles): boolean {
  return [...disk].every(([path, text]) => taken.has(path) && isSameText(taken.get(path) ?? "", text));
}
