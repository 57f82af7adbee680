import type { Config, ProjectCommands } from "../config/index.ts";
import {
  lendPool,
  listIncludedFiles,
  MessageWorktree,
  RepoGuard,
  retainLogs,
  TestSlots,
  tearDownPool,
  type Workspace,
  WorktreePool,
} from "../execution/index.ts";
import { acquireLock } from "../platform/process/index.ts";
import { locateLock, type Project } from "../store/index.ts";

interface WorkspaceOptions {
  /** The name of the lock. */
  name: string;
  /** The path of the plan that the lock is taken for. */
  path?: string;
  home: string;
  config: Config;
  commands: ProjectCommands | undefined;
  /** The workspace whose worktrees are used in place of this one's own. */
  shared?: Workspace | undefined;
}

/** Holds the lock for as long as the worktrees are in use, and leaves nothing running that their setup started. */
export async function withWorkspace<T>(
  project: Project,
  options: WorkspaceOptions,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const { repo, repoHome, runId, system, run } = project;
  const { name, path, home, config, commands, shared } = options;
  const lock = await acquireLock(locateLock(repo, name), runId, path);
  const pool = new WorktreePool(repo, home, runId, system.env);
  const note = `${locateLock(repo, name)}.tripwire`;
  const report = (text: string) => system.report({ kind: "notice", text });
  const repoGuard = new RepoGuard(repo, { note, repoHome }, report);
  const messageWorktree = new MessageWorktree();
  const testSlots = new TestSlots(repo, runId, report);
  const finishLogs = retainLogs(repoHome, home);
  try {
    await repoGuard.start();
    const includedFiles = await listIncludedFiles(repo);
    const tools = {
      includedFiles,
      pool,
      testSlots,
      repoGuard,
      messageWorktree,
      ...(shared && borrowTools(shared, home)),
    };
    const workspace = { ...tools, repo, config, home, commands, run, report, env: system.env, signal: system.signal };
    // A killed run has had no teardown.
    await tearDownPool(workspace);
    return await work(workspace)
      .finally(() => pool.stopWarming())
      .finally(() => tearDownPool(workspace));
  } finally {
    await repoGuard
      .stop()
      .finally(() => pool.close())
      .finally(finishLogs)
      .finally(() => lock.release());
  }
}

function borrowTools({ repo, pool, testSlots, repoGuard, messageWorktree }: Workspace, home: string) {
  return { pool: lendPool(repo, pool, home), testSlots, repoGuard, messageWorktree };
}
