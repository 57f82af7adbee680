import { isSameText, mergeCopies, type PlanFiles } from "../../core/plan/index.ts";
import type { PlanSource } from "../../core/rules/index.ts";
import { quoteForShell, shortenOid, unique } from "../../lib/index.ts";
import { type CheckoutHead, findMergeBase, type Oid, type Repo, toLiteralPathspec } from "../../platform/git/index.ts";
import { explainAmbiguousCopy, readPlanFilesAt } from "./copies.ts";
import type { PlanLocation } from "./locate.ts";

// A plan's file changes on disk when the user edits the file, and also when git checks out another version. This module
// tells the two apart. A plan follows its source, the branch that it was last taken from, wherever the checkout goes.

/** The user's checkout at one moment. */
export interface CheckoutState {
  disk: PlanFiles;
  head: CheckoutHead;
  /** The git operation in progress, such as "a rebase". */
  operation: string | undefined;
  /** Undefined when this clone has neither the source's branch nor its commit. */
  sourceTip: Oid | undefined;
  stash: Oid | undefined;
}

/** The user's copies as they were last taken. */
export interface TakenCopies {
  files: PlanFiles;
  source: PlanSource;
}

/** The user's present copies, ignoring any version that git has merely checked out. */
export interface UserCopies extends TakenCopies {
  /** The files that a reset has taken back to an earlier commit's text. */
  rewound: string[];
  /** A warning for each file that was not read as it is on disk. */
  warnings: string[];
  /** A file may hold an edit that cannot be read until git has finished. */
  hasUnreadEdit: boolean;
}

export function acceptCopies(files: PlanFiles, source: PlanSource): UserCopies {
  return { files, source, rewound: [], warnings: [], hasUnreadEdit: false };
}

interface EditSearch extends CheckoutState {
  repo: Repo;
  location: PlanLocation;
  taken: TakenCopies;
}

/** One file's text. Undefined keeps the parent's version. */
interface FileVersion {
  text: string | undefined;
  warning?: string | undefined;
  isUnread?: boolean;
}

const CONFLICT_MARKER = /^<{7} /m;

const isSame = (a: string | undefined, b: string | undefined) =>
  a === undefined || b === undefined ? a === b : isSameText(a, b);

const readAt = async ({ repo }: EditSearch, commit: Oid | undefined, path: string) =>
  commit && repo.objects.readFile(commit, path);

const describeSource = ({ branch, commit = "" }: PlanSource) => branch ?? `commit ${shortenOid(commit)}`;

export async function findUserEdits(search: EditSearch): Promise<UserCopies> {
  const { repo, location, taken, disk, head, sourceTip, operation } = search;
  const isOnSource = head.branch !== undefined && head.branch === taken.source.branch;
  const sourcePaths = !isOnSource && sourceTip ? (await readPlanFilesAt(repo, sourceTip, location.path)).keys() : [];

  const files = new Map<string, string>();
  const copies = acceptCopies(files, head);
  for (const path of unique([...disk.keys(), ...sourcePaths])) {
    const { text, warning, isUnread } = await readVersion(search, path, isOnSource);
    if (text !== undefined) files.set(path, text);
    if (warning) copies.warnings.push(warning);
    if (isUnread) copies.hasUnreadEdit = true;
    if (await isRewound(search, path, text)) copies.rewound.push(path);
  }
  // The checked-out branch becomes the plan's source only if the checkout has the whole plan.
  const isWhole = !operation && disk.size > 0 && [...files].every(([path, text]) => isSame(text, disk.get(path)));
  return isWhole ? copies : { ...copies, source: { ...taken.source, commit: sourceTip } };
}

async function readVersion(search: EditSearch, path: string, isOnSource: boolean): Promise<FileVersion> {
  const { repo, disk, head, taken } = search;
  const [mine, last] = [disk.get(path), taken.files.get(path)];
  const listUnmerged = () => repo.gitLines(["ls-files", "--unmerged", "--", toLiteralPathspec(path)]);
  const hasConflict = CONFLICT_MARKER.test(mine ?? "") && (await listUnmerged()).length > 0;
  const operation = search.operation ?? (hasConflict ? "a conflict" : undefined);
  if (operation) {
    if (mine === undefined || isSame(mine, last)) return { text: last };
    const warning = `${path} is not read from your checkout during ${operation}. Finish or abort that.`;
    return { text: last, warning, isUnread: !isSame(mine, await readAt(search, head.commit, path)) };
  }
  const version = isOnSource ? { text: mine } : await readAwayFromSource(search, path);
  return (await readStashed(search, path, version.text)) ?? version;
}

