import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { formatOwnReport, isLibtestReport, readLibtestReport } from "../../../core/evidence/index.ts";
import { parseJsonAs, stripControls } from "../../../lib/index.ts";
import { dropFlags, dropOptions } from "../arguments.ts";
import { chooseCargoTargets } from "../choosing/cargo-targets.ts";
import { launchNextest } from "./nextest.ts";
import { joinOutputs, printLine, type TestRunner } from "./runner.ts";

const artifactSchema = z.object({ executable: z.string(), target: z.object({ src_path: z.string() }) });
const RUNNING = /^( +Running )(?:unittests )?.+ \((.+)\)$/gm;

export const CARGO_TEST: TestRunner = {
  name: "Cargo",
  programs: { cargo: '"test "*|"t "*|[+-]*" test "*|*"nextest run "*' },
  choose: chooseCargoTargets,
  launch({ command, args, report }) {
    if (args.includes("--no-run") || args.includes("--list")) return undefined;
    if (args.includes("nextest")) return launchNextest({ command, args, report });
    // A quiet run prints dots in place of names.
    const rest = dropOptions(dropFlags(args, /^(?:-q|--quiet|--no-fail-fast)$/), /^--(?:message-)?format$/);
    const at = rest.findIndex((arg) => arg === "test" || arg === "t") + 1;
    const flags = ["--no-fail-fast", "--message-format=json-render-diagnostics"];
    return {
      // Only standard error says which program the results are from.
      argv: joinOutputs([...command, ...rest.toSpliced(at, 0, ...flags)]),
      env: { CARGO_TERM_QUIET: "false", CARGO_TERM_VERBOSE: "false" },
      capture: (line) => (line.startsWith('{"reason":') ? "" : printLine(line)),
      finish() {
        const output = nameCrateRoots(stripControls(readFileSync(report, "utf8")));
        const tests = readLibtestReport(output).map((test) => ({
          ...test,
          file: findModuleFile(test.file, test.name),
        }));
        writeFileSync(report, isLibtestReport(output) ? formatOwnReport(tests) : "");
      },
    };
  },
};

/** Cargo prints a path from its package, which is `src/lib.rs` for every package of a workspace. */
function nameCrateRoots(output: string): string {
  const artifacts = output.split("\n").flatMap((line) => parseJsonAs(artifactSchema, line) ?? []);
  const roots = new Map(artifacts.map(({ executable, target }) => [basename(executable), target.src_path]));
  return output.replace(RUNNING, (line, start: string, program: string) => {
    const root = roots.get(basename(program));
    return root ? `${start}${root} (${basename(program)})` : line;
  });
}

/** Follows a test's path from the root of its crate, as far as the modules have files of their own. */
function findModuleFile(root: string | undefined, name = ""): string | undefined {
  if (!root || name.endsWith("(doctest)")) return root;
  const modules = name.split("::").slice(0, -1);
  const paths = modules.map((_, last) => join(dirname(root), ...modules.slice(0, last + 1)));
  return paths.flatMap((path) => [`${path}.rs`, join(path, "mod.rs")]).findLast((file) => existsSync(file)) ?? root;
}
