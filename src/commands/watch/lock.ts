import { acquireLock, findAbandonedClaim } from "../../platform/process/index.ts";
import { locateWatchLock, type Session } from "../../store/index.ts";
import { forgetFailure, noteFailure } from "../common/failure-note.ts";

/** Holds the watch's lock. If `work` fails or is killed, `status` says so until the next watch gets this far. */
export async function withWatchLock<T>(session: Session, work: () => Promise<T>): Promise<T> {
  const { repo, location, runId } = session;
  const lock = await acquireLock(locateWatchLock(repo, location.name), runId);
  try {
    forgetFailure(session);
    return await work();
  } catch (error) {
    await noteFailure(session, error, "watch");
    throw error;
  } finally {
    await lock.release();
  }
}

/** Once the pull request has ended, no watch needs starting again. */
export async function forgetLastWatch(session: Session): Promise<void> {
  forgetFailure(session);
  // Taking the lock removes the claim of a watch that was killed.
  const wasKilled = await findAbandonedClaim(locateWatchLock(session.repo, session.location.name));
  if (wasKilled) await withWatchLock(session, async () => {});
}
