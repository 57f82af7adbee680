import { createAgent } from "../adapters/agents/index.ts";
import { execGit } from "../platform/git/index.ts";
import { startSupervisor } from "../platform/process/index.ts";
import { Journal } from "../run/index.ts";
import type { System } from "../store/index.ts";
import type { Invocation } from "./invocation.ts";
import { LiveView } from "./live-view.ts";
import type { Terminal } from "./terminal.ts";
import { renderEvent } from "./views/live.ts";

/** Connects the commands to this machine. */
export function createSystem(invocation: Invocation, terminal: Terminal, signal: AbortSignal): System {
  const { cwd, env, isLong } = invocation;
  return {
    cwd,
    env,
    execGit,
    startSupervisor: (runId) => startSupervisor(runId, env),
    createAgent: async (choice, run) => createAgent(choice, { run, env }),
    now: () => new Date(),
    signal,
    ...(isLong ? createReporter(invocation, terminal, signal) : { report: ({ text }) => terminal.warn(text) }),
  };
}

/** Prints a run's events in the form that was asked for, and keeps them in the plan's journal. */
function createReporter(invocation: Invocation, terminal: Terminal, signal: AbortSignal) {
  const { cwd, isWatched, printsJson, printsJsonLines } = invocation;
  const journal = new Journal();
  /** In a queue each plan has a journal of its own, by the plan's path. */
  const journals = new Map<string, Journal>();
  function findJournal(plan: string): Journal {
    const found = journals.get(plan) ?? new Journal();
    journals.set(plan, found);
    return found;
  }
  const liveView = isWatched && !printsJson ? new LiveView(terminal, cwd, signal) : undefined;
  return {
    report(event) {
      const entry = { at: new Date().toISOString(), ...event };
      const own = event.plan === undefined ? journal : findJournal(event.plan);
      // Every plan of a queue waits for the limit that one has met.
      const isLimit = event.plan !== undefined && event.until !== undefined;
      for (const each of isLimit ? journals.values() : [own]) each.add(entry);
      if (printsJsonLines) terminal.printJsonLine({ type: "event", ...entry });
      else if (liveView?.isShown) liveView.report(entry);
      else if (entry.kind !== "over") terminal[printsJson ? "warn" : "print"](renderEvent(entry).text);
    },
    follow(snapshot, store) {
      for (const each of [journal, findJournal(store.location.path)]) each.keepIn(store.location.home);
      liveView?.follow(snapshot, store);
    },
  } satisfies Partial<System>;
}
