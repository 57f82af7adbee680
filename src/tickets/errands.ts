import { isSettled, type Standing, standings } from "../engine/rules/standing.ts";
import { recordOf, type Snapshot } from "../engine/snapshot.ts";
import type { Task } from "../plan/model.ts";
import { digest } from "../text.ts";
import type { NewTicket, Tracker } from "../trackers/tracker.ts";
import { storyOf } from "./story.ts";
import { heldNote, newTicket, workHistory } from "./wording.ts";

/** One thing that should be so in the tracker. Its marker names it there, and to every later run. */
export type Errand = { marker: string; task: Task } & (
  | { kind: "create"; story: string; ticket: () => NewTicket }
  | { kind: "start"; key: string; isRework: boolean }
  | { kind: "tell"; key: string; text: () => string; closes: boolean }
);

export interface Scope {
  tracker: Tracker;
  /** The plan's name, since plans may share a story. */
  name: string;
  parent: string;
  only: readonly string[] | undefined;
}

export const keyOf = (task: Task, tracker: Tracker): string | undefined => tracker.keyOf(task.ticket ?? "");

/** All that the tracker should show of this snapshot, done already or not. Missing tickets come first. */
export function errandsOf(snapshot: Snapshot, scope: Scope): Errand[] {
  const all = standings(snapshot).filter(({ task }) => snapshot.plan.tasks.includes(task));
  const busyKeys = new Set(
    all.filter((standing) => !isSettled(standing)).map(({ task }) => keyOf(task, scope.tracker)),
  );
  const chosen = all.filter(({ task }) => scope.only?.includes(task.id) ?? true);
  return [
    ...chosen.flatMap((standing) => creation(snapshot, scope, standing) ?? []),
    ...chosen.flatMap((standing) => update(snapshot, scope, standing, busyKeys) ?? []),
  ];
}

/** Finished before Landfall came, and not since reopened. */
const isInherited = ({ landed }: Snapshot, { task, state }: Standing) =>
  state === "landed" && landed.get(task.id)?.kind !== "task";

function creation(snapshot: Snapshot, { tracker, name }: Scope, standing: Standing): Errand | undefined {
  const { task, state } = standing;
  const story = storyOf(snapshot.plan, tracker);
  if (!story || task.ticket || state === "skipped" || isInherited(snapshot, standing)) return undefined;
  return {
    kind: "create",
    marker: `task:${name}:${task.id}`,
    task,
    story,
    ticket: () => newTicket(snapshot.plan, task),
  };
}

/** Tasks may share a ticket. `busyKeys` are the tickets that still have work to come. */
function update(
  snapshot: Snapshot,
  scope: Scope,
  standing: Standing,
  busyKeys: ReadonlySet<string | undefined>,
): Errand | undefined {
  const { task, state, reason, remedy } = standing;
  const key = keyOf(task, scope.tracker);
  if (!key || isInherited(snapshot, standing)) return undefined;
  const record = recordOf(snapshot, task.id);
  const generation = record?.generation ?? 1;
  const about = { task, key, marker: `${state}:${scope.name}:${task.id}:${generation}` };

  if (state === "started") return { ...about, kind: "start", isRework: generation > 1 };
  if (state === "skipped") {
    return { ...about, kind: "tell", closes: false, text: () => `**${task.id} was ${reason}.**` };
  }
  if (state === "landed" && record) {
    return {
      ...about,
      kind: "tell",
      closes: !busyKeys.has(key),
      text: () => workHistory(snapshot.plan, record, scope.parent),
    };
  }
  // Any other remedy is about one machine's checkouts, and means nothing to the ticket's readers.
  if (state !== "held" || remedy?.kind === "other") return undefined;
  const marker = `${about.marker}:${digest(remedy?.kind === "answer" ? remedy.question : reason)}`;
  return { ...about, marker, kind: "tell", closes: false, text: () => heldNote(standing, record) };
}
