import type { ReportedTest } from "./reported-test.ts";

/** Cargo prints this line before each test program. */
const TARGET = /^ +(?:Running (?:unittests )?(.+) \(.+\)|Doc-tests (\S+))$/m;
const START = /^running \d+ tests?$/m;
const RESULT = /^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. (.*)$/gm;
const SUMMARY = /^test result: /m;
const FAILURE_LIST = /^failures:\n((?: {4}.+\n)+)\ntest result: /m;
const CAPTURED_OUTPUT = /^---- (.+) stdout ----\n([\s\S]*?)(?=^---- |^failures:|^successes:)/gm;
/** An edit above a doctest changes its line. */
const DOCTEST = /^(.+\.(?:rs|md)) - (.*?) ?\(line \d+\)$/;

export const isLibtestReport = (text: string): boolean => START.test(text);

/** Reads what `cargo test` prints. A test's file is the root of its crate, if standard error is in the text too. */
export function readLibtestReport(text: string): ReportedTest[] {
  const [first = "", ...parts] = `${text}\n`.split(TARGET);
  const [, ...unnamed] = first.split(START);
  const tests = unnamed.flatMap((output) => readProgram(output, undefined));
  for (let at = 0; at < parts.length; at += 3) tests.push(...readProgram(parts[at + 2] ?? "", parts[at]));
  return tests;
}

function readProgram(output: string, file: string | undefined): ReportedTest[] {
  const [, list] = FAILURE_LIST.exec(output) ?? [];
  const failed = list?.split("\n").map((line) => line.trim());
  const messages = new Map([...output.matchAll(CAPTURED_OUTPUT)].map(([, name, message]) => [name, message]));
  const hasEnded = SUMMARY.test(output);
  // What a failed test printed may look like results.
  const results = output.replace(CAPTURED_OUTPUT, "").matchAll(RESULT);
  const tests = [...results].map(([, name = "", result = ""]): ReportedTest => {
    // With --nocapture, a test's own output stands where its result would.
    const hasFailed = hasEnded ? failed?.includes(name) : result !== "ok";
    const state = result.startsWith("ignored") ? "skipped" : hasFailed ? "failed" : "passed";
    const [, source = file, item] = DOCTEST.exec(name) ?? [];
    const title = item === undefined ? name : `${item} (doctest)`;
    return { file: source, suites: [], name: title, state, message: messages.get(name) };
  });
  const hasCrashed = START.test(output) && !hasEnded;
  return hasCrashed ? [...tests, { file, suites: [], state: "failed", message: output.slice(-400) }] : tests;
}
