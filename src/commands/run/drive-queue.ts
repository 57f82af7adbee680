import pLimit from "p-limit";
import type { Plan } from "../../core/plan/index.ts";
import { hasWorkLeft, type RunSettings, type Snapshot } from "../../core/rules/index.ts";
import type { Workspace } from "../../execution/index.ts";
import { groupBy, LandfallError } from "../../lib/index.ts";
import { type Controller, Queue, runLoop, type Seat, withQueueWorkspace } from "../../run/index.ts";
import { removeQueueNote, type Session, takeInChanges, writeQueueNote } from "../../store/index.ts";
import { driveAndNotify } from "../common/drive.ts";
import { describeFailure, runNotifyCommand } from "../common/notify.ts";
import { hasSucceeded } from "../common/plan-status.ts";
import { beginAddedCommits } from "../sync/sync.ts";
import type { RunPrompter } from "./confirm.ts";
import { buildOnEarlierPlans } from "./in-order.ts";
import { followChangedBudget } from "./queue-budget.ts";
import type { QueuedPlan } from "./queued-plan.ts";
import { countJobs, listEarlierPlans, type PlanQueue } from "./read-queue.ts";

type Work = (settings: RunSettings) => Promise<void>;

interface QueueSetting extends PlanQueue {
  useMyCopy: boolean;
  prompter: RunPrompter;
}

/** Drives the open plans side by side, and returns the errors that ended any. One plan's failure does not end the others. */
export async function driveQueue(setting: QueueSetting): Promise<Map<QueuedPlan, unknown>> {
  const run = new QueueRun(setting);
  const projects = [...groupBy(setting.plans, ({ session }) => session.config.folder).values()];
  const driven = await Promise.allSettled(projects.map((plans) => run.driveProject(plans)));
  for (const result of driven) if (result.status === "rejected") throw result.reason;
  return run.errors;
}

class QueueRun {
  readonly errors = new Map<QueuedPlan, unknown>();
  readonly #setting: QueueSetting;
  readonly #seats: Map<QueuedPlan, Seat>;
  /** The plans that later ones may be built on. */
  readonly #finished: Set<QueuedPlan>;
  readonly #oneSplitAtATime = pLimit(1);

  constructor(setting: QueueSetting) {
    const { plans, open } = setting;
    const queue = new Queue(countJobs(plans));
    this.#setting = setting;
    this.#seats = new Map(open.map((plan) => [plan, queue.join()]));
    this.#finished = new Set(plans.filter((plan) => !open.includes(plan)));
  }

