import { statfs } from "node:fs/promises";
import { join } from "node:path";
import { LandfallError } from "../errors.ts";
import type { Oid } from "../git/objects.ts";
import type { Repo } from "../git/repo.ts";
import type { Exit, Run } from "../process/command.ts";
import { tail } from "../process/output.ts";
import { shell } from "../process/shell.ts";
import type { Commands } from "../project/commands.ts";
import type { Config } from "../project/config.ts";
import { resolveCommands } from "../project/resolve-commands.ts";
import { safeName } from "../records/paths.ts";
import { inert } from "../text.ts";
import { copyIncluded } from "./included.ts";
import type { Lease, Pool } from "./pool.ts";
import type { TestSlots } from "./test-slots.ts";
import type { Tripwire } from "./tripwire.ts";

/** All that it takes to run the project's own commands in a worktree. */
export interface Workshop {
  repo: Repo;
  config: Config;
  /** The plan's folder under LANDFALL_HOME. */
  home: string;
  /** Undefined in a project with no test runner yet, where they are detected from each tree. */
  commands: Commands | undefined;
  /** The checkout's ignored files that every worktree gets. */
  included: readonly string[];
  pool: Pool;
  testSlots: TestSlots;
  tripwire: Tripwire;
  run: Run;
  signal: AbortSignal;
}

export interface Failure {
  /** Such as "failed with exit code 1". */
  how: string;
  exit: Exit;
  output: string;
}

const OUTPUT_BYTES = 6000;
const LEAST_FREE_BYTES = 16 * 1024 * 1024;
/** For a disk so small that it never has that much. */
const LEAST_FREE_SHARE = 0.02;

export const logFolder = (home: string, task: string | undefined): string =>
  join(home, "logs", task === undefined ? "plan" : `task-${safeName(task)}`);

let logsMade = 0;

/** A new path, without an extension, that sorts after the task's earlier ones. */
export function newLog(home: string, task: string | undefined, what: string): string {
  const time = new Date().toISOString().replace(/[-:.Z]/g, "");
  return join(logFolder(home, task), `${time}-${++logsMade}-${safeName(what)}`);
}

export const slotEnvironment = ({ number }: Lease) => ({ LANDFALL_SLOT: String(number) });

/** Runs one of the project's own programs. Undefined means that it succeeded. */
export async function runIn(
  workshop: Workshop,
  lease: Lease,
  argv: string[],
  log: string,
): Promise<Failure | undefined> {
  const { run, config, signal, tripwire } = workshop;
  const files = { stdout: `${log}.log`, stderr: `${log}.log` };
  const timeoutMs = config.test.timeout;
  const exit = await run({ argv, cwd: lease.slot.path, env: slotEnvironment(lease), ...files, timeoutMs, signal });
  await tripwire.check();
  signal.throwIfAborted();
  if (exit.kind === "exited" && exit.code === 0) return undefined;
  await requireSpace(workshop.home);
  return { how: describe(exit, timeoutMs), exit, output: inert(await tail(files.stdout, OUTPUT_BYTES)).trim() };
}

function describe(exit: Exit, timeoutMs: number): string {
  if (exit.kind === "exited") return `failed with exit code ${exit.code}`;
  if (exit.kind === "timed-out") return `did not end within ${timeoutMs / 1000} s (test.timeout)`;
  if (exit.kind === "not-started") return `could not start: ${exit.reason}`;
  return exit.kind === "signalled" ? `was ended by ${exit.signal}` : "was interrupted";
}

/** A failure on a full disk is the disk's, and no task is blamed for it. */
export async function requireSpace(folder: string): Promise<void> {
  const { bavail, blocks, bsize } = await statfs(folder);
  if (bavail >= Math.min(LEAST_FREE_BYTES / bsize, blocks * LEAST_FREE_SHARE)) return;
  const hint = "Free some space and run the same command again; nothing is lost.";
  throw new LandfallError("environment", `The disk that holds ${folder} is full.`, hint);
}

export interface Prepared {
  commands: Commands | undefined;
  setupFailure: Failure | undefined;
}

/** Brings a worktree to a commit, ready for the project's commands. */
export async function prepare(
  workshop: Workshop,
  lease: Lease,
  commit: Oid,
  task: string | undefined,
): Promise<Prepared> {
  const { slot, number } = lease;
  await slot.reset(commit);
  await copyIncluded(workshop.repo.root, slot.path, workshop.included);
  const commands = workshop.commands ?? (await resolveCommands(workshop.config, slot.path));
  const setup = commands?.setup;
  const runSetup = (command: string) => runIn(workshop, lease, shell(command), newLog(workshop.home, task, "setup"));
  return { commands, setupFailure: setup ? await slot.setUp([setup, number], () => runSetup(setup)) : undefined };
}
