import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

/** A layer may import only those below it. */
const LAYERS = [
  "cli",
  "server",
  "commands",
  "features/follow-ups",
  "features/authoring",
  "features/pull-requests",
  "features/tickets",
  "run",
  "store",
  "execution",
  "adapters/agents",
  "adapters/sandbox",
  "adapters/sources",
  "adapters/forges",
  "adapters/trackers",
  "adapters/test-runners",
  "adapters/languages",
  "adapters/formatters",
  "config",
  "core/rules",
  "core/openapi",
  "core/evidence",
  "core/records",
  "core/plan",
  "platform/http",
  "platform/git",
  "platform/process",
  "platform/files",
  "platform/os",
  "lib",
];

const SOURCE = join(import.meta.dirname, "../src");
const listFiles = (folder, ending) => readdirSync(folder, { recursive: true }).filter((path) => path.endsWith(ending));
const findLayer = (path) => LAYERS.findIndex((layer) => path.startsWith(`${layer}/`));

const files = listFiles(SOURCE, ".ts").map((path) => ({ path, text: readFileSync(join(SOURCE, path), "utf8") }));
const imports = files.flatMap(({ path: from, text }) =>
  [...text.matchAll(/^(?:import|export) (type )?[^;]*?from "([^"]+)";|import\("([^"]+)"\)/gm)].map((match) => {
    const target = match[2] ?? match[3];
    return { from, to: target.startsWith(".") ? join(dirname(from), target) : target, isType: Boolean(match[1]) };
  }),
);
const crossings = imports.filter(({ from, to }) => to.endsWith(".ts") && findLayer(to) !== findLayer(from));

test("every source file is in a layer", () => {
  expect(files.map(({ path }) => path).filter((path) => findLayer(path) < 0)).toEqual([]);
});

test("imports point down, types included", () => {
  expect(crossings.filter(({ from, to }) => findLayer(to) < findLayer(from))).toEqual([]);
});

test("a layer is imported only through its entry point", () => {
  expect(crossings.filter(({ to }) => to !== `${LAYERS[findLayer(to)]}/index.ts`)).toEqual([]);
});

test("the core imports nothing that has effects", () => {
  const effects = /^(platform\/|node:(fs|child_process|net|http|os|process|timers))/;
  expect(imports.filter(({ from, to, isType }) => from.startsWith("core/") && effects.test(to) && !isType)).toEqual([]);
});

test("no two files export the same name", () => {
  const names = files.flatMap(({ text }) => [
    ...new Set(text.match(/(?<=^export (?:async )?(?:function\*?|const|class|interface|type) )\w+/gm)),
  ]);
  expect(names.sort().filter((name, index) => name === names[index - 1])).toEqual([]);
});

test("Korean words are in one table", () => {
  const korean = files.filter(({ text }) => /\p{Script=Hangul}/u.test(text));
  expect(korean.map(({ path }) => path)).toEqual(["core/plan/keywords.ts"]);
});

test("tests mirror the source's folders", () => {
  const folders = new Set(listFiles(import.meta.dirname, ".test.ts").map(dirname));
  expect([...folders].filter((folder) => !existsSync(join(SOURCE, folder))).sort()).toEqual([
    "toolchains",
    "toolchains/cheats",
  ]);
});
