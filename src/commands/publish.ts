import { describePlanPath } from "../core/plan/index.ts";
import { getDeliverableBranch, isBranchOf } from "../core/records/index.ts";
import type { Snapshot } from "../core/rules/index.ts";
import {
  type BranchOutcome,
  choosePullRequestBase,
  decideTaskBranchPushes,
  draftPullRequest,
  findUnpushable,
  listEarlierBranches,
  openRemoteForge,
  type PullRequestOutcome,
  sendPullRequest,
} from "../features/pull-requests/index.ts";
import { LandfallError, quoteForShell, shortenOid } from "../lib/index.ts";
import {
  chooseRemote,
  fetchBranches,
  isAncestor,
  type Oid,
  pushBranches,
  type RemoteState,
} from "../platform/git/index.ts";
import {
  deliver,
  isCutAfterMerge,
  isDeliveredTo,
  type PlanChoice,
  prepareParent,
  requirePushAllowed,
  type Session,
  type System,
  withSession,
} from "../store/index.ts";
import { getPlanNames } from "./common/find-plan.ts";
import { saveKilledTurns } from "./common/killed-turns.ts";
import { buildPlanStatus } from "./common/plan-status.ts";

const REBASE_HINT = "Take it out of that commit with `git rebase -i`; the parent may be rebased between runs.";

export interface PublishOptions extends PlanChoice {
  pr?: boolean | undefined;
  remote?: string | undefined;
  base?: string | undefined;
}

export interface PublishResult {
  remote: string;
  /** A clone that has no copy of the plan's file finds the plan by this name. */
  name: string;
  branches: BranchOutcome[];
  pullRequest: PullRequestOutcome | undefined;
  needsPerson: boolean;
}

export function publishPlan(system: System, options: PublishOptions): Promise<PublishResult> {
  return withSession(system, options, async (session) => {
    const { repo, location, config } = session;
    const remote = await chooseRemote(repo, options.remote ?? config.workers?.remote);
    const forge = options.pr ? await openRemoteForge(session, remote) : undefined;
    if ((await session.readSnapshot()).parent === "uncut") {
      const hint = "`landfall run`, `spec` or `approve` creates one. Work that you have merged is yours to push.";
      throw new LandfallError(
        "input",
        `There is no unmerged parent of ${describePlanPath(location.path)} to publish.`,
        hint,
      );
    }
    await saveKilledTurns(session);
    const theirs = await fetchBranches(repo, remote, (branch) => isBranchOf(location, branch));
    await prepareParent(session);
    const snapshot = await session.readSnapshot();
    const base = options.pr
      ? (options.base ?? (await choosePullRequestBase(session, snapshot, remote, theirs)))
      : undefined;

    const parent = await decideParentPush(session, snapshot.tip, remote, theirs);
    await requirePushAllowed(session, snapshot, remote, theirs.tips.get(location.parent));
    await requirePushableHistory(session, location.parent, snapshot.tip, REBASE_HINT);
    const delivered = await deliver(session);
    await reportUntestedCommits(session, snapshot, delivered);
    const deliverable = delivered ? [await decideDeliverablePush(session, delivered, theirs)] : [];
    const branches = [parent, ...deliverable, ...(await decideTaskBranchPushes(session, snapshot, theirs.tips))];
    const updates = branches.flatMap(({ update }) => update ?? []);
    const [pushes, deletions] = [updates.filter(({ to }) => to), updates.filter(({ to }) => !to)];
    await pushBranches(repo, remote, pushes);
    // A task's branch is deleted only once the remote has the parent that holds its work.
    await pushBranches(repo, remote, deletions);

    const needsPerson = branches.some(({ state }) => state === "theirs" || state === "rewritten");
    const result = { remote, name: location.name, branches, needsPerson, pullRequest: undefined };
    if (!base) return result;
    const status = buildPlanStatus(snapshot, session, system.cwd);
    const pull = await draftPullRequest(session, snapshot, status, { remote, base, delivered });
    return {
      ...result,
      pullRequest: await sendPullRequest(forge, pull, delivered ?? snapshot.tip, listEarlierBranches(snapshot)),
    };
  });
}

async function reportUntestedCommits(session: Session, { tip, landed }: Snapshot, delivered: Oid | undefined) {
  const { repo, location, system } = session;
  if (landed.size === 0 || (delivered && (await isDeliveredTo(repo, delivered, tip, location.parent)))) return;
  const lead = `${location.parent} has commits that no test has seen, so ${getDeliverableBranch(location.parent)} lacks them.`;
  system.report({ kind: "notice", text: `${lead} To test them: landfall run ${getPlanNames(session).typed}` });
}

async function decideParentPush(
  session: Session,
  tip: Oid,
  remote: string,
  state: RemoteState,
): Promise<BranchOutcome> {
  const { parent: branch } = session.location;
  if (branch === state.defaultBranch) {
    const cause = `${branch} is the default branch of ${remote}, which Landfall never writes.`;
    throw new LandfallError("input", cause, "Push it yourself, or give the remote another default branch.");
  }
  const theirs = state.tips.get(branch);
  if (theirs === tip) return { branch, state: "current" };
  if (theirs && !(await isAncestor(session.repo, theirs, tip))) {
    // A forge merges the deliverable, and leaves the parent that it came from behind.
    if (await isCutAfterMerge(session.repo, tip, theirs, branch)) {
      return { branch, state: "pushed", update: { branch, to: tip, expectedTip: theirs } };
    }
    const sync = `landfall sync ${getPlanNames(session).typed} ${quoteForShell(`${remote}/${branch}`)}`;
    const cause = `${remote}/${branch} has commits that yours lacks, so nothing was pushed.`;
    throw new LandfallError("person", cause, `Take them in first: ${sync}`);
  }
  return { branch, state: "pushed", update: { branch, to: tip } };
}

/** A delivery goes on from the fetched copy, so this is a fast-forward. */
async function decideDeliverablePush(session: Session, tip: Oid, { tips }: RemoteState): Promise<BranchOutcome> {
  const branch = getDeliverableBranch(session.location.parent);
  if (tips.get(branch) === tip) return { branch, state: "current" };
  const hint = `Delete it, and it is made again from the parent: git branch -D ${quoteForShell(branch)}`;
  await requirePushableHistory(session, branch, tip, hint);
  return { branch, state: "pushed", update: { branch, to: tip } };
}

/** A person's own commit has passed no gate, and a value may have become a secret since it landed. */
async function requirePushableHistory(session: Session, branch: string, tip: Oid, hint: string): Promise<void> {
  const unpushable = await findUnpushable(session, tip);
  if (!unpushable) return;
  const { commit, path, kind, what } = unpushable;
  const allow = kind === "secret" ? "\nIf it is no secret, list it under `secrets.allow` in landfall.yaml." : "";
  const added = kind === "secret" ? "a secret to" : "the very large file";
  const cause = `Commit ${shortenOid(commit)} of ${branch} adds ${added} ${path} (${what}), so nothing was pushed.`;
  throw new LandfallError("person", cause, hint + allow);
}
