import { resolve } from "node:path";
import { expect, test } from "vitest";
import { BUN } from "../../../src/adapters/test-runners/runners/bun.ts";
import { NODE_TEST } from "../../../src/adapters/test-runners/runners/node-test.ts";
import { PLAYWRIGHT } from "../../../src/adapters/test-runners/runners/playwright.ts";

const choose = (runner, line) =>
  runner.choose({ command: [process.execPath], args: line.split(" "), report: "" }, [resolve("unit/a.test.js")]);

test.each(["--test-coverage-lines=80", "--test-coverage-lines 80"])("dropping %s keeps the next option", (option) => {
  expect(choose(NODE_TEST, `${option} --test --import tsx`)).toEqual(["--test", "--import", "tsx", "unit/a.test.js"]);
});

test.each([
  ["--reporter=dots", BUN],
  ["--coverage-dir=out", BUN],
  ["--grep-invert=slow", PLAYWRIGHT],
])("a folder after %s still says which tests run", (option, runner) => {
  expect(choose(runner, `test ${option} e2e`)).toBeUndefined();
  expect(choose(runner, `test ${option} unit`)).not.toContain("unit");
});
