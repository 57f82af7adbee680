import type { System } from "../engine/session.ts";
import { execGit } from "../git/exec.ts";
import { startSupervisor } from "../process/supervisor.ts";
import { showEvent } from "../ui/events.ts";
import { warn } from "./terminal.ts";

export function realSystem(signal: AbortSignal): System {
  return {
    cwd: process.cwd(),
    env: process.env,
    execGit,
    startSupervisor,
    createAgent: async (choice, run) => (await import("../agents/index.ts")).createAgent(choice, run),
    now: () => new Date(),
    signal,
    report(event) {
      if (event.kind !== "over") warn(showEvent(event, new Date()));
    },
  };
}
