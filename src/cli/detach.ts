import { statSync } from "node:fs";
import { locateBackgroundLog } from "../execution/index.ts";
import { joinParagraphs, LandfallError } from "../lib/index.ts";
import { readTail } from "../platform/files/index.ts";
import { startDetached, trimOutput, waitUntilHoldingLock } from "../platform/process/index.ts";
import { formatPlanArgument, locateLock, locateWatchLock, type Session } from "../store/index.ts";
import type { CliContext } from "./subcommand.ts";
import { formatTableBlock } from "./views/format.ts";

const LOG_TAIL_BYTES = 2000;

const measureFile = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** Starts the run again in a process that outlives this one, its terminal and its shell. */
export async function detachRun(
  { terminal, invocation }: CliContext,
  session: Session,
  queue?: string[],
): Promise<void> {
  const { location, repo, system } = session;
  const log = locateBackgroundLog(location.home);
  const locate = invocation.command === "watch" ? locateWatchLock : locateLock;
  const locks = (queue ?? [location.name]).map((name) => locate(repo, name));
  // A command that named one plan of a queue would miss the others once that one is done.
  const named = queue ? "" : ` ${formatPlanArgument(session, system.cwd)}`;
  const args = invocation.args.filter((arg) => arg !== "--detach");
  const argv = [...invocation.argv.slice(0, 2), invocation.command, "--yes", "--no-detach", ...args];

  trimOutput(log);
  const sizeBefore = measureFile(log);
  const pid = startDetached(argv, log, system.env);
  if (!(await waitUntilHoldingLock(pid, locks))) {
    const output = await readTail(log, Math.min(LOG_TAIL_BYTES, measureFile(log) - sizeBefore));
    const cause = `The run ended as soon as it had gone to the background. ${log} ends:\n${output.trim()}`;
    throw new LandfallError("environment", cause, `See where it stands: landfall status${named}`);
  }

  if (invocation.printsJsonLines) return terminal.printJsonLine({ type: "detached", pid, log });
  const next = formatTableBlock("Next", [
    ["status:", `landfall status${named}`],
    ["follow:", `landfall log${named} --follow`],
    ["stop:", `landfall stop${named}`],
  ]);
  terminal.say(joinParagraphs(`Running in the background (pid ${pid}), with its output in ${log}`, next));
}
