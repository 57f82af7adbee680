import { execFile, execFileSync, spawnSync } from "node:child_process";
import { promisify } from "node:util";
import { hasErrorCode, LandfallError, memoize, tryOrUndefined } from "../../../lib/index.ts";
import type { ProcessEntry, ProcessTable } from "./model.ts";

const COLUMNS = ["pid", "ppid", "pgid", "stat", "time", "lstart", "command"].flatMap((column) => ["-o", `${column}=`]);
const ROW = /^ *(\d+) +(\d+) +(\d+) +(\S+) +(?:\d+-)?([\d:.]+) +\w{3} (\w{3} +\d+) ([\d:]{8}) (\d{4}) +(.*)$/s;
const OPTIONS = { encoding: "utf8", env: { LC_ALL: "C", TZ: "UTC" }, maxBuffer: Number.POSITIVE_INFINITY } as const;
const HARDWARE_QUERY = ["-rd1", "-c", "IOPlatformExpertDevice"];
const HARDWARE_ID = /"IOPlatformUUID" = "(.+)"/;

/** Reads processes from ps, for macOS. `environmentFlag` is the flag that makes this ps print environments. */
export function createPsTable(environmentFlag: string, ps = "/bin/ps"): ProcessTable {
  const format = ["-ww", ...COLUMNS, environmentFlag];
  function find(pid: number): ProcessEntry | undefined {
    // The exit code is ignored, because ps fails when no process matches.
    const { stdout, error } = spawnSync(ps, ["-p", String(pid), ...format], OPTIONS);
    if (error) throw hasErrorCode(error, "EPERM", "EACCES") ? explainRefusedPs(ps) : error;
    return parseRows(stdout)[0];
  }
  // Each run of the tests asks for these, and they never change.
  const readFact = memoize(2, readOutput);
  let namespace: string | undefined;
  return {
    list: async () => parseRows((await promisify(execFile)(ps, ["-A", ...format], OPTIONS)).stdout),
    find,
    // Seatbelt refuses to start ps, which is setuid. Outside Seatbelt, every process sees all others.
    readNamespace: () => (namespace ??= tryOrUndefined(() => find(process.pid)) && "all"),
    readBootId: () => readFact("/usr/sbin/sysctl", "-n", "kern.bootsessionuuid"),
    readMachineId: () => tryOrUndefined(() => HARDWARE_ID.exec(readFact("/usr/sbin/ioreg", ...HARDWARE_QUERY))?.[1]),
  };
}

function readOutput(program: string, ...args: string[]): string {
  return execFileSync(program, args, { ...OPTIONS, stdio: "pipe" }).trim();
}

function explainRefusedPs(ps: string): LandfallError {
  return new LandfallError(
    "environment",
    `${ps} may not be run here, as in an agent's sandbox, so Landfall cannot keep track of the programs it starts.`,
    "Run the same command outside the sandbox, or in a terminal.",
  );
}

function parseRows(stdout: string): ProcessEntry[] {
  const rows = stdout.split("\n").map((row) => ROW.exec(row));
  return rows.filter((row) => row !== null).map(toEntry);
}

function toEntry(row: RegExpExecArray): ProcessEntry {
  const [, pid, parent, group, state = "", cpu = "", day, time, year, text = ""] = row;
  // ps runs the arguments and the environment together, and shows no session ids.
  const words = () => text.split(" ");
  return {
    pid: Number(pid),
    started: Date.parse(`${day} ${year} ${time} UTC`),
    parent: Number(parent),
    group: Number(group),
    session: Number(group),
    zombie: state.startsWith("Z"),
    cpuMs: cpu.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0) * 1000,
    hidesEnvironment: !text.includes(" PATH="),
    argv: words,
    environment: words,
  };
}
