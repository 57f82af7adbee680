import { setFlagsFromString } from "node:v8";

/** V8's defaults suit a busy server. A run mostly waits, and shares the machine with the project's tests. */
export function tuneV8(): void {
  // Garbage would grow to four times the live heap, which breaks the memory limits of docs/performance.md.
  setFlagsFromString("--heap-growing-percent=50");
  // Node 20 spends a fifth of a run's own time optimising code that is barely hot. Later versions lack the flag.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=2000000");
}
