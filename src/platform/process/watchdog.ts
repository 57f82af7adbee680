import { type ChildProcess, spawn } from "node:child_process";
import { createRequire } from "node:module";
import { Socket } from "node:net";
import type { Environment } from "../os/index.ts";
import type { ProcessId } from "./table/model.ts";

const DISMISSED = "dismissed";

/** This script keeps the last line that it reads. It starts Node only when the controller's death closes its pipe. */
const WAIT_FOR_CONTROLLER = `
trap '' HUP INT TERM
known=
while read -r line; do known=$line; done
[ "$known" = ${DISMISSED} ] || exec "$@" $known`;

export interface RunWatchdog {
  /** Starts the watchdog if none is running, and tells it the processes that a marker alone might not find. */
  report(known: readonly ProcessId[]): void;
  dismiss(): Promise<void>;
}

/** Creates the controller's end of the watchdog, which ends a run's processes if the controller dies. */
export function createRunWatchdog(runId: string, since: number, env: Environment): RunWatchdog {
  let watchdog: ChildProcess | undefined;
  let reported: string | undefined;

  function start(): ChildProcess {
    const program = [process.execPath, createRequire(import.meta.url).resolve("#watchdog"), runId, String(since)];
    const child = spawn("/bin/sh", ["-c", WAIT_FOR_CONTROLLER, "landfall-watchdog", ...program], {
      cwd: "/",
      detached: true,
      env: { ...env, NODE_OPTIONS: undefined },
      stdio: ["pipe", "ignore", "ignore"],
    });
    // The next report replaces a watchdog that was lost.
    const forget = () => {
      if (watchdog === child) watchdog = undefined;
    };
    child.on("error", forget).on("exit", forget).unref();
    if (child.stdin instanceof Socket) child.stdin.on("error", forget).unref();
    return child;
  }

  return {
    report(known) {
      const line = `${known.map(({ pid, started }) => `${pid}:${started}`).join(" ")}\n`;
      if (watchdog && line === reported) return;
      watchdog ??= start();
      watchdog.stdin?.write(line);
      reported = line;
    },
    async dismiss() {
      const child = watchdog;
      if (!child) return;
      await new Promise((resolve) => {
        child.on("exit", resolve).on("error", resolve).ref();
        child.stdin?.end(`${DISMISSED}\n`);
      });
    },
  };
}
