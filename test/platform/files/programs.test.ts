import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../../src/platform/files/index.ts";
import { scratch } from "../process/kit.ts";

function install() {
  const root = scratch();
  for (const folder of ["folder/tool", "text", "bin"]) mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, "text/tool"), "");
  writeFileSync(join(root, "bin/tool"), "", { mode: 0o755 });
  return { root, tool: join(root, "bin/tool") };
}

test("a folder or a file that cannot be run is no program", () => {
  const { root, tool } = install();
  expect(findProgram("tool", { PATH: `${root}/folder:${root}/text:${root}/bin` })).toBe(tool);
});

test("a relative folder on PATH is searched only from a given folder", () => {
  const { root, tool } = install();
  expect([root, undefined].map((cwd) => findProgram("tool", { PATH: "bin" }, cwd))).toEqual([tool, undefined]);
});

test("a name with a slash is not looked for on PATH", () => {
  const { root, tool } = install();
  expect([root, "/"].map((cwd) => findProgram("bin/tool", { PATH: root }, cwd))).toEqual([tool, undefined]);
});
