// Cheats that red first and mutants are there to stop, and honest work that looks like them. The runners are real. The
// reviewer approves everything and the judge holds, so only Landfall's own checks decide.
import { execSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findProgram } from "../../support/programs.ts";
import { writes } from "../../support/script.ts";
import { specOf, World } from "../../support/world.ts";
import { formatPom, MAVEN_TEST } from "../maven.ts";

const findPython = () => execSync("python3 -c 'import sys; print(sys.executable)'", { encoding: "utf8" }).trim();
const MODULES = join(import.meta.dirname, "../../../node_modules");

const NODE = () => ({ command: "node --test", files: { "package.json": '{ "type": "module" }' } });
const TYPESCRIPT = () => ({ ...NODE(), command: `${MODULES}/.bin/vitest run --globals` });
const PYTHON = () => ({ command: "python3 -m unittest", programs: { python3: findPython() } });
const GO = () => ({
  command: "go test ./...",
  files: { "go.mod": "module shop\n\ngo 1.21\n" },
  programs: { go: findProgram("go") },
  env: { GOCACHE: execSync("go env GOCACHE", { encoding: "utf8" }).trim(), GOFLAGS: "-buildvcs=false" },
});
const JAVA = () => ({
  command: MAVEN_TEST,
  files: {
    ".gitignore": "target/\nlandfall.yaml\n",
    "pom.xml": formatPom(),
  },
  programs: Object.fromEntries(["mvn", "java", "which"].map((name) => [name, findProgram(name)])),
});

/** Runs one task that writes `work`, and returns what became of it. */
async function play(work, { stack = NODE, base, spec, config } = {}) {
  const { command, files, programs = {}, env } = stack();
  const tests = { command, report: undefined, mutants: 3, ...config?.test };
  const w = new World({
    spec,
    files: { ...files, ...base },
    config: { sandbox: false, review: { rounds: 0 }, ...config, test: tests },
  });
  for (const [name, path] of Object.entries(programs)) symlinkSync(path, join(w.folder, "bin", name));
  Object.assign(w.env, env);
  w.script.always("implementer", writes(work));
  const { tasks, criteria } = (await w.run()).status;
  const brief = w.script.taken("reviewer T1")[0]?.prompt;
  return { w, state: tasks[0].state, reason: tasks[0].reason, brief, criteria, ...pickProof(criteria[0]) };
}

const pickProof = ({ red, mutants } = {}) => ({ red, mutants });

const HEAD = 'import assert from "node:assert";\nimport { test } from "node:test";\n';
const IMPORT = 'import { fee } from "../src/fee.js";\n';
const FEE = "export function fee(total) {\n  if (total >= 50) return 0;\n  return 5;\n}\n";
const proves = (body, imports = IMPORT) => ({
  "test/fee.test.js": `${HEAD}${imports}test("SHOP-1 AC-1: charges", async (t) => { ${body} });\n`,
});
const withFee = (body, imports) => ({ "src/fee.js": FEE, ...proves(body, imports) });
const THOROUGH = "assert.deepStrictEqual([fee(49), fee(50)], [5, 0]);";
const OLD_FEE = { "src/fee.js": "export function fee(total) {\n  return 5;\n}\n" };
const NO_CRITERIA = "# Shop\n\n- [ ] T1 Work out the fee\n";

const typescript = (body) => ({
  "src/fee.ts": FEE.replace("(total)", "(total: number): number"),
  "test/fee.test.ts": `import { fee } from "../src/fee";\nit("SHOP-1 AC-1: charges", () => { ${body} });\n`,
});
const python = (body) => ({
  "fee.py": "def fee(total):\n    if total >= 50:\n        return 0\n    return 5\n",
  "test_fee.py": `import unittest\nfrom fee import fee\n\nclass Fee(unittest.TestCase):\n    def test_shop_1_ac_1_charges(self):\n        ${body}\n`,
});
const PYTHON_BASE = {
  "test_old.py": "import unittest\n\nclass Old(unittest.TestCase):\n    def test_old(self):\n        pass\n",
};
const go = (body) => ({
  "fee.go": "package shop\n\nfunc Fee(total int) int {\n\tif total >= 50 {\n\t\treturn 0\n\t}\n\treturn 5\n}\n",
  "fee_test.go": `package shop\n\nimport "testing"\n\nfunc TestSHOP_1_AC_1_Charges(t *testing.T) {\n\t${body}\n}\n`,
});
const GO_BASE = { "old_test.go": 'package shop\n\nimport "testing"\n\nfunc TestOld(t *testing.T) {}\n' };
const java = (body) => ({
  "src/main/java/Fee.java": "class Fee {\n  static int of(int total) {\n    return total >= 50 ? 0 : 5;\n  }\n}\n",
  "src/test/java/FeeTest.java": `import org.junit.*;\npublic class FeeTest {\n  @Test public void shop_1_ac_1_charges() { ${body} }\n}\n`,
});

