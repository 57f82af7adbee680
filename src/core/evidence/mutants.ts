import { hasBuildFailed, haveAllPassed, isAssertionFailure, listTestFailures } from "./failures.ts";
import type { TestCase } from "./model.ts";
import type { TestGroup } from "./red.ts";
import { hasHung, type TestRun } from "./test-run.ts";

/** A hang is told from a busy machine by a limit of this many times the tests' usual time, plus the slack. */
const HANG = { factor: 3, slackMs: 10_000 };
/** On a hollow, tests that wait for something each run into their runner's own time limit. */
const HOLLOW_SLACK_MS = 60_000;
/** Each mutant that is asked for adds this many times the tests' usual time to the budget, plus the slack. */
const SHARE = { factor: 2, slackMs: 5000, mostMs: 60_000 };

export const limitHollowTime = (usualMs: number): number => HANG.factor * usualMs + HOLLOW_SLACK_MS;

/** `usualMs` is how long the chosen tests take on the task's own code. */
export function limitMutantTime(usualMs: number, count: number): { timeoutMs: number; budgetMs: number } {
  return {
    timeoutMs: HANG.factor * usualMs + HANG.slackMs,
    budgetMs: count * Math.min(SHARE.factor * usualMs + SHARE.slackMs, SHARE.mostMs),
  };
}

/** "void" is a mutant that did not compile or load, which says nothing about the tests. */
type MutantFate = "caught" | "survived" | "void";

export function judgeMutant({ passing, findIn }: TestGroup, run: TestRun): MutantFate {
  if (run.failedCommands.some(hasHung)) return "caught";
  if (hasBuildFailed(run)) return "void";
  const seen = findIn(run);
  if (listTestFailures(seen, passing).length > 0) return "caught";
  return haveAllPassed(seen, passing) ? "survived" : "void";
}

/** A test that checks nothing can still catch a mutant, by hanging or by an error, but never in this way. */
export const isCaughtByAssertion = ({ passing, findIn }: TestGroup, run: TestRun): boolean =>
  !hasBuildFailed(run) && listTestFailures(findIn(run), passing).some(isAssertionFailure);

/** Leaves out the tests that do not pass in `control`, since they would seem to catch every mutant. */
export function keepPassing({ findIn }: Pick<TestGroup, "findIn">, control: TestRun): TestGroup {
  const isPassed = ({ state }: TestCase) => state === "passed";
  const others = new Set(control.cases.filter((test) => !isPassed(test)).map(({ id }) => id));
  return {
    passing: findIn(control).filter(isPassed),
    findIn: (run) => findIn(run).filter(({ id }) => !others.has(id)),
  };
}
