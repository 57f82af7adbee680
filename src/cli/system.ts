import type { Journal } from "../engine/journal.ts";
import type { System } from "../engine/session.ts";
import { execGit } from "../git/exec.ts";
import { startSupervisor } from "../process/supervisor.ts";
import { showEvent } from "../ui/events.ts";
import { warn } from "./terminal.ts";

export function realSystem(signal: AbortSignal): System {
  // Loaded by the first event, so that a command without any starts quickly.
  let journal: Promise<Journal> | undefined;
  const inJournal = (write: (journal: Journal) => void) => {
    journal ??= import("../engine/journal.ts").then(({ Journal }) => new Journal());
    void journal.then(write);
  };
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
      const at = new Date().toISOString();
      inJournal((opened) => opened.add({ at, ...event }));
    },
    follow: (_, { location }) => inJournal((opened) => opened.keepIn(location.home)),
  };
}
