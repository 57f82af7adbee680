import { randomBytes } from "node:crypto";
import { readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { findProgram } from "../support/programs.ts";
import { PARENT, PLAN, World } from "../support/world.ts";
import { npmSettings } from "./checkout.ts";

const { vitest } = JSON.parse(readFileSync("package.json", "utf8")).devDependencies;
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** A repository with these files, a spec of two tasks and no config. The implementer writes `work[task]`. */
async function project({ files = {}, programs = {}, work }) {
  const world = await new World({ graph: { T1: [], T2: ["T1"] }, commit: false }).relay();
  world.write({ "runner.sh": null, ".gitignore": null, "landfall.yaml": null, ...files });
  const tools = ["npm", "chmod", "bwrap"].map((name) => [name, findProgram(name)]);
  for (const [name, path] of [...tools, ...Object.entries(programs)]) {
    if (!path) throw new Error(`This test needs ${name}, which .ci/run installs.`);
    symlinkSync(path, join(world.env.PATH, name));
  }
  Object.assign(world.env, npmSettings());
  world.script.always("implementer", (turn) => turn.write(work[turn.task.id]));
  return world;
}

async function succeeds(world, ...args) {
  const { code, output } = await world.cli(...args);
  expect(code, output).toBe(0);
  return output;
}

/** Runs `init`, changes only the agent in what it wrote, and returns what it printed. */
async function init(world) {
  const output = await succeeds(world, "init");
  const config = parse(world.read("landfall.yaml"));
  world.write({ "landfall.yaml": stringify({ ...config, agent: world.config.agent }) });
  return output;
}

async function expectHealthy(world) {
  const diagnosis = await succeeds(world, "doctor");
  expect(diagnosis).toContain("names that can carry criteria");
  expect(diagnosis).not.toMatch(/^(warning|problem)/m);
}

/** Both tasks land at their first try, each criterion is proven red first, and nothing but their files lands. */
async function expectWholeRun(world, work, reds = ["red shown", "red shown"]) {
  const checkout = world.git("status", "--porcelain");
  await succeeds(world, "run", PLAN, "--yes");

  const { criteria } = JSON.parse((await world.cli("status", PLAN, "--json")).stdout);
  expect(criteria.map(({ state, red }) => [state, red])).toEqual(reds.map((red) => ["proven", red]));
  expect(world.script.taken("implementer")).toHaveLength(2);
  const base = world.git("rev-list", "--first-parent", "--reverse", PARENT).split("\n")[0];
  const landed = world.git("diff", "--name-only", base, PARENT, "--", ":!.landfall", `:!${PLAN}`).split("\n");
  expect(landed.sort()).toEqual(Object.keys({ ...work.T1, ...work.T2 }).sort());
  expect(world.git("status", "--porcelain")).toBe(checkout);
}

/** Debian's pytest is installed for its own Python, which a version manager's may hide. */
const DEBIAN_PYTHON = "/usr/bin/python3";

const jsTest = (runner, name, from, expression) => `import assert from "node:assert/strict";
import { test } from "${runner}";
import * as it from "${from}";

test("${name}", () => assert.ok(${expression}));
`;

const NODE_WORK = {
  T1: {
    "src/one.js": "export const one = 1;\n",
    "test/one.test.js": jsTest("node:test", "SHOP-1 AC-1: gives 1", "../src/one.js", "it.one === 1"),
  },
  T2: {
    "src/two.js": 'import { one } from "./one.js";\nexport const two = one + one;\n',
    "test/two.test.js": jsTest("node:test", "SHOP-1 AC-2: gives 2", "../src/two.js", "it.two === 2"),
  },
};
const NODE_MANIFEST = json({ name: "shop", type: "module", scripts: { test: "node --test" } });
const NODE_FILES = {
  "package.json": NODE_MANIFEST,
  "src/zero.js": "export const zero = 0;\n",
  "test/zero.test.js": jsTest("node:test", "gives 0", "../src/zero.js", "it.zero === 0"),
};

test("a pnpm workspace with Vitest, in which one package needs the other's build", async () => {
  const member = (name, more) => json({ name, type: "module", devDependencies: { vitest }, ...more });
  const files = {
    ".gitignore": "node_modules/\ndist/\n",
    "package.json": json({ private: true, scripts: { build: "pnpm -r build", test: "pnpm -r test" } }),
    "pnpm-workspace.yaml": "packages: [packages/*]\n",
    "packages/bill/package.json": member("bill", {
      scripts: { build: "rm -rf dist && cp -r src dist", test: "vitest" },
    }),
    "packages/bill/src/zero.js": "export const zero = 0;\n",
    "packages/bill/zero.test.js": jsTest("vitest", "gives 0", "./src/zero.js", "it.zero === 0"),
    "packages/cart/package.json": member("cart", {
      scripts: { test: "vitest run" },
      dependencies: { bill: "workspace:*" },
    }),
    "packages/cart/empty.test.js": jsTest("vitest", "starts empty", "bill/dist/zero.js", "it.zero === 0"),
  };
  const work = {
    T1: {
      "packages/bill/src/one.js": "export const one = 1;\n",
      "packages/bill/one.test.js": jsTest("vitest", "SHOP-1 AC-1: gives 1", "./src/one.js", "it.one === 1"),
    },
    T2: {
      "packages/cart/two.js": 'import { one } from "bill/dist/one.js";\nexport const two = one + one;\n',
      "packages/cart/two.test.js": jsTest("vitest", "SHOP-1 AC-2: gives 2", "./two.js", "it.two === 2"),
    },
  };
  const world = await project({ files, work, programs: { pnpm: resolve("node_modules/.bin/pnpm") } });
  world.sh("pnpm install");
  world.commit("Start");

  expect(await init(world)).toMatch(/setup +pnpm install.*\n +build +pnpm run build/);
  await expectHealthy(world);
  await expectWholeRun(world, work);
});

test("a node:test project with no lockfile and no .gitignore", async () => {
  const world = await project({ files: NODE_FILES, work: NODE_WORK });
  world.commit("Start");

  expect(await init(world)).toContain("npm run test");
  await expectHealthy(world);
  await expectWholeRun(world, NODE_WORK);
});

test("a pytest project with no .gitignore", async () => {
  const pyTest = (name, part, value) =>
    `from shop.${part} import ${part}\n\n\ndef test_${name}():\n    assert ${part} == ${value}\n`;
  const files = {
    "requirements-dev.txt": "pytest\n",
    "shop/__init__.py": "",
    "shop/zero.py": "zero = 0\n",
    "tests/test_zero.py": pyTest("gives_0", "zero", 0),
  };
  const work = {
    T1: { "shop/one.py": "one = 1\n", "tests/test_one.py": pyTest("shop_1_ac_1_gives_1", "one", 1) },
    T2: { "shop/two.py": "two = 2\n", "tests/test_two.py": pyTest("shop_1_ac_2_gives_2", "two", 2) },
  };
  const world = await project({ files, work, programs: { python3: DEBIAN_PYTHON } });
  world.commit("Start");

  expect(await init(world)).toContain("pytest");
  await expectHealthy(world);
  await expectWholeRun(world, work);
});

test("in a new repository with no commit, the first task sets up node:test", async () => {
  const work = { ...NODE_WORK, T1: { ...NODE_WORK.T1, "package.json": NODE_MANIFEST } };
  const world = await project({ work });

  expect(await init(world)).toContain("No test runner was found");
  expect(await succeeds(world, "doctor")).toContain("There is no commit yet");
  const output = await succeeds(world, "run", PLAN, "--yes");

  expect(output).toContain("The first task sets one up");
  const { criteria } = JSON.parse((await world.cli("status", PLAN, "--json")).stdout);
  expect(criteria.map(({ state }) => state)).toEqual(["proven", "proven"]);
  world.sh(/^ *merge: +(.+)$/m.exec(output)[1]);
  expect(world.sh("node --test --test-reporter=tap")).toContain("# pass 2\n# fail 0");
});

test("with Git LFS, agents and tests see the files, and git gets pointers", async () => {
  const [logo, photo] = [randomBytes(3000), randomBytes(5000)];
  const sizeTest = (name, file, size) =>
    jsTest("node:test", name, "node:fs", `it.statSync("${file}").size === ${size}`);
  const files = {
    ...NODE_FILES,
    "art/logo.png": logo,
    "test/logo.test.js": sizeTest("has a logo", "art/logo.png", 3000),
  };
  const work = {
    T1: { "art/photo.png": photo, "test/photo.test.js": sizeTest("SHOP-1 AC-1: has a photo", "art/photo.png", 5000) },
    T2: {
      "art/logo.png": Buffer.from(logo).reverse(),
      "src/two.js": "export const two = 2;\n",
      "test/two.test.js": NODE_WORK.T2["test/two.test.js"],
    },
  };
  const world = await project({ files, work, programs: { "git-lfs": findProgram("git-lfs") } });
  world.sh("git lfs install && git lfs track '*.png'");
  world.commit("Start");
  let reviewed: Buffer;
  world.script.on("reviewer T1", ({ cwd }) => {
    reviewed = readFileSync(join(cwd, "art/photo.png"));
  });

  await init(world);
  await expectHealthy(world);
  // Without the photo, its test fails only for want of a file, which shows nothing about its assertion.
  await expectWholeRun(world, work, ["red not shown", "red shown"]);

  expect(reviewed).toEqual(photo);
  expect(world.show("art/photo.png")).toMatch(/^oid sha256:\w+\nsize 5000$/m);
  world.git("merge", PARENT);
  expect(readFileSync(join(world.root, "art/photo.png"))).toEqual(photo);
  expect(readFileSync(join(world.root, "art/logo.png"))).toEqual(work.T2["art/logo.png"]);
});
