import { listIds } from "../../lib/index.ts";
import type { TestCase } from "./model.ts";

/** The result of running setup, the checks and the tests on one commit. */
export interface TestRun {
  /** A failure that no list of failing tests describes: a check, a time-out, a missing report. */
  broken: string | undefined;
  /** Whether the code was tried at all. It was not if setup failed or there was no test runner. */
  ran: boolean;
  cases: TestCase[];
  /** The end of what the failing command printed. */
  output: string;
  /** The checks that failed, and the test command if `broken` is about it. */
  failedCommands: FailedCommand[];
  /** What failed at first, and passed when the run was repeated. */
  flaky: string[];
  /** How long the checks and the tests took, without setup or any wait for a slot. */
  durationMs?: number | undefined;
  /** Whether this project's tests can be run by file. */
  canChoose: boolean;
  /** The chosen files of which no test was reported. They make the run broken. */
  unreported?: string[] | undefined;
  /** The test command passed without starting a runner that Landfall knows, so its exit code is all that there is. */
  passedUnreported?: boolean | undefined;
  /** What else made the test command fail, in a run whose failing tests would explain its exit code. */
  otherCauses?: string[] | undefined;
  /** The committed files that the test command changed, and the snapshots that it wrote. */
  written?: string[] | undefined;
}

export const ENDINGS = ["passed", "failed", "not-found", "timed-out", "watching"] as const;

export interface FailedCommand {
  /** The check's name, or undefined for the test command. */
  check?: string | undefined;
  command: string;
  /** What went wrong, as a sentence. */
  cause: string;
  /** A test command that passed is at fault if its report is missing or contradicts it. */
  ending: (typeof ENDINGS)[number];
  output: string;
  /** The check was broken on the base, so its failure does not count. */
  isSetAside?: boolean | undefined;
  lacksReport?: boolean | undefined;
  /** The reports that the command wrote where none was expected. */
  strayReports?: string[] | undefined;
}

export const hasHung = ({ ending }: FailedCommand): boolean => ending === "watching" || ending === "timed-out";

/** Whether the test command failed in a way that its report does not describe. */
export const hasCollapsed = ({ ran, failedCommands }: TestRun): boolean =>
  !ran || failedCommands.some(({ check }) => check === undefined);

export const joinCauses = (failed: FailedCommand[]): string | undefined =>
  failed.map(({ cause }) => cause).join(" ") || undefined;

/** Takes the named checks' failures out of what makes the run red, and out of its output. */
export function setChecksAside(run: TestRun, checks: readonly { name: string }[]): TestRun {
  const excused = run.failedCommands.filter(({ check }) => checks.some(({ name }) => name === check));
  if (excused.length === 0 && !run.failedCommands.some(({ isSetAside }) => isSetAside)) return run;
  return {
    ...run,
    broken: joinCauses(run.failedCommands.filter((failed) => !excused.includes(failed))),
    output: excused.reduce((rest, { output }) => rest.replace(output.trim(), ""), run.output).trim(),
    failedCommands: run.failedCommands.map((failed) => ({ ...failed, isSetAside: excused.includes(failed) })),
  };
}

export const listPassed = ({ cases }: TestRun): TestCase[] => cases.filter(({ state }) => state === "passed");

/** The files or classes that hold these tests, as far as the report names them. */
export const listOrigins = (cases: readonly TestCase[]): Set<string> =>
  new Set(cases.flatMap(({ origin }) => origin ?? []));

export function listFailures(run: TestRun, tolerated: readonly string[] = []): TestCase[] {
  const known = new Set(tolerated);
  return run.cases.filter(({ id, state }) => state === "failed" && !known.has(id));
}

export function isRed(run: TestRun, tolerated: readonly string[]): boolean {
  return run.broken !== undefined || listFailures(run, tolerated).length > 0;
}

/** Describes how the exit code contradicts the report. A run with such a contradiction never counts as a pass. */
export function describeExitMismatch(passed: boolean, cases: TestCase[]): string | undefined {
  const anyFailed = cases.some(({ state }) => state === "failed");
  if (passed && anyFailed) return "exited 0 although its report has failures";
  return !passed && !anyFailed ? "failed although its report has no failure" : undefined;
}

/** The repeated run decides the result. Whatever failed only the first time is noted as flaky. */
export function combineRepeatedRuns(first: TestRun, repeat: TestRun): TestRun {
  const passed = new Set(listIds(listPassed(repeat)));
  const tests = listIds(listFailures(first)).filter((id) => passed.has(id));
  return { ...repeat, flaky: first.broken && !repeat.broken ? [first.broken, ...tests] : tests };
}