  /**
   * The plans of one project have the same setup, so they share worktrees. These have a lock and a folder of their own,
   * so that a plan is free as soon as it is done.
   */
  async driveProject(plans: QueuedPlan[]): Promise<void> {
    const seats = [...this.#seats].filter(([plan]) => plans.includes(plan));
    const driveAll = (shared?: Workspace) => Promise.all(seats.map(([plan, seat]) => this.#drive(plan, seat, shared)));
    const [first, second] = plans;
    if (!first || !second || seats.length === 0) return void (await driveAll());
    const { session, setup } = first;
    await withQueueWorkspace(session, { config: session.config, commands: setup.commands }, driveAll).finally(() => {
      for (const [, seat] of seats) seat.leave();
    });
  }

  async #drive(plan: QueuedPlan, seat: Seat, shared: Workspace | undefined): Promise<void> {
    const { session, snapshot, setup, tickets } = plan;
    const { plans, useMyCopy } = this.#setting;
    const isAlone = plans.length === 1;
    // Nobody may be there to ask about a split that an edit causes later in the run.
    let isFirstSplit = snapshot.plan.needsSplit === true;
    const onSplit = async ({ plan }: Snapshot) => {
      await this.#oneSplitAtATime(() => this.#presentSplit(session, plan, isFirstSplit));
      isFirstSplit = false;
    };
    try {
      if (!isAlone) session.system.follow?.(snapshot, session);
      if (useMyCopy) await takeUsersCopy(session);
      // These commits are taken in whatever else was asked for, since nothing can be delivered past them.
      const syncs = plan.hasAddedCommits ? await beginAddedCommits(session) : [];
      const { only } = setup.settings;
      const settings = { ...setup.settings, only: only && [...only, ...syncs] };
      const conduct = (controller: Controller, work: Work) => {
        if (!isAlone) return this.#takePart(plan, controller, work);
        leaveQueue(session);
        return work(settings);
      };
      await driveAndNotify(session, { ...setup, settings, onSplit, seat, shared, conduct }, tickets);
      if (!isAlone && this.#finished.has(plan)) session.system.report({ kind: "notice", text: "This plan is done." });
    } catch (error) {
      this.errors.set(plan, error);
      if (!isAlone && !session.system.signal.aborted) {
        session.system.report({ kind: "notice", text: `This plan has stopped. ${describeFailure(error, false)[1]}` });
      }
    } finally {
      seat.leave();
    }
  }

  async #presentSplit(session: Session, plan: Plan, mayAsk: boolean): Promise<void> {
    const { plans, prompter } = this.#setting;
    const isQueue = plans.length > 1;
    session.system.signal.throwIfAborted();
    prompter.showSplit(plan, isQueue);
    if (!mayAsk || !prompter.confirmSplit) return;
    // A plan's turn may come long after the person has left.
    const notified = isQueue && runNotifyCommand(session, "needs-person", "The plan's split waits for your yes.");
    await Promise.all([prompter.confirmSplit(session.location.parent, isQueue), notified]);
  }

  /** A plan that waits for a person stays in the queue while others work, so that a decision is taken up at once. */
  async #takePart(plan: QueuedPlan, controller: Controller, work: Work): Promise<void> {
    const { session, seat } = controller;
    if (!(await this.#waitForEarlierPlans(plan, controller))) return;
    this.#noteQueue(plan);
    const earlier = listEarlierPlans(this.#setting, plan);
    const asked = await takeInEarlierWork(controller, earlier, await followChangedBudget(plan, earlier));
    if (!asked) return;
    let settings = asked;
    // A landing of a plan on the same parent reopens this one's finish, which is worth repeating only after the last.
    const { parent } = session.location;
    const neighbours = [...this.#seats].filter(([other]) => other !== plan && other.session.location.parent === parent);
    const canGoOn = () =>
      !(this.#finished.has(plan) && neighbours.some(([, other]) => other.isWorking)) && canWork(controller, settings);
    do {
      await work(settings);
      // The budget is recorded once, so that a person can change it while the queue goes on.
      settings = { ...settings, budget: undefined };
      if (hasSucceeded(await session.readSnapshot(), undefined)) this.#finished.add(plan);
      if (this.#finished.has(plan) && neighbours.length === 0) break;
    } while (await seat.waitUntil(canGoOn, session.system.signal));
    if (this.#finished.has(plan)) leaveQueue(session);
  }

  /** Returns false if the queue ends before they are all done. */
  async #waitForEarlierPlans(plan: QueuedPlan, { session, seat }: Controller): Promise<boolean> {
    const { system } = session;
    const findUnfinished = () => listEarlierPlans(this.#setting, plan).findLast((other) => !this.#finished.has(other));
    const last = findUnfinished();
    if (!last) return true;
    system.report({ kind: "notice", text: `It starts once ${last.session.location.name} is done.` });
    this.#noteQueue(plan, last);
    return seat.waitUntil(() => !findUnfinished(), system.signal);
  }

  /** If the queue ends before the plan is done, this note lets `status` give the command that continues it. */
  #noteQueue({ session: { repo, location, runId } }: QueuedPlan, awaited?: QueuedPlan): void {
    const locations = this.#setting.plans.map(({ session }) => session.location);
    writeQueueNote(repo, location.name, {
      path: location.path,
      runId,
      waitsFor: awaited?.session.location.name,
      plans: locations.map(({ name, path, file }) => ({ name, path, file })),
      inOrder: this.#setting.inOrder,
      sharedParent: locations.every(({ parent }) => parent === location.parent) ? location.parent : undefined,
    });
  }
}

const leaveQueue = ({ repo, location }: Session) => removeQueueNote(repo, location.name);

/**
 * No task may start without the earlier plans' work. Returns the settings to go on with, or undefined if the queue ends
 * while a sync of that work is held.
 */
async function takeInEarlierWork(controller: Controller, earlier: QueuedPlan[], asked: RunSettings) {
  const { session, seat } = controller;
  const sessions = earlier.map((other) => other.session);
  const recorded: RunSettings = { ...asked, budget: undefined };
  for (let settings = asked; ; settings = recorded) {
    const sync = sessions.length > 0 && (await buildOnEarlierPlans(controller, sessions));
    if (!sync) return settings;
    await runLoop(controller, { ...settings, only: [sync] });
    const hasLanded = async () => hasSucceeded(await session.readSnapshot(), [sync]);
    const canGoOn = async () => (await hasLanded()) || canWork(controller, { ...recorded, only: [sync] });
    if (!(await hasLanded()) && !(await seat.waitUntil(canGoOn, session.system.signal))) return undefined;
  }
}

async function canWork({ session, mergeQueue }: Controller, settings: RunSettings): Promise<boolean> {
  // A person may be halfway through an edit of the plan. If it stays unreadable, the summary says so.
  const snapshot = await session.readSnapshot().catch((error) => {
    if (!(error instanceof LandfallError) || error.kind === "environment") throw error;
  });
  return !!snapshot && !snapshot.plan.draft && hasWorkLeft(snapshot, mergeQueue.list(snapshot), settings);
}

async function takeUsersCopy(session: Session): Promise<void> {
  for (;;) {
    const snapshot = await session.readSnapshot({ preferMine: true });
    if (snapshot.parent === "uncut" || snapshot.untaken.size === 0) return;
    await takeInChanges(session, snapshot);
  }
}
