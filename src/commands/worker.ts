import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { hostname } from "node:os";
import { join, resolve } from "node:path";
import { describeSandbox, findSandbox } from "../adapters/sandbox/index.ts";
import { type Config, loadConfig, type TemporalServer } from "../config/index.ts";
import {
  deriveQueueName,
  ensureClone,
  locateWorkerTestSlots,
  type RoleAgents,
  refreshClone,
  requireTemporalSdk,
  serveJobs,
  startPauseWatchdog,
  type Workspace,
} from "../execution/index.ts";
import { AsyncCache, LandfallError, shortHash } from "../lib/index.ts";
import { makeDefaultRepoHome } from "../platform/files/index.ts";
import { findLockHolder } from "../platform/process/index.ts";
import { createRoleAgents, withWorkspace } from "../run/index.ts";
import { locateLock, type Project, type System, withProject } from "../store/index.ts";
import { checkAgents, requireReadyAgents } from "./common/preflight.ts";

export interface WorkerOptions extends TemporalServer {
  repo: string;
  queue?: string | undefined;
  jobs: number;
}

const LOCK = "worker";
const MAX_CONFIGS = 8;

/** Takes agent turns and test runs on this machine until it is interrupted. */
export async function runWorker(system: System, options: WorkerOptions): Promise<void> {
  requireTemporalSdk("worker");
  const path = resolve(system.cwd, options.repo);
  const url = existsSync(path) ? path : options.repo;
  // The folder is named by a hash, because the URL may hold a password.
  const home = makeDefaultRepoHome(system.env, join("worker", shortHash(url)));
  const clone = join(home, "clone");
  await mkdir(home, { recursive: true });
  await ensureClone(system.execGit, system.env, url, clone);

  await withProject({ ...system, cwd: clone }, async (project) => {
    await requireNoOtherWorker(project);
    await refreshClone(project.repo);
    system.report({ kind: "notice", text: `The clone is in ${clone}.` });
    const config = loadConfig(clone);
    const sandbox = await findSandbox({ run: project.run, env: system.env }, config.sandbox);
    system.report({ kind: "notice", text: describeSandbox(sandbox) });
    // Each job brings the controller's config. If the committed config uses workers, its agents can be checked now.
    if (config.workers)
      requireReadyAgents(await checkAgents(await createRoleAgents(project, config), clone, config, system.env));
    const queue = options.queue ?? (await deriveQueueName(project.repo));
    const testSlotsFolder = await locateWorkerTestSlots(project.repo, system.env, queue);
    await withWorkspace(project, { name: LOCK, home, config, commands: undefined, testSlotsFolder }, (workspace) =>
      takeJobs(project, workspace, queue, options),
    );
  });
}

async function requireNoOtherWorker({ repo }: Project): Promise<void> {
  const holder = await findLockHolder(locateLock(repo, LOCK));
  if (!holder) return;
  const hint = "Give that worker more --jobs, or give this one another LANDFALL_HOME.";
  throw new LandfallError("environment", `Another worker (pid ${holder.pid}) is using ${repo.root}.`, hint);
}

async function takeJobs(project: Project, workspace: Workspace, queue: string, options: WorkerOptions): Promise<void> {
  const { system, runId } = project;
  const { env, report, signal } = system;
  // Jobs with the same config share their agents, because an agent remembers a limit that it has reached.
  const agents = new AsyncCache<RoleAgents>(MAX_CONFIGS);
  const createAgents = (config: Config) => agents.get(shortHash(config), () => createRoleAgents(project, config));
  const worker = { name: `${process.pid}@${hostname()}`, server: options, queue, jobs: options.jobs };

  const supervisor = system.startSupervisor(randomUUID());
  const watchdog = await startPauseWatchdog(supervisor.run, runId, workspace.home);
  try {
    await serveJobs(workspace, watchdog, { ...worker, env, report, signal, createAgents });
  } finally {
    watchdog.close();
    await supervisor.close();
  }
}
