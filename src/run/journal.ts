import { appendFileSync, mkdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { truncate, tryOrUndefined } from "../lib/index.ts";
import { readJsonLines } from "../platform/files/index.ts";
import { startHeartbeat } from "../platform/process/index.ts";
import type { RunEvent } from "../store/index.ts";

export type JournalEntry = RunEvent & { at: string };

/** A full file replaces the older file, so the journal stays under twice this size. */
const MAX_BYTES = 2 * 1024 * 1024;
const MAX_TEXT_LENGTH = 2000;

const getNewerFile = (home: string) => join(home, "events.jsonl");
const getOlderFile = (home: string) => join(home, "events.old.jsonl");
const getPulseFolder = (home: string) => join(home, "pulses");

const entrySchema = z.object({
  at: z.iso.datetime(),
  kind: z.enum(["step", "over", "finding", "landed", "held", "waiting", "notice"]),
  task: z.string().optional(),
  step: z.custom<NonNullable<RunEvent["step"]>>((step) => typeof step === "string").exactOptional(),
  batch: z.array(z.string()).exactOptional(),
  interrupted: z.literal(true).exactOptional(),
  until: z.number().exactOptional(),
  awaits: z.literal("approval").exactOptional(),
  text: z.string(),
});

/** Reads the events of a plan's runs, oldest first. A step that a killed run began has no "over" event. */
export async function readJournal(home: string): Promise<JournalEntry[]> {
  const entries: JournalEntry[] = [];
  for (const file of [getOlderFile(home), getNewerFile(home)]) {
    for await (const entry of readJsonLines(file, entrySchema)) entries.push(entry);
  }
  return entries;
}

/** A stretch in which a run had steps under way, up to its last sign of life. Times are in epoch milliseconds. */
export interface Pulse {
  since: number;
  until: number;
}

/** Reads the pulse of the live run and of each killed one, oldest first. Any other run has removed its own. */
export async function readPulses(home: string): Promise<Pulse[]> {
  const folder = getPulseFolder(home);
  const pulses = (await readdir(folder).catch(() => [])).flatMap((name) => {
    const stats = /^\d+$/.test(name) && statSync(join(folder, name), { throwIfNoEntry: false });
    return stats ? [{ since: Number(name), until: Math.round(stats.mtimeMs) }] : [];
  });
  return pulses.sort((a, b) => a.since - b.since);
}

/** Touches a file each second, so that its time says how long a killed run lived. */
function startPulse(home: string, since: number) {
  const file = join(getPulseFolder(home), String(since));
  mkdirSync(getPulseFolder(home), { recursive: true });
  writeFileSync(file, "");
  const stopHeartbeat = startHeartbeat(file);
  return {
    beat: () => utimesSync(file, new Date(), new Date()),
    stop() {
      stopHeartbeat();
      rmSync(file, { force: true });
    },
  };
}

/** Keeps a run's events for whoever watches from another process. Nothing is decided from them. */
export class Journal {
  #home: string | undefined;
  #unwritten: JournalEntry[] = [];
  /** A kill or a full disk leaves half a line, which must not swallow the next one. */
  #mayBeTorn = true;
  #stepsUnderWay = 0;
  #pulse: ReturnType<typeof startPulse> | undefined;

  /** Events wait in memory until the plan's home is known. */
  keepIn(home: string): void {
    this.#home = home;
    this.#write();
  }

  add(entry: JournalEntry): void {
    this.#unwritten.push({ ...entry, text: truncate(entry.text, MAX_TEXT_LENGTH) });
    this.#write();
    tryOrUndefined(() => this.#updatePulse(entry));
  }

  #updatePulse({ kind, at }: JournalEntry): void {
    if (kind === "step" && ++this.#stepsUnderWay === 1 && this.#home !== undefined) {
      this.#pulse = startPulse(this.#home, Date.parse(at));
    }
    if (kind === "over" && --this.#stepsUnderWay === 0) this.#pulse?.stop();
    else if (kind === "step" || kind === "over") this.#pulse?.beat();
  }

  #write(): void {
    const home = this.#home;
    if (home === undefined || this.#unwritten.length === 0) return;
    const lines = this.#unwritten.splice(0).map((entry) => `${JSON.stringify(entry)}\n`);
    try {
      mkdirSync(home, { recursive: true });
      const size = statSync(getNewerFile(home), { throwIfNoEntry: false })?.size ?? 0;
      if (size >= MAX_BYTES) renameSync(getNewerFile(home), getOlderFile(home));
      appendFileSync(getNewerFile(home), `${this.#mayBeTorn && size > 0 ? "\n" : ""}${lines.join("")}`);
      this.#mayBeTorn = false;
    } catch {
      // A journal that cannot be written must not stop the run.
      this.#mayBeTorn = true;
    }
  }
}
