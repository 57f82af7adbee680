import {
  CONFIG_FILE,
  getDeliverableBranch,
  getPlanFolder,
  getPlanRecordPath,
  isBranchOf,
  RECEIPT_FILE,
} from "../../core/records/index.ts";
import { LandfallError, quoteForShell } from "../../lib/index.ts";
import {
  commitOverlay,
  commitTree,
  createEmptyCommit,
  findBranch,
  findMergeBase,
  findNewestBranch,
  listCommits,
  mergeTrees,
  type Oid,
  type Repo,
  readCommitMessage,
  readEntries,
  shortenRef,
  toBranchName,
} from "../../platform/git/index.ts";
import { type BaseBranch, findBaseBranch, type RepoState } from "./base-branch.ts";
import type { KnownPlan, PlanIdentity } from "./known-plans.ts";
import { findMergedInto } from "./merged-plans.ts";
import { listWithheldPaths } from "./receipts.ts";

/** What a plan's parent is cut from, or continues from. */
export interface ParentOrigin {
  /** The branch that the plan starts from and counts as merged into. */
  base: string | undefined;
  /** What a new parent is cut from: the base's tip, or an empty stand-in where there is no commit yet. */
  origin: Oid;
  /** The parent's tip, if the base has merged it. */
  merged?: Oid | undefined;
  /** The tip of a parent that was deleted before the base had merged it. */
  recovered?: Oid | undefined;
  /** The error to throw instead of cutting a parent. The plan can still be read at `origin`. */
  cutRefusal?: LandfallError | undefined;
}

export async function findOriginOfRun(state: RepoState, run: KnownPlan): Promise<ParentOrigin> {
  const { name, parent, base, ref, holder } = run;
  const into = await findMergedInto(state.repo, run);
  if (into) {
    const origin = ref ? await addWithheldDocuments(state.repo, run, into.tip, ref.tip) : into.tip;
    return { base: base.branch, origin, merged: ref?.tip };
  }
  const origin = await findTip(state, base);
  if (ref) return { base: base.branch, origin };
  if (toBranchName(holder.name) === getDeliverableBranch(parent))
    return { base: base.branch, origin, recovered: holder.tip };

  const search = { repo: state.repo, folder: getPlanFolder(name), base: origin };
  const recovered = base.refs.length > 0 ? await findDeletedParentTip(search, holder.tip) : undefined;
  if (recovered) return { base: base.branch, origin, recovered };
  const where = shortenRef(holder.name);
  const cutRefusal = new LandfallError(
    "person",
    `${parent} was deleted before it was merged into ${base.branch}, and on ${where} its work is mixed with other commits.`,
    `Put it back from \`git reflog\` or its pull request: git branch ${quoteForShell(parent)} <commit>\n` +
      `If it is to count as merged on ${where}, name that as \`base\` in ${CONFIG_FILE}.`,
  );
  return { base: base.branch, origin: holder.tip, cutRefusal };
}

/**
 * A merged deliverable brings no private document, and only the parent may have its latest text, with the answers. So
 * the plan is read from the base with those documents and their records added.
 */
async function addWithheldDocuments(repo: Repo, { name }: KnownPlan, base: Oid, parent: Oid): Promise<Oid> {
  const withheld = await listWithheldPaths(repo, base, name);
  if (withheld.length === 0 || (await repo.objects.findEntry(base, getPlanRecordPath(name)))) return base;
  const folder = getPlanFolder(name);
  const records = (await repo.objects.listNames(parent, folder)).filter((file) => file !== RECEIPT_FILE);
  return commitOverlay(
    repo,
    base,
    await readEntries(repo, parent, [...withheld, ...records.map((file) => `${folder}/${file}`)]),
  );
}

/** If the new plan derives from another plan, `wanted` is that plan's base. */
export async function findOriginOfNewPlan(
  state: RepoState,
  plan: PlanIdentity & Pick<KnownPlan, "folder">,
  wanted?: string,
): Promise<ParentOrigin> {
  const { refs, head } = state;
  const here = head.branch !== undefined && !isBranchOf(plan, head.branch) ? head.branch : undefined;
  const base = findBaseBranch(state, plan.folder, wanted ?? here);
  if (head.commit && !base.isConfigured && !wanted) return { base: base.branch, origin: head.commit };

  const origin = await findTip(state, base);
  if (!head.commit) return { base: base.isConfigured ? base.branch : head.branch, origin };
  if (!base.branch || findBranch(refs, base.branch)) return { base: base.branch, origin };
  const cause = `${CONFIG_FILE} names ${base.branch} as the base, and there is no such branch.`;
  return { base: base.branch, origin, cutRefusal: new LandfallError("input", cause, "Fetch it, or correct `base`.") };
}

/** A base that is not checked out is often behind its remote. */
async function findTip({ repo, head }: RepoState, { branch, refs }: BaseBranch): Promise<Oid> {
  const newest =
    branch === undefined || branch === head.branch ? undefined : await findNewestBranch(repo, refs, branch);
  return newest?.tip ?? head.commit ?? createEmptyCommit(repo);
}

interface HistorySearch {
  repo: Repo;
  /** The plan's folder of records, which only the parent's commits change. */
  folder: string;
  /** The tip of the plan's base. */
  base: Oid;
}

/**
 * A parent is often deleted after a merge to a branch such as `dev`, which has other people's unreleased work too.
 * Finds the parent's own tip in the history of `holder`, or returns undefined if the two kinds of work are mixed.
 */
async function findDeletedParentTip(search: HistorySearch, holder: Oid): Promise<Oid | undefined> {
  const merged = await findMergedTip(search, holder);
  if (merged) return merged;

  const changes = await listChanges(search, holder);
  const [last] = changes;
  if (!last) return undefined;
  const line = await listCommits(search.repo, last, [], "--first-parent", `^${search.base}`);
  // After a fast-forward, or a squash onto nothing else, every commit since the base is the plan's own.
  if (line.every((commit) => changes.includes(commit))) return last;
  return changes.length === 1 ? replaySquash(search, last) : undefined;
}

const listChanges = ({ repo, folder, base }: HistorySearch, commit: Oid) =>
  listCommits(repo, commit, [folder], "--first-parent", `^${base}`);

/** Finds the second parent of the merge that brought in the records, through any number of branches. */
async function findMergedTip(search: HistorySearch, holder: Oid): Promise<Oid | undefined> {
  const { objects } = search.repo;
  const [last] = await listChanges(search, holder);
  if (!last) return undefined;
  const { tree, parents } = await objects.readCommit(last);
  const [, second] = parents;
  if (!second) return undefined;
  const [brought, present] = await Promise.all(
    [second, last].map((commit) => objects.findEntry(commit, search.folder)),
  );
  // A landing is a merge too, but it adds nothing to its second parent.
  if (brought?.id !== present?.id || (await objects.resolveTree(second)) === tree) return undefined;
  return (await findMergedTip(search, second)) ?? second;
}

/** Replays the squashed change on the base. */
async function replaySquash({ repo, base }: HistorySearch, squash: Oid): Promise<Oid | undefined> {
  const onto = await findMergeBase(repo, squash, base);
  const { parents } = await repo.objects.readCommit(squash);
  if (!onto || parents.length !== 1) return undefined;
  const others = await commitTree(repo, { tree: await repo.objects.resolveTree(onto), parents });
  const { tree, conflicts } = await mergeTrees(repo, squash, others);
  if (conflicts.length > 0) return undefined;
  return commitTree(repo, { tree, parents: [onto], message: await readCommitMessage(repo, squash) });
}
