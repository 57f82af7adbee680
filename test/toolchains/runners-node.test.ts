import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { expectChoice, expectResults, tryProject } from "./project.ts";

const dependencies = {
  "@playwright/test": "1.66.1",
  ava: "6.4.1",
  c8: "12.0.0",
  jasmine: "7.1.0",
  jest: "30.5.2",
  mocha: "12.0.3",
  tape: "5.12.0",
  tsx: "4.23.18",
  typescript: "5.9.3",
  turbo: "2.11.18",
  uvu: "0.5.6",
  vitest: "4.1.12",
};
const INSTALLED = join(tmpdir(), "landfall-test-runners");

beforeAll(() => {
  mkdirSync(INSTALLED, { recursive: true });
  writeFileSync(join(INSTALLED, "package.json"), JSON.stringify({ dependencies }));
  execFileSync("npm", ["install", "--no-audit", "--no-fund"], { cwd: INSTALLED });
});

const tryScript = (script, files, options = {}) =>
  tryProject(
    { "package.json": { scripts: { test: script } }, ...files },
    { setup: "true", links: { node_modules: join(INSTALLED, "node_modules") }, ...options },
  );

const FAIL = '() => { throw new Error("no stock"); }';
const BROKEN = 'throw new Error("cannot load");';
const cart = (more = "") =>
  `describe("cart", () => { it("refuses", ${FAIL}); it("adds", () => {}); it.skip("exports", () => {}); ${more} });`;
const results = (file, ...unproven) => ({
  [`${file} > cart > adds`]: "passed",
  [`${file} > cart > refuses`]: "failed",
  ...Object.fromEntries(["exports", ...unproven].map((name) => [`${file} > cart > ${name}`, "skipped"])),
});
const importing = (module) => (body) => `import { describe, it } from "${module}";\n${body}`;

describe("node:test", () => {
  const suite = importing("node:test");
  const files = { "test/cart.mjs": suite(cart(`it.todo("prints", ${FAIL}); describe("empty", () => {});`)) };

  test.each([
    "node --test",
    "node --test --watch --test-reporter=tap test/*.mjs",
    "c8 tsx --test test/*.mjs && echo done",
    "cd test && NODE_OPTIONS=--no-warnings node --test *.mjs",
  ])("reports under `%s`", async (script) => {
    const run = await tryScript(script, { ...files, "test/broken.mjs": BROKEN, "test/helper.mjs": "" });
    expectResults(run, { ...results("test/cart.mjs", "prints"), "test/broken.mjs": "failed" });
  });

  test("reports from a file that is run by itself", async () => {
    expectResults(await tryScript("node test/cart.mjs", files), results("test/cart.mjs", "prints"));
  });
});

test("Vitest tells an expected failure and a broken file, although the script watches and bails", async () => {
  const files = {
    "cart.test.mjs": importing("vitest")(cart(`it.fails("prints", ${FAIL});`)),
    "broken.test.mjs": BROKEN,
  };
  const run = await tryScript("vitest watch --bail 1 --reporter=dot", files);
  expectResults(run, { ...results("cart.test.mjs", "prints"), "broken.test.mjs": "failed" });
});

test.each([
  "jest --watchAll --bail 1 suites",
  "NODE_OPTIONS=--experimental-vm-modules jest --json --outputFile=own.json",
])("Jest tells a todo, an expected failure and a broken file under `%s`", async (script) => {
  const files = {
    "suites/cart.test.js": cart(`it.todo("mails"); it.failing("prints", ${FAIL});`),
    "suites/broken.test.js": BROKEN,
  };
  const expected = { ...results("suites/cart.test.js", "mails", "prints"), "suites/broken.test.js": "failed" };
  expectResults(await tryScript(script, files), expected);
});

describe("Mocha", () => {
  test.each(["c8 mocha -R dot --bail", "mocha --parallel"])("reports under `%s`", async (script) => {
    const files = { "test/cart.js": cart(), ".mocharc.json": { bail: !script.includes("parallel") } };
    expectResults(await tryScript(script, files), results("test/cart.js"));
  });

  test("has no results once a file does not load", async () => {
    const run = await tryScript("mocha", { "test/cart.js": cart(), "test/broken.js": BROKEN });
    expect(run).toMatchObject({ passed: false, cases: [], unfinished: 1 });
  });
});

test("AVA gives each test its file", async () => {
  const source = `import test from "ava"; test.serial("refuses", ${FAIL}); test("adds", (t) => t.pass()); test.todo("exports"); test.failing("prints", (t) => t.fail());`;
  expectResults(await tryScript("ava --fail-fast", { "test/cart.mjs": source, "test/broken.mjs": BROKEN }), {
    "test/cart.mjs > refuses": "failed",
    "test/cart.mjs > adds": "passed",
    "test/cart.mjs > exports": "skipped",
    "test/cart.mjs > prints": "skipped",
    "test/broken.mjs": "failed",
  });
});

