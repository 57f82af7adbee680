import { dropFlags, splitOperands } from "../arguments.ts";
import { mayLoadChosen } from "../choosing/files.ts";
import { locateReporter, type TestRunner } from "./runner.ts";

export const UVU: TestRunner = {
  name: "uvu",
  script: /\/uvu\/bin\.js /,
  library: "uvu",
  choose({ command, args }, files) {
    // Under uvu's own program, the reporter leaves the other files out.
    if (command.length > 1) return args;
    const [script = ""] = splitOperands(args, /^(?:-r|--(?:require|import|loader))$/).operands;
    return mayLoadChosen(script, files) ? args : undefined;
  },
  launch: ({ command, args }) => ({
    argv: [...command.toSpliced(1, 0, "--require", locateReporter("uvu.cjs")), ...dropFlags(args, /^(?:--bail|-b)$/)],
  }),
};
