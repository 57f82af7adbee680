import { join } from "node:path";
import type { Config, ProjectCommands } from "../config/index.ts";
import {
  lendPool,
  listIncludedFiles,
  listSetUpPools,
  MessageWorktree,
  RepoGuard,
  retainLogs,
  TestSlots,
  tearDownPool,
  type Workspace,
  WorktreePool,
} from "../execution/index.ts";
import { ignoreExpectedFailure } from "../lib/index.ts";
import { acquireLock, type Lock } from "../platform/process/index.ts";
import { isQueuePool, locateLock, nameQueuePool, type Project } from "../store/index.ts";

interface WorkspaceOptions {
  /** The name of the lock. */
  name: string;
  /** The path of the plan that the lock is taken for. */
  path?: string;
  /** The only tasks of that plan that are worked on. */
  only?: readonly string[] | undefined;
  home: string;
  config: Config;
  commands: ProjectCommands | undefined;
  /** The workspace whose worktrees are used in place of this one's own. */
  shared?: Workspace | undefined;
  /** Where the test slots are taken, if other clones share them. */
  testSlotsFolder?: string | undefined;
}

type Work<T> = (workspace: Workspace) => Promise<T>;

/** Holds the lock for as long as the worktrees are in use, and leaves nothing running that their setup started. */
export async function withWorkspace<T>(project: Project, options: WorkspaceOptions, work: Work<T>): Promise<T> {
  const lock = await acquireLock(locateLock(project.repo, options.name), project.runId, options.path, options.only);
  return withLockedWorkspace(project, options, lock, work);
}

/** Takes the project's first pool that no other queue is using, so that any queue finds warm worktrees. */
export async function withQueueWorkspace<T>(
  project: Project,
  options: Pick<WorkspaceOptions, "config" | "commands">,
  work: Work<T>,
): Promise<T> {
  for (let index = 0; ; index++) {
    const name = nameQueuePool(options.config.folder, index);
    const lock = await tryLock(project, name);
    if (lock) return withLockedWorkspace(project, { ...options, name, home: join(project.repoHome, name) }, lock, work);
  }
}

const tryLock = ({ repo, runId }: Project, name: string) =>
  ignoreExpectedFailure(acquireLock(locateLock(repo, name), runId));

async function withLockedWorkspace<T>(project: Project, options: WorkspaceOptions, lock: Lock, work: Work<T>) {
  const { repo, repoHome, runId, system, run } = project;
  const { name, home, config, commands, shared } = options;
  const pool = new WorktreePool(repo, home, runId, system.env);
  const note = `${locateLock(repo, name)}.tripwire`;
  const report = (text: string) => system.report({ kind: "notice", text });
  const repoGuard = new RepoGuard(repo, { note, repoHome }, report);
  const messageWorktree = new MessageWorktree();
  const testSlots = new TestSlots(repo, runId, report, options.testSlotsFolder);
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
    await tearDownPools(project, workspace);
    return await work(workspace)
      .finally(() => pool.stopWarming())
      .finally(() => tearDownPools(project, workspace));
  } finally {
    await repoGuard
      .stop()
      .finally(() => pool.close())
      .finally(finishLogs)
      .finally(() => lock.release());
  }
}

/** The plans of a killed queue may go on in any run, so every run tears down the pools that no queue holds. */
async function tearDownPools(project: Project, workspace: Workspace): Promise<void> {
  await tearDownPool(workspace);
  for (const name of listSetUpPools(project.repo).filter(isQueuePool)) {
    const lock = await tryLock(project, name);
    if (lock) await tearDownPool(workspace, join(project.repoHome, name)).finally(() => lock.release());
  }
}

function borrowTools({ repo, pool, testSlots, repoGuard, messageWorktree }: Workspace, home: string) {
  return { pool: lendPool(repo, pool, home), testSlots, repoGuard, messageWorktree };
}
