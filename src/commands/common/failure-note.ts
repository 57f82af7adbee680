import { parseConfig } from "../../config/index.ts";
import { LandfallError, truncate } from "../../lib/index.ts";
import { PlanNameTakenError } from "../../platform/process/index.ts";
import {
  findPlanStore,
  loadSecrets,
  openSession,
  type PlanChoice,
  type PlanStore,
  type Project,
  removeFailureNote,
  type Session,
  writeFailureNote,
} from "../../store/index.ts";
import { findLiveRun, findLiveWatch, type LiveCommand } from "./other-runs.ts";

const MAX_CAUSE_LENGTH = 20_000;

/** Keeps the error that ends a run or a watch, for whoever was not at its terminal. */
export async function noteFailure(
  session: Omit<Session, "parentMutex">,
  error: unknown,
  command: LiveCommand = "run",
): Promise<void> {
  try {
    if (session.system.signal.aborted || error instanceof PlanNameTakenError || (await findLiveRun(session))) return;
    const watch = command === "watch" && (await findLiveWatch(session));
    if (watch && watch.runId !== session.runId) return;
    const { cause, next } = await (await loadSecrets(session)).mask({
      cause: error instanceof Error ? error.message : String(error),
      next: error instanceof LandfallError ? error.hint : `Fix that, and start the ${command} again.`,
    });
    const at = session.system.now().toISOString();
    writeFailureNote(session.repo, session.location, { command, at, cause: truncate(cause, MAX_CAUSE_LENGTH), next });
  } catch {
    // A note that cannot be written, as on a full disk, must not hide the error itself.
  }
}

/** Before the start, only a fault of the machine is a failure. A mistyped argument or a "no" is not. */
export function noteFailedStart<T>(session: Session, start: () => Promise<T>, command?: LiveCommand): Promise<T> {
  return start().catch(async (error) => {
    if (!(error instanceof LandfallError) || error.kind === "environment") await noteFailure(session, error, command);
    throw error;
  });
}

/** A plan that is found and still does not open has a config that cannot be used. */
export function openSessionOrNoteFailure(project: Project, choice: PlanChoice): Promise<Session> {
  return openSession(project, choice).catch(async (error) => {
    const store = await findPlanStore(project, choice).catch(() => undefined);
    if (store) await noteFailure({ ...project, ...store, config: parseConfig("") }, error);
    throw error;
  });
}

export const forgetFailure = ({ repo, location }: PlanStore): void => removeFailureNote(repo, location.name);
