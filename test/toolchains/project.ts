import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, statSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { expect, onTestFinished } from "vitest";
import { installHooks } from "../../src/adapters/test-runners/reporting/hooks.ts";
import { canChooseTests } from "../../src/adapters/test-runners/reporting/report-files.ts";
import { resolveCommands } from "../../src/adapters/test-runners/resolve-commands.ts";
import { requireChosenResults } from "../../src/core/evidence/chosen-files.ts";
import { findReports, readReports, removeReports } from "../../src/execution/local/reports.ts";
import { writeFiles } from "../support/script.ts";

/** Without the folders that npm adds, a project can find only the programs that it installed itself. */
const MACHINE_PATH = (process.env.PATH ?? "").split(delimiter).filter((folder) => !folder.includes("node_modules"));

/**
 * Writes a project, runs its tests as Landfall does, and returns each test's state by its id. Commands that the config
 * lacks are detected. `links` are paths in the project, and `programs` go on PATH.
 */
export async function tryProject(files, { programs = {}, links = {}, setup, command, env: more, isRepeat } = {}) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "landfall's toolchain ")));
  onTestFinished(() => rmSync(scratch, { recursive: true, force: true }));
  const [root, bin] = [join(scratch, "project"), join(scratch, "bin")];
  writeFiles(root, files);
  mkdirSync(bin);
  for (const [name, path] of Object.entries(programs)) symlinkSync(resolve(path), join(bin, name));
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(root, path));
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("VITEST"));
  const env = { ...Object.fromEntries(inherited), CI: "true", PATH: [bin, ...MACHINE_PATH].join(delimiter), ...more };
  const run = (program, ...args) => {
    const { status, stdout, stderr } = spawnSync(program, args, { cwd: root, env, encoding: "utf8", timeout: 240_000 });
    return { passed: status === 0, output: stdout + stderr };
  };

  const commands = resolveCommands({ folder: ".", setup, test: { command } }, root, env);
  const prepared = run("sh", "-c", commands.setup ?? "true");
  expect(prepared.passed, prepared.output).toBe(true);
  async function runTests(chosen) {
    const wrapper = await installHooks(join(scratch, "hooks"), root, env, chosen);
    await removeReports(root, commands.reports);
    const result = run(wrapper, "sh", "-c", commands.test);
    const reports = await findReports(root, commands.reports);
    const finished = reports.filter((path) => statSync(join(root, path)).size > 0);
    const cases = await readReports(root, finished);
    const tests = Object.fromEntries(cases.map(({ id, state }) => [id, state]));
    const canChoose = canChooseTests(commands, reports);
    return { ...result, tests, cases, canChoose, unfinished: reports.length - finished.length };
  }
  if (isRepeat) await runTests();
  return { ...(await runTests()), choose: (...chosen) => runTests(chosen) };
}

/** A run of one file has the same results as the whole run has for that file, and no others. */
export async function expectChoice(whole, file, isOwn = (id) => id.startsWith(`${file} > `)) {
  const own = Object.entries(whole.tests).filter(([id]) => isOwn(id));
  expect(own, whole.output).not.toEqual([]);
  expect(whole.canChoose).toBe(true);
  const chosen = await whole.choose(file);
  const { tests, unfinished, output } = chosen;
  expect(requireChosenResults(chosen, [file]).unreported, output).toBeUndefined();
  expect({ tests, unfinished }, output).toEqual({ tests: Object.fromEntries(own), unfinished: 0 });
}

/** The run is red, has exactly these tests, and tells an implementer why, both in its output and in the failure. */
export function expectResults({ passed, output, tests, cases, unfinished }, expected) {
  expect({ passed, tests, unfinished }, output).toEqual({ passed: false, tests: expected, unfinished: 0 });
  expect(output).toContain("no stock");
  expect(cases.map(({ message }) => message).join()).toContain("no stock");
}
