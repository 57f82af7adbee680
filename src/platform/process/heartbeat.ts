import { statSync } from "node:fs";
import { utimes } from "node:fs/promises";
import { pollUntil } from "./clock.ts";

// A process that cannot be looked up, as from inside a sandbox, shows that it is alive by touching a file.

const BEAT_MS = 1000;
/** A file that has not been touched for this long is no longer in use. */
export const HEARTBEAT_TIMEOUT_MS = 10_000;

/** Touches a file every second, until the returned function is called. */
export function startHeartbeat(file: string): () => void {
  const timer = setInterval(() => utimes(file, new Date(), new Date()).catch(() => {}), BEAT_MS).unref();
  return () => clearInterval(timer);
}

export const readBeat = (file: string) => statSync(file, { throwIfNoEntry: false })?.mtimeMs;

export const hasRecentBeat = (file: string): boolean => Date.now() - (readBeat(file) ?? 0) < HEARTBEAT_TIMEOUT_MS;

/** Waits for a file's next beat. Returns false once the file has been untouched for too long. */
export async function hasHeartbeat(file: string): Promise<boolean> {
  const first = readBeat(file);
  if (first === undefined) return false;
  const patienceMs = HEARTBEAT_TIMEOUT_MS - Math.max(0, Date.now() - first);
  return (
    patienceMs > 0 && (await pollUntil(() => readBeat(file) !== first, patienceMs)) && readBeat(file) !== undefined
  );
}
