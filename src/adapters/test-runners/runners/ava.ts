import { dropFlags, splitOperands, UPDATES_SNAPSHOTS } from "../arguments.ts";
import { appendOperands, keepNamed, toGlobOperand } from "../choosing/files.ts";
import { locateReporter, type TestRunner } from "./runner.ts";

const TAKES_VALUE = /^(?:-[cmT]|--(?:config|concurrency|match|timeout|node-arguments))$/;

export const AVA: TestRunner = {
  name: "AVA",
  script: /\/ava\/(?:entrypoints\/)?cli\.m?js /,
  choose({ args }, files) {
    const { options, operands } = splitOperands(args, TAKES_VALUE);
    // AVA runs any file that is named outright, but a glob only picks among those of its config.
    const spell = (file: string) =>
      operands.length > 0 ? toGlobOperand(file) : toGlobOperand(file).replace(/.$/, "?");
    return appendOperands(dropFlags(options, UPDATES_SNAPSHOTS), keepNamed(files, operands).map(spell));
  },
  launch: ({ command, args }) => ({
    argv: [
      ...command.toSpliced(1, 0, "--require", locateReporter("ava.cjs")),
      "--no-fail-fast",
      ...dropFlags(args, /^(?:--watch|-w|--fail-fast)$/),
    ],
  }),
};
