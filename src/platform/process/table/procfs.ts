import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { hasErrorCode, toWords, tryOrUndefined } from "../../../lib/index.ts";
import type { ProcessEntry, ProcessTable } from "./model.ts";

/** Positions in /proc/<pid>/stat, counted from the field after the program's name. See proc(5). */
const FIELD = {
  state: 0,
  parent: 1,
  group: 2,
  session: 3,
  flags: 6,
  times: 11,
  threads: 17,
  started: 19,
  codeStart: 23,
};
const MS_PER_TICK = 10;
const KERNEL_THREAD_FLAG = 0x0020_0000;
const KTHREADD_PID = 2;
const MAX_LISTINGS = 5;
const MAX_EXEC_WAIT_MS = 100;

/** Linux's processes, read from /proc. */
export const procfsTable: ProcessTable = {
  list: listProcesses,
  find: findProcess,
  readBootId: () => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim(),
  readMachineId: () => tryOrUndefined(() => readFileSync("/etc/machine-id", "utf8").trim()) || undefined,
  readNamespace: () => tryOrUndefined(() => readlinkSync("/proc/self/ns/pid")) ?? "all",
};

async function listProcesses(): Promise<ProcessEntry[]> {
  const entries = new Map<number, ProcessEntry | undefined>(listKernelThreads().map((pid) => [pid, undefined]));
  // A process can fork and end between being listed and being read. Listing again finds its child.
  for (let listing = 0; listing < MAX_LISTINGS; listing++) {
    const unseen = readdirSync("/proc")
      .map(Number)
      .filter((pid) => pid > 0 && !entries.has(pid));
    if (unseen.length === 0) break;
    for (const pid of unseen) entries.set(pid, findProcess(pid));
  }
  return [...entries.values()].filter((entry) => entry !== undefined);
}

/** Most pids are the kernel's own threads, which one file names. In a container, pid 2 is an ordinary process. */
function listKernelThreads(): number[] {
  const stat = readStat(KTHREADD_PID);
  const children = stat && isKernelThread(stat) && readProcFile(KTHREADD_PID, `task/${KTHREADD_PID}/children`);
  return children ? toWords(children).map(Number) : [];
}

const isKernelThread = (stat: string[]) => (Number(stat[FIELD.flags]) & KERNEL_THREAD_FLAG) !== 0;

function findProcess(pid: number): ProcessEntry | undefined {
  const stat = readStat(pid);
  if (!stat || isKernelThread(stat)) return undefined;
  return {
    pid,
    started: Number(stat[FIELD.started]),
    parent: Number(stat[FIELD.parent]),
    group: Number(stat[FIELD.group]),
    session: Number(stat[FIELD.session]),
    zombie: isZombie(stat),
    cpuMs: stat.slice(FIELD.times, FIELD.times + 4).reduce((sum, ticks) => sum + Number(ticks) * MS_PER_TICK, 0),
    hidesEnvironment: false,
    argv: () => readWords(pid, "cmdline"),
    environment: () => readWords(pid, "environ"),
  };
}

/** A process whose first thread has ended shows as a zombie while the others still run. */
function isZombie(stat: string[]): boolean {
  return stat[FIELD.state] === "X" || (stat[FIELD.state] === "Z" && Number(stat[FIELD.threads]) <= 1);
}

function readStat(pid: number): string[] | undefined {
  const text = readProcFile(pid, "stat");
  return text ? text.slice(text.lastIndexOf(")") + 2).split(" ") : undefined;
}

function readWords(pid: number, file: string): string[] {
  let text = readProcFile(pid, file);
  // `cmdline` and `environ` read as empty in the middle of an exec, which is where a newly started daemon tends to be.
  for (let attempt = 0; text === "" && attempt < 3; attempt++) {
    waitOutExec(pid);
    text = readProcFile(pid, file);
  }
  return text ? text.split("\0") : [];
}

function waitOutExec(pid: number): void {
  for (let waitedMs = 0; waitedMs < MAX_EXEC_WAIT_MS; waitedMs++) {
    const stat = readStat(pid);
    if (!stat || isZombie(stat) || stat[FIELD.codeStart] !== "0") return;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  }
}

/** Returns undefined if the process is gone, or belongs to another user. */
function readProcFile(pid: number, file: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch (error) {
    if (hasErrorCode(error, "ENOENT", "ESRCH", "EACCES", "EPERM")) return undefined;
    throw error;
  }
}
