import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { isWithin } from "../../../platform/files/index.ts";
import { dropFlags, dropOptions, readOption, splitOperands, UPDATES_SNAPSHOTS } from "../arguments.ts";
import { appendOperands, isNamedBy, mayLoadChosen, toGlobOperand, toOperand } from "../choosing/files.ts";
import { locateReporter, type TestRunner } from "./runner.ts";

const TAKES_VALUE =
  /^(?:-r|-C|--(?:require|import|(?:experimental-)?loader|env-file|conditions|test-(?!only|force-exit|update-snapshots)[\w-]+))$/;
/** The files that Node finds in a folder. */
const FOUND = /(?:\/test\/.+|\/test(?:-[^/]+)?|[._-]test)\.[cm]?[jt]s$/;

export const NODE_TEST: TestRunner = {
  name: "node:test",
  programs: { node: '"--test "*|*" --test "*' },
  library: "node:test",
  choose({ command: [node = "node"], args }, files) {
    if (passesFlagOn(args)) return args;
    const { options, operands } = splitOperands(args, TAKES_VALUE);
    if (!args.includes("--test")) return mayLoadChosen(operands[0] ?? "", files) ? args : undefined;
    // Node 21 began to read operands as globs, and Node 22 to find TypeScript files.
    const version = Number.parseInt(spawnSync(node, ["--version"], { encoding: "utf8" }).stdout.slice(1), 10);
    const isFound = (file: string) => FOUND.test(`/${toOperand(file)}`) && (version >= 22 || file.endsWith("js"));
    const isRun = (file: string) =>
      (operands.length > 0 ? operands : ["."]).some((operand) =>
        resolve(operand) !== file && isWithin(file, resolve(operand)) ? isFound(file) : isNamedBy(operand, file),
      );
    const kept = dropFlags(options, UPDATES_SNAPSHOTS, /^--experimental-test-coverage$/);
    const flags = dropOptions(kept, /^--test-coverage-/);
    return appendOperands(flags, files.filter(isRun).map(version >= 21 ? toGlobOperand : toOperand));
  },
  launch({ command, args }) {
    if (passesFlagOn(args)) return undefined;
    // Node wants a destination for each reporter, once there are two.
    const added = [
      `--test-reporter=${locateReporter("node-test.cjs")}`,
      "--test-reporter-destination=stdout",
      ...(readOption(args, "--test-reporter") ? [] : ["--test-reporter=spec"]),
      ...(readOption(args, "--test-reporter-destination") ? [] : ["--test-reporter-destination=stdout"]),
    ];
    return { argv: [...command, ...added, ...dropFlags(args, /^--watch$/)] };
  },
};

/** After a file, `--test` is that script's own flag. */
function passesFlagOn(args: string[]): boolean {
  const [script] = splitOperands(args, TAKES_VALUE).operands;
  return script !== undefined && args.indexOf("--test") > args.indexOf(script);
}
