import { stat } from "node:fs/promises";
import type { Entry } from "../engine/journal.ts";
import { lockFolder } from "../engine/observe/locate.ts";
import type { Site } from "../engine/observe/observer.ts";
import { readTickets } from "../process/tickets.ts";

/** The run that holds a plan now, as another process sees it. Times are in epoch milliseconds. */
export interface LiveRun {
  pid: number;
  since: number;
}

export async function runOf({ repo, location }: Site): Promise<LiveRun | undefined> {
  const tickets = await readTickets(lockFolder(repo, location.name));
  const holder = tickets.find(({ standing, ticket }) => standing === "live" && ticket?.holds);
  const written = holder && (await stat(holder.file).catch(() => undefined));
  return holder?.ticket && written && { pid: holder.ticket.pid, since: Math.floor(written.mtimeMs) };
}

/** The run's latest wait for a rate or usage limit, which may be over. */
export function lastWait(journal: readonly Entry[], { since }: LiveRun): { text: string; until: number } | null {
  const wait = journal.findLast(({ kind, at }) => kind === "waiting" && Date.parse(at) >= since);
  return wait?.until === undefined ? null : { text: wait.text, until: wait.until };
}
