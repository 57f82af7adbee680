import { rm } from "node:fs/promises";
import { join } from "node:path";
import { parseConfig } from "../../config/index.ts";
import { getTaskBranch } from "../../core/records/index.ts";
import {
  describeUnsavedWork,
  findUserIgnoredFiles,
  listOwnWorktrees,
  listSetUpWorktrees,
  locateOpenWorktrees,
  Slot,
  tearDown,
} from "../../execution/index.ts";
import { formatList, quoteForShell } from "../../lib/index.ts";
import { listFolders } from "../../platform/files/index.ts";
import { LOCAL_REFS, listRefs, locatePrivateRepo, type Repo, removeWorktree } from "../../platform/git/index.ts";
import { withWorkspace } from "../../run/index.ts";
import type { Project } from "../../store/index.ts";

/** A killed run leaves worktrees that are still set up. Each noted its own teardown, so the config plays no part. */
export async function tearDownLeftovers(project: Project, name: string): Promise<void> {
  const { repo, repoHome } = project;
  const home = join(repoHome, name);
  if (listSetUpWorktrees(repo, home).length === 0) return;
  await withWorkspace(project, { name, home, config: parseConfig(""), commands: undefined }, async (workspace) => {
    for (const path of listSetUpWorktrees(repo, home)) {
      if (!(await describeClaimedWork(repo, name, path))) await tearDown(workspace, path);
    }
  });
}

export async function cleanWorktrees({ repo, repoHome }: Project, name: string, dryRun: boolean) {
  const removed: string[] = [];
  const kept: string[] = [];
  const worktrees = listOwnWorktrees(repo).filter(({ plan }) => plan === name);
  for (const { path, kind } of worktrees) {
    const work = kind === "open" ? await describeUsersWork(repo, path) : await describeClaimedWork(repo, name, path);
    if (work) kept.push(`${path}: it has ${work}`);
    else removed.push(`worktree ${path}`);
    if (work || dryRun) continue;
    await removeWorktree(repo, path);
    await rm(locatePrivateRepo(path), { recursive: true, force: true });
  }
  for (const folder of listFolders(locateOpenWorktrees(join(repoHome, name)))) {
    const isKnown = worktrees.some(({ path }) => path === folder);
    if (!isKnown) kept.push(`${folder}: git no longer knows it, so it may hold edits of yours`);
  }
  return { removed, kept };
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
