import { statSync } from "node:fs";
import { tryOrUndefined } from "../../lib/index.ts";
import type { Command } from "./command.ts";
import type { ProcessEntry } from "./table/model.ts";

/** A watcher that polls for changes uses a little of a processor while it waits. */
const IDLE_CPU_SHARE = 0.05;

/** Returns a function to call at each interval with the command's processes. Time asleep does not count as idle. */
export function trackIdleness({ stdout, stderr, onIdle }: Command, intervalMs: number) {
  let since = { activity: "", cpuMs: 0, idleMs: 0 };
  return (processes: ProcessEntry[]): void => {
    const sizes = [stdout, stderr].map((file) => tryOrUndefined(() => statSync(file).size));
    const activity = JSON.stringify([sizes, processes.map(({ pid }) => pid)]);
    const cpuMs = processes.reduce((sum, entry) => sum + entry.cpuMs, 0);
    since.idleMs += intervalMs;
    const isIdle = activity === since.activity && cpuMs - since.cpuMs <= since.idleMs * IDLE_CPU_SHARE;
    if (isIdle) onIdle?.({ ms: since.idleMs, listPrograms: () => processes.map((entry) => entry.argv().join(" ")) });
    else since = { activity, cpuMs, idleMs: 0 };
  };
}
