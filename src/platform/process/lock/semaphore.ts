import { rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { hasRecentBeat } from "../heartbeat.ts";
import { describeRunTree, endProcessTree } from "../tree.ts";
import {
  createLockClaim,
  type FoundLockClaim,
  type LockClaim,
  openClaimFile,
  readLockClaims,
  writeLockClaim,
} from "./claims.ts";
import type { Lock } from "./lock.ts";

// As with a lock, a process first writes that it holds a permit, and then reads the other claims. Of any holders too
// many, the last to write sees all of the others, and steps back.

const POLL_MS = 200;

interface PermitRequest {
  runId: string;
  /** How many may hold a permit at once. Where holders differ, the lowest limit applies. */
  limit: number;
  signal: AbortSignal;
  /** Called at each look that finds the request blocked, with the claims that are in its way. */
  onWait?(blockers: LockClaim[]): void;
}

type Claimed = { file: string; claim: LockClaim };

/** Waits for one of a folder's permits. They are given out in the order of the requests, across processes. */
export async function acquirePermit(folder: string, { runId, limit, signal, onWait }: PermitRequest): Promise<Lock> {
  const claim = { ...(await createLockClaim(folder, runId)), limit };
  const { file, release } = openClaimFile(folder);
  const findBlockers = async () => listBlockers({ file, claim }, await readRivals(folder, file));

  try {
    for (;;) {
      await writeLockClaim(file, { ...claim, holds: true });
      let blockers = await findBlockers();
      if (blockers.length === 0) return { release };
      await writeLockClaim(file, claim);
      while (blockers.length > 0) {
        onWait?.(blockers);
        await sleep(POLL_MS, undefined, { signal });
        blockers = await findBlockers();
      }
    }
  } catch (error) {
    await release();
    throw error;
  }
}

/** A request waits for those that were made before it, and then for the holders to be few enough. */
function listBlockers(own: Claimed, rivals: Claimed[]): LockClaim[] {
  const isEarlier = ({ file, claim }: Claimed) => (claim.since - own.claim.since || (file < own.file ? -1 : 1)) < 0;
  const holders = rivals.map(({ claim }) => claim).filter(({ holds }) => holds);
  const limit = Math.min(...[own.claim, ...holders].map(({ limit = 1 }) => limit));
  if (holders.length >= limit) return holders;
  return rivals.filter((rival) => !rival.claim.holds && isEarlier(rival)).map(({ claim }) => claim);
}

/** Reads the claims that count. That of a dead process is removed, once all that the process started has ended. */
async function readRivals(folder: string, own: string): Promise<Claimed[]> {
  const rivals: Claimed[] = [];
  for (const found of await readLockClaims(folder, own)) {
    const { file, claim, liveness } = found;
    if (claim && liveness === "dead") await endProcessTree(describeRunTree(claim.runId, claim.started));
    if (liveness === "dead" || liveness === "void") await rm(file, { force: true });
    else if (claim && isActive(found)) rivals.push({ file, claim });
  }
  return rivals;
}

/** A paused process keeps its permit, since its children go on. It does not keep its place in the queue. */
const isActive = ({ file, claim, liveness }: FoundLockClaim) =>
  (claim?.holds && liveness !== "elsewhere") || hasRecentBeat(file);
