import { existsSync } from "node:fs";
import { mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { TemporalServer } from "../../config/index.ts";
import { ignoreExpectedFailure, shortHash } from "../../lib/index.ts";
import {
  type ExecGit,
  explainGitFailure,
  listRefs,
  REMOTE_REFS,
  type Repo,
  resolveCommit,
} from "../../platform/git/index.ts";
import type { Environment } from "../../platform/os/index.ts";
import { buildGitEnvironment } from "../../platform/process/index.ts";
import { listMachineFolders } from "../local/lock-folder.ts";
import type { Workspace } from "../local/workspace.ts";
import { JobRunner, type WorkerContext } from "./job-runner.ts";
import type { PauseWatchdog } from "./pause-watchdog.ts";
import { deriveQueueName } from "./queue-name.ts";

export interface ServeOptions extends WorkerContext {
  server: TemporalServer;
  queue: string;
  /** How many jobs may run at once. */
  jobs: number;
  signal: AbortSignal;
}

/** Runs jobs from Temporal in the workspace until the signal is aborted. */
export async function serveJobs(workspace: Workspace, watchdog: PauseWatchdog, options: ServeOptions): Promise<void> {
  // The jobs that a killed worker had claimed have gone to other workers.
  for (const slot of workspace.pool.listClaimed()) slot.unclaim();
  // Temporal's SDK is optional, so the module that imports the SDK is loaded only here.
  const { pollForJobs } = await import("./poll.ts");
  await pollForJobs({ ...options, watchdog, runner: new JobRunner(workspace, options) });
}

/**
 * Test slots guard a machine's cores and ports, so its workers for one repository share them, though each has its own
 * clone. The first commit names the repository however its URL is spelt, and in a shallow one `queue` does.
 */
export async function locateWorkerTestSlots(repo: Repo, env: Environment, queue: string): Promise<string | undefined> {
  const [folder] = listMachineFolders(env);
  const name = (await ignoreExpectedFailure(deriveQueueName(repo))) ?? queue;
  return folder && join(folder, `tests-${shortHash(name)}`);
}

/** Clones into a temporary folder and then renames it, so that an interrupted clone is never used. */
export async function ensureClone(exec: ExecGit, env: Environment, url: string, path: string): Promise<void> {
  if (existsSync(path)) return;
  const draft = await mkdtemp(`${path}-`);
  try {
    const args = ["clone", "--quiet", "--no-local", "--origin=origin", "--", url, draft];
    const gitEnv = { ...buildGitEnvironment(env, undefined), GIT_TERMINAL_PROMPT: "0" };
    const { code, stderr } = await exec({ args, cwd: dirname(path), env: gitEnv });
    if (code !== 0) throw explainGitFailure("clone", stderr);
    await rename(draft, path);
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/**
 * Checks out the remote's default branch, or any branch if there is no default. The clone stands in for the user's
 * checkout, which supplies a reviewer's guidance and the included files. Ignored files are kept.
 */
export async function refreshClone(repo: Repo): Promise<void> {
  await repo.git(["fetch", "--quiet", "--prune", "origin"]);
  const tip = (await resolveCommit(repo, `${REMOTE_REFS}origin/HEAD`)) ?? (await listRefs(repo, REMOTE_REFS))[0]?.tip;
  if (tip) await repo.git(["checkout", "--quiet", "--force", "--detach", tip]);
}
