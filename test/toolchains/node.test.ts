import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { MIXED_STATES, tryProject } from "./project.ts";

const { vitest } = JSON.parse(readFileSync("package.json", "utf8")).devDependencies;
const PASSING = 'describe("SHOP-1", () => { it("AC-1: adds", () => {}); });';
const MIXED = 'it("SHOP-1 AC-2: refuses", () => { throw new Error("no"); }); it.todo("SHOP-1 AC-3: exports");';
const BROKEN = 'throw new Error("cannot load"); it("SHOP-1 AC-4: prints", () => {});';
const importing = (module) => (body) => `import { describe, it } from "${module}";\n${body}`;

describe("Vitest", () => {
  const suite = importing("vitest");
  const member = (name, scripts) => ({ name, scripts, devDependencies: { vitest } });

  test("in a pnpm workspace, a failing package does not keep the others from reporting", async () => {
    const files = {
      "package.json": { scripts: { test: "pnpm -r test" } },
      "pnpm-workspace.yaml": "packages: [packages/*]",
      "packages/bill/package.json": member("bill", { test: "vitest", build: "echo 'export {}' > built.mjs" }),
      "packages/bill/mixed.test.mjs": suite(MIXED),
      "packages/bill/broken.test.mjs": suite(BROKEN),
      "packages/cart/package.json": {
        ...member("cart", { test: "vitest run" }),
        dependencies: { bill: "workspace:*" },
      },
      "packages/cart/passing.test.mjs": suite(`import "bill/built.mjs";\n${PASSING}`),
    };
    expect(await tryProject(files, { pnpm: "node_modules/.bin/pnpm" })).toEqual({
      passed: false,
      states: MIXED_STATES,
      failures: ["broken.test.mjs", "mixed.test.mjs > SHOP-1 AC-2: refuses"],
    });
  });

  test("in an npm workspace, a watching script runs once beside a package with another runner", async () => {
    const files = {
      "package.json": { workspaces: ["packages/*"] },
      "packages/bill/package.json": { name: "bill", scripts: { test: "node --test" } },
      "packages/bill/mixed.test.mjs": importing("node:test")(MIXED),
      "packages/cart/package.json": member("cart", { test: "vitest --watch passing" }),
      "packages/cart/passing.test.mjs": suite(PASSING),
      "packages/cart/broken.test.mjs": suite(BROKEN),
    };
    expect(await tryProject(files)).toEqual({
      passed: false,
      states: MIXED_STATES,
      failures: ["SHOP-1 AC-2: refuses"],
    });
  });
});

describe("node:test", () => {
  const suite = importing("node:test");

  test.each(["node --test test/*.mjs", "node --test --test-reporter=dot test/*.mjs"])("with `%s`", async (script) => {
    const files = {
      "package.json": { scripts: { test: script } },
      "test/passing.mjs": suite(PASSING),
      "test/mixed.mjs": suite(MIXED),
      "test/broken.mjs": suite(BROKEN),
    };
    expect(await tryProject(files)).toEqual({
      passed: false,
      states: MIXED_STATES,
      failures: ["SHOP-1 AC-2: refuses", "test/broken.mjs"],
    });
  });

  test("with no manifest, a green run exits 0", async () => {
    expect(await tryProject({ "cart.test.mjs": suite(PASSING) })).toMatchObject({ passed: true, failures: [] });
  });
});

test.each(["jest", "jest --watch suites"])(
  "Jest with `%s` shows a todo and a broken file for what they are",
  async (script) => {
    const files = {
      "package.json": { scripts: { test: script }, devDependencies: { jest: "30.5.2", "jest-junit": "17.0.0" } },
      "suites/passing.test.js": PASSING,
      "suites/mixed.test.js": MIXED,
      "suites/broken.test.js": BROKEN,
    };
    const { passed, states, failures } = await tryProject(files);
    expect({ passed, states }).toEqual({ passed: false, states: MIXED_STATES });
    expect(new Set(failures.map((id) => id.split(" > ")[0]))).toEqual(
      new Set(["suites/broken.test.js", "suites/mixed.test.js"]),
    );
  },
);
