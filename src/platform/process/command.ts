import { join } from "node:path";
import type { Readable } from "node:stream";
import { readTail, withTempFolder } from "../files/index.ts";
import type { Environment } from "../os/index.ts";

/** A program to run to its end. It writes straight to files, so neither a flood nor an open pipe can hang a run. */
export interface Command {
  argv: readonly string[];
  cwd: string;
  /** These variables are added to the environment that every child inherits. */
  env?: Record<string, string>;
  /** A stream keeps standard input open, for an interactive program. */
  input?: string | Readable;
  /** The files that output is appended to. Both may be the same file. */
  stdout: string;
  stderr: string;
  /** Resolves once the output so far has been read. Trimming a file waits for this, with the program paused. */
  untilRead?: () => Promise<void>;
  /** Called every few seconds while the program prints nothing, starts nothing and hardly uses a processor. */
  onIdle?: (idle: Idleness) => void;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface Idleness {
  ms: number;
  /** Lists the command line of each of its processes. */
  listPrograms(): string[];
}

export type Exit =
  | { kind: "exited"; code: number }
  | { kind: "signalled"; signal: string }
  | { kind: "timed-out" }
  | { kind: "aborted" }
  | { kind: "not-started"; reason: string };

export const exitedCleanly = (exit: Exit): boolean => exit.kind === "exited" && exit.code === 0;

/** Resolves once the program and every process that it started are gone. */
export type RunCommand = (command: Command) => Promise<Exit>;

/** The machine that programs run on: how to start them, and the environment that they inherit. */
export interface Machine {
  run: RunCommand;
  env: Environment;
}

export const PROBE_TIMEOUT_MS = 60_000;
const MAX_PROBE_BYTES = 1024 * 1024;

/** Runs a short program, by default in an empty folder, away from any project whose settings it might load. */
export function probeProgram({ run, env }: Machine, argv: string[], cwd?: string) {
  return withTempFolder(env, async (folder) => {
    const [stdout, stderr] = [join(folder, "out"), join(folder, "err")];
    const exit = await run({ argv, cwd: cwd ?? folder, stdout, stderr, timeoutMs: PROBE_TIMEOUT_MS });
    return {
      passed: exitedCleanly(exit),
      stdout: await readTail(stdout, MAX_PROBE_BYTES),
      stderr: await readTail(stderr, MAX_PROBE_BYTES),
    };
  });
}
