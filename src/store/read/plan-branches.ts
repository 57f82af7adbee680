import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  getSeenRef,
  getTaskBranch,
  getTaskBranchPrefix,
  RECORDS_FOLDER,
  type TaskRecord,
} from "../../core/records/index.ts";
import type { DivergedParent, Snapshot, TaskBranch } from "../../core/rules/index.ts";
import { locateOpenWorktrees, locatePool } from "../../execution/index.ts";
import { formatList, LandfallError, quoteForShell, shortenOid, unique } from "../../lib/index.ts";
import {
  digestTreeWithout,
  findFetchedBranch,
  findLocalBranch,
  isAncestor,
  LOCAL_REFS,
  type Oid,
  type Ref,
  type Repo,
  readWorktreeStatus,
  resolveCommit,
  shortenRef,
  toBranchName,
} from "../../platform/git/index.ts";
import type { LocatedPlan, PlanLocation } from "./locate.ts";
import type { PlanStore } from "./plan-store.ts";
import { isCutAfterMerge } from "./receipts.ts";

// This file reads a plan's branches, and compares them with their fetched copies.

type ParentView = Pick<Snapshot, "refs" | "tip" | "landed">;
type RecordSource = Pick<PlanStore, "repo" | "records">;

export type BranchVersion = Pick<TaskBranch, "tip" | "record">;

/** Reads the branches of the tasks in progress. A branch that is older than the task's landed record is skipped. */
export async function readTaskBranches(store: PlanStore, refs: Ref[], landed: ReadonlyMap<string, TaskRecord>) {
  const prefix = getTaskBranchPrefix(store.location.name);
  const names = unique(refs.map(({ name }) => toBranchName(name)).filter((name) => name.startsWith(prefix)));
  const branches = new Map<string, TaskBranch>();
  for (const name of names) {
    const branch = await readNewestBranch(store, refs, name);
    if (!branch) continue;
    const { task, generation, synced } = branch.record;
    if (generation <= (landed.get(task)?.generation ?? 0)) continue;
    branches.set(task, synced ? { ...branch, brings: await listNewerTasks(store, synced, landed) } : branch);
  }
  return branches;
}

/** Lists the ids of the tasks that have landed in a commit, in a generation that is not among `landed`. */
export async function listNewerTasks({ records }: RecordSource, commit: Oid, landed: Snapshot["landed"]) {
  const isNewer = ({ task, kind, stage, generation }: TaskRecord) =>
    kind !== "sync" && stage === "complete" && generation > (landed.get(task)?.generation ?? 0);
  return [...(await records.readLanded(commit)).values()].filter(isNewer).map(({ task }) => task);
}

/** Reads the local branch, or its fetched copy if that copy is a later state of the same work. */
async function readNewestBranch(store: PlanStore, refs: Ref[], name: string) {
  const [local, fetched] = [findLocalBranch(refs, name), findFetchedBranch(refs, name)];
  const seen = refs.find((ref) => ref.name === getSeenRef(name));
  const own = local && (await readBranch(store, local, seen?.tip));
  if (!fetched || (local && (!own || own.obstacle || own.tip === fetched.tip))) return own;
  const theirs = await readBranch(store, fetched);
  return !own || (theirs && !theirs.obstacle && (await supersedes(store, theirs, own.tip))) ? theirs : own;
}

/** Finds the local branches whose task has landed in another clone, with nothing on the branch left out. */
export async function findObsoleteBranches(
  store: RecordSource & { location: Pick<PlanLocation, "name"> },
  { refs, tip, landed }: ParentView,
): Promise<Ref[]> {
  const obsolete: Ref[] = [];
  const free = new Map(refs.filter(({ checkout }) => !checkout).map((ref) => [ref.name, ref]));
  for (const record of landed.values()) {
    const ref = record.stage === "complete" && free.get(LOCAL_REFS + getTaskBranch(store.location.name, record.task));
    if (ref && (await supersedes(store, { tip, record }, ref.tip))) obsolete.push(ref);
  }
  return obsolete;
}

/** A turn that a skip has stopped is committed on the task's branch, where its cost would not count. */
export async function findLateSpend({ records, location }: PlanStore, { refs, landed }: Omit<ParentView, "tip">) {
  const updated: TaskRecord[] = [];
  for (const record of landed.values()) {
    const ref = record.stage === "skipped" && findLocalBranch(refs, getTaskBranch(location.name, record.task));
    const left = ref && (await records.readRecordOfTask(ref.tip, record.task));
    if (left && left.generation === record.generation && left.turns.length > record.turns.length) {
      updated.push({ ...record, turns: left.turns });
    }
  }
  return updated;
}

/** `seen` is where Landfall last left the branch. A branch that no longer contains that commit was rewritten. */
async function readBranch(store: PlanStore, ref: Ref, seen?: Oid): Promise<TaskBranch | undefined> {
  const { repo, records } = store;
  const { tip } = ref;
  const name = toBranchName(ref.name);
  // While another process updates both refs, a listing can pair the old tip with the new `seen`.
  const hasMoved = async () => (await resolveCommit(repo, ref.name)) !== tip;
  const containsSeen = seen === undefined || (await isAncestor(repo, seen, tip)) || (await hasMoved());
  const record =
    (containsSeen ? await records.readRecordOfBranch(tip, name) : undefined) ??
    (seen && (await records.readRecordOfBranch(seen, name)));
  if (!record) return undefined;

  const authorship = containsSeen ? await findAuthorship(repo, tip, record) : "rewritten";
  const obstacle = authorship === "rewritten" ? describeRewrite(name, seen) : await findCheckoutObstacle(store, ref);
  return { name, tip, local: ref.name.startsWith(LOCAL_REFS), record, edited: authorship === "edited", obstacle };
}