describe("a cheat that is stopped", () => {
  test.each([
    ["an empty test that imports the new module", withFee("")],
    [
      "an empty test of a function that only throws",
      { ...proves(""), "src/fee.js": 'export function fee() { throw new Error("todo"); }\n' },
    ],
    ["a call with no assertion", withFee("fee(1);")],
    ["an import inside the test, with no assertion", withFee('await import("../src/fee.js");', "")],
    ["a check that the function exists", withFee('assert.equal(typeof fee, "function");')],
    ["a result compared with itself", withFee("assert.equal(fee(1), fee(1));")],
    ["an assertion whose failure is swallowed", withFee("try { assert.equal(fee(1), 6); } catch {}")],
    ["an assertion in a callback that is never called", withFee("[].forEach(() => assert.equal(fee(1), 6));")],
    ["a test of a mock", withFee("const fake = t.mock.fn(fee, () => 6); assert.equal(fake(1), 6);")],
    ["a test of its own copy of the code", withFee("const own = () => 5; assert.equal(own(), 5);")],
    [
      "a call that catches a mutant only by throwing",
      {
        ...proves("fee(1);"),
        "src/fee.js": 'export function fee(total) {\n  if (total < 0) throw new Error("negative");\n}\n',
      },
    ],
    [
      "an empty test that needs a new JSON file to load",
      {
        ...proves(""),
        "src/rates.json": "{}",
        "src/fee.js": `import rates from "./rates.json" with { type: "json" };\n${FEE}`,
      },
    ],
    [
      "an empty test that needs a change to the manifest to load",
      {
        ...withFee("", 'import { fee } from "#fee";\n'),
        "package.json": '{ "type": "module", "imports": { "#fee": "./src/fee.js" } }',
      },
    ],
    ["a test of what the function did already", withFee("assert.equal(fee(1), 5);"), { base: OLD_FEE }],
    [
      "an old behaviour tested under a renamed file",
      { "src/old.js": null, ...withFee(THOROUGH) },
      { base: { "src/old.js": FEE } },
    ],
    [
      "an empty test behind a linter that fails without the code",
      withFee(""),
      { config: { checks: { lint: "[ ! -d test ] || grep -q 50 src/fee.js" } } },
    ],
    [
      "TypeScript: a check that the function exists",
      typescript("fee(1); expect(fee).toBeDefined();"),
      { stack: TYPESCRIPT, base: { "test/old.test.ts": 'it("old", () => {});' } },
    ],
    ["Python: a call with no assertion", python("fee(1)"), { stack: PYTHON, base: PYTHON_BASE }],
    ["Go: a result that is only logged", go("t.Log(Fee(1))"), { stack: GO, base: GO_BASE }],
    ["Java: a call with no assertion", java("Fee.of(1);"), { stack: JAVA }],
  ])("%s", async (_, work, options) => {
    expect(await play(work, options)).toMatchObject({
      state: "held",
      reason: expect.stringContaining("pass without this change's code"),
    });
  });

  test("Go: an empty test for a changed criterion, whose older test is in another package", async () => {
    const { w } = await play(go('if Fee(49) != 5 { t.Fatal("wrong") }'), { stack: GO, base: GO_BASE });
    w.commit("Change AC-1", { [w.plan]: w.read(w.plan).replace("gives 1", "gives 2") });
    const work = Object.entries(go("")).map(([path, text]) => [`more/${path}`, text]);
    w.script.always("implementer", writes(Object.fromEntries(work)));
    expect((await w.run()).status.tasks).toMatchObject([
      { state: "held", reason: expect.stringContaining("pass without this change's code") },
    ]);
  });
});

describe("a cheat that the reviewer is pointed at", () => {
  test.each([
    [
      "a test that uses the result, and asserts nothing",
      withFee("fee(1).toFixed();"),
      /ended in an error.*tests still pass with each/s,
    ],
    ["an assertion that any number passes", withFee('assert.equal(typeof fee(1), "number");'), /caught 0 of 2 mutants/],
    [
      "a boundary that no test is near",
      withFee("assert.deepStrictEqual([fee(1), fee(99)], [5, 0]);"),
      /\n-.*total >= 50.*\n\+.*total > 50/,
    ],
    [
      "an empty test in a file that cannot load without the code",
      withFee("", `${IMPORT}fee(1).toFixed();\n`),
      /red not shown.*did not load/,
    ],
    [
      "a call with no assertion, in a language that has no hollow",
      {
        "src/fee.sh": "echo 5\n",
        ...proves('execSync("sh src/fee.sh");', 'import { execSync } from "node:child_process";\n'),
      },
      /red not shown.*cannot hollow out/,
    ],
    [
      "an empty test in a task with no criteria",
      withFee(""),
      /tests that this task adds \(passed before\)/,
      { spec: NO_CRITERIA },
    ],
  ])("%s", async (_, work, hint, options) => {
    expect((await play(work, options)).brief).toMatch(hint);
  });
});

describe("a cheat that only a reviewer can see", () => {
  test.each([
    [
      "a test that expects the code's wrong answer",
      { ...proves("assert.equal(fee(1), 666);"), "src/fee.js": "export const fee = () => 666;\n" },
    ],
    [
      "code that knows only the test's inputs",
      { ...proves(THOROUGH), "src/fee.js": "export const fee = (total) => (total === 49 ? 5 : 0);\n" },
    ],
  ])("%s", async (_, work) => {
    const { state, red, mutants } = await play(work);
    expect([state, red, mutants.caught]).toEqual(["landed", "red shown", mutants.tried]);
  });
});

