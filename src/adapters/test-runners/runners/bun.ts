import { posix } from "node:path";
import { dropFlags, dropOptions, splitOperands, UPDATES_SNAPSHOTS } from "../arguments.ts";
import { appendOperands, isNamedBy, toOperand } from "../choosing/files.ts";
import { launchWithOutput } from "./junit-with-output.ts";
import type { TestRunner } from "./runner.ts";

const TEST_FILE = /[._](?:test|spec)\.[cm]?[jt]sx?$/;
const TAKES_VALUE =
  /^(?:-[rtd]|--(?:preload|timeout|test-name-pattern|rerun-each|retry|reporter.*|coverage-.+|env-file|config|conditions|define|seed|max-concurrency))$/;
const FILE_HEADING = /^(?:::group::)?(.+[._](?:test|spec)\.[cm]?[jt]sx?):$/gm;
const UNHANDLED_ERROR = /^# Unhandled error between tests\n-+\n([\s\S]*?)\n-{10,}$/gm;

export const BUN: TestRunner = {
  name: "Bun",
  programs: { bun: '"test "*' },
  choose({ args }, files) {
    const { options, operands } = splitOperands(args.slice(1), TAKES_VALUE);
    const isNamed = (file: string) =>
      operands.some((operand) => isNamedBy(operand, file) || toOperand(file).includes(operand));
    const own = files.filter((file) => (operands.length === 0 || isNamed(file)) && TEST_FILE.test(file));
    // Bun takes anything but a path from `./` for a part of a name.
    const paths = own.map((file) => `./${posix.normalize(toOperand(file))}`);
    return appendOperands(["test", ...dropFlags(options, UPDATES_SNAPSHOTS, /^--coverage$/)], paths);
  },
  launch(call) {
    const rest = dropOptions(dropFlags(call.args.slice(1), /^--(?:watch|hot|bail(?:=.*)?)$/), /^--reporter$/);
    return launchWithOutput(
      { ...call, args: ["test", "--reporter=junit", ...rest] },
      "--reporter-outfile",
      findUnhandledErrors,
    );
  },
};

function findUnhandledErrors(output: string) {
  const headings = [...output.matchAll(FILE_HEADING)];
  return [...output.matchAll(UNHANDLED_ERROR)].map((error) => ({
    file: headings.findLast(({ index }) => index < error.index)?.[1],
    message: error[1],
  }));
}
