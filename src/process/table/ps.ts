import { execFileSync, spawnSync } from "node:child_process";
import type { ProcessEntry, ProcessTable } from "./model.ts";

const COLUMNS = ["pid", "ppid", "pgid", "stat", "lstart", "command"].flatMap((column) => ["-o", `${column}=`]);
const ROW = /^ *(\d+) +(\d+) +(\d+) +(\S+) +\w{3} (\w{3} +\d+) ([\d:]{8}) (\d{4}) +(.*)$/s;

/** The processes as ps shows them, for macOS. The flag is the one that makes this ps print environments. */
export function psTable(environmentFlag: string): ProcessTable {
  function query(...selection: string[]): ProcessEntry[] {
    // Its exit code is not read: ps fails when no process matches.
    const { stdout, error } = spawnSync("/bin/ps", [...selection, "-ww", ...COLUMNS, environmentFlag], {
      encoding: "utf8",
      env: { LC_ALL: "C", TZ: "UTC" },
      maxBuffer: Number.POSITIVE_INFINITY,
    });
    if (error) throw error;
    return stdout.split("\n").flatMap(parseRow);
  }
  return {
    list: () => query("-A"),
    find: (pid) => query("-p", String(pid))[0],
    bootId: () => execFileSync("/usr/sbin/sysctl", ["-n", "kern.bootsessionuuid"], { encoding: "utf8" }).trim(),
  };
}

function parseRow(row: string): ProcessEntry[] {
  const match = ROW.exec(row);
  if (!match) return [];
  const [, pid, parent, group, state = "", day, time, year, text = ""] = match;
  // ps runs the arguments and the environment together, and shows no session ids.
  const words = () => text.split(" ");
  return [
    {
      pid: Number(pid),
      started: Date.parse(`${day} ${year} ${time} UTC`),
      parent: Number(parent),
      group: Number(group),
      session: Number(group),
      zombie: state.startsWith("Z"),
      argv: words,
      environment: words,
    },
  ];
}