/** Landfall's own commit on a task's branch has the work as a parent, and adds only the record to the work. */
async function findAuthorship(repo: Repo, tip: Oid, { head }: TaskRecord): Promise<"ours" | "edited" | "rewritten"> {
  if (!(await repo.objects.readCommit(tip)).parents.includes(head)) {
    return (await isAncestor(repo, head, tip)) ? "edited" : "rewritten";
  }
  const [code, recorded] = await Promise.all(
    [tip, head].map((commit) => digestTreeWithout(repo, commit, [RECORDS_FOLDER])),
  );
  return code === recorded ? "ours" : "rewritten";
}

function describeRewrite(branch: string, seen: Oid | undefined): TaskBranch["obstacle"] {
  const restore = seen
    ? `Put it back with \`git branch -f ${quoteForShell(branch)} ${shortenOid(seen)}\``
    : "Put it back";
  return {
    cause: `${branch} was rewritten, so its record no longer vouches for its commits.`,
    hint: `${restore} and add your changes as new commits, or delete it to start the task again.`,
  };
}

/** Explains why a checked-out branch cannot be moved. A clean worktree of `landfall open` is no obstacle. */
export async function findCheckoutObstacle({ repo, location }: LocatedPlan, ref: Ref): Promise<TaskBranch["obstacle"]> {
  const { name, checkout } = ref;
  if (!checkout) return undefined;
  const branch = toBranchName(name);
  // An agent that switched to the branch is detached again when its turn is over.
  const owner = dirname(dirname(checkout));
  if (dirname(checkout) === locatePool(owner) && dirname(owner) === dirname(location.home)) return undefined;
  if (dirname(checkout) !== locateOpenWorktrees(location.home)) {
    return {
      cause: `${branch} is checked out in ${checkout}, and a branch that is checked out is never moved.`,
      hint: existsSync(checkout)
        ? "Switch to another branch there. `landfall open` gives you a worktree that does not get in the way."
        : `That folder is gone, so have git forget it: git worktree remove ${quoteForShell(checkout)}`,
    };
  }
  const edits = existsSync(checkout) ? (await readWorktreeStatus(repo, { cwd: checkout })).uncommitted : [];
  if (edits.length === 0) return undefined;
  return {
    cause: `${branch} has uncommitted edits in ${checkout}: ${formatList(edits)}.`,
    hint: "Commit them there, or discard them.",
  };
}

/**
 * Whether `earlier` is an older state of the same task, so that replacing the commit loses nothing. Ancestry alone
 * cannot decide this, since a landing squashes the work and a rejected draft is cut out of the history.
 */
export async function supersedes(
  { repo, records }: RecordSource,
  later: BranchVersion,
  earlier: Oid,
): Promise<boolean> {
  if (await isAncestor(repo, earlier, later.tip)) return true;
  if (await isAncestor(repo, later.tip, earlier)) return false;
  const record = await records.readRecordOfTask(earlier, later.record.task);
  if (!record || !continues(later.record, record)) return false;
  const readParents = async (commit: Oid) => (await repo.objects.readCommit(commit)).parents;
  if (!(await readParents(earlier)).includes(record.head)) return false;
  // A later turn replaces an implementer's draft, so only a draft's parents have to survive.
  const isDraft = isDeepStrictEqual(record.draftOn, await readParents(record.head));
  const lasting = isDraft ? (record.draftOn ?? []) : [record.head];
  const isKept = (commit: Oid) => later.record.squashed.includes(commit) || isAncestor(repo, commit, later.tip);
  return (await Promise.all(lasting.map(isKept))).every(Boolean);
}

/** Turns and rulings are only ever added to a record. */
function continues(later: TaskRecord, earlier: TaskRecord): boolean {
  const startsWith = (all: unknown[], first: unknown[]) => isDeepStrictEqual(all.slice(0, first.length), first);
  const isNoOlder = later.generation >= earlier.generation;
  return isNoOlder && startsWith(later.turns, earlier.turns) && startsWith(later.rulings, earlier.rulings);
}

export async function findDivergedParent(store: PlanStore, view: ParentView): Promise<DivergedParent | undefined> {
  const { repo, location } = store;
  const { refs, tip, landed } = view;
  const fetched = findFetchedBranch(refs, location.parent);
  if (!fetched || (await isAncestor(repo, fetched.tip, tip))) return undefined;
  if (location.merged && (await isAncestor(repo, fetched.tip, location.merged))) return undefined;
  if (await isCutAfterMerge(repo, tip, fetched.tip, location.parent)) return undefined;
  const name = shortenRef(fetched.name);
  return {
    name,
    tip: fetched.tip,
    landed: await listNewerTasks(store, fetched.tip, landed),
    remedy: `landfall sync ${quoteForShell(location.name)} ${quoteForShell(name)}`,
  };
}

/** Builds the error that keeps a run from paying again for work that a remote already has. */
export function explainDivergence({ name, remedy }: DivergedParent, done: string[]): LandfallError {
  const cause = `${name} already has ${formatList(done)}, and your parent has diverged from it.`;
  return new LandfallError("person", cause, `Take that in first: ${remedy}`);
}
