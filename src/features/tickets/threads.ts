import pLimit from "p-limit";
import type { Tracker, TrackerComment } from "../../adapters/trackers/index.ts";
import { findCriteriaOwners, type Plan } from "../../core/plan/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { LandfallError, unique } from "../../lib/index.ts";
import type { PlanStore, Session } from "../../store/index.ts";
import { connectTracker } from "./connection.ts";
import { addRecordedTicketKeys, assignTicketKeys, listTicketKeys } from "./keys.ts";
import type { TicketThreads } from "./questions.ts";

export const CONCURRENT_TICKET_READS = 4;

export interface ThreadsResult {
  threads: TicketThreads;
  /** Why each ticket that is missing from `threads` could not be read. */
  failures: ReadonlyMap<string, LandfallError>;
}

/** Reads the comments on the story, the tasks' tickets and `others`. Only an unreadable story is an error. */
export async function readTicketThreads(
  store: PlanStore,
  tracker: Tracker,
  snapshot: Snapshot,
  story: string | undefined,
  others: readonly string[] = [],
): Promise<ThreadsResult> {
  const threads = new Map<string, TrackerComment[]>(story ? [[story, await tracker.listComments(story)]] : []);
  const failures = new Map<string, LandfallError>();
  const { plan } = await addRecordedTicketKeys(store, snapshot);
  const keys = unique([...listTicketKeys(plan.tasks, tracker), ...others]).filter((key) => key !== story);
  const readThread = async (key: string) => [key, await tracker.listComments(key).catch(catchExpected)] as const;
  for (const [key, result] of await pLimit(CONCURRENT_TICKET_READS).map(keys, readThread)) {
    if (result instanceof LandfallError) failures.set(key, result);
    else threads.set(key, result);
  }
  return { threads, failures };
}

function catchExpected(error: unknown): LandfallError {
  if (error instanceof LandfallError) return error;
  throw error;
}

interface TicketNotice {
  marker: string;
  text: string;
  criteria: string[];
  /** The tickets that owned criteria which have since been retired. */
  formerTickets?: string[];
}

/** Comments once on the tickets of the tasks that own the notice's criteria, and returns their keys. */
export async function postTicketNotice(session: Session, plan: Plan, notice: TicketNotice): Promise<string[]> {
  const { marker, text, criteria, formerTickets = [] } = notice;
  const tracker = connectTracker(session);
  if (!tracker) return [];
  const recorded = await session.records.readTicketKeys((await session.readSnapshot()).tip);
  const owning = listTicketKeys(findCriteriaOwners(assignTicketKeys(plan, recorded), criteria), tracker);
  const keys = unique([...owning, ...formerTickets.flatMap((ticket) => tracker.parseKey(ticket) ?? [])]);
  for (const key of keys) await tracker.commentOnce(key, marker, text);
  return keys;
}
