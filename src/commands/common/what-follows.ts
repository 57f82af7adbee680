import { selectTasks } from "../../core/rules/index.ts";
import { formatList } from "../../lib/index.ts";
import { listTaskStatuses } from "../../run/index.ts";
import type { Session } from "../../store/index.ts";
import { findLiveRun, findLiveWatch, type LiveCommand } from "./other-runs.ts";
import { findQueue, formatRunArguments } from "./queue-note.ts";

/** Who acts on a person's decision. */
export interface WhatFollows {
  /** The process that is at work on the plan now, and takes the decision up by itself. */
  live: LiveCommand | undefined;
  /** The only tasks of a live run that leaves the decision to the next. */
  busyWith: readonly string[] | undefined;
  /** The command that starts the next run. */
  run: string;
}

/** `tasks` are those that the decision is about. Without them, it may be about any part of the plan. */
export async function findWhatFollows(session: Session, tasks?: readonly string[]): Promise<WhatFollows> {
  const run = `landfall run ${formatRunArguments(session, findQueue(session), session.system.cwd)}`;
  if (await findLiveWatch(session)) return { live: "watch", busyWith: undefined, run };
  const holder = await findLiveRun(session);
  const isLeft = holder?.only && !(tasks && (await areSelected(session, tasks, holder.only)));
  return isLeft ? { live: undefined, busyWith: holder.only, run } : { live: holder && "run", busyWith: undefined, run };
}

async function areSelected(session: Session, tasks: readonly string[], only: readonly string[]): Promise<boolean> {
  const snapshot = await session.readSnapshot();
  const selected = selectTasks(snapshot, listTaskStatuses(snapshot), only);
  return tasks.every((id) => selected.some(({ task }) => task.id === id));
}

/** Ends the message about a decision. A second run would be refused while one is live. */
export async function describeWhatFollows(
  session: Session,
  tasks?: readonly string[],
  { ifLive, ifIdle } = { ifLive: "takes this up", ifIdle: "Continue" },
): Promise<string> {
  const { live, busyWith, run } = await findWhatFollows(session, tasks);
  if (live) return `The ${live} that is under way ${ifLive}.`;
  if (!busyWith) return `${ifIdle} with: ${run}`;
  return `The run that is under way works only on ${formatList(busyWith)}. For the rest, once it has ended: ${run}`;
}
