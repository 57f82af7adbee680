import { dropFlags } from "../arguments.ts";
import { locateReporter, type TestRunner } from "./runner.ts";

export const MOCHA: TestRunner = {
  name: "Mocha",
  script: /\/mocha\/bin\/_?mocha(?:\.[cm]?js)? /,
  // The reporter leaves the other files out.
  choose: ({ args }) => dropFlags(args, /^--fail-zero$/),
  launch: ({ command, args }) => ({
    argv: [...command, "--require", locateReporter("mocha.cjs"), ...dropFlags(args, /^(?:--watch|-w|--bail|-b)$/)],
  }),
};
