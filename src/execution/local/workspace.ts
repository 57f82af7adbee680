import pLimit from "p-limit";
import { resolveCommands } from "../../adapters/test-runners/index.ts";
import type { Config, ProjectCommands } from "../../config/index.ts";
import { tryOrUndefined } from "../../lib/index.ts";
import type { Oid, Repo } from "../../platform/git/index.ts";
import type { Environment } from "../../platform/os/index.ts";
import type { RunCommand } from "../../platform/process/index.ts";
import { copyIncludedFiles } from "./included.ts";
import type { Pool, ReservedSlot } from "./pool.ts";
import type { RepoGuard } from "./repo-guard.ts";
import { setUpSlot } from "./setup/set-up.ts";
import { oweTeardown, tearDown } from "./setup/teardown.ts";
import { discardPrivateRepo } from "./setup-note.ts";
import type { TestSlots } from "./test-slots.ts";
import { findView, type Viewer } from "./views.ts";

/** Everything that is needed to run the project's own commands in worktrees. */
export interface Workspace {
  repo: Repo;
  config: Config;
  /** The plan's folder under LANDFALL_HOME. */
  home: string;
  /** The checkout's commands, or undefined if it has no test runner. Each worktree detects its own. */
  commands: ProjectCommands | undefined;
  /** The checkout's ignored files that every worktree gets. */
  includedFiles: readonly string[];
  pool: Pool;
  testSlots: TestSlots;
  repoGuard: RepoGuard;
  messageWorktree: MessageWorktree;
  env: Environment;
  run: RunCommand;
  signal: AbortSignal;
  /** Tells the user of something that does not stop the run. */
  report(text: string): void;
}

export type PreparedSlot = Awaited<ReturnType<typeof prepareSlot>>;

/** Resets a worktree to a commit, copies the included files into it, and runs setup if need be. */
export async function prepareSlot(
  workspace: Workspace,
  slot: ReservedSlot,
  commit: Oid,
  viewer: Viewer,
  task?: string,
) {
  await resetSlot(workspace, slot, commit, viewer);
  await copyIncludedFiles(workspace.repo.root, slot.path, workspace.includedFiles);
  const commands = findCommands(workspace, slot);
  const setupFailure = commands?.setup ? await setUpSlot(workspace, slot, commands.setup, task) : undefined;
  // Without a setup, it is the tests or an agent that start what teardown ends.
  oweTeardown(workspace, slot);
  return { commands, setupFailure };
}

export async function resetSlot(workspace: Workspace, slot: ReservedSlot, commit: Oid, viewer: Viewer): Promise<void> {
  // A killed run may have left this worktree set up, under another number.
  await tearDown(workspace, slot.path, slot.number);
  await slot.reset(await findView(workspace.repo, commit, viewer), async () => {
    await tearDown(workspace, slot.path);
    discardPrivateRepo(slot.path);
  });
}

/** Detected commands follow the tree. If a change breaks a manifest, the checkout's commands fail on it and say how. */
function findCommands({ config, commands, env }: Workspace, slot: ReservedSlot): ProjectCommands | undefined {
  if (config.test.command && commands) return commands;
  return tryOrUndefined(() => resolveCommands(config, slot.path, env)) ?? commands;
}

/**
 * The worktree for a commit-msg hook that only `setup` installs, and whose tools the checkout may lack. The worktree
 * is set up once and kept for the whole run, since every commit needs the hook.
 */
export class MessageWorktree {
  readonly #mutex = pLimit(1);
  #slot: ReservedSlot | undefined;

  /** The first call checks out `commit`. Later calls use the worktree as it is. */
  withSlot<T>(workspace: Workspace, commit: Oid, work: (slot: ReservedSlot) => Promise<T>): Promise<T> {
    return this.#mutex(async () => {
      if (!this.#slot) {
        const slot = await workspace.pool.reserve("commit-msg");
        await prepareSlot(workspace, slot, commit, "check");
        this.#slot = slot;
      }
      return work(this.#slot);
    });
  }
}

/** Makes `stop` end the commands that run in the workspace, as an interruption does. */
export const addStopSignal = (workspace: Workspace, stop: AbortSignal | undefined): Workspace =>
  stop ? { ...workspace, signal: AbortSignal.any([workspace.signal, stop]) } : workspace;
