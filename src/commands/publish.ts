import { type OpenedPullRequest, openPullRequestApi } from "../adapters/trackers/index.ts";
import { describePlanPath } from "../core/plan/index.ts";
import { isBranchOf } from "../core/records/index.ts";
import type { Snapshot } from "../core/rules/index.ts";
import {
  type BranchOutcome,
  decideTaskBranchPushes,
  findUnpushable,
  formatPullRequestBody,
} from "../features/pull-requests/index.ts";
import { LandfallError, quoteForShell, shortenOid } from "../lib/index.ts";
import {
  chooseRemote,
  fetchBranches,
  isAncestor,
  type Oid,
  pushBranches,
  REMOTE_REFS,
  type RemoteState,
  readRemoteUrl,
  resolveCommit,
} from "../platform/git/index.ts";
import {
  loadSecrets,
  type PlanChoice,
  prepareParent,
  requirePushAllowed,
  type Session,
  type System,
  withSession,
} from "../store/index.ts";
import { getPlanNames } from "./common/find-plan.ts";
import { saveKilledTurns } from "./common/other-runs.ts";
import { buildPlanStatus } from "./common/plan-status.ts";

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
  pullRequest: OpenedPullRequest | undefined;
  needsPerson: boolean;
}

export function publishPlan(system: System, options: PublishOptions): Promise<PublishResult> {
  return withSession(system, options, async (session) => {
    const { repo, location, config } = session;
    const remote = await chooseRemote(repo, options.remote ?? config.workers?.remote);
    const github =
      options.pr && openPullRequestApi(config, system.env, system.signal, await readRemoteUrl(repo, remote));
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

    const hasBase = location.base && (await resolveCommit(repo, `${REMOTE_REFS}${remote}/${location.base}`));
    const base = options.base ?? (hasBase ? location.base : theirs.defaultBranch);
    if (github && !base) {
      const hint = "Push your own branch first, or name one with --base.";
      throw new LandfallError("input", `${remote} has no default branch for a pull request to go into.`, hint);
    }
    const parent = await decideParentPush(session, snapshot.tip, remote, theirs);
    await requirePushAllowed(session, snapshot, remote, theirs.tips.get(location.parent));
    await requirePushableHistory(session, snapshot);
    const branches = [parent, ...(await decideTaskBranchPushes(session, snapshot, theirs.tips))];
    const updates = branches.flatMap(({ update }) => update ?? []);
    const [pushes, deletions] = [updates.filter(({ to }) => to), updates.filter(({ to }) => !to)];
    await pushBranches(repo, remote, pushes);
    // A task's branch is deleted only once the remote has the parent that holds its work.
    await pushBranches(repo, remote, deletions);

    const { id, title } = snapshot.plan;
    const secrets = await loadSecrets(session);
    const texts = {
      title: await secrets.mask([id, title].filter(Boolean).join(": ") || location.name),
      body: formatPullRequestBody(await secrets.mask(buildPlanStatus(snapshot, session, system.cwd))),
    };
    const pullRequest =
      github && base ? await github.upsertPullRequest({ head: location.parent, base, ...texts }) : undefined;
    const needsPerson = branches.some(({ state }) => state === "theirs" || state === "rewritten");
    return { remote, name: location.name, branches, pullRequest, needsPerson };
  });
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
    const sync = `landfall sync ${getPlanNames(session).typed} ${quoteForShell(`${remote}/${branch}`)}`;
    const cause = `${remote}/${branch} has commits that yours lacks, so nothing was pushed.`;
    throw new LandfallError("person", cause, `Take them in first: ${sync}`);
  }
  return { branch, state: "pushed", update: { branch, to: tip } };
}

/** A person's own commit on the parent has passed no gate, and a value may have become a secret since it landed. */
async function requirePushableHistory(session: Session, { tip }: Snapshot): Promise<void> {
  const unpushable = await findUnpushable(session, tip);
  if (!unpushable) return;
  const { commit, path, kind, what } = unpushable;
  const allow = kind === "secret" ? " If it is no secret, list it under `secrets.allow` in landfall.yaml." : "";
  const added = kind === "secret" ? "a secret to" : "the very large file";
  const cause = `Commit ${shortenOid(commit)} of ${session.location.parent} adds ${added} ${path} (${what}), so nothing was pushed.`;
  const hint = `Take it out of that commit with \`git rebase -i\`; the parent may be rebased between runs.${allow}`;
  throw new LandfallError("person", cause, hint);
}
