import { getDeliverableBranch } from "../../core/records/index.ts";
import type { CommitStyle } from "../../core/rules/index.ts";
import { joinParagraphs, shortenOid } from "../../lib/index.ts";
import {
  applyChange,
  commitTree,
  diffTrees,
  digestTreeWithout,
  editTree,
  type Oid,
  readAuthorship,
  readEntries,
  shortenRef,
  type TreeEdits,
} from "../../platform/git/index.ts";
import type { EarlierDelivery } from "../read/earlier-plans.ts";
import type { Session } from "../session.ts";
import type { DeliverableHead } from "./heads.ts";
import type { LandedTask, ParentChange } from "./history.ts";
import {
  type DeliveryMessage,
  describeDocuments,
  describeMerge,
  describePlanRulings,
  describeReceipts,
  describeTask,
  wordDeliveryMessage,
} from "./messages.ts";
import { type DeliveredPlan, listPlanPaths, listPrivatePaths } from "./plans.ts";

export interface DraftSetting {
  session: Session;
  style: CommitStyle;
  /** The session's own plan, which names the commits that belong to no task. */
  lead: DeliveredPlan;
  plans: DeliveredPlan[];
  /** The draft goes on from the first. */
  heads: DeliverableHead[];
  /** The commits of the parent that the base lacks. */
  unmerged: ReadonlySet<Oid>;
  earlier: EarlierDelivery[];
}

/** The commits of one delivery, as they are made. No ref holds them until all are there, so a kill loses nothing. */
export class DeliveryDraft {
  /** Undefined in a repository that has no commit. */
  tip: Oid | undefined;
  /** The tasks that were given a commit. */
  readonly tasks: (LandedTask & { commit: Oid; message: DeliveryMessage })[] = [];
  readonly #setting: DraftSetting;
  #hasDocuments = false;

  constructor(setting: DraftSetting) {
    this.#setting = setting;
    this.tip = setting.heads[0]?.ref.tip;
  }

  async add({ commit, before, tasks, merged }: ParentChange): Promise<void> {
    if (tasks.length > 0) await this.#addDocuments(before ?? commit);
    for (const task of tasks) {
      const isLast = !merged && task === tasks.at(-1);
      const code = isLast ? commit : await this.#applyTask(task);
      if (code) await this.#addTask(task, code);
    }
    if (merged) await this.#addMerge(commit, merged);
    else if (tasks.length === 0) await this.#addPersonsCommit(commit);
  }

