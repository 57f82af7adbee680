import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { parseConfig } from "../config/index.ts";
import {
  getDefaultParent,
  getDeliverableBranch,
  getTaskBranch,
  getTaskBranchPrefix,
  SEEN_REFS,
} from "../core/records/index.ts";
import {
  describeUnsavedWork,
  findUserIgnoredFiles,
  listOwnWorktrees,
  listSetUpWorktrees,
  locateOpenWorktrees,
  Slot,
  tearDown,
} from "../execution/index.ts";
import { formatList, hasErrorCode, quoteForShell, unique } from "../lib/index.ts";
import { listFolders, SOURCES_CACHE } from "../platform/files/index.ts";
import {
  isAncestor,
  LOCAL_REFS,
  listRefs,
  locatePrivateRepo,
  REMOTE_REFS,
  type Ref,
  type Repo,
  readCheckoutHead,
  removeWorktree,
  toBranchName,
  updateRefs,
} from "../platform/git/index.ts";
import { acquireLock, findLockHolder } from "../platform/process/index.ts";
import { withWorkspace } from "../run/index.ts";
import {
  findObsoleteBranches,
  isDeliverableMerged,
  isPlanMerged,
  isQueuePool,
  type KnownPlan,
  listBranchUpdates,
  listKnownPlans,
  listOnlyCopies,
  locateLock,
  type Project,
  RecordReader,
  type System,
  withProject,
} from "../store/index.ts";
import { buildRemoteDeletion } from "./common/handover.ts";

interface CleanResult {
  removed: string[];
  /** Each line says what was kept, and why. */
  kept: string[];
  /** These commands delete the merged branches that a remote still had at the last fetch. */
  unpublish: string[];
}

interface Cleanup extends Project, CleanResult {
  dryRun: boolean;
}

/** Removes what is merged and unused. Work that exists nowhere else is kept, and named. */
export function cleanRepository(system: System, dryRun: boolean): Promise<CleanResult> {
  return withProject(system, async (project) => {
    const { repo, repoHome, runId } = project;
    const cleanup: Cleanup = { ...project, dryRun, removed: [], kept: [], unpublish: [] };
    const { removed, kept, unpublish } = cleanup;
    const plans = await listKnownPlans(repo, await readCheckoutHead(repo));
    const names = unique([
      ...plans.map(({ name }) => name),
      ...listOwnWorktrees(repo).map(({ plan }) => plan),
      ...listFolders(repoHome).map((folder) => basename(folder)),
    ]);

    for (const name of names.filter((candidate) => candidate !== SOURCES_CACHE)) {
      const holder = await findLockHolder(locateLock(repo, name));
      if (holder) kept.push(`${isQueuePool(name) ? "a queue" : name}: it is running (pid ${holder.pid})`);
      else {
        if (!dryRun) await tearDownLeftovers(project, name);
        const lock = dryRun ? undefined : await acquireLock(locateLock(repo, name), runId);
        const plan = plans.find((candidate) => candidate.name === name);
        await cleanPlan(cleanup, name, plan).finally(() => lock?.release());
      }
    }
    // Some sources ration their reads, and any plan that is left may need them again.
    if (!dryRun && kept.length === 0) await rm(join(repoHome, SOURCES_CACHE), { recursive: true, force: true });
    return { removed, kept, unpublish };
  });
}

/** A killed run leaves worktrees that are still set up. Each noted its own teardown, so the config plays no part. */
async function tearDownLeftovers(project: Project, name: string): Promise<void> {
  const { repo, repoHome } = project;
  const home = join(repoHome, name);
  if (listSetUpWorktrees(repo, home).length === 0) return;
  await withWorkspace(project, { name, home, config: parseConfig(""), commands: undefined }, async (workspace) => {
    for (const path of listSetUpWorktrees(repo, home)) {
      if (!(await describeClaimedWork(repo, name, path))) await tearDown(workspace, path);
    }
  });
}

async function cleanPlan(cleanup: Cleanup, name: string, plan: KnownPlan | undefined): Promise<void> {
  const { repo, repoHome, dryRun, kept } = cleanup;
  const home = join(repoHome, name);
  const keptBefore = kept.length;
  await cleanWorktrees(cleanup, name, home);
  await cleanTaskBranches(cleanup, name, plan);
  if (plan && !(await isPlanMerged(repo, plan))) {
    kept.push(`${plan.parent}: it is not merged into ${plan.base.branch ?? "a branch"}`);
  }
  if (kept.length > keptBefore) return;
  if (plan) await cleanDeliverable(cleanup, plan);

  // A parent that the user named is theirs to delete.
  const [parent] = plan?.parent === getDefaultParent(name) ? await listRefs(repo, LOCAL_REFS + plan.parent) : [];
  const onlyCopies = plan && parent ? await listOnlyCopies(repo, plan, parent.tip) : [];
  if (parent?.checkout && !parent.checkout.startsWith(`${home}/`)) {
    kept.push(`${plan?.parent}: it is checked out in ${parent.checkout}`);
  } else if (parent && onlyCopies.length > 0) {
    kept.push(`${plan?.parent}: it alone has the latest text of ${formatList(onlyCopies)}, which was not delivered`);
  } else if (parent) await remove(cleanup, `branch ${plan?.parent}`, () => deleteRefs(repo, [parent]));
  if (plan && kept.length === keptBefore) await notePublishedBranches(cleanup, plan);

  if (dryRun) return;
  await deleteRefs(repo, await listRefs(repo, `${SEEN_REFS}${getTaskBranchPrefix(name)}*`));
  await rm(home, { recursive: true, force: true }).catch((error) => {
    if (!hasErrorCode(error, "EACCES", "EPERM")) throw error;
    kept.push(`${home}: it has files that you may not delete`);
  });
}

