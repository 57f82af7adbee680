import { dirname, relative } from "node:path";
import type { Site } from "../engine/observe/observer.ts";
import { type Session, typedPlan } from "../engine/session.ts";
import type { Snapshot } from "../engine/snapshot.ts";
import { mergeBase, mergeTrees } from "../git/commits.ts";
import { differences } from "../git/diffs.ts";
import { branchOf, LOCAL } from "../git/refs.ts";
import { dirtOf } from "../git/worktrees.ts";
import { quote } from "../process/shell.ts";
import { defaultParent, isBranchOf } from "../records/paths.ts";
import { carriedFiles } from "../register/index.ts";
import { openFolder } from "../workspace/open.ts";

/** Commands that work as they stand, from the folder that the user is in. */
export interface Handover {
  inspect: string;
  /** Undefined while no task has landed. */
  merge: string | undefined;
  discard: string | undefined;
}

export async function handoverOf(session: Session, snapshot: Snapshot): Promise<Handover | undefined> {
  const { repo, location, system, opened } = session;
  if (!isApart(session, snapshot)) return undefined;
  const parent = quote(location.parent);
  const start = opened ? `cd ${quote(repo.root)} && ` : "";
  const merge = await mergeCommand(session, snapshot, opened ? repo.root : system.cwd);
  const discard = discardCommand(session, snapshot);
  return {
    inspect: `${start}git log --first-parent --patch ${location.head.commit ? "HEAD.." : ""}${parent} -- ':/' ':(top,exclude).landfall'`,
    merge: merge && start + merge,
    discard: discard && start + discard,
  };
}

/** The parent is a local branch, and the user is on another. */
const isApart = ({ location }: Site, { parent }: Snapshot) =>
  parent === "local" && location.head.branch !== location.parent;

export async function mergeCommand(site: Site, snapshot: Snapshot, cwd: string): Promise<string | undefined> {
  if (!isApart(site, snapshot) || snapshot.landed.size === 0) return undefined;
  const { tip } = snapshot;
  const { repo, location } = site;
  const head = location.head.commit;
  const parent = quote(location.parent);
  const steps: string[] = [];

  const [shared, merge, dirt] = await Promise.all([
    head && mergeBase(repo, head, tip),
    head && mergeTrees(repo, head, tip),
    dirtOf(repo),
  ]);
  if (merge && (!shared || merge.conflicts.length > 0)) steps.push(`landfall sync ${typedPlan(site, cwd)} HEAD`);

  // `git merge` refuses to write over an uncommitted plan, although the parent has every word of it.
  const taken = [...snapshot.files.keys(), ...carriedFiles(snapshot)];
  const plans = words(dirt.uncommitted.filter((path) => taken.includes(path)));
  // Nothing can be stashed while any file is marked with `git add -N`.
  const intended = head && words(dirt.intended);
  // Stashing may remove the very folder that the user is in.
  if ((plans || intended) && cwd !== repo.root) steps.push(`cd ${quote(relative(cwd, repo.root))}`);
  if (intended) steps.push(`git reset --quiet -- ${intended}`);
  if (plans) steps.push(head ? `git stash push --include-untracked -- ${plans}` : `git checkout ${parent} -- ${plans}`);

  const edited = dirt.uncommitted.filter((path) => !taken.includes(path) && !dirt.untracked.includes(path));
  const incoming = head && merge && edited.length > 0 ? await differences(repo, head, merge.tree) : [];
  const options = [
    "--no-edit",
    ...(head && (await repo.setting("merge.ff")) === "only" ? ["--ff"] : []),
    ...(incoming.some(({ path }) => edited.includes(path)) ? ["--autostash"] : []),
  ];
  return [...steps, `git merge ${options.join(" ")} ${parent}`].join(" && ");
}

const words = (paths: string[]) => paths.map(quote).join(" ");

/** A parent that the user named may hold other work, so deleting it is not suggested. */
function discardCommand({ location }: Site, { refs }: Snapshot): string | undefined {
  if (location.parent !== defaultParent(location.name)) return undefined;
  const branches = refs.filter(({ name }) => name.startsWith(LOCAL) && isBranchOf(location, branchOf(name)));
  const open = branches.flatMap(({ checkout }) =>
    checkout && dirname(checkout) === openFolder(location.home) ? [checkout] : [],
  );
  const deletion = `git branch -D ${branches.map(({ name }) => quote(branchOf(name))).join(" ")}`;
  return [...open.map((path) => `git worktree remove --force ${quote(path)}`), deletion].join(" && ");
}
