import { hasWorkLeft, isSettled, type Snapshot } from "../../core/rules/index.ts";
import { reportUncollectedReplies } from "../../features/authoring/index.ts";
import { openTicketSync } from "../../features/tickets/index.ts";
import { LandfallError } from "../../lib/index.ts";
import { PlanNameTakenError } from "../../platform/process/index.ts";
import { listTaskStatuses } from "../../run/index.ts";
import {
  deliver,
  findAddedCommits,
  type PlanChoice,
  type Session,
  type System,
  takeInChanges,
  withSession,
} from "../../store/index.ts";
import { driveAndNotify, prepareRun, type RunLimits, type RunSummary, summarizeRun } from "../common/drive.ts";
import { findTask } from "../common/find-task.ts";
import { forgetFailure, noteFailedStart } from "../common/plan-activity.ts";
import { requireNoOtherRun } from "../common/preflight.ts";
import { beginAddedCommits } from "../sync/sync.ts";
import { confirmRun, type RunPrompter, requireRunnablePlan } from "./confirm.ts";
import { requireNothingDoneElsewhere, requireNothingDoneInBase } from "./diverged.ts";

export interface RunOptions extends PlanChoice, RunLimits {
  /** Settles a conflict between the user's copy of the plan and the parent's in favour of the user's. */
  useMyCopy?: boolean | undefined;
  dryRun?: boolean | undefined;
}

/** Starts or continues a plan. There is no summary when the run stops at the confirmation. */
export function runPlan(system: System, options: RunOptions, prompter: RunPrompter): Promise<RunSummary | undefined> {
  const start = () => runOnce(system, options, prompter);
  // When another plan has just taken this plan's name, a second start chooses a free name.
  return start().catch((error) => (error instanceof PlanNameTakenError ? start() : Promise.reject(error)));
}

function runOnce(system: System, options: RunOptions, prompter: RunPrompter): Promise<RunSummary | undefined> {
  const runIn = async (session: Session) => {
    const { location } = session;
    const began = system.now();
    if (!options.dryRun) await requireNoOtherRun(session);
    const observed = await session.readSnapshot({ preferMine: options.useMyCopy ?? false });
    await requireRunnablePlan(session, observed);
    const chooseTasks = (from: Snapshot) => options.only && resolveOnlyOption(from, options.only);
    const tickets = await openTicketSync(session, observed, chooseTasks);
    if (tickets) await reportUncollectedReplies(session, observed, tickets.replies);
    const snapshot = tickets?.snapshot ?? observed;
    const setup = await prepareRun(session, snapshot, { ...options, only: chooseTasks(snapshot) });
    await requireNothingDoneElsewhere(session, snapshot, setup.settings.only);
    await requireNothingDoneInBase(session, snapshot, setup.settings.only);

    const added = await findAddedCommits(session, snapshot);

    if (options.dryRun || added || tickets?.isBehind || hasWorkLeft(snapshot, [], setup.settings)) {
      const extras = { dryRun: options.dryRun, tickets: tickets?.preview };
      if (!(await confirmRun(session, snapshot, setup, prompter, extras))) return undefined;
      if (options.useMyCopy) await takeUsersCopy(session);
      // Nobody may be there to ask about a split that an edit causes later in the run.
      let mayAsk = snapshot.plan.needsSplit === true;
      const onSplit = async ({ plan }: Snapshot) => {
        await prompter.showSplit(plan, { parent: location.parent, mayAsk });
        mayAsk = false;
      };
      // These commits are taken in whatever else was asked for, since nothing can be delivered past them.
      const syncs = added ? await beginAddedCommits(session) : [];
      const { only } = setup.settings;
      const settings = { ...setup.settings, only: only && [...only, ...syncs] };
      await driveAndNotify(session, { ...setup, settings, onSplit }, tickets);
    } else {
      await deliver(session);
      forgetFailure(session);
    }
    return summarizeRun(session, setup.settings.only, began);
  };
  return withSession(system, options, (session) =>
    options.dryRun ? runIn(session) : noteFailedStart(session, () => runIn(session)),
  );
}

function resolveOnlyOption(snapshot: Snapshot, typed: string[]): string[] {
  const all = listTaskStatuses(snapshot);
  const chosen = typed.flatMap((list) => list.split(",").filter(Boolean)).map((id) => findTask(all, id).task);
  const ids = chosen.map(({ id }) => id);
  for (const { id, dependsOn } of chosen) {
    const missing = dependsOn.filter((dependency) => !ids.includes(dependency));
    const unlanded = all.filter((other) => missing.includes(other.task.id) && !isSettled(other));
    if (unlanded.length === 0 || snapshot.landed.has(id) || snapshot.branches.has(id)) continue;
    const names = unlanded.map(({ task }) => task.id).join(" ");
    throw new LandfallError("input", `${id} depends on ${names}, which has not landed.`, `Add ${names} to --only.`);
  }
  return ids;
}

async function takeUsersCopy(session: Session): Promise<void> {
  for (;;) {
    const snapshot = await session.readSnapshot({ preferMine: true });
    if (snapshot.parent === "uncut" || snapshot.untaken.size === 0) return;
    await takeInChanges(session, snapshot);
  }
}