async function cleanDeliverable(cleanup: Cleanup, plan: KnownPlan): Promise<void> {
  const { repo, kept, removed } = cleanup;
  const branch = getDeliverableBranch(plan.parent);
  const [ref] = await listRefs(repo, LOCAL_REFS + branch);
  // Plans that share a parent share this branch too.
  if (!ref || removed.includes(`branch ${branch}`) || kept.some((line) => line.startsWith(`${branch}:`))) return;
  if (ref.checkout) kept.push(`${branch}: it is checked out in ${ref.checkout}`);
  else if (await isDeliverableMerged(repo, plan, ref))
    await remove(cleanup, `branch ${branch}`, () => deleteRefs(repo, [ref]));
  else kept.push(`${branch}: it has commits that ${plan.base.branch} lacks`);
}

/** A forge deletes at most the branch that it has merged, and `clean` pushes nothing. */
async function notePublishedBranches({ repo, unpublish }: Cleanup, plan: KnownPlan): Promise<void> {
  if (plan.parent !== getDefaultParent(plan.name)) return;
  const deliverable = getDeliverableBranch(plan.parent);
  for (const ref of await listRefs(repo, `${REMOTE_REFS}*/${plan.parent}`, `${REMOTE_REFS}*/${deliverable}`)) {
    const isMerged =
      toBranchName(ref.name) === deliverable
        ? await isDeliverableMerged(repo, plan, ref)
        : await isAncestor(repo, ref.tip, plan.holder.tip);
    // Each gets its own command, since git deletes neither if one has gone already.
    const command = isMerged && buildRemoteDeletion([ref.name]);
    if (command) unpublish.push(command);
  }
}

async function cleanTaskBranches(cleanup: Cleanup, name: string, plan: KnownPlan | undefined): Promise<void> {
  const { repo, kept } = cleanup;
  const refs = await listRefs(repo, `${LOCAL_REFS}${getTaskBranchPrefix(name)}*`);
  const obsolete = plan && refs.length > 0 ? await listObsoleteBranches(repo, plan, refs) : [];
  for (const ref of refs) {
    const branch = ref.name.slice(LOCAL_REFS.length);
    const updates = listBranchUpdates(branch, ref.tip, undefined);
    if (obsolete.includes(ref)) await remove(cleanup, `branch ${branch}`, () => updateRefs(repo, updates, "clean"));
    else kept.push(`${branch}: its work has not landed`);
  }
}

async function listObsoleteBranches(repo: Repo, { name, holder: { tip } }: KnownPlan, refs: Ref[]): Promise<Ref[]> {
  const records = new RecordReader(repo, name);
  const landed = await records.readLanded(tip);
  return findObsoleteBranches({ repo, records, location: { name } }, { refs, tip, landed });
}

async function cleanWorktrees(cleanup: Cleanup, name: string, home: string): Promise<void> {
  const { repo, kept } = cleanup;
  const worktrees = listOwnWorktrees(repo).filter(({ plan }) => plan === name);
  for (const { path, kind } of worktrees) {
    const work = kind === "open" ? await describeUsersWork(repo, path) : await describeClaimedWork(repo, name, path);
    if (work) kept.push(`${path}: it has ${work}`);
    else {
      await remove(cleanup, `worktree ${path}`, async () => {
        await removeWorktree(repo, path);
        await rm(locatePrivateRepo(path), { recursive: true, force: true });
      });
    }
  }
  for (const folder of listFolders(locateOpenWorktrees(home))) {
    const isKnown = worktrees.some(({ path }) => path === folder);
    if (!isKnown) kept.push(`${folder}: git no longer knows it, so it may hold edits of yours`);
  }
}

async function describeUsersWork(repo: Repo, path: string): Promise<string | undefined> {
  const [work, ignored] = await Promise.all([describeUnsavedWork(repo, path), findUserIgnoredFiles(repo, path)]);
  if (work || ignored.length === 0) return work;
  return `ignored files that your checkout lacks (${formatList(ignored)}). To remove it anyway: git worktree remove --force ${quoteForShell(path)}`;
}

async function describeClaimedWork(repo: Repo, name: string, path: string): Promise<string | undefined> {
  const slot = new Slot(repo, path);
  const claim = slot.readClaim();
  if (!claim || !slot.exists()) return undefined;
  const [branch] = await listRefs(repo, LOCAL_REFS + getTaskBranch(claim.plan ?? name, claim.task));
  if (branch?.tip !== claim.tip) return undefined;
  return `the files of an interrupted turn on ${claim.task}, which the next run keeps`;
}

async function remove({ dryRun, removed }: Cleanup, what: string, action: () => Promise<unknown>): Promise<void> {
  if (!dryRun) await action();
  removed.push(what);
}

function deleteRefs(repo: Repo, refs: Ref[]) {
  const updates = refs.map(({ name, tip }) => ({ ref: name, from: tip, to: undefined }));
  return updateRefs(repo, updates, "clean");
}
