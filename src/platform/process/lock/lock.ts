import { randomInt } from "node:crypto";
import { rm } from "node:fs/promises";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LandfallError, quoteForShell } from "../../../lib/index.ts";
import { nameGitMarker } from "../child-environment.ts";
import { pollUntil } from "../clock.ts";
import { readBeat } from "../heartbeat.ts";
import type { ProcessEntry } from "../table/model.ts";
import { isProcessRunning, processTable, signalProcess } from "../table/processes.ts";
import { describeRunTree, endProcessTree } from "../tree.ts";
import {
  createLockClaim,
  type FoundLockClaim,
  type LockClaim,
  openClaimFile,
  readLockClaims,
  writeLockClaim,
} from "./claims.ts";

// Each controller writes a claim of its own, and then reads the other claims. Of any two controllers at least one sees
// the other, so at most one finds itself alone. No claim is ever overwritten, so a takeover involves no race.

const MAX_TIES = 50;
const MAX_BACKOFF_MS = 100;
const POLL_MS = 50;
const STOP_WAIT_MS = 120_000;
const GIT_WAIT_MS = 60_000;
const BACKGROUND_GIT = /^(gc|maintenance)$|--daemon$/;

export type Lock = { release(): Promise<void> };

/** Two new plans were given the same name, and the other plan took the lock first. */
export class PlanNameTakenError extends LandfallError {
  constructor() {
    super("environment", "Another plan has just taken the same name.", "Run the same command again.");
  }
}

export const isHeldForOtherPurpose = (holder: LockClaim | undefined, purpose: string | undefined): boolean =>
  holder?.purpose !== undefined && purpose !== undefined && holder.purpose !== purpose;

/** Takes a lock, and first ends whatever its dead holders left running. */
export async function acquireLock(
  folder: string,
  runId: string,
  purpose?: string,
  only?: readonly string[],
): Promise<Lock> {
  const { file, release } = openClaimFile(folder);
  try {
    const own = { ...(await createLockClaim(folder, runId)), purpose, only };
    const predecessors = await contendForLock(folder, file, own);
    for (const { file, claim, liveness } of predecessors) {
      if (claim && liveness === "dead") await cleanUpDeadRun(claim.runId, claim.started);
      // The claim is removed last, so that if this process is killed, the next one still learns of the dead run.
      await rm(file, { force: true });
    }
  } catch (error) {
    await release();
    throw error;
  }
  return { release };
}

/** Finds the run on this machine that holds a lock. A hidden holder cannot be signalled from here. */
export async function findLockHolder(folder: string): Promise<(LockClaim & { isHidden: boolean }) | undefined> {
  const found = (await readLockClaims(folder)).find(isHolder);
  return found?.claim && { ...found.claim, isHidden: found.liveness === "hidden" };
}

/** Finds the claim that a killed run left behind: what it was for, and that run's last sign of life. */
export async function findAbandonedClaim(folder: string) {
  const found = (await readLockClaims(folder)).find(({ liveness }) => liveness === "dead" || liveness === "void");
  // A run that ended while its claim was being read has removed the file.
  const lastSeen = found && readBeat(found.file);
  return lastSeen === undefined ? undefined : { purpose: found?.claim?.purpose, lastSeen };
}

/** Wins the lock and returns the stale claims, or throws. */
async function contendForLock(folder: string, file: string, claim: LockClaim): Promise<FoundLockClaim[]> {
  for (let ties = 0; ; ties++) {
    await writeLockClaim(file, claim);
    const others = await readLockClaims(folder, file);
    const remote = others.find((other) => other.liveness === "elsewhere");
    if (remote?.claim) throw explainHeldElsewhere(remote.claim, remote.file);

    const rival = (others.find(isHolder) ?? others.find(isAlive))?.claim;
    if (!rival) {
      await writeLockClaim(file, { ...claim, holds: true });
      return others;
    }
    if (rival.holds || ties === MAX_TIES) {
      throw isHeldForOtherPurpose(rival, claim.purpose) ? new PlanNameTakenError() : explainHeldHere(rival);
    }
    await rm(file);
    await sleep(randomInt(MAX_BACKOFF_MS));
  }
}

function isAlive({ liveness }: FoundLockClaim): boolean {
  return liveness === "live" || liveness === "hidden";
}

function isHolder(found: FoundLockClaim): boolean {
  return isAlive(found) && found.claim?.holds === true;
}

function explainHeldHere({ pid }: LockClaim): LandfallError {
  const hint = "Follow it with `landfall status`, or end it with `landfall stop`.";
  return new LandfallError("environment", `Another run holds this plan (pid ${pid}).`, hint);
}

function explainHeldElsewhere({ pid, host }: LockClaim, file: string): LandfallError {
  const hint = `Stop it there. If it is no longer running, remove its lock: rm ${quoteForShell(file)}`;
  return new LandfallError("environment", `A run on ${host} holds this plan (pid ${pid}).`, hint);
}

/** Ends a dead run's commands, and waits for its git processes, since a killed git can leave the repository locked. */
async function cleanUpDeadRun(runId: string, since: number): Promise<void> {
  await endProcessTree(describeRunTree(runId, since));

  const mark = `${nameGitMarker(runId)}=1`;
  const gits = (await processTable.list()).filter(
    (entry) => entry.started >= since && entry.environment().includes(mark) && isGitCall(entry),
  );
  await pollUntil(() => !gits.some(isProcessRunning), GIT_WAIT_MS);
  const stuck = gits.find(isProcessRunning);
  if (!stuck) return;
  const cause = `A git command of an interrupted run is still working (pid ${stuck.pid}).`;
  const hint = `Let it finish, or end it with \`kill ${stuck.pid}\`, then run the same command again.`;
  throw new LandfallError("environment", cause, hint);
}

/** The marker also reaches what git leaves running for later: gpg-agent, an ssh connection, its own daemons. */
function isGitCall(entry: ProcessEntry): boolean {
  const [first = "", second = ""] = entry.argv();
  // A wrapper script comes second, after its interpreter.
  const isGit = basename(first) === "git" || basename(second) === "git";
  // Landfall starts git as the leader of a group, or through a shell that is one.
  const isOurs = entry.group === entry.pid || entry.group === entry.parent;
  return isGit && isOurs && !BACKGROUND_GIT.test(second);
}

/** Waits until a detached run has ended, or holds one of the locks and can thus be stopped. Returns whether it does. */
export async function waitUntilHoldingLock(pid: number, folders: string[]): Promise<boolean> {
  for (; processTable.find(pid); await sleep(POLL_MS)) {
    if ((await Promise.all(folders.map(findLockHolder))).some((holder) => holder?.pid === pid)) return true;
  }
  return false;
}

/** Interrupts the run that holds a lock, as Ctrl-C would, and waits until it is gone. Returns its pid. */
export async function stopLockHolder(folder: string): Promise<number | undefined> {
  const holder = await findLockHolder(folder);
  if (!holder) return undefined;
  if (holder.isHidden) {
    const cause = "The run cannot be stopped from here, because a sandbox or a container is in between.";
    const hint = "Run `landfall stop` where the run was started, or in a terminal outside the sandbox.";
    throw new LandfallError("environment", cause, hint);
  }
  signalProcess(holder, "SIGINT", "SIGCONT");
  if (await pollUntil(() => !isProcessRunning(holder), STOP_WAIT_MS)) return holder.pid;
  const hint = `Give it longer, or end it with \`kill -9 ${holder.pid}\`. The next run continues its work.`;
  throw new LandfallError("environment", `The run (pid ${holder.pid}) was asked to stop and is still going.`, hint);
}