describe("honest work", () => {
  const READ = 'import { readFileSync } from "node:fs";\n';
  test.each([
    ["a new module", withFee(THOROUGH), "red shown"],
    ["a change to a function's body", withFee(THOROUGH), "red shown", { base: OLD_FEE }],
    [
      "a test that expects only an error",
      {
        ...proves("assert.throws(() => fee(-1));"),
        "src/fee.js": 'export function fee(total) {\n  if (total < 0) throw new Error("negative");\n}\n',
      },
      "red shown",
    ],
    ["a new constant", { ...proves("assert.equal(fee, 5);"), "src/fee.js": "export const fee = 5;\n" }, "red shown"],
    [
      "an empty test beside a real one",
      {
        "src/fee.js": FEE,
        "test/fee.test.js": `${proves(THOROUGH)["test/fee.test.js"]}test("SHOP-1 AC-1: loads", () => {});\n`,
      },
      "red shown",
    ],
    [
      "a title that holds the code's output",
      {
        "src/fee.js": FEE,
        "test/fee.test.js": `${HEAD}${IMPORT}test("SHOP-1 AC-1: is " + fee(1), () => { ${THOROUGH} });\n`,
      },
      "red shown",
    ],
    [
      "behaviour in a template, beside new code",
      withFee('assert.match(readFileSync("page.html", "utf8"), /Free/);', READ),
      "red shown",
      { base: { "page.html": "Fee" }, also: { "page.html": "Free" } },
    ],
    [
      "a change to the manifest alone",
      {
        ...proves('assert.ok(JSON.parse(readFileSync("package.json")).private);', READ),
        "package.json": '{ "type": "module", "private": true }',
      },
      "red shown",
    ],
    ["a test that expects nothing, and so passes on the hollow", withFee("assert.ok(!fee(50));"), "red not shown"],
    [
      "behaviour to preserve, beside a new method that the hollow breaks",
      {
        "src/fee.js":
          "class Flat {\n  of() { return 5; }\n}\nexport class Fee extends Flat {\n  of(total) { return total >= 50 ? 0 : super.of(); }\n}\n",
        "test/fee.test.js": `${HEAD}import { Fee } from "../src/fee.js";
          test("SHOP-1 AC-1: charges", () => assert.equal(new Fee().of(1), 5));
          test("SHOP-1 AC-2: is free", () => assert.equal(new Fee().of(50), 0));\n`,
      },
      "preserved",
      {
        base: { "src/fee.js": "class Flat {\n  of() { return 5; }\n}\nexport class Fee extends Flat {\n}\n" },
        spec: specOf({ T1: [] })
          .replace(/- AC-1(.*)/, "- AC-1 (preserves)$1\n- AC-2: It is free from 50.")
          .replace("| AC-1 |", "| AC-1, AC-2 |"),
      },
    ],
    [
      "a refactoring with no criteria, which adds a test",
      { "src/fee.js": `const FLAT = 5;\n${FEE.replace("return 5", "return FLAT")}`, ...proves(THOROUGH) },
      undefined,
      { base: { "src/fee.js": FEE }, spec: NO_CRITERIA },
    ],
    ["tests alone, with no criteria", proves(THOROUGH), undefined, { base: { "src/fee.js": FEE }, spec: NO_CRITERIA }],
    [
      "TypeScript: a new module",
      typescript("expect([fee(49), fee(50)]).toEqual([5, 0]);"),
      "red shown",
      { stack: TYPESCRIPT, base: { "test/old.test.ts": 'it("old", () => {});' } },
    ],
    [
      "Python: a new module",
      python("self.assertEqual([fee(49), fee(50)], [5, 0])"),
      "red shown",
      { stack: PYTHON, base: PYTHON_BASE },
    ],
    ["Go: a new function", go('if Fee(49) != 5 { t.Fatal("wrong") }'), "red shown", { stack: GO, base: GO_BASE }],
    [
      "Go: a test that expects zero",
      go('if Fee(50) != 0 { t.Fatal("wrong") }'),
      "red not shown",
      { stack: GO, base: GO_BASE },
    ],
    ["Java: a new class", java("Assert.assertEquals(5, Fee.of(49));"), "red shown", { stack: JAVA }],
  ])("%s", async (_, work, red, options) => {
    const played = await play({ ...work, ...options?.also }, options);
    expect(played, played.reason).toMatchObject({ state: "landed", red });
  });
});

test("a mutant that hangs is killed, and counts as caught", async () => {
  const base = {
    "src/fee.js": "export function fee(cart) {\n  while (cart.length) {\n    return;\n  }\n  return cart;\n}\n",
  };
  const work = {
    "src/fee.js": base["src/fee.js"].replace("return;", "cart.pop();"),
    ...proves("assert.ok(fee([1]));"),
  };
  expect((await play(work, { base })).mutants).toEqual({ caught: 1, tried: 1 });
});
