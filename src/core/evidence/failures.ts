import { listIds } from "../../lib/index.ts";
import type { TestCase } from "./model.ts";
import { OUTSIDE_ANY_TEST } from "./reports/reported-test.ts";
import type { TestRun } from "./test-run.ts";

// Reports say why a test failed only in words, so these go by the words of common runners and runtimes.

const ASSERTION = /Assert|^assert\b|ComparisonFailure|\bexpect\(|\bexpected\b.*\b(?:got|but)\b|DID NOT RAISE/m;
const THROWN = [
  /^(?:[\w$]+[.\\:]+)*\w*(?:Error|Exception)\b/m,
  /^panic: /m,
  /Cannot read propert|Cannot destructure|is not (?:a function|a constructor|defined|iterable)/,
  /undefined (?:local variable or )?method|uninitialized constant|wrong number of arguments|\bENOENT\b/,
];
const NOT_LOADED =
  /Cannot find (?:module|package)|Failed to (?:load url|resolve import)|does not provide an export|cannot load such file|\b(?:ModuleNotFound|Import|NoClassDefFound)Error\b/;

/** Whether the test checked something and found it wrong, as opposed to being ended by an error. */
export const isAssertionFailure = ({ message = "" }: TestCase): boolean =>
  ASSERTION.test(message) || !THROWN.some((pattern) => pattern.test(message));

/**
 * Keeps the tests that themselves ran and failed, where `passing` passed on the task's own code. A file that does not
 * load is none of them, and neither is a test that could not import the code.
 */
export function listTestFailures(seen: readonly TestCase[], passing: readonly TestCase[]): TestCase[] {
  const ids = new Set(listIds(passing));
  // A title that holds the product's output changes with the code.
  const isRetitled = ({ name, origin, message = "" }: TestCase) =>
    name !== origin && name !== OUTSIDE_ANY_TEST && ASSERTION.test(message);
  return seen.filter(
    (test) => test.state === "failed" && !NOT_LOADED.test(test.message ?? "") && (ids.has(test.id) || isRetitled(test)),
  );
}

/** Tests are counted, not matched by name, since a title may change with the code. */
export const haveAllPassed = (seen: readonly TestCase[], passing: readonly TestCase[]): boolean =>
  !seen.some(({ state }) => state === "failed") &&
  seen.filter(({ state }) => state === "passed").length >= passing.length;

/** After a failed build, a test fails for want of the build's output, whatever it checks. */
export const hasBuildFailed = ({ failedCommands }: TestRun): boolean =>
  failedCommands.some(({ check, isSetAside }) => check !== undefined && !isSetAside);
