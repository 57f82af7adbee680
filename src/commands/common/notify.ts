import { join } from "node:path";
import { LandfallError, toOneLine, toShellArgv, truncate, UnsavedWorkError } from "../../lib/index.ts";
import { loadSecrets, type Session } from "../../store/index.ts";

const NOTIFY_TIMEOUT_MS = 30_000;
const MAX_MESSAGE_LENGTH = 2000;

export type NotifyEvent = "done" | "needs-person" | "failed" | "interrupted";

export function describeFailure(error: unknown, isInterrupted: boolean): [NotifyEvent, string] {
  const isSaved = isInterrupted && !(error instanceof UnsavedWorkError);
  if (isSaved) return ["interrupted", "The run was interrupted, with its work saved."];
  const needsPerson = error instanceof LandfallError && error.kind === "person";
  return [needsPerson ? "needs-person" : "failed", error instanceof Error ? error.message : `${error}`];
}

/** The message is passed in the environment, so that the shell never reads it as part of the command. */
export async function runNotifyCommand(session: Session, event: NotifyEvent, message: string): Promise<void> {
  const { config, run, repo, location, system } = session;
  if (!config.notify) return;
  const log = join(location.home, "notify.log");
  const env = {
    LANDFALL_EVENT: event,
    LANDFALL_PLAN: location.path,
    LANDFALL_MESSAGE: truncate(toOneLine(await (await loadSecrets(session)).mask(message)), MAX_MESSAGE_LENGTH),
  };
  const argv = toShellArgv(config.notify);
  const exit = await run({
    argv,
    cwd: join(repo.root, config.folder),
    env,
    stdout: log,
    stderr: log,
    timeoutMs: NOTIFY_TIMEOUT_MS,
  });
  if (exit.kind !== "exited" || exit.code !== 0) {
    system.report({ kind: "notice", text: `The notify command failed. See ${log}.` });
  }
}
