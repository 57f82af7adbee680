import { getDeliverableBranch } from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { LandfallError, quoteForShell } from "../../lib/index.ts";
import {
  fetchBranches,
  findMergeBase,
  isAncestor,
  type Oid,
  type RemoteState,
  type Repo,
} from "../../platform/git/index.ts";
import { formatPlanArgument, hasPlanWork, listEarlierDeliveries, type Session } from "../../store/index.ts";

// A plan that is built on another is proposed into that one's deliverable, so that its pull request shows its own work.

export const listEarlierBranches = ({ record }: Snapshot): string[] =>
  (record?.buildsOn ?? []).map(({ parent }) => getDeliverableBranch(parent));

/** Returns the deliverable of the last earlier plan that the remote's base lacks, or else that base. */
export async function choosePullRequestBase(session: Session, snapshot: Snapshot, remote: string, theirs: RemoteState) {
  const { repo, location, system } = session;
  const base = chooseBase(session, remote, theirs);
  const branches = listEarlierBranches(snapshot);
  if (branches.length === 0) return base;
  const { tips } = await fetchBranches(repo, remote, (name) => name === base || branches.includes(name));
  const earlier = await listEarlierPlans(repo, snapshot, tips.get(base));

  const unmerged = earlier.findLast(({ state }) => state === "unmerged");
  if (unmerged) {
    const { name, branch, commit } = unmerged;
    const published = tips.get(branch);
    if (published && (await isAncestor(repo, commit, published))) return branch;
    const cause = `${location.name} is built on work of ${name} that ${remote} lacks, so nothing was pushed.`;
    const hint = `Publish that first: landfall publish ${quoteForShell(name)} --pr\nTo propose both together, add --base ${quoteForShell(base)}.`;
    throw new LandfallError("person", cause, hint);
  }
  const squashed = earlier.findLast(({ state }) => state === "squashed");
  if (!squashed) return base;
  const sync = `landfall sync ${formatPlanArgument(session, system.cwd)} ${quoteForShell(`${remote}/${base}`)}`;
  const cause = `${remote}/${base} has ${squashed.name} in other commits, which the pull request would show again, so nothing was pushed.`;
  throw new LandfallError("person", cause, `Take them in first: ${sync}`);
}

/** Returns the base for a pull request into `target` to move to, if that is an earlier plan's branch and is merged. */
export async function findNextBase(
  session: Session,
  snapshot: Snapshot,
  { remote, theirs, target }: { remote: string; theirs: RemoteState; target: string },
): Promise<string | undefined> {
  if (!listEarlierBranches(snapshot).includes(target)) return undefined;
  const base = chooseBase(session, remote, theirs);
  const { tips } = await fetchBranches(session.repo, remote, (name) => name === base);
  const earlier = await listEarlierPlans(session.repo, snapshot, tips.get(base));
  return base !== target && earlier.some(({ branch, state }) => branch === target && state !== "unmerged")
    ? base
    : undefined;
}

export async function hasSquashedEarlierPlan(repo: Repo, snapshot: Snapshot, baseTip: Oid): Promise<boolean> {
  return (await listEarlierPlans(repo, snapshot, baseTip)).some(({ state }) => state === "squashed");
}

function chooseBase({ location }: Session, remote: string, { branches, defaultBranch }: RemoteState): string {
  const base = branches.find((branch) => branch === location.base) ?? defaultBranch;
  if (base) return base;
  const hint = "Push your own branch first, or name one with --base.";
  throw new LandfallError("input", `${remote} has no default branch for a pull request to go into.`, hint);
}

/** A plan is "squashed" if the base has its work in commits that this plan has not taken in. */
async function listEarlierPlans(repo: Repo, { tip, record }: Snapshot, baseTip: Oid | undefined) {
  async function findState(name: string, commit: Oid) {
    if (!baseTip || !(await hasPlanWork(repo, name, baseTip, commit))) return "unmerged";
    const shared = await findMergeBase(repo, tip, baseTip);
    return shared && (await hasPlanWork(repo, name, shared, commit)) ? "merged" : "squashed";
  }
  const plans = (await listEarlierDeliveries(repo, tip, record)).map(async ({ name, parent, commit }) => {
    return { name, commit, branch: getDeliverableBranch(parent), state: await findState(name, commit) };
  });
  return Promise.all(plans);
}
