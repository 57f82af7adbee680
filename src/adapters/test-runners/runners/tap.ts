import { SCRIPT_FILE } from "../../../core/evidence/index.ts";
import { dropFlags, splitOperands } from "../arguments.ts";
import { appendOperands, keepNamed, mayLoadChosen, toGlobOperand, toOperand } from "../choosing/files.ts";
import { printLine, type TestRunner } from "./runner.ts";

const TAP_TAKES_VALUE =
  /^(?:-[Rgjot]|--(?:reporter|grep|jobs|timeout|output-file|before|after|(?:node|test)-arg|test-env|rcfile|coverage-(?:report|map)))$/;

export const TAPE: TestRunner = {
  name: "tape",
  script: /\/tape\/bin\/tape /,
  library: "tape",
  choose({ command, args }, files) {
    const { options, operands } = splitOperands(args, /^(?:-[ri]|--(?:require|import|loader|ignore|ignore-pattern))$/);
    if (command.length === 1) return mayLoadChosen(operands[0] ?? "", files) ? args : undefined;
    return appendOperands(options, keepNamed(files, operands).map(toGlobOperand));
  },
  launch: ({ command, args }) => ({ argv: [...command, ...args], capture: printLine }),
};

export const NODE_TAP: TestRunner = {
  name: "tap",
  script: /\/tap\/(?:bin\/run\.js|dist\/esm\/run\.mjs) (?!(?:build|config|list|plugin|repl|report) )/,
  choose({ args }, files) {
    const { options, operands } = splitOperands(args[0] === "run" ? args.slice(1) : args, TAP_TAKES_VALUE);
    const own = keepNamed(files, operands).filter((file) => SCRIPT_FILE.test(file));
    return appendOperands(dropFlags(options, /^--snapshot$/), own.map(toOperand));
  },
  launch: ({ command, args }) => ({
    argv: [...command, ...dropFlags(args, /^(?:--watch|-w|--bail|-b)$/), "--reporter=tap"],
    capture: printLine,
  }),
};
