import { escapeRegExp } from "../../../lib/index.ts";
import { dropFlags, readOption } from "../arguments.ts";
import { listClasses } from "../choosing/classes.ts";
import { requestReport, type TestRunner } from "./runner.ts";

const findAfterScript = (args: string[]) => args.findIndex((arg) => /phpunit(?:\.phar)?$/.test(arg)) + 1;

export const PHPUNIT: TestRunner = {
  name: "PHPUnit",
  programs: { phpunit: "*", php: '*"/phpunit "*|*"phpunit.phar "*' },
  // Given files, PHPUnit would leave the config's suites out of its names.
  choose({ args }, files) {
    const classes = listClasses(files, /\.php$/, "\\");
    if (classes.length === 0) return undefined;
    const filter = readOption(args, "--filter") ? [] : ["--filter", `/^(?:${classes.map(escapeRegExp).join("|")})::/`];
    return args.toSpliced(findAfterScript(args), 0, "--no-coverage", ...filter);
  },
  launch(call) {
    const { flags, finish } = requestReport(call, "--log-junit");
    const args = dropFlags(call.args, /^--stop-on-(?:failure|error|defect)$/);
    const afterScript = call.command[0]?.endsWith("/php") ? findAfterScript(args) : 0;
    return { argv: [...call.command, ...args.toSpliced(afterScript, 0, ...flags)], finish };
  },
};
