import { requireTestReport, resolveCommands } from "../../adapters/test-runners/index.ts";
import type { RunSettings, Snapshot } from "../../core/rules/index.ts";
import type { TicketSync } from "../../features/tickets/index.ts";
import { formatList } from "../../lib/index.ts";
import { PlanNameTakenError } from "../../platform/process/index.ts";
import {
  type Controller,
  type ControllerSetup,
  createRoleAgents,
  digestCommands,
  getTaskPolicy,
  listTaskStatuses,
  runLoop,
  withController,
} from "../../run/index.ts";
import { deliver, type Session, type System } from "../../store/index.ts";
import { forgetFailure, noteFailure } from "./failure-note.ts";
import { buildHandover, type Handover } from "./handover.ts";
import { describeFailure, type NotifyEvent, runNotifyCommand } from "./notify.ts";
import { buildPlanStatus, hasSucceeded, type PlanStatus } from "./plan-status.ts";

export interface RunLimits {
  jobs?: number | undefined;
  only?: string[] | undefined;
  /** Null lifts the budget that the plan has. */
  budget?: number | null | undefined;
}

export interface RunSetup extends ControllerSetup {
  /** Decides when, and how often, the plan is run as far as it goes and delivered. By default that is done once. */
  conduct?: (controller: Controller, work: (settings: RunSettings) => Promise<void>) => Promise<void>;
  onSplit?: Controller["onSplit"];
  /** Edits the plan once the tasks have gone as far as they can, so that one finish and one delivery cover the edit. */
  beforeFinish?: (session: Session) => Promise<void>;
}

export async function prepareRun(session: Session, { plan }: Snapshot, limits: RunLimits): Promise<RunSetup> {
  const { config, repo, system } = session;
  const commands = resolveCommands(config, repo.root, system.env);
  const agents = await createRoleAgents(session, config);
  if (commands) requireTestReport(plan, commands);
  const { jobs = config.jobs, only, budget } = limits;
  // One test slot is left to the quick gates, where there is more than one.
  const pace = { jobs, lookahead: config.lookahead, suites: Math.max(1, config.test.slots - 1) };
  const settings = { ...pace, only, budget, commands: digestCommands(commands), policy: getTaskPolicy(config) };
  return { settings, commands, agents };
}

/** Runs the loop, and tells the config's `notify` command about each held task and about how the run ended. */
export async function driveAndNotify(session: Session, setup: RunSetup, tickets?: TicketSync): Promise<void> {
  const { system, config } = session;
  const pending: Promise<void>[] = [];
  const notify = (event: NotifyEvent, message: string) => pending.push(runNotifyCommand(session, event, message));
  const report: System["report"] = (event) => {
    system.report(event);
    if (event.kind === "held") notify("needs-person", `${event.task} is held: ${event.text}`);
    if (event.awaits) notify("needs-person", event.text);
  };
  try {
    await withController({ ...session, system: { ...system, report } }, setup, async (controller) => {
      forgetFailure(session);
      const work = async (settings: RunSettings) => {
        const build = (session: Session) =>
          runTasksAndFinish({ ...controller, session, onSplit: setup.onSplit }, { ...setup, settings });
        await (tickets ? tickets.followRun(controller.session, build) : build(controller.session));
        // The controller's session has the worktree for a commit-msg hook that setup installs.
        await deliver(controller.session, { waits: true });
      };
      await (setup.conduct ? setup.conduct(controller, work) : work(setup.settings));
    });
  } catch (error) {
    await noteFailure(session, error);
    if (!(error instanceof PlanNameTakenError)) notify(...describeFailure(error, system.signal.aborted));
    throw error;
  } finally {
    await Promise.all(pending);
  }
  if (!config.notify) return;
  const snapshot = await session.readSnapshot();
  const skipped = listTaskStatuses(snapshot).flatMap(({ task, state }) => (state === "skipped" ? task.id : []));
  const done = `Everything has landed${skipped.length > 0 ? `, except for what was skipped: ${formatList(skipped, 20)}` : ""}.`;
  if (hasSucceeded(snapshot, setup.settings.only)) await runNotifyCommand(session, "done", done);
  else await runNotifyCommand(session, "needs-person", "The run has done all that it can without you.");
}

async function runTasksAndFinish(controller: Controller, { settings, beforeFinish }: RunSetup): Promise<void> {
  if (beforeFinish) {
    const only = listTaskStatuses(await controller.session.readSnapshot()).map(({ task }) => task.id);
    await runLoop(controller, { ...settings, only });
    await beforeFinish(controller.session);
  }
  await runLoop(controller, settings);
}

export interface RunSummary {
  status: PlanStatus;
  /** Everything that was asked for has landed. */
  succeeded: boolean;
  seconds: number;
  handover: Handover | undefined;
  /** The branch or commit that a sync was to take in. */
  synced?: string;
}

export async function summarizeRun(session: Session, only: RunSettings["only"], began: Date): Promise<RunSummary> {
  const { system } = session;
  const snapshot = await session.readSnapshot();
  return {
    status: buildPlanStatus(snapshot, session, system.cwd),
    succeeded: hasSucceeded(snapshot, only),
    seconds: (system.now().getTime() - began.getTime()) / 1000,
    handover: await buildHandover(session, snapshot),
  };
}
