import { readFileSync, writeFileSync } from "node:fs";
import { formatOwnReport, readJsonReport } from "../../../core/evidence/index.ts";
import { dropFlags, dropOptions, UPDATES_SNAPSHOTS } from "../arguments.ts";
import { locateReporter, requestReport, type TestRunner } from "./runner.ts";

const REPLACED = /^(?:--watch(?:All)?|--bail|-b|--ci|--json)(?:=.*)?$/;
const REPLACED_WHEN_CHOSEN = /^--(?:(?:no-)?coverage|collectCoverage|passWithNoTests)(?:=.*)?$/;

export const JEST: TestRunner = {
  name: "Jest",
  script: /\/(?:jest(?:-cli)?\/bin\/jest|(?:react-scripts|craco(?:\/dist)?|react-app-rewired)\/scripts\/test)\.js /,
  choose: ({ args }) => [
    `--testSequencer=${locateReporter("jest-sequencer.cjs")}`,
    "--passWithNoTests",
    "--coverage=false",
    ...dropOptions(dropFlags(args, UPDATES_SNAPSHOTS, REPLACED_WHEN_CHOSEN), /^--testSequencer$/),
  ],
  launch(call) {
    const { command, args, report } = call;
    const { flags, finish } = requestReport(call, "--outputFile");
    const isBailCount = (arg: string, at: number) => /^\d+$/.test(arg) && /^(?:--bail|-b)$/.test(args[at - 1] ?? "");
    const rest = args.filter((arg, at) => !isBailCount(arg, at) && !REPLACED.test(arg));
    return {
      argv: [...command, "--json", "--ci", ...flags, "--bail=0", "--watchAll=false", ...rest],
      finish() {
        finish();
        // With coverage, Jest's JSON holds a map of every file, which may be past the size of any report.
        const tests = readJsonReport(readFileSync(report, "utf8"));
        if (tests) writeFileSync(report, formatOwnReport(tests));
      },
    };
  },
};