test("Playwright tells an expected failure", async () => {
  const source = `const { test: it } = require("@playwright/test"); const { describe } = it; ${cart(`it.fail("prints", ${FAIL});`)}`;
  expectResults(await tryScript("playwright test -x", { "cart.spec.js": source }), results("cart.spec.js", "prints"));
});

test.each(["tape test.js | cat; exit 1", "node test.js"])(
  "tape has one case for each test under `%s`",
  async (script) => {
    const source = `const test = require("tape"); test("adds", async (t) => { t.ok(1); t.ok(2); }); test("refuses", async (t) => t.fail("no stock"));`;
    expectResults(await tryScript(script, { "test.js": source }), { adds: "passed", refuses: "failed" });
  },
);

describe("uvu", () => {
  const body = `const cart = suite("cart"); cart("refuses", ${FAIL}); cart("adds", () => {}); cart.run();`;
  const outcome = (file) => ({ [`${file} > cart > adds`]: "passed", [`${file} > cart > refuses`]: "failed" });

  test.each([
    ["uvu test --bail", "mjs", 'import { suite } from "uvu";'],
    ["c8 uvu -r fs test", "js", 'const { suite } = require("uvu");'],
    ["node test/bill.js; node test/cart.js", "js", 'const { suite } = require("uvu");'],
  ])("reports and chooses under `%s`", async (script, extension, head) => {
    const [bill, cart] = [`test/bill.${extension}`, `test/cart.${extension}`];
    const run = await tryScript(script, { [bill]: head + body, [cart]: head + body });
    expectResults(run, { ...outcome(bill), ...outcome(cart) });
    await expectChoice(run, cart);
  });

  test("a test that did not run, or whose hook threw, proves nothing", async () => {
    const source = `const { suite } = require("uvu");
      const [a, b, c] = [suite("a"), suite("b"), suite("c")];
      a.before(${FAIL}); a("adds", () => {}); a.run();
      b.after.each(${FAIL}); b("adds", () => {}); b.run();
      c.only("adds", () => {}); c("exports", () => {}); c.run();`;
    const run = await tryScript("uvu test", { "test/x.js": source });
    expect(run.tests, run.output).toMatchObject({
      "test/x.js > a > (failed outside any test)": "failed",
      "test/x.js > a > adds": "skipped",
      "test/x.js > b > adds": "failed",
      "test/x.js > c > adds": "passed",
      "test/x.js > c > exports": "skipped",
    });
  });
});

test.each(["js", "mjs"])("Jasmine reports on a .%s file, and goes on after a failure", async (extension) => {
  const file = `spec/cart.spec.${extension}`;
  const source = `describe("cart", () => { it("refuses", () => fail("no stock")); it("adds", () => {}); xit("exports", () => {}); });`;
  expectResults(await tryScript(`jasmine --fail-fast --random=false ${file}`, { [file]: source }), {
    [`${file} > cart > adds`]: "passed",
    [`${file} > cart > refuses`]: "failed",
    [`${file} > cart > exports`]: "skipped",
  });
});

