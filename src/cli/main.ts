#!/usr/bin/env node
import { EXIT, explain } from "./exit.ts";
import { program } from "./program.ts";
import { realSystem } from "./system.ts";
import { warn } from "./terminal.ts";

const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    // Leaving at once is safe too: the watchdog ends the children, and the next run keeps their files.
    if (interruption.signal.aborted && signal === "SIGINT") process.exit(EXIT.interrupted);
    interruption.abort();
  });
}
// A closed terminal or pipe must not end a run halfway through a step.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await program(realSystem(interruption.signal)).parseAsync();
} catch (error) {
  const { code, text } = explain(error, interruption.signal.aborted);
  if (text) warn(text);
  process.exitCode = code;
}
