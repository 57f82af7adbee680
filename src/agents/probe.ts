import { access, constants, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import type { Run } from "../process/command.ts";
import { asError, notStarted, type Program } from "./endings.ts";
import { lastWords } from "./transcript.ts";

export const PROBE_TIMEOUT_MS = 60_000;

/** Lends a folder that only this user can read. */
export async function withTemporaryFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "landfall-agent-"));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Asks a program a short question, away from any project whose settings it might load. */
export function probe(run: Run, argv: string[]): Promise<{ passed: boolean; stdout: string; stderr: string }> {
  return withTemporaryFolder(async (cwd) => {
    const [stdout, stderr] = [join(cwd, "out"), join(cwd, "err")];
    const exit = await run({ argv, cwd, input: "", stdout, stderr, timeoutMs: PROBE_TIMEOUT_MS });
    const passed = exit.kind === "exited" && exit.code === 0;
    return { passed, stdout: await lastWords(stdout), stderr: await lastWords(stderr) };
  });
}

/** Throws unless the program exists. It is not run, since an unknown program may do anything when it is. */
export async function requireProgram(program: Program, [file = ""]: string[], cwd: string): Promise<void> {
  const folders = file.includes("/") ? [cwd] : (process.env.PATH ?? "").split(delimiter);
  await Promise.any(folders.map((folder) => access(resolve(cwd, folder, file), constants.X_OK))).catch(() => {
    throw asError(notStarted(program, `${file} was not found, or is not executable`));
  });
}