/** Away from the source branch, only the user's own changes count. They are merged into the source's version. */
async function readAwayFromSource(search: EditSearch, path: string): Promise<FileVersion> {
  const { location, disk, head, sourceTip, taken } = search;
  const mine = disk.get(path);
  const onSource = await readAt(search, sourceTip, path);
  const hasSourceChanged = !isSame(onSource, await readAt(search, taken.source.commit, path));
  const unedited = hasSourceChanged ? onSource : taken.files.get(path);
  if (mine === undefined) return { text: unedited };
  if (isSame(mine, onSource)) return { text: mine };

  const base = await readAt(search, await findStartingPoint(search, path), path);
  if (isSame(base, onSource)) return { text: mine };
  const [here, source] = [describeSource(head), describeSource(taken.source)];
  const warning =
    `${path} has different text on ${here}. The plan follows ${source}, with any edit that you make here. ` +
    `To follow ${here}: landfall run ${quoteForShell(location.path)} --use-my-copy`;
  if (isSame(mine, base)) return { text: unedited, warning: isSame(mine, unedited) ? undefined : warning };
  if (isSame(mine, taken.files.get(path)) && !hasSourceChanged) return { text: mine };

  const merged = mergeCopies({ base: base ?? "", mine, theirs: onSource ?? base ?? "" });
  if (merged.kind === "merged") return { text: merged.text, warning: isSame(merged.text, mine) ? undefined : warning };
  const cause = `${path}:${merged.line}: your copy on ${here} and ${source}'s both changed here.`;
  throw explainAmbiguousCopy(location, path, cause);
}

/** The commit whose version of the file the user started from in this checkout. */
async function findStartingPoint(search: EditSearch, path: string): Promise<Oid | undefined> {
  const { repo, location, head, sourceTip } = search;
  if (!head.commit || !sourceTip) return sourceTip;
  // If the user switched branches during the command, what the new branch already had is not an edit.
  const hasSwitched = head.branch ? head.branch !== location.head.branch : head.commit !== location.head.commit;
  const arrival = hasSwitched ? await findCommitAtSwitch(repo, head.branch) : undefined;
  if (arrival) return arrival;

  const shared = await findMergeBase(repo, sourceTip, head.commit);
  const blob = (await repo.objects.findEntry(sourceTip, path))?.id;
  return !shared || (blob && (await hasHadBlob(repo, shared, head.commit, path, blob))) ? sourceTip : shared;
}

/** Finds in the reflog the commit that the branch was at when the user switched to the branch. */
async function findCommitAtSwitch(repo: Repo, branch: string | undefined): Promise<Oid | undefined> {
  const { stdout } = await repo.tryGit(["log", "-g", "-1", "--grep-reflog=^checkout: ", "--format=%H %gs", "HEAD"]);
  const words = stdout.trim().split("\n").at(-1)?.split(" ") ?? [];
  return branch === undefined || words.at(-1) === branch ? words[0] || undefined : undefined;
}

/** Whether the file had this content at some commit after `since`, as it does after a rebase or a squash. */
async function hasHadBlob(repo: Repo, since: Oid, commit: Oid, path: string, blob: Oid): Promise<boolean> {
  const search = ["log", "-1", "--format=%H", `--find-object=${blob}`, `${since}..${commit}`];
  return (await repo.git([...search, "--", toLiteralPathspec(path)])) !== "";
}

/** Stashing an edit that the parent has already taken does not undo the edit. */
async function readStashed(search: EditSearch, path: string, mine?: string): Promise<FileVersion | undefined> {
  const { repo, location, stash, taken } = search;
  const last = taken.files.get(path);
  if (!stash || mine === undefined || last === undefined || isSameText(mine, last)) return undefined;
  const { stdout: stashes } = await repo.tryGit(["rev-list", "-g", "refs/stash", "--"]);
  for (const [index, commit] of stashes.split("\n").filter(Boolean).entries()) {
    const base = await readAt(search, (await repo.objects.readCommit(commit)).parents[0], path);
    if (base === undefined || isSame(base, last) || !isSame(await readAt(search, commit, path), last)) continue;
    const cause = `Your edits to ${path} are in stash@{${index}}`;
    if (isSameText(mine, base)) return { text: last, warning: `${cause}. The plan keeps them.` };
    const merged = mergeCopies({ base, mine, theirs: last });
    if (merged.kind === "conflict" || isSameText(merged.text, mine)) return undefined;
    const conflict = `${cause}, and the file has changed without them. \`git stash pop\` joins the two.`;
    throw explainAmbiguousCopy(location, path, conflict);
  }
  return undefined;
}

async function isRewound(search: EditSearch, path: string, text: string | undefined): Promise<boolean> {
  const { repo, sourceTip, taken } = search;
  const { commit } = taken.source;
  if (text === undefined || !commit || !sourceTip || commit === sourceTip) return false;
  if (isSame(text, taken.files.get(path))) return false;
  const shared = await findMergeBase(repo, commit, sourceTip);
  return shared !== commit && isSame(text, await readAt(search, shared, path));
}
