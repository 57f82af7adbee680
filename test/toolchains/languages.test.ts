import { execSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { hollowFiles } from "../../src/adapters/languages/hollow.ts";
import { chooseMutants } from "../../src/adapters/languages/mutants.ts";
import { changeAllLines, SAMPLES } from "../adapters/languages/samples.ts";
import { writeFiles } from "../support/script.ts";

const TSC = join(import.meta.dirname, "../../node_modules/.bin/tsc");

const TOOLCHAINS = [
  ["javascript", "node --check cart.mjs && node --check tax.mjs && node --check old.cjs", "node probe.mjs"],
  ["typescript", `"${TSC}" --strict --module nodenext cart.ts probe.ts`, "node probe.js"],
  ["python", "python3 -B -c 'import shop'", "python3 -B probe.py"],
  ["go", "go build -buildvcs=false -o probe .", "./probe"],
  ["java", "javac -encoding UTF-8 *.java", "java Probe"],
];

function runWith(files, command) {
  const cwd = mkdtempSync(join(tmpdir(), "landfall-languages-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFiles(cwd, files);
  return execSync(command, { cwd, encoding: "utf8" }).trim();
}

test.each(TOOLCHAINS)("a %s hollow runs, with the old behaviour and none of the new", async (name, compile, run) => {
  const { files, probe, prints } = SAMPLES[name];
  const hollows = Object.fromEntries((await hollowFiles(files)).map(({ path, text }) => [path, text]));
  expect(runWith({ ...probe, ...hollows }, `${compile} && ${run}`)).toBe(prints);
});

test.each(TOOLCHAINS)("%s mutants compile", async (name, compile) => {
  const { files, probe } = SAMPLES[name];
  const work = Object.fromEntries(files.map(({ path, after }) => [path, after]));
  const mutants = await chooseMutants(
    files.map(({ path, after }) => changeAllLines(path, after)),
    3,
  );
  expect(mutants).toHaveLength(3);
  for (const { path, text } of mutants)
    expect(() => runWith({ ...probe, ...work, [path]: text }, compile)).not.toThrow();
});
