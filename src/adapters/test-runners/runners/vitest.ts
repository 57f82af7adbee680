import { dropFlags, dropOptions, findOwnEnd, readOption, UPDATES_SNAPSHOTS } from "../arguments.ts";
import { locateReporter, type TestRunner } from "./runner.ts";

const REPLACED_WHEN_CHOSEN = /^--(?:coverage(?:\.enabled)?|typecheck|passWithNoTests)(?:=.*)?$/;

export const VITEST: TestRunner = {
  name: "Vitest",
  script: /\/vitest\/vitest\.mjs (?!(?:bench|list|init) )/,
  // The reporter leaves the other files out.
  choose({ args }) {
    const rest = dropFlags(args, UPDATES_SNAPSHOTS, REPLACED_WHEN_CHOSEN);
    return rest.toSpliced(findOwnEnd(rest), 0, "--coverage.enabled=false", "--passWithNoTests");
  },
  launch({ command, args }) {
    const once = dropOptions(dropFlags(args, /^(?:--watch(?:=true)?|-w|--ui|--run)$/), /^--bail$/);
    const rest = once[0] === "watch" || once[0] === "dev" ? once.slice(1) : once;
    const reporters = [...(readOption(args, "--reporter") ? [] : ["default"]), locateReporter("vitest.mjs")];
    const added = ["--run", ...reporters.map((reporter) => `--reporter=${reporter}`)];
    return { argv: [...command, ...rest.toSpliced(findOwnEnd(rest), 0, ...added)] };
  },
};
