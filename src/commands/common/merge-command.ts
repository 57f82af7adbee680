import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { getDeliverableBranch, isBranchOf } from "../../core/records/index.ts";
import { listCarriedFiles, type Snapshot } from "../../core/rules/index.ts";
import { formatList, quoteForShell, unique } from "../../lib/index.ts";
import {
  diffTrees,
  findLocalBranch,
  findMergeBase,
  isAncestor,
  isUnder,
  LOCAL_REFS,
  mergeTrees,
  type Oid,
  readCheckoutHead,
  readWorktreeStatus,
  resolveCommit,
} from "../../platform/git/index.ts";
import {
  findAddedCommits,
  formatPlanArgument,
  isDeliverableCurrent,
  type PlanStore,
  type Session,
} from "../../store/index.ts";

export interface MergeCommand {
  command: string;
  /** What the command does to the user's uncommitted files. */
  notes: string[];
}

export const quoteAll = (paths: string[]) => paths.map(quoteForShell).join(" ");

const STASH = "git stash push -m before-landfall";

function filterPlanFiles(snapshot: Snapshot, paths: string[]): string[] {
  const planFiles = [...snapshot.files.keys(), ...listCarriedFiles(snapshot)];
  return paths.filter((path) => planFiles.includes(path));
}

/** `git pull` refuses to write over an uncommitted plan, as `git merge` does. */
export async function buildPlanStashCommand({ repo, system }: Session, snapshot: Snapshot) {
  // Once the merge is fetched, the plan is read from the base that has it, although the checkout may not.
  const { commit } = await readCheckoutHead(repo);
  if (!commit || (await isAncestor(repo, snapshot.tip, commit))) return undefined;
  const plans = filterPlanFiles(snapshot, (await readWorktreeStatus(repo)).uncommitted);
  const paths = plans.map((path) => relative(system.cwd, join(repo.root, path)));
  return paths.length > 0 ? `${STASH} --include-untracked -- ${quoteAll(paths)}` : undefined;
}

/** Finds the branch that the command began on. The user may have committed to that branch since, or left it. */
export async function findMergeTarget({
  repo,
  location,
}: PlanStore): Promise<{ commit: Oid | undefined; switchTo?: string }> {
  const { branch } = location.head;
  const now = await readCheckoutHead(repo);
  const left = branch !== undefined && branch !== now.branch && (await resolveCommit(repo, LOCAL_REFS + branch));
  return left ? { commit: left, switchTo: branch } : { commit: now.commit };
}

