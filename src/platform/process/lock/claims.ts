import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import * as z from "zod";
import { ignoreMissingFile, parseJsonAs, shortHash } from "../../../lib/index.ts";
import { hasHeartbeat, startHeartbeat } from "../heartbeat.ts";
import { identifyThisProcess, isProcessRunning, processTable } from "../table/processes.ts";
import { assessLiveness, type Liveness, type ProcessLocation } from "./liveness.ts";

const CLAIM_FILE = /^lock-.*\.json$/;

const claimSchema = z.object({
  runId: z.string(),
  pid: z.int().positive(),
  started: z.number(),
  host: z.string(),
  machine: z.string().optional(),
  boot: z.string(),
  namespace: z.string().optional(),
  folder: z.string(),
  /** When the lock was requested, in epoch milliseconds. */
  since: z.number().default(0),
  /** What the lock is for, since two plans may have the same name. */
  purpose: z.string().optional(),
  /** The only parts of that which the holder works on. */
  only: z.array(z.string()).readonly().optional(),
  /** How many may hold a permit at once. A lock has no limit of its own. */
  limit: z.int().positive().optional(),
  /** This is false while the controller is still contending for the lock. */
  holds: z.boolean(),
});
/** A controller's request for a lock, which it keeps as a file in the lock's folder. */
export type LockClaim = z.infer<typeof claimSchema>;

export interface FoundLockClaim {
  file: string;
  claim: LockClaim | undefined;
  liveness: Liveness;
}

export async function createLockClaim(folder: string, runId: string): Promise<LockClaim> {
  await mkdir(folder, { recursive: true });
  return { runId, ...identifyThisProcess(), ...(await locateThisProcess(folder)), since: Date.now(), holds: false };
}

/** Names the file of a new claim, which has a heartbeat from when it is written until it is released. */
export function openClaimFile(folder: string) {
  const file = join(folder, `lock-${randomUUID()}.json`);
  const stopHeartbeat = startHeartbeat(file);
  function release(): Promise<void> {
    stopHeartbeat();
    return rm(file, { force: true });
  }
  return { file, release };
}

/** Writes a claim atomically. */
export async function writeLockClaim(file: string, claim: LockClaim): Promise<void> {
  await writeFile(`${file}.new`, `${JSON.stringify(claim)}\n`);
  await rename(`${file}.new`, file);
}

export async function readLockClaims(folder: string, except?: string): Promise<FoundLockClaim[]> {
  const names = (await ignoreMissingFile(readdir(folder))) ?? [];
  const found: FoundLockClaim[] = [];
  for (const file of names.filter((name) => CLAIM_FILE.test(name)).map((name) => join(folder, name))) {
    const text = file === except ? undefined : await ignoreMissingFile(readFile(file, "utf8"));
    if (text === undefined) continue;
    // Only a power cut leaves a claim unreadable.
    const claim = parseJsonAs(claimSchema, text);
    found.push({ file, claim, liveness: claim ? await assessClaimant(claim, file) : "void" });
  }
  return found;
}

async function assessClaimant(claim: LockClaim, file: string): Promise<Liveness> {
  const here = processTable.readNamespace() === undefined ? undefined : await locateThisProcess(dirname(file));
  return assessLiveness(claim, here, {
    isRunning: () => isProcessRunning(claim),
    hasHeartbeat: () => hasHeartbeat(file),
  });
}

async function locateThisProcess(folder: string): Promise<ProcessLocation> {
  const { dev, ino } = await stat(folder, { bigint: true });
  const machineId = processTable.readMachineId();
  return {
    host: hostname(),
    // A machine's id is confidential, so only a hash is stored.
    machine: machineId && shortHash(`landfall ${machineId}`),
    boot: processTable.readBootId(),
    namespace: processTable.readNamespace(),
    folder: `${dev}:${ino}`,
  };
}
