import type { Tracker } from "../../adapters/trackers/index.ts";
import { type Plan, type Task, type TicketKeys, writeTicketKeys } from "../../core/plan/index.ts";
import { formatRecord, getPlanFolder, RECORD_FORMAT, TICKETS_FILE } from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { unique } from "../../lib/index.ts";
import { editParent, type PlanStore, type Session } from "../../store/index.ts";

/** A task that has a ticket already keeps it. */
export function assignTicketKeys(plan: Plan, keys: TicketKeys): Plan {
  return { ...plan, tasks: plan.tasks.map((task) => ({ ...task, ticket: task.ticket ?? keys.get(task.id) })) };
}

/** Puts the recorded keys on the plan's tasks, so that a task can be found by its ticket in a plan of any format. */
export async function addRecordedTicketKeys(store: PlanStore, snapshot: Snapshot): Promise<Snapshot> {
  return { ...snapshot, plan: assignTicketKeys(snapshot.plan, await store.records.readTicketKeys(snapshot.tip)) };
}

export function commitTicketKey(session: Session, task: string, key: string): Promise<boolean> {
  return editParent(session, async (snapshot) => {
    const { plan, files } = snapshot;
    const message = { type: "chore" as const, subject: `Record the ticket of ${task}` };
    if (plan.format === "landfall") {
      const spec = files.get(plan.path) ?? "";
      const keyed = writeTicketKeys(spec, new Map([[task, key]]));
      return keyed === spec ? undefined : { message, files: new Map([[plan.path, keyed]]) };
    }
    const keys = new Map(await session.records.readTicketKeys(snapshot.tip)).set(task, key);
    const tickets = [...keys].map(([task, key]) => ({ task, key }));
    const record = formatRecord({ format: RECORD_FORMAT, tickets, log: "" });
    return { message, files: new Map([[`${getPlanFolder(session.location.name)}/${TICKETS_FILE}`, record]]) };
  });
}

/** A plan's story is the issue that the config or the front matter names, or else the plan's own id. */
export function findStoryKey(plan: Plan, tracker: Tracker): string | undefined {
  const address = tracker.stories[plan.path] ?? plan.story ?? plan.id;
  return address === undefined ? undefined : tracker.parseKey(address);
}

export const findTicketKey = (task: Task, tracker: Tracker): string | undefined => tracker.parseKey(task.ticket ?? "");

export const listTicketKeys = (tasks: readonly Task[], tracker: Tracker): string[] =>
  unique(tasks.flatMap((task) => findTicketKey(task, tracker) ?? []));
