import { describePlanPath } from "../../core/plan/index.ts";
import { LandfallError } from "../../lib/index.ts";
import { PlanNameTakenError } from "../../platform/process/index.ts";
import { openSession, type Project, type Session, type System } from "../../store/index.ts";
import { noteFailedStart, openSessionOrNoteFailure } from "../common/failure-note.ts";
import { hasSucceeded } from "../common/plan-status.ts";
import { listMissingWork, requirePossibleOrder } from "./in-order.ts";
import { shareBudget } from "./queue-budget.ts";
import { hasOwnWork, type QueuedPlan, readQueuedPlan } from "./queued-plan.ts";
import type { QueueOptions } from "./run.ts";

export interface PlanQueue {
  /** The plans that were named, in their order, and each once. */
  plans: QueuedPlan[];
  /** Those that have work, or may get some while the others run. There are none if nothing could start. */
  open: QueuedPlan[];
  inOrder: boolean;
}

/** Each plan keeps to its own `jobs` too. */
export const countJobs = (plans: QueuedPlan[]): number => Math.max(...plans.map(({ setup }) => setup.settings.jobs));

export const listEarlierPlans = ({ plans, inOrder }: Omit<PlanQueue, "open">, plan: QueuedPlan): QueuedPlan[] =>
  inOrder ? plans.slice(0, plans.indexOf(plan)) : [];

/** Reads and checks every plan. If any cannot run, none does, since the person is still there to put that right. */
export async function readQueue(project: Project, options: QueueOptions): Promise<PlanQueue> {
  const { inOrder = false, dryRun } = options;
  const sessions = await openSessions({ ...project, system: shareAgents(project.system) }, options);
  if (sessions.length > 1 && options.only) {
    throw new LandfallError("input", "--only names the tasks of one plan.", "Leave it out, or run that plan alone.");
  }
  const read = await checkEach(sessions, (session) => {
    const start = () => readQueuedPlan(session, options);
    return dryRun ? start() : noteFailedStart(session, start);
  });
  if (inOrder) requirePossibleOrder(read);
  const queue = { plans: shareBudget(read, options.budget), inOrder };
  const open = await listOpenPlans(queue);
  return { ...queue, open: dryRun && (open.length === 0 || read.length === 1) ? queue.plans : open };
}

/** A limit is noted against the agent that met it, so the plans have to use the same one. */
function shareAgents(system: System): System {
  const agents = new Map<string, ReturnType<System["createAgent"]>>();
  const createAgent: System["createAgent"] = (choice, run) => {
    const key = JSON.stringify(choice);
    const agent = agents.get(key) ?? system.createAgent(choice, run);
    agents.set(key, agent);
    return agent;
  };
  return { ...system, createAgent };
}

async function openSessions(project: Project, { plans, dryRun, ...choice }: QueueOptions): Promise<Session[]> {
  const sessions: Session[] = [];
  for (const plan of plans.length > 0 ? plans : [undefined]) {
    const opened = sessions.map(({ location }) => location);
    const open = dryRun ? openSession : openSessionOrNoteFailure;
    const session = await open(project, { ...choice, plan, opened });
    if (!opened.some(({ path }) => path === session.location.path)) sessions.push(session);
  }
  return sessions.length > 1 ? sessions.map(nameInEvents) : sessions;
}

function nameInEvents(session: Session): Session {
  const { system, location } = session;
  const report: System["report"] = (event) => system.report({ plan: location.path, name: location.name, ...event });
  return { ...session, system: { ...system, report } };
}

/** Checks the plans one by one. Of several plans, it names all that are refused in one error. */
export async function checkEach<Plan extends Pick<Session, "location">, T>(
  plans: Plan[],
  check: (plan: Plan) => Promise<T>,
) {
  const results: T[] = [];
  const refusals: { path: string; error: LandfallError }[] = [];
  for (const plan of plans) {
    try {
      results.push(await check(plan));
    } catch (error) {
      if (plans.length === 1 || !(error instanceof LandfallError) || error instanceof PlanNameTakenError) throw error;
      refusals.push({ path: describePlanPath(plan.location.path), error });
    }
  }
  const [first] = refusals;
  if (!first) return results;
  const causes = refusals.map(({ path, error: { message } }) =>
    message.includes(path) ? message : `${path}: ${message}`,
  );
  const hints = new Set(refusals.map(({ error }) => error.hint));
  const rest = "No plan was started. Run the same command again once this is settled, or without such a plan.";
  throw new LandfallError(first.error.kind, causes.join("\n"), [...hints, rest].join("\n"));
}

async function listOpenPlans(queue: Omit<PlanQueue, "open">): Promise<QueuedPlan[]> {
  const isDone = ({ snapshot }: QueuedPlan) => hasSucceeded(snapshot, undefined);
  const open = new Set<QueuedPlan>();
  let canStart = false;
  for (const plan of queue.plans) {
    const { session, snapshot } = plan;
    // A plan that is merged needs nothing from those before it.
    const earlier = snapshot.parent === "uncut" && isDone(plan) ? [] : listEarlierPlans(queue, plan);
    const sessions = earlier.map((other) => other.session);
    const hasWork = hasOwnWork(plan) || (await listMissingWork(session, snapshot, sessions)).length > 0;
    if (hasWork && earlier.every(isDone)) canStart = true;
    if (hasWork || earlier.some((other) => open.has(other)) || !isDone(plan)) open.add(plan);
  }
  // A landing reopens the finish of every plan on its parent.
  const parents = [...open].map(({ session }) => session.location.parent);
  const isReopened = ({ session, snapshot }: QueuedPlan) =>
    snapshot.parent !== "uncut" && parents.includes(session.location.parent);
  return canStart ? queue.plans.filter((plan) => open.has(plan) || isReopened(plan)) : [];
}
