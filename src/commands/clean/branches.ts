import {
  getDefaultParent,
  getDeliverableBranch,
  getSeenRef,
  getTaskBranchPrefix,
  SEEN_REFS,
} from "../../core/records/index.ts";
import { formatList, LandfallError } from "../../lib/index.ts";
import {
  findLocalBranch,
  isAncestor,
  LOCAL_REFS,
  REMOTE_REFS,
  type Ref,
  toBranchName,
  updateRefs,
} from "../../platform/git/index.ts";
import {
  findObsoleteBranches,
  isDeliverableMerged,
  isPlanMerged,
  type KnownPlan,
  listOnlyCopies,
  type PlanSearch,
  RecordReader,
} from "../../store/index.ts";
import { buildRemoteDeletion } from "../common/handover.ts";

/** Sorts the branches of one listing into those to delete and those to keep. Plans that share a parent may repeat one. */
export class BranchCleanup {
  readonly kept = new Set<string>();
  readonly unpublish: string[] = [];
  readonly #unneeded = new Set<Ref>();
  readonly #search: PlanSearch;

  constructor(search: PlanSearch) {
    this.#search = search;
  }

  /** Returns whether the work of all of them has landed. */
  async sortTaskBranches(name: string): Promise<boolean> {
    const refs = this.#listRefs(LOCAL_REFS + getTaskBranchPrefix(name));
    const obsolete = refs.length > 0 ? await this.#listObsolete(name, refs) : [];
    for (const ref of refs) {
      const branch = toBranchName(ref.name);
      const seen = this.#search.look.refs.filter((other) => other.name === getSeenRef(branch));
      if (obsolete.includes(ref)) this.#drop(ref, ...seen);
      else this.kept.add(`${branch}: its work has not landed`);
    }
    return obsolete.length === refs.length;
  }

  /** A name that has no record has nothing to merge. */
  async checkMerged(name: string): Promise<boolean> {
    const plan = this.#findPlan(name);
    if (!plan || (await isPlanMerged(this.#search.repo, plan))) return true;
    this.kept.add(`${plan.parent}: it is not merged into ${plan.base.branch ?? "a branch"}`);
    return false;
  }

  /** Sorts the deliverable and the parent of a plan that is merged, and that has nothing else left. */
  async sortPlanBranches(name: string, home: string): Promise<void> {
    this.#drop(...this.#listRefs(SEEN_REFS + getTaskBranchPrefix(name)));
    const plan = this.#findPlan(name);
    if (!plan) return;
    const keptBefore = this.kept.size;
    await this.#sortDeliverable(plan);
    // A parent that the user named is theirs to delete.
    if (plan.parent !== getDefaultParent(name)) return;
    await this.#sortParent(plan, home);
    if (this.kept.size === keptBefore) await this.#notePublishedBranches(plan);
  }

  describeRemoved(): string[] {
    const branches = [...this.#unneeded].filter(({ name }) => name.startsWith(LOCAL_REFS));
    return branches.map(({ name }) => `branch ${toBranchName(name)}`);
  }

  async deleteAll(): Promise<void> {
    const updates = [...this.#unneeded].map(({ name, tip }) => ({ ref: name, from: tip, to: undefined }));
    if (await updateRefs(this.#search.repo, updates, "clean")) return;
    const cause = "A branch moved while `clean` was looking at it, so no branch was deleted.";
    throw new LandfallError("environment", cause, "Run the same command again.");
  }

  async #sortDeliverable(plan: KnownPlan): Promise<void> {
    const branch = getDeliverableBranch(plan.parent);
    const ref = findLocalBranch(this.#search.refs, branch);
    if (!ref) return;
    if (ref.checkout) this.kept.add(`${branch}: it is checked out in ${ref.checkout}`);
    else if (await isDeliverableMerged(this.#search.repo, plan, ref)) this.#drop(ref);
    else this.kept.add(`${branch}: it has commits that ${plan.base.branch} lacks`);
  }

  async #sortParent(plan: KnownPlan, home: string): Promise<void> {
    const ref = findLocalBranch(this.#search.refs, plan.parent);
    if (!ref) return;
    const onlyCopies = await listOnlyCopies(this.#search.repo, plan, ref.tip);
    // A dry run has left the plan's own worktrees in place.
    if (ref.checkout && !ref.checkout.startsWith(`${home}/`)) {
      this.kept.add(`${plan.parent}: it is checked out in ${ref.checkout}`);
    } else if (onlyCopies.length > 0) {
      this.kept.add(
        `${plan.parent}: it alone has the latest text of ${formatList(onlyCopies)}, which was not delivered`,
      );
    } else this.#drop(ref);
  }

  /** A forge deletes at most the branch that it has merged, and `clean` pushes nothing. */
  async #notePublishedBranches(plan: KnownPlan): Promise<void> {
    const { repo } = this.#search;
    for (const ref of this.#listRefs(REMOTE_REFS)) {
      const branch = toBranchName(ref.name);
      const isMerged =
        (branch === plan.parent && (await isAncestor(repo, ref.tip, plan.holder.tip))) ||
        (branch === getDeliverableBranch(plan.parent) && (await isDeliverableMerged(repo, plan, ref)));
      // Each gets its own command, since git deletes neither if one has gone already.
      const command = isMerged && buildRemoteDeletion([ref.name]);
      if (command) this.unpublish.push(command);
    }
  }

  async #listObsolete(name: string, refs: Ref[]): Promise<Ref[]> {
    const { repo } = this.#search;
    const tip = this.#findPlan(name)?.holder.tip;
    if (!tip) return [];
    const records = new RecordReader(repo, name);
    const landed = await records.readLanded(tip);
    return findObsoleteBranches({ repo, records, location: { name } }, { refs, tip, landed });
  }

  #findPlan(name: string): KnownPlan | undefined {
    return this.#search.known.find((plan) => plan.name === name);
  }

  #listRefs(prefix: string): Ref[] {
    return this.#search.look.refs.filter(({ name }) => name.startsWith(prefix));
  }

  #drop(...refs: Ref[]): void {
    for (const ref of refs) this.#unneeded.add(ref);
  }
}
