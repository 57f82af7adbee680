import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { readAgentActivity } from "../../adapters/agents/index.ts";
import { STEPS, type StepKind } from "../../core/rules/index.ts";
import { locateLogs } from "../../execution/index.ts";

/** What an agent or one of the project's commands printed. */
export interface LogFile {
  path: string;
  began: Date;
  /** The role, duty or command that printed it, such as "implementer" or "setup". */
  what: string;
  /** An agent's standard output is "out", and its standard error "err". A command's output is "log". */
  extension: string;
  bytes: number;
}

/** This matches the names that `nameNewLog` gives. */
const LOG_NAME = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d{3})-\d+-(.+)\.(\w+)$/;

/** Lists the logs of a task, or of the whole plan, that were begun at `since` or later, oldest first. */
export async function listLogFiles(home: string, task: string | undefined, since = 0): Promise<LogFile[]> {
  const folder = locateLogs(home, task);
  const names = await readdir(folder).catch(() => []);
  const named = names.sort().flatMap((name) => {
    const [matched, year, month, day, hour, minute, second, ms, what = "", extension = ""] = LOG_NAME.exec(name) ?? [];
    const began = new Date(`${year}-${month}-${day}T${hour}:${minute}:${second}.${ms}Z`);
    return matched && began.getTime() >= since ? [{ path: join(folder, name), began, what, extension }] : [];
  });
  const sized = named.map(async (file) => {
    const stats = await stat(file.path).catch(() => undefined);
    return stats?.isFile() ? [{ ...file, bytes: stats.size }] : [];
  });
  const files = (await Promise.all(sized)).flat();
  return files.sort((a, b) => a.began.getTime() - b.began.getTime() || a.what.localeCompare(b.what));
}

/** Says what a step that began at `since` is doing now. A turn and a test run may go on side by side in one task. */
export async function readStepActivity(home: string, task: string | undefined, since: number, step?: StepKind) {
  const files = await listLogFiles(home, task, since);
  const transcript = (!step || STEPS[step].role) && files.findLast(({ extension }) => extension === "out");
  if (transcript) return readAgentActivity(transcript.path);
  const output = files.findLast(({ extension }) => extension === "log");
  return output && `running ${output.what}`;
}
