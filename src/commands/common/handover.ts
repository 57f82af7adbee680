import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { getDefaultParent, getDeliverableBranch, isBranchOf } from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { locateOpenWorktrees } from "../../execution/index.ts";
import { groupBy, quoteForShell } from "../../lib/index.ts";
import { LOCAL_REFS, REMOTE_REFS, shortenRef, toBranchName } from "../../platform/git/index.ts";
import { listEarlierDeliverables, type PlanStore, type Session } from "../../store/index.ts";
import { buildMergeCommand, findMergeTarget, quoteAll } from "./merge-command.ts";

/** Shell commands for what to do with the work. Each works as it stands, from the folder that the user is in. */
export interface Handover {
  inspect: string;
  /** There is nothing to merge until a task has landed. */
  merge: string | undefined;
  /** What `merge` does to the user's uncommitted files. */
  notes: string[];
  discard: string | undefined;
  /** A run after `discard` continues from the published branches, until this command deletes them too. */
  unpublish: string | undefined;
}

export async function buildHandover(session: Session, snapshot: Snapshot): Promise<Handover | undefined> {
  const { repo, location, system, openWorktree } = session;
  if (!isParentElsewhere(session, snapshot)) return undefined;
  const start = openWorktree ? `cd ${quoteForShell(repo.root)} && ` : "";
  const target = await findMergeTarget(session);
  const merge = await buildMergeCommand(session, snapshot, openWorktree ? repo.root : system.cwd);
  const discard = buildDiscardCommand(session, snapshot);
  const unpublish = discard && buildUnpublishCommand(session, snapshot);
  const shown = quoteForShell(merge ? getDeliverableBranch(location.parent) : location.parent);
  const earlier = (await listEarlierDeliverables(repo, snapshot.record)).map(
    ({ name }) => ` ${quoteForShell(`^${shortenRef(name)}`)}`,
  );
  const since = target.commit ? `${quoteForShell(target.switchTo ?? "HEAD")}..` : "";
  return {
    inspect: `${start}git log --first-parent --patch ${since}${shown}${earlier.join("")} -- ':/' ':(top,exclude).landfall'`,
    merge: merge && start + merge.command,
    notes: merge?.notes ?? [],
    discard: discard && start + discard,
    unpublish: unpublish && start + unpublish,
  };
}

/** The parent is a local branch, and the user is on another branch. */
const isParentElsewhere = ({ location }: PlanStore, { parent }: Snapshot) =>
  parent === "local" && location.head.branch !== location.parent;

const listPlanRefs = (location: PlanStore["location"], refs: Snapshot["refs"], prefix: string) =>
  refs.filter(({ name }) => name.startsWith(prefix) && isBranchOf(location, toBranchName(name)));

/** A parent that the user named may hold other work, so deleting it is not suggested. */
function buildDiscardCommand({ location }: PlanStore, { refs }: Snapshot): string | undefined {
  if (location.parent !== getDefaultParent(location.name)) return undefined;
  const branches = listPlanRefs(location, refs, LOCAL_REFS);
  const open = branches.flatMap(({ checkout }) =>
    checkout && dirname(checkout) === locateOpenWorktrees(location.home) ? [checkout] : [],
  );
  const deletion = `git branch -D ${branches.map(({ name }) => quoteForShell(toBranchName(name))).join(" ")}`;
  // Without --force git refuses to remove a person's uncommitted edits, but also any worktree that has submodules.
  const removals = open.map((path) =>
    existsSync(join(path, ".gitmodules"))
      ? `git -C ${quoteForShell(path)} switch --quiet --detach`
      : `git worktree remove ${quoteForShell(path)}`,
  );
  return [...removals, deletion].join(" && ");
}

function buildUnpublishCommand({ location }: PlanStore, { refs }: Snapshot): string | undefined {
  return buildRemoteDeletion(listPlanRefs(location, refs, REMOTE_REFS).map(({ name }) => name));
}

/** Builds the command that deletes the branches from which these refs were fetched. */
export function buildRemoteDeletion(published: string[]): string | undefined {
  const byRemote = groupBy(published, (name) => shortenRef(name).slice(0, -`/${toBranchName(name)}`.length));
  const pushes = [...byRemote].map(
    ([remote, names]) => `git push ${quoteForShell(remote)} --delete ${quoteAll(names.map(toBranchName))}`,
  );
  return pushes.join(" && ") || undefined;
}
