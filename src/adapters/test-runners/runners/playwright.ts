import { escapeRegExp } from "../../../lib/index.ts";
import { dropFlags, dropOptions, splitOperands, UPDATES_SNAPSHOTS } from "../arguments.ts";
import { locateReporter, type TestRunner } from "./runner.ts";

const TAKES_VALUE =
  /^(?:-[cgj]|--(?:config|grep.*|workers|reporter|retries|repeat-each|(?:global-)?timeout|max-failures|output|shard|trace|tsconfig|browser))$/;

export const PLAYWRIGHT: TestRunner = {
  name: "Playwright",
  script: /\/(?:playwright|@playwright\/test)\/cli\.js test /,
  choose({ args }, files) {
    const { options, operands } = splitOperands(args.slice(1), TAKES_VALUE);
    // Any number of names may follow --project.
    const keepsOperands = args.includes("--project");
    const isNamed = (file: string) => operands.some((pattern) => new RegExp(pattern, "i").test(file));
    const own = files.filter((file) => operands.length === 0 || keepsOperands || isNamed(file));
    if (own.length === 0) return undefined;
    const flags = dropFlags(keepsOperands ? args.slice(1) : options, UPDATES_SNAPSHOTS, /^--pass-with-no-tests$/);
    return ["test", ...own.map((file) => `^${escapeRegExp(file)}$`), "--pass-with-no-tests", ...flags];
  },
  launch: ({ command, args }) => ({
    argv: [...command, ...dropOptions(dropFlags(args, /^(?:-x|--ui)$/), /^--max-failures$/)],
    // This variable adds a reporter to the project's own. After a failure, the HTML reporter would serve its page.
    env: { PW_TEST_REPORTER: locateReporter("playwright.cjs"), PLAYWRIGHT_HTML_OPEN: "never" },
  }),
};