describe("chosen tests", () => {
  /** The chosen name reads as a flag, a glob and a pattern, and is the start of another name. */
  const CHOSEN = "test/-a [id] (1)+$x.test.mjs";
  const OTHERS = [`${CHOSEN}.test.mjs`, "test/other.test.mjs"];
  const writeAll = (source) => Object.fromEntries([CHOSEN, ...OTHERS].map((path) => [path, source]));
  const ADDS = 'it("adds", () => {});';

  test.each([
    ["node --test test/other.test.mjs test/-*", importing("node:test")(ADDS)],
    ["c8 --100 tsx --test", importing("node:test")(ADDS)],
    ["vitest --coverage.enabled=false test/", importing("vitest")(ADDS)],
    ["jest --coverage --testMatch '**/*.mjs' --moduleFileExtensions js mjs -u", ADDS],
    ["mocha 'test/*.mjs'", ADDS],
    ["mocha --parallel", ADDS],
    // Jasmine refuses two tests of one name.
    ["jasmine 'test/*.mjs'", 'it("adds " + import.meta.url.length, () => {});'],
    ["ava --timeout 1m", 'import test from "ava"; test("adds", (t) => t.pass());'],
    ["playwright test --workers 1 test/", `import { test as it } from "@playwright/test"; ${ADDS}`],
  ])("`%s` runs one file alone", async (script, source) => {
    await expectChoice(await tryScript(script, writeAll(source)), CHOSEN);
  });

  test("tape runs one file alone", async () => {
    const source = (name) => `import test from "tape"; test("${name}", async (t) => t.ok(1));`;
    const run = await tryScript("tape 'test/*.mjs'", { ...writeAll(source("other")), [CHOSEN]: source("adds") });
    await expectChoice(run, CHOSEN, (id) => id === "adds");
  });

  test("each runner of a chain gets only its own files", async () => {
    const files = {
      "unit/a.test.mjs": importing("vitest")(ADDS),
      "unit/b.spec.js": ADDS,
      "unit/c.mjs": 'import test from "ava"; test("adds", (t) => t.pass());',
      "unit/e.js": ADDS,
      "ava.config.mjs": 'export default { files: ["unit/c.mjs"] };',
      "test/d.mjs": importing("node:test")(ADDS),
    };
    const run = await tryScript(
      "vitest a.test && jest b.spec && ava && jasmine unit/e.js && node --test test/*.mjs",
      files,
    );
    await expectChoice(run, "test/d.mjs");
  });

  test("a lint, a type error and a threshold stop nothing, and the build still runs", async () => {
    const scripts = {
      pretest: "npm run lint && node verify.js",
      lint: "echo linting; exit 1",
      build: "tsc --noEmit && tsc",
      test: "node scripts/lint.js && npm run build && ./scripts/test.sh",
    };
    const source = `declare const it: any; const count: string = 1; ${ADDS} export {};`;
    const files = {
      "package.json": { scripts },
      "tsconfig.json": { compilerOptions: { outDir: "dist", noEmitOnError: true, types: [] }, include: ["src"] },
      "verify.js": "process.exit(1);",
      "scripts/lint.js": 'console.log("linting"); process.exit(1);',
      "scripts/test.sh": 'set -e\ncd "$(dirname "$0")/.."\neslint .\nc8 --100 mocha dist\n',
      "src/a.test.ts": source,
      "src/b.test.ts": source,
    };
    const { passed, tests, output } = await (await tryScript("", files)).choose("src/a.test.ts");
    expect({ passed, tests }, output).toEqual({ passed: true, tests: { "dist/a.test.js > adds": "passed" } });
    expect(output).not.toMatch(/^linting/m);
  });

  test.each(["vitest", "jest"])("%s writes no snapshot", async (runner) => {
    const source = `it("looks", () => { expect(require("fs").existsSync("chosen") && 1).toMatchSnapshot(); });`;
    const script = `touch \${LANDFALL_CHOSEN:+chosen} any; ${runner} -u ${runner === "vitest" ? "--globals" : ""}`;
    const run = await tryScript(script, { "a.test.js": source });
    expect((await run.choose("a.test.js")).tests).toEqual({ "a.test.js > looks": "failed" });
  });
});

test("a runner that a test starts is left alone", async () => {
  const source = `it("outer", () => {
    if (/preload/.test(process.env.NODE_OPTIONS) || !/no-warnings/.test(process.env.NODE_OPTIONS)) throw new Error();
    require("child_process").execSync("node --test inner.mjs || true");
  });`;
  const files = { "test/outer.js": source, "inner.mjs": importing("node:test")(cart()) };
  const { passed, tests } = await tryScript("mocha", files, { env: { NODE_OPTIONS: "--no-warnings" } });
  expect({ passed, tests }).toEqual({ passed: true, tests: { "test/outer.js > outer": "passed" } });
});

describe("in a workspace", () => {
  const packages = {
    "packages/a/package.json": { name: "a", scripts: { test: "vitest" } },
    "packages/a/cart.test.mjs": importing("vitest")('it("adds", () => {});'),
    "packages/b/package.json": { name: "b", scripts: { test: "node --test" } },
    "packages/b/cart.test.mjs": importing("node:test")('it("adds", () => {});'),
  };
  const expected = { "packages/a/cart.test.mjs > adds": "passed", "packages/b/cart.test.mjs > adds": "passed" };

  test("every package reports under pnpm", async () => {
    const files = { ...packages, "pnpm-workspace.yaml": "packages: [packages/*]" };
    const run = await tryScript("pnpm -r test", files, { programs: { pnpm: "node_modules/.bin/pnpm" } });
    expect(run.tests, run.output).toEqual(expected);
    await expectChoice(run, "packages/b/cart.test.mjs");
  });

  test("a package that fails under pnpm hides no other, and still fails the command", async () => {
    const files = {
      ...packages,
      "pnpm-workspace.yaml": "packages: [packages/*]",
      "packages/a/package.json": { name: "a", scripts: { test: "vitest && exit 1" } },
    };
    const programs = { pnpm: "node_modules/.bin/pnpm" };
    const { passed, tests, output } = await tryScript("pnpm -r --workspace-concurrency=1 test", files, { programs });
    expect({ passed, tests }, output).toEqual({ passed: false, tests: expected });
  });

  test("turbo replays nothing from its cache", async () => {
    const root = {
      name: "shop",
      packageManager: "npm@10.0.0",
      workspaces: ["packages/*"],
      scripts: { test: "turbo run test" },
    };
    const files = { ...packages, "package.json": root, "turbo.json": { tasks: { test: { inputs: ["*.mjs"] } } } };
    const run = await tryScript("", files, {
      isRepeat: true,
      env: { TURBO_TELEMETRY_DISABLED: "1", TURBO_NO_UPDATE_NOTIFIER: "1" },
    });
    expect(run.tests, run.output).toEqual(expected);
    await expectChoice(run, "packages/a/cart.test.mjs");
  });
});
