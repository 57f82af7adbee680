import type { ProjectCommands } from "../config/index.ts";
import type { RunSettings, Snapshot } from "../core/rules/index.ts";
import {
  createLocalExecutor,
  type Executor,
  maskExecutor,
  PassedRuns,
  prepareSlot,
  type RoleAgents,
  type Workspace,
  withWorkers,
} from "../execution/index.ts";
import { loadSecrets, locateLock, requireWorkerPushAllowed, type Session } from "../store/index.ts";
import { BudgetShares } from "./budget-shares.ts";
import { MergeQueue } from "./merge-queue.ts";
import { Queue, type Seat } from "./queue.ts";
import { Tester } from "./tester.ts";
import { TurnRunner } from "./turns.ts";
import { withWorkspace } from "./workspace.ts";

/** All that the process which holds a plan's lock needs to perform its steps. Each step is given only its part. */
export interface Controller {
  session: Session;
  workspace: Workspace;
  turns: TurnRunner;
  tester: Tester;
  mergeQueue: MergeQueue;
  seat: Seat;
  /** Called with each new split of a free-form plan, before any task starts on it. It throws to end the run. */
  onSplit?: ((snapshot: Snapshot) => Promise<void>) | undefined;
}

export interface ControllerSetup {
  agents: RoleAgents;
  commands: ProjectCommands | undefined;
  settings: RunSettings;
  /** A plan without a seat is a queue of its own. */
  seat?: Seat | undefined;
  /** The workspace whose worktrees the plan shares with others. */
  shared?: Workspace | undefined;
}

export function withController(
  session: Session,
  { agents, commands, settings, shared, seat = new Queue(settings.jobs).join() }: ControllerSetup,
  work: (controller: Controller) => Promise<void>,
): Promise<void> {
  const { config, repo, location, system } = session;
  return withWorkspace(session, { ...location, only: settings.only, config, commands, shared }, async (workspace) => {
    async function workWith(unmasked: Executor): Promise<void> {
      const executor = maskExecutor(unmasked, await loadSecrets(session));
      const { jobs, pauses, reservations } = seat.queue;
      const shares = new BudgetShares(session, jobs, settings.budgetWith && reservations);
      const turns = new TurnRunner(system, executor, agents, shares, pauses);
      const tools = { workspace, turns, seat, tester: new Tester(repo, executor, new PassedRuns(workspace), seat) };
      return work({ ...tools, session: { ...session, hookWorkspace: workspace }, mergeQueue: new MergeQueue(system) });
    }

    if (!config.workers) return workWith(createLocalExecutor(workspace, agents));
    await requireWorkerPushAllowed(session, await session.readSnapshot());
    await seat.queue.hookSetups.get(config.folder, () => learnSetupHooks(session, workspace));
    const nameFile = `${locateLock(repo, location.name)}.controller`;
    const options = { config: config.workers, nameFile, report: system.report };
    return withWorkers(workspace, options, workWith);
  });
}

/** Hooks run on the controller's machine, where nothing else would run `setup` and show which ones it installs. */
async function learnSetupHooks({ location, system }: Session, workspace: Workspace): Promise<void> {
  const { commit } = location.head;
  if (!commit || !workspace.commands?.setup) return;
  const { setupFailure } = await workspace.pool.withSlot("", (slot) => prepareSlot(workspace, slot, commit, "check"));
  if (!setupFailure) return;
  const text = `Setup ${setupFailure.how} on this machine, where hooks run. Any hooks that it would install are skipped.`;
  system.report({ kind: "notice", text });
}
