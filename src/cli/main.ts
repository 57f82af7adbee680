#!/usr/bin/env node
// This is the entry point, and the only file of the command line that reads the arguments, environment and folder.
import { once, setMaxListeners } from "node:events";
import { requireSupportedPlatform } from "../platform/os/index.ts";
import { blameSandbox, EXIT, explainError } from "./exit.ts";
import { describeInvocation } from "./invocation.ts";
import { createProgram } from "./program.ts";
import { createSystem } from "./system.ts";
import { Terminal } from "./terminal.ts";
import { tuneV8 } from "./v8.ts";

const invocation = describeInvocation(process.argv, process.env, process.cwd());
const terminal = new Terminal(invocation);

const interruption = new AbortController();
// Every step listens, and past ten listeners Node would print a warning into the live view.
setMaxListeners(0, interruption.signal);
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    // Leaving at once is safe too: the watchdog ends the children, and the next run keeps their files.
    if (interruption.signal.aborted && signal === "SIGINT") process.exit(EXIT.interrupted);
    interruption.abort();
  });
}
// A closed terminal or pipe must not end a run halfway through a step.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

async function main(): Promise<void> {
  requireSupportedPlatform();
  if (invocation.isLong) tuneV8();
  const system = createSystem(invocation, terminal, interruption.signal);
  // Node exits with 0 once nothing can wake it, even in the middle of a command.
  const stalled = once(process, "beforeExit").then(() => Promise.reject(new Error("The command stalled.")));
  await Promise.race([createProgram(system, terminal, invocation).parseAsync(invocation.argv), stalled]);
}

function reportFailure(error: unknown): void {
  const failure = blameSandbox(error, invocation);
  const { exitCode, cause, next, isPrinted } = explainError(failure, interruption.signal.aborted, invocation.command);
  if (invocation.printsJson && exitCode !== EXIT.done) terminal.printJsonLine({ type: "error", exitCode, cause, next });
  if (!isPrinted) terminal.warn(`${cause}\n${next}`);
  process.exitCode = exitCode;
}

main()
  .catch(reportFailure)
  .finally(() => terminal.unpin());