/** Builds the command that merges the deliverable into the user's branch, whatever the checkout holds. */
export async function buildMergeCommand(
  store: PlanStore,
  snapshot: Snapshot,
  cwd: string,
): Promise<MergeCommand | undefined> {
  const { repo, location } = store;
  const branch = getDeliverableBranch(location.parent);
  const isElsewhere = !isBranchOf(location, location.head.branch ?? "");
  if (snapshot.parent !== "local" || !isElsewhere || snapshot.landed.size === 0) return undefined;
  const tip = findLocalBranch(snapshot.refs, branch)?.tip;
  if (!tip || !(await isDeliverableCurrent(store, snapshot)) || (await findAddedCommits(store, snapshot)))
    return undefined;

  const { commit: head, switchTo } = await findMergeTarget(store);
  const [shared, merge, checkout] = await Promise.all([
    head && findMergeBase(repo, head, tip),
    head && mergeTrees(repo, head, tip),
    readWorktreeStatus(repo),
  ]);
  const steps = switchTo ? [`git switch ${quoteForShell(switchTo)}`] : [];
  // Syncing with any branch but the base would put that branch's unreleased work on the parent.
  const isForBase = location.head.branch === undefined || location.head.branch === location.base;
  const needsSync = isForBase && merge && (!shared || merge.conflicts.length > 0);
  if (needsSync) steps.push(`landfall sync ${formatPlanArgument(store, cwd)} HEAD`);
  const changes = await diffTrees(repo, head ?? (await repo.objects.writeEmptyTree()), merge ? merge.tree : tip);
  const incoming = changes.map(({ path }) => path);

  // `git merge` refuses to write over an uncommitted plan, even though the deliverable has the same text.
  const plans = filterPlanFiles(snapshot, checkout.uncommitted);
  // It refuses over an untracked file too, and so where a file and a folder want the same name.
  const isHit = (path: string) => isUnder(path, incoming) || incoming.some((other) => isUnder(other, [path]));
  const unknown = head ? [...checkout.untracked, ...checkout.intended] : checkout.uncommitted;
  const untracked = unknown.filter((path) => !plans.includes(path) && isHit(path));
  // It writes over an ignored file without a warning.
  const ignoredRoots = checkout.ignored.map((path) => path.replace(/\/$/, ""));
  const ignored = incoming.filter((path) => isUnder(path, ignoredRoots) && existsSync(join(repo.root, path)));
  const inTheWay = unique([...plans, ...untracked, ...ignored]);
  const edited = checkout.uncommitted.filter((path) => !inTheWay.includes(path) && !checkout.untracked.includes(path));
  // Unless it can fast-forward, it refuses over any staged change.
  const isFastForward = !needsSync && shared === head && repo.getSetting("merge.ff") !== "false";
  const staged = checkout.staged.filter((path) => !inTheWay.includes(path));
  const overlapping = edited.filter(isHit);
  const needsAutostash = head !== undefined && (overlapping.length > 0 || (staged.length > 0 && !isFastForward));
  // Nothing can be stashed while any file is marked with `git add -N`, so the marks are put back afterwards.
  const intended = head ? checkout.intended : [];
  const marked = quoteAll(intended.filter((path) => !inTheWay.includes(path)));

  // Stashing may remove the very folder that the user is in.
  const mayLeaveFolder = inTheWay.length > 0 || marked || needsAutostash;
  if (mayLeaveFolder && cwd !== repo.root) steps.push(`cd ${quoteForShell(relative(cwd, repo.root))}`);
  if (intended.length > 0) steps.push(`git reset --quiet -- ${quoteAll(intended)}`);
  const backup = relative(repo.root, join(repo.commonDir, "plan-before-merge.tar"));
  if (inTheWay.length > 0 && head) {
    const which = ignored.length > 0 ? "--all" : "--include-untracked";
    steps.push(`${STASH} ${which} -- ${quoteAll(inTheWay)}`);
  } else if (inTheWay.length > 0) {
    // There is no stash without a commit, and the user may edit the plan before they merge.
    const force = ignored.length > 0 ? " --force" : "";
    steps.push(
      `git add${force} -- ${quoteAll(inTheWay)}`,
      `git archive -o ${quoteForShell(backup)} "$(git write-tree)"`,
    );
    steps.push(`git rm --quiet --force -- ${quoteAll(inTheWay)}`);
  }
  const allowMergeCommit = head && repo.getSetting("merge.ff") === "only" ? " --ff" : "";
  steps.push(`git merge --no-edit${allowMergeCommit}${needsAutostash ? " --autostash" : ""} ${quoteForShell(branch)}`);
  if (marked) steps.push(`git add -N -- ${marked}`);

  const moved = formatList(unique([...untracked, ...ignored]));
  const notes = [
    moved &&
      `Your ${moved} would be in the merge's way, and will move to ${head ? "the stash before-landfall" : backup}.`,
    needsAutostash && staged.length > 0 && `Your changes to ${formatList(staged)} stay, but may need staging again.`,
    needsAutostash &&
      overlapping.length > 0 &&
      `The branch also changes ${formatList(overlapping)}. If your edits there conflict, git keeps them in a stash too.`,
  ];
  return { command: steps.join(" && "), notes: notes.flatMap((note) => note || []) };
}
