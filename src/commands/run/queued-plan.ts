import { hasWorkLeft, isSettled, type Snapshot } from "../../core/rules/index.ts";
import { reportUncollectedReplies } from "../../features/authoring/index.ts";
import { openTicketSync, type TicketSync } from "../../features/tickets/index.ts";
import { LandfallError } from "../../lib/index.ts";
import { listTaskStatuses } from "../../run/index.ts";
import { findAddedCommits, type Session } from "../../store/index.ts";
import { prepareRun, type RunLimits, type RunSetup } from "../common/drive.ts";
import { findTask } from "../common/find-task.ts";
import { requireNoOtherRun } from "../common/preflight.ts";
import { requireRunnablePlan } from "./confirm.ts";
import { requireNothingDoneElsewhere, requireNothingDoneInBase } from "./diverged.ts";

export interface PlanOptions extends RunLimits {
  /** Settles a conflict between the user's copy of the plan and the parent's in favour of the user's. */
  useMyCopy?: boolean | undefined;
  dryRun?: boolean | undefined;
}

/** A plan that has been read and checked, before anything is written or paid. */
export interface QueuedPlan {
  session: Session;
  snapshot: Snapshot;
  setup: RunSetup;
  tickets: TicketSync | undefined;
  /** People have added commits to the deliverable. */
  hasAddedCommits: boolean;
}

export async function readQueuedPlan(session: Session, options: PlanOptions): Promise<QueuedPlan> {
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
  const hasAddedCommits = (await findAddedCommits(session, snapshot)) !== undefined;
  return { session, snapshot, setup, tickets, hasAddedCommits };
}

export const hasOwnWork = ({ snapshot, setup, tickets, hasAddedCommits }: QueuedPlan): boolean =>
  hasAddedCommits || tickets?.isBehind || hasWorkLeft(snapshot, [], setup.settings);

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
