import { dropFlags } from "../arguments.ts";
import { locateReporter, type TestRunner } from "./runner.ts";

export const JASMINE: TestRunner = {
  name: "Jasmine",
  script: /\/jasmine\/bin\/jasmine\.js (?!(?:init|examples|help|version|enumerate) )/,
  // The reporter leaves the other files out.
  choose: ({ args }) => args,
  // In parallel mode, a reporter cannot be added from such a file.
  launch: ({ command, args }) => ({
    argv: [...command, `--require=${locateReporter("jasmine.cjs")}`, ...dropFlags(args, /^--(?:fail-fast|parallel=)/)],
  }),
};
