import { existsSync } from "node:fs";
import type { SandboxSettings } from "../../config/index.ts";
import { LandfallError, toOneLine } from "../../lib/index.ts";
import { findProgram, locateDocs } from "../../platform/files/index.ts";
import { isMacOS } from "../../platform/os/index.ts";
import { type Machine, probeProgram, type RunCommand } from "../../platform/process/index.ts";
import type { SandboxAccess, SandboxRule } from "./policy.ts";

interface Sandbox {
  name: "bubblewrap" | "Seatbelt";
  /** Builds the arguments that go before a command to hold it to the rules. */
  buildPrefix(rules: readonly SandboxRule[]): string[];
}

interface NoSandbox {
  name: undefined;
  why: string;
  remedy: string;
}

const MAX_DETAIL_LENGTH = 300;
const SSH_INCLUDES = "/etc/ssh/ssh_config.d";

/** Many tools find the user's temporary and cache folders under /private/var/folders without asking TMPDIR. */
const SEATBELT_PROFILE = `(version 1)
(allow default)
(deny file-write*)
(allow file-write* (subpath "/dev") (subpath "/private/var/folders"))`;

const SEATBELT_CLAUSES: Record<SandboxAccess, string[]> = {
  write: ["allow file-read-data file-write*"],
  read: ["allow file-read-data", "deny file-write*"],
  none: ["deny file-read-data file-write*"],
};

const explainAbsence = (why: string, remedy: string): NoSandbox => ({ name: undefined, why, remedy });

/** The machine is tried once for each run, so that what the preview says holds for every command. */
const trials = new WeakMap<RunCommand, Promise<Sandbox | NoSandbox>>();

/** Finds the sandbox that commands get here, or why they get none. Throws if a required sandbox is missing. */
export async function findSandbox(machine: Machine, settings: SandboxSettings): Promise<Sandbox | NoSandbox> {
  if (!settings) return explainAbsence("landfall.yaml turns it off", "To turn it on, remove `sandbox: false`.");
  if (isMacOS && !settings.required) {
    return explainAbsence("on macOS it is off by default", "To turn it on, add to landfall.yaml: sandbox: true");
  }
  const trial = trials.get(machine.run) ?? (isMacOS ? trySeatbelt(machine) : tryBubblewrap(machine));
  trials.set(machine.run, trial);
  const sandbox = await trial;
  if (sandbox.name || !settings.required) return sandbox;
  throw new LandfallError("environment", `landfall.yaml requires a sandbox, but ${sandbox.why}.`, sandbox.remedy);
}

async function tryBubblewrap(machine: Machine): Promise<Sandbox | NoSandbox> {
  const program = findProgram("bwrap", machine.env);
  if (!program) return explainAbsence("bubblewrap is not installed", "Install your system's bubblewrap package.");
  const sandbox: Sandbox = { name: "bubblewrap", buildPrefix: (rules) => [program, ...buildBubblewrapOptions(rules)] };
  const remedy = `It needs user namespaces, which AppArmor or a container may forbid. See ${locateDocs("troubleshooting")}.`;
  return trySandbox(machine, sandbox, remedy);
}

function trySeatbelt(machine: Machine): Promise<Sandbox | NoSandbox> {
  const sandbox: Sandbox = { name: "Seatbelt", buildPrefix: buildSeatbeltPrefix };
  return trySandbox(machine, sandbox, "Start Landfall from a terminal that is in no sandbox itself.");
}

/** Many systems have the program and forbid what it needs, which only a trial shows. */
async function trySandbox(machine: Machine, sandbox: Sandbox, remedy: string): Promise<Sandbox | NoSandbox> {
  const argv = [...sandbox.buildPrefix([]), "/bin/sh", "-c", ":"];
  const { passed, stdout, stderr } = await probeProgram(machine, argv, "/");
  if (passed) return sandbox;
  const detail = toOneLine((stdout + stderr).slice(-MAX_DETAIL_LENGTH)) || "it printed nothing";
  return explainAbsence(`${sandbox.name} cannot start here (${detail})`, remedy);
}

/** Describes the sandbox in one line, for a run's preview, `doctor` and a worker's log. */
export function describeSandbox(sandbox: Sandbox | NoSandbox): string {
  return sandbox.name
    ? `Setup, checks, hooks and tests run in a sandbox (${sandbox.name}), which keeps them from changing your files and reading your keys.`
    : `No sandbox, since ${sandbox.why}: setup, checks, hooks and tests run with all of your rights. ${sandbox.remedy}`;
}

/**
 * Builds the options of bwrap that apply the rules. Only the file system is changed. The command shares the machine's
 * network and process table, so it can reach local servers, and Landfall can find and end what it starts.
 */
function buildBubblewrapOptions(rules: readonly SandboxRule[]): string[] {
  const system = ["--ro-bind", "/", "/", "--dev-bind", "/dev", "/dev", "--proc", "/proc"];
  return [...system, ...buildUserOptions(), ...rules.flatMap(toMountOptions), "--"];
}

function buildUserOptions(): string[] {
  // Root keeps its other rights, since an install as root changes the owners of files.
  if (process.getuid?.() === 0) return ["--cap-drop", "CAP_SYS_ADMIN", "--cap-drop", "CAP_SYS_PTRACE"];
  // In a user namespace root's files seem to be nobody's, and ssh refuses to start if it has to include such a file.
  return existsSync(SSH_INCLUDES) ? ["--tmpfs", SSH_INCLUDES] : [];
}

function toMountOptions({ path, access, isFolder }: SandboxRule): string[] {
  if (access === "none") return isFolder ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
  return [access === "write" ? "--bind-try" : "--ro-bind-try", path, path];
}

/** Builds the call of sandbox-exec. Paths are passed as parameters, so no path is parsed as profile text. */
export function buildSeatbeltPrefix(rules: readonly SandboxRule[]): string[] {
  const clauses = rules.flatMap(({ access }, i) =>
    SEATBELT_CLAUSES[access].map((clause) => `(${clause} (subpath (param "PATH${i}")))`),
  );
  const parameters = rules.flatMap(({ path }, i) => ["-D", `PATH${i}=${path}`]);
  return ["/usr/bin/sandbox-exec", ...parameters, "-p", [SEATBELT_PROFILE, ...clauses].join("\n"), "--"];
}