  /** Ends with the tree that has the receipts. They join the commit of a mere fix, so that a round of feedback is one commit. */
  async finish(tree: Oid): Promise<void> {
    const { session, lead, plans } = this.#setting;
    const last = this.tasks.at(-1);
    if (last && last.commit === this.tip && this.tasks.every(({ record }) => record.kind !== "task")) {
      [this.tip] = (await session.repo.objects.readCommit(last.commit)).parents;
      await this.#commit(tree, {
        ...last.message,
        body: joinParagraphs(last.message.body, describePlanRulings(plans)),
      });
    } else await this.#commit(tree, describeReceipts(session, lead, plans));
  }

  /** Adds a commit, unless it would change nothing. */
  async #commit(tree: Oid, message: DeliveryMessage, others: Oid[] = []): Promise<Oid | undefined> {
    const { session, style } = this.#setting;
    const changes = await diffTrees(session.repo, await this.#readTree(), tree);
    if (changes.length === 0 && others.length === 0) return undefined;
    const worded = await wordDeliveryMessage(
      session,
      style,
      message,
      changes.map(({ path }) => path),
    );
    this.tip = await commitTree(session.repo, { tree, parents: [...this.#listTip(), ...others], message: worded });
    return this.tip;
  }

  async #addDocuments(commit: Oid): Promise<void> {
    if (this.#hasDocuments) return;
    this.#hasDocuments = true;
    const { session, lead, plans } = this.#setting;
    const documents = plans.flatMap((plan) => plan.documents);
    const { repo } = session;
    const tree = await editTree(repo, await this.#readTree(), await readEntries(repo, commit, documents));
    const isNew = !(await repo.objects.findEntryInTree(await this.#readTree(), lead.record.plan));
    await this.#commit(tree, describeDocuments(session, lead, isNew));
  }

  /** Gives the tip's code with the task's own change. A change that is gone or does not fit joins the next commit. */
  async #applyTask({ record }: LandedTask): Promise<Oid | undefined> {
    const { repo } = this.#setting.session;
    const { base, head } = record;
    if (!this.tip || !(await repo.objects.has(base)) || !(await repo.objects.has(head))) return undefined;
    if (await this.#hasSameCode(base, this.tip)) return head;
    const { tree, conflicts } = await applyChange(repo, record, this.tip);
    return conflicts.length === 0 ? tree : undefined;
  }

  async #addTask(task: LandedTask, code: Oid): Promise<void> {
    const { session, plans } = this.#setting;
    const { repo } = session;
    const work = (await repo.objects.has(task.record.head)) ? await readAuthorship(repo, task.record.head) : undefined;
    const message = describeTask(session, task, work?.message ?? "", plans);
    const commit = await this.#commit(await this.#takeCode(code), message);
    if (commit) this.tasks.push({ ...task, commit, message });
  }

  /** A person's commit on the parent keeps its author and its message. */
  async #addPersonsCommit(commit: Oid): Promise<void> {
    const { repo } = this.#setting.session;
    if (this.tip && (await this.#hasSameCode(commit, this.tip))) return;
    const tree = await this.#takeCode(commit);
    this.tip = await commitTree(repo, { tree, parents: this.#listTip(), ...(await readAuthorship(repo, commit)) });
  }

  async #addMerge(commit: Oid, merged: Oid[]): Promise<void> {
    const { session, lead, plans, heads, unmerged, earlier } = this.#setting;
    const { repo, location } = session;
    const all = [...this.#listTip(), ...merged];
    const independent = all.length > 1 ? await repo.gitLines(["merge-base", "--independent", ...all]) : all;
    const [first, ...others] = all.filter((each, index) => independent.includes(each) && all.indexOf(each) === index);
    this.tip = first;
    if (others.length === 0 && first && (await this.#hasSameCode(commit, first))) return;

    // The merged branch may have changed a plan, so the documents come with the code. It may have a later receipt too.
    const tree = await editTree(
      repo,
      await repo.objects.resolveTree(commit),
      await this.#readOwnEntries(listPrivatePaths(plans)),
    );
    const names = others.map((other) => {
      const plan = earlier.find((work) => work.commit === other);
      if (plan) return getDeliverableBranch(plan.parent);
      const head = heads.find(({ ref }) => ref.tip === other);
      return head ? shortenRef(head.ref.name) : (!unmerged.has(other) && location.base) || shortenOid(other);
    });
    if (first || others.length > 0) await this.#commit(tree, describeMerge(session, lead, names), others);
  }

  /** Gives a tree that has the code of `source`, and the tip's own plans and receipts. */
  async #takeCode(source: Oid): Promise<Oid> {
    const { repo } = this.#setting.session;
    const own = await this.#readOwnEntries(listPlanPaths(this.#setting.plans));
    return editTree(repo, await repo.objects.resolveTree(source), own);
  }

  async #readOwnEntries(paths: string[]): Promise<TreeEdits> {
    return this.tip
      ? readEntries(this.#setting.session.repo, this.tip, paths)
      : new Map(paths.map((path) => [path, undefined]));
  }

  async #hasSameCode(a: Oid, b: Oid): Promise<boolean> {
    const digestCode = (commit: Oid) =>
      digestTreeWithout(this.#setting.session.repo, commit, listPlanPaths(this.#setting.plans));
    return (await digestCode(a)) === (await digestCode(b));
  }

  #readTree(): Promise<Oid> {
    const { objects } = this.#setting.session.repo;
    return this.tip ? objects.resolveTree(this.tip) : objects.writeEmptyTree();
  }

  #listTip(): Oid[] {
    return this.tip ? [this.tip] : [];
  }
}
