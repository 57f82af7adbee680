import { mkdir, readdir, readFile, rename, stat, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { orUndefined } from "../errors.ts";
import { hasCode } from "./errno.ts";
import { isRunning, processes, thisProcess } from "./processes.ts";

const TICKET_FILE = /^lock-.*\.json$/;

const Ticket = z.object({
  runId: z.string(),
  pid: z.int().positive(),
  started: z.number(),
  host: z.string(),
  boot: z.string(),
  /** The folder's device and inode, which a move keeps and a copy does not. */
  folder: z.string(),
  /** What the lock is for, where two things may come by one name. */
  purpose: z.string().optional(),
  /** False while it is only asking for the lock. */
  holds: z.boolean(),
});
/** One controller's file in a lock's folder. */
export type Ticket = z.infer<typeof Ticket>;

/** A void ticket has nothing to clean up after: it is from before a reboot, or its run goes on in another copy. */
type Standing = "live" | "dead" | "elsewhere" | "void";

export interface Found {
  file: string;
  ticket: Ticket | undefined;
  standing: Standing;
}

export async function newTicket(folder: string, runId: string): Promise<Ticket> {
  await mkdir(folder, { recursive: true });
  return { runId, ...thisProcess(), ...(await place(folder)), holds: false };
}

/** The file appears whole or not at all. */
export async function writeTicket(file: string, ticket: Ticket): Promise<void> {
  await writeFile(`${file}.new`, `${JSON.stringify(ticket)}\n`);
  await rename(`${file}.new`, file);
}

export async function readTickets(folder: string): Promise<Found[]> {
  const names = (await unlessMissing(readdir(folder))) ?? [];
  const found: Found[] = [];
  for (const file of names.filter((name) => TICKET_FILE.test(name)).map((name) => join(folder, name))) {
    const text = await unlessMissing(readFile(file, "utf8"));
    if (text === undefined) continue;
    const ticket = parse(text);
    found.push({ file, ticket, standing: ticket ? standingOf(ticket, await place(folder)) : "void" });
  }
  return found;
}

function standingOf(ticket: Ticket, here: Pick<Ticket, "host" | "boot" | "folder">): Standing {
  const sameBoot = ticket.boot === here.boot;
  // A Mac takes its name from the network that it is on. On Linux, one boot under two names is two containers.
  const renamed = sameBoot && process.platform === "darwin";
  if (ticket.host !== here.host && !renamed) return "elsewhere";
  if (!sameBoot) return "void";
  if (!isRunning(ticket)) return "dead";
  return ticket.folder === here.folder ? "live" : "void";
}

async function place(folder: string): Promise<Pick<Ticket, "host" | "boot" | "folder">> {
  const { dev, ino } = await stat(folder, { bigint: true });
  return { host: hostname(), boot: processes.bootId(), folder: `${dev}:${ino}` };
}

/** Only a power cut leaves a ticket unreadable. */
function parse(text: string): Ticket | undefined {
  return orUndefined(() => Ticket.parse(JSON.parse(text)));
}

async function unlessMissing<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}
