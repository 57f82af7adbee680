import pLimit from "p-limit";
import { getDeliverableBranch, getTaskBranchPrefix, SEEN_REFS } from "../../core/records/index.ts";
import {
  LOCAL_REFS,
  listRefs,
  type Oid,
  REMOTE_REFS,
  type Ref,
  type RefUpdate,
  type Repo,
  updateRefs,
} from "../../platform/git/index.ts";
import type { PlanLocation } from "./locate.ts";

/** Lists and updates one plan's refs: its parent, its deliverable, its tasks' branches, and the user's own branch. */
export class PlanRefs {
  readonly #repo: Repo;
  readonly #parent: string;
  readonly #patterns: string[];
  /** Git updates several refs one after another, so a list must not be read during an update. */
  readonly #mutex = pLimit(1);
  /** The commit that this process last left the parent at. */
  lastParentTip: Oid | undefined;

  constructor(repo: Repo, { name, parent, head }: PlanLocation) {
    const tasks = `${getTaskBranchPrefix(name)}*`;
    const own = [parent, getDeliverableBranch(parent), tasks];
    this.#repo = repo;
    this.#parent = LOCAL_REFS + parent;
    this.#patterns = [
      ...[...own, head.branch ?? "main", "main", "master"].map((branch) => LOCAL_REFS + branch),
      ...own.map((branch) => `${REMOTE_REFS}*/${branch}`),
      SEEN_REFS + tasks,
    ];
  }

  list(): Promise<Ref[]> {
    return this.#mutex(() => listRefs(this.#repo, ...this.#patterns));
  }

  /** Applies all of the updates or none. Returns false if a ref was not at its expected tip. */
  update(updates: readonly RefUpdate[], reason: string): Promise<boolean> {
    return this.#mutex(async () => {
      const isDone = await updateRefs(this.#repo, updates, reason);
      const ofParent = updates.find(({ ref }) => ref === this.#parent);
      if (isDone && ofParent) this.lastParentTip = ofParent.to;
      return isDone;
    });
  }
}
