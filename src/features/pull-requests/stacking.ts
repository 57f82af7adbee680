import { getDeliverableBranch } from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { LandfallError, quoteForShell } from "../../lib/index.ts";
import { fetchBranches, findMergeBase, isAncestor } from "../../platform/git/index.ts";
import { formatPlanArgument, hasPlanWork, listEarlierDeliveries, type Session } from "../../store/index.ts";

// A plan that is built on another is proposed into that one's deliverable, so that its pull request shows its own work.

export const listEarlierBranches = ({ record }: Snapshot): string[] =>
  (record?.buildsOn ?? []).map(({ parent }) => getDeliverableBranch(parent));

/** Returns the deliverable of the last earlier plan that the remote's `base` lacks, or else `base`. */
export async function chooseStackedBase(session: Session, snapshot: Snapshot, remote: string, base: string) {
  const { repo, location, system } = session;
  const earlier = await listEarlierDeliveries(repo, snapshot.tip, snapshot.record);
  if (earlier.length === 0) return base;
  const { tips } = await fetchBranches(repo, remote, (name) => [base, ...listEarlierBranches(snapshot)].includes(name));
  const baseTip = tips.get(base);
  const shared = baseTip && (await findMergeBase(repo, snapshot.tip, baseTip));
  const squashed: string[] = [];
  for (const { name, parent, commit } of earlier.toReversed()) {
    if (baseTip && (await hasPlanWork(repo, name, baseTip, commit))) {
      if (!shared || !(await hasPlanWork(repo, name, shared, commit))) squashed.push(name);
      continue;
    }
    const branch = getDeliverableBranch(parent);
    const published = tips.get(branch);
    if (published && (await isAncestor(repo, commit, published))) return branch;
    const cause = `${location.name} is built on work of ${name} that ${remote} lacks, so nothing was pushed.`;
    const hint = `Publish that first: landfall publish ${quoteForShell(name)} --pr\nTo propose both together, add --base ${quoteForShell(base)}.`;
    throw new LandfallError("person", cause, hint);
  }
  if (squashed.length === 0) return base;
  const sync = `landfall sync ${formatPlanArgument(session, system.cwd)} ${quoteForShell(`${remote}/${base}`)}`;
  const cause = `${remote}/${base} has ${squashed[0]} in other commits, which the pull request would show again, so nothing was pushed.`;
  throw new LandfallError("person", cause, `Take them in first: ${sync}`);
}
