import { expect, test } from "vitest";
import { isAssertionFailure } from "../../../src/core/evidence/failures.ts";
import { judgeMutant, keepPassing, limitMutantTime } from "../../../src/core/evidence/mutants.ts";
import { judgeRed } from "../../../src/core/evidence/red.ts";
import { testNamed } from "./cases.ts";

const WRONG = "AssertionError: expected 1 to be 2";
const THROWN = "TypeError: Cannot read properties of undefined";
const [a, b] = [testNamed("a"), testNamed("b")];
const fail = (name, message, origin?) => testNamed(name, { state: "failed", message, origin });
const runOf = (cases, failedCommands = []) => ({ cases, failedCommands });
const group = { passing: [a, b], findIn: ({ cases }) => cases };
const BUILD = [{ check: "build", ending: "failed" }];

test.each([
  [WRONG, true],
  ["Error: expect(received).toBe(expected)", true],
  ["assert None == 5", true],
  ["Failed: DID NOT RAISE <class 'ValueError'>", true],
  ["--- FAIL: TestFee (0.00s)\n    fee_test.go:6: got 0", true],
  ["org.opentest4j.AssertionFailedError: expected: <5> but was: <0>", true],
  ['Error: expected 200 "OK", got 404 "Not Found"', true],
  [THROWN, false],
  ["RangeError: expected a positive total", false],
  ["Traceback (most recent call last):\n  fee(1)\nValueError: negative", false],
  ["--- FAIL: TestFee (0.00s)\npanic: runtime error: index out of range", false],
  ["java.lang.NullPointerException\n\tat FeeTest.charges", false],
  ["uninitialized constant Fee", false],
])("%j is a failed assertion: %s", (message, expected) => {
  expect(isAssertionFailure(fail("a", message))).toBe(expected);
});

test.each([
  ["one failed assertion is red", runOf([a, fail("b", WRONG)]), [], "red shown", undefined],
  ["an error is red, with a doubt", runOf([a, fail("b", THROWN)]), [], "red shown", "threw"],
  ["a test whose title changed can be red", runOf([a, fail("b is 0", WRONG)]), [], "red shown", undefined],
  ["tests that all pass prove nothing", runOf([a, b]), [], "passed before", "passed"],
  ["a test with no result has not passed", runOf([a]), [], "red not shown", "not run"],
  ["a file that does not load is not red", runOf([fail("x.js", WRONG, "x.js")]), [], "red not shown", "not run"],
  ["a failed import is not red", runOf([fail("a", "Cannot find module 'x'")]), [], "red not shown", "not run"],
  ["a failure after a failed build is not red", runOf([fail("a", WRONG)], BUILD), [], "red not shown", "not run"],
  ["a missing data file is not red", runOf([fail("a", "ENOENT: a.csv")]), ["d/a.csv"], "red not shown", "not run"],
  [
    "an error for want of unhollowed code is not red",
    runOf([fail("a", THROWN)]),
    ["a.rb"],
    "red not shown",
    "not hollowed",
  ],
  ["an assertion is red in any language", runOf([fail("a", WRONG)]), ["a.rb"], "red shown", undefined],
])("on a hollow, %s", (_, run, leftOut, red, why) => {
  expect(judgeRed(group, run, leftOut)).toEqual({ red, why });
});

test.each([
  ["fails a test", runOf([a, fail("b", THROWN)]), "caught"],
  ["hangs", runOf([], [{ ending: "timed-out" }]), "caught"],
  ["passes every test", runOf([a, b]), "survived"],
  ["does not load", runOf([fail("x.js", THROWN, "x.js")]), "void"],
  ["does not compile", runOf([fail("a", WRONG)], BUILD), "void"],
  ["leaves no results", runOf([]), "void"],
])("the fate of a mutant that %s is told from its run", (_, run, fate) => {
  expect(judgeMutant(group, run)).toBe(fate);
});

test("a test that fails with no fault in the code catches no mutant", () => {
  const run = runOf([a, fail("b", WRONG)]);
  expect(judgeMutant(keepPassing(group, run), run)).toBe("survived");
});

test("the mutants' budget follows the tests' time, up to a minute for each", () => {
  expect([1000, 100_000].map((ms) => limitMutantTime(ms, 5))).toEqual([
    { timeoutMs: 13_000, budgetMs: 35_000 },
    { timeoutMs: 310_000, budgetMs: 300_000 },
  ]);
});
