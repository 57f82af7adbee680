import { stripControls, truncate } from "../../../lib/index.ts";

const MAX_LINE_LENGTH = 300;
const MAX_LINES = { failures: 80, ending: 30 };
const CONTEXT = { before: 2, after: 8 };

const FAILURE = /\b(fail(s|ed|ure|ures|ing)?|fatal|panic(ked)?|traceback|not ok)\b|(error|exception)\b|[✗✕✖×]/i;
const NO_FAILURE = /\b0 (fail|error)|\b(fail\w*|errors?):? 0\b|^\s*(✓|✔|√|ok\b|PASS\b|--- PASS)/i;
/** The runner writes this when a step has failed. Only its clean-up follows. */
const END_OF_STEP = /^(##\[error\]|::error::)|^(Running after_script|Uploading artifacts for failed job)/;

/** Picks the part of a CI job's log that matters: the first failures with the lines around them, and the failing step's end. */
export function excerptLog(log: string): string {
  const all = stripControls(log.replace(/\r\n?/g, "\n"))
    .split("\n")
    .map((line) => truncate(line.trimEnd(), MAX_LINE_LENGTH))
    .filter(Boolean);
  const lines = all.slice(0, all.findLastIndex((line) => END_OF_STEP.test(line)) + 1 || undefined);
  if (lines.length <= MAX_LINES.failures + MAX_LINES.ending) return lines.join("\n");

  // GitHub starts each step with this line, and what earlier steps printed did not fail them.
  const start = Math.max(
    0,
    lines.findLastIndex((line) => line.startsWith("##[group]Run ")),
  );
  const ending = lines.length - MAX_LINES.ending;
  const kept = new Set<number>();
  for (let at = start; at < ending && kept.size < MAX_LINES.failures; at++) {
    const line = lines[at] ?? "";
    if (!FAILURE.test(line) || NO_FAILURE.test(line)) continue;
    for (let near = at - CONTEXT.before; near <= at + CONTEXT.after; near++) kept.add(near);
  }
  const isKept = (at: number) => at === start || at >= ending || kept.has(at);
  return lines.flatMap((line, at) => (isKept(at) ? line : isKept(at + 1) ? "…" : [])).join("\n");
}
