import { join } from "node:path";
import { LandfallError } from "../../../lib/index.ts";
import { findProgram, withTempFolder } from "../../../platform/files/index.ts";
import { type Machine, PROBE_TIMEOUT_MS, probeProgram } from "../../../platform/process/index.ts";
import type { AgentProgram } from "../agent.ts";
import { createTranscript, readLastOutput } from "../transcript/files.ts";
import { AgentStartError, endAsNotStarted, endAsUnavailable, interpretAbnormalExit } from "../turn/endings.ts";
import { type Interaction, runInteractively } from "./interact.ts";

/** The hint for a program that the user has named in the config. */
export const CUSTOM_PROGRAM_HINT = "Install it, or correct `agent` in landfall.yaml.";
const VERSION = /\d+\.\d+\.\d+/;

/** Throws unless the program exists. The program is not run, since an unknown one may do anything. */
export async function requireProgram({ env }: Machine, program: AgentProgram, cwd: string): Promise<void> {
  const [file = ""] = program.argv;
  if (findProgram(file, env, cwd)) return;
  throw new AgentStartError(program, endAsNotStarted(program, `${file} was not found, or is not executable`));
}

/** Throws if the program is too old. A program that prints no version, as a wrapper may not, is let through. */
export async function requireVersion(machine: Machine, program: AgentProgram): Promise<void> {
  const { name, argv, oldestVersion, installHint } = program;
  if (!oldestVersion) return;
  const { stdout } = await probeProgram(machine, [...argv.slice(0, 1), "--version"]);
  const [version] = VERSION.exec(stdout) ?? [];
  if (!version || version.localeCompare(oldestVersion, "en", { numeric: true }) >= 0) return;
  const cause = `${name} is version ${version}, and Landfall needs ${oldestVersion} or later.`;
  throw new LandfallError("environment", cause, installHint);
}

interface Query<T> {
  args: string[];
  signal: AbortSignal;
  /** Returns undefined if the program gave no usable answer. */
  ask: Interaction<T | undefined>;
}

/** Starts an agent's program in an empty folder, only to ask about its settings. No model is involved. */
export function queryProgram<T>(machine: Machine, program: AgentProgram, { args, signal, ask }: Query<T>): Promise<T> {
  return withTempFolder(machine.env, async (cwd) => {
    const transcript = await createTranscript(join(cwd, "query"));
    const command = { argv: [...program.argv, ...args], cwd, ...transcript, timeoutMs: PROBE_TIMEOUT_MS, signal };
    const result = await runInteractively(machine.run, command, ask);
    if ("answer" in result && result.answer !== undefined) return result.answer;
    if ("error" in result && result.error instanceof LandfallError) throw result.error;

    const stderr = await readLastOutput(transcript.stderr);
    const abnormalEnding = result.exit && interpretAbnormalExit(program, result.exit);
    const unanswered = endAsUnavailable(`${program.name} did not report its settings`, program.installHint, stderr);
    throw new AgentStartError(program, abnormalEnding ?? unanswered);
  });
}
