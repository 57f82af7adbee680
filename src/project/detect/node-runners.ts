import { posix } from "node:path";
import { REPORT_FOLDER } from "./detection.ts";
import type { Manager, Package } from "./node-packages.ts";
import { expand, WATCHES } from "./node-scripts.ts";

/** How one package's tests run. */
export interface TestRun {
  runner: string;
  /** To be run in the package's folder. */
  command: string;
  writesReport: boolean;
  /** What `command` adds to the test script, where that is all it does. The report's path is left to the caller. */
  flags?: (report: string) => string;
  notes: string[];
}

const PLACEHOLDER_SCRIPT = /no test specified|^(?:echo [^&|;]*|exit 0|true)$/;
const SCRIPTS = ["test", "test:ci", "test:run", "test:unit"];
const VITEST = /(?<!\S)vitest(?!\S)/;
const JEST = /(?<!\S)(?:\S{0,200}\/)?jest(?:\.js)?(?!\S)|\b(?:react-scripts|craco) test\b/;
const NODE_TEST = /(?<!\S)--test(?!\S)/;
const EVERY_NODE_TEST = new RegExp(NODE_TEST, "g");
const NODE_FLAGS_IN_THE_WAY = /(?<!\S)--(?:test-reporter(?:-destination)?[= ]\S+|watch(?!\S))/g;
const VITEST_RUNS_ONCE = /(?<!\S)(?:--run|vitest run)(?!\S)/;
/** Added flags reach only the last program of a script, and only where no pipe or folder change is in between. */
const NOT_A_CHAIN = /[|;<>]|(?<!\S)cd /;
const JEST_JUNIT_SETTINGS =
  "JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true JEST_JUNIT_SUITE_NAME='{filepath}' JEST_JUNIT_CLASSNAME='{filepath}' JEST_JUNIT_ADD_FILE_ATTRIBUTE=true";

/** `reportName` is a plain word that no other package has. */
export function testRunOf(pkg: Package, manager: Manager, reportName: string): TestRun | undefined {
  const folder = posix.relative(`/${pkg.path}`, `/${REPORT_FOLDER}`);
  const report = `${folder}/${reportName}.xml`;
  const textOf = (name: string) => expand(pkg.scripts[name] ?? "", pkg.scripts).trim();
  const names = SCRIPTS.filter((name) => textOf(name) && !PLACEHOLDER_SCRIPT.test(textOf(name)));
  const name = names.find((each) => !WATCHES.test(textOf(each))) ?? names[0];
  const script = name ? textOf(name) : "";
  const run = `${manager.name} run ${name}`;
  const steps = script.split("&&");
  const uses = (program: RegExp, dependency: string) =>
    name ? program.test(script) : pkg.dependencies.includes(dependency);
  const takesFlags = (program: RegExp) =>
    steps.findIndex((step) => program.test(step)) === steps.length - 1 &&
    !NOT_A_CHAIN.test(script) &&
    !WATCHES.test(script) &&
    !script.includes("--outputFile");
  const bypassed = (program: string) =>
    name
      ? [
          `The "${name}" script in ${posix.join(pkg.path, "package.json")} cannot take report flags, so ${program} is run directly, without that script's options and other steps. Check test.command.`,
        ]
      : [];

  if (uses(VITEST, "vitest")) {
    const direct = !takesFlags(VITEST);
    const once = direct || VITEST_RUNS_ONCE.test(script) ? "" : "--run ";
    const flags = (path: string) => `${once}--reporter=default --reporter=junit --outputFile.junit=${path}`;
    // Vitest resolves a relative path from its own root, which a project may move.
    const command = `${direct ? `${manager.exec} vitest run` : run + manager.separator} ${flags(`"$PWD/${report}"`)}`;
    const notes = direct ? bypassed("Vitest") : [];
    return {
      runner: "Vitest",
      command,
      writesReport: true,
      notes,
      flags: !direct && name === "test" ? flags : undefined,
    };
  }

  if (uses(JEST, "jest")) {
    const direct = !takesFlags(JEST);
    const command = `${direct ? `${manager.exec} jest` : run + manager.separator} --ci --watchAll=false`;
    const notes = direct ? bypassed("Jest") : [];
    if (!pkg.dependencies.includes("jest-junit")) {
      const step = `Jest needs a reporter before its tests can prove criteria. Run \`${manager.name} add -D jest-junit\`, commit, and detect the commands again with \`landfall init\`.`;
      return { runner: "Jest", command, writesReport: false, notes: [...notes, step] };
    }
    const settings = `JEST_JUNIT_OUTPUT_FILE="$PWD/${report}" ${JEST_JUNIT_SETTINGS}`;
    return {
      runner: "Jest",
      command: `${settings} ${command} --reporters=default --reporters=jest-junit`,
      writesReport: true,
      notes,
    };
  }

  if (NODE_TEST.test(script) && !script.includes("cd ")) return nodeTestRun(script, run, folder, reportName);
  if (!name) return undefined;
  const note = `The "${name}" script in ${posix.join(pkg.path, "package.json")} uses no runner that Landfall knows. To prove criteria, make it write JUnit XML and set test.report.`;
  return { runner: `${manager.name} script`, command: run, writesReport: false, notes: [note] };
}

/** Node ignores flags that follow a file, so they go in NODE_OPTIONS, or else into a copy of the script. */
export function nodeTestRun(script: string, run: string, folder: string, reportName: string): TestRun {
  const flags = (name: string) =>
    `--test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=${folder}/${name}.xml`;
  const cleared = script.replace(NODE_FLAGS_IN_THE_WAY, "");
  const start = `mkdir -p ${folder} &&`;
  if (cleared === script && !script.includes("NODE_OPTIONS") && script.match(EVERY_NODE_TEST)?.length === 1) {
    const command = `${start} NODE_OPTIONS="$NODE_OPTIONS ${flags(reportName)}" ${run}`;
    return { runner: "node:test", command, writesReport: true, notes: [] };
  }
  let count = 0;
  const copy = cleared.replace(EVERY_NODE_TEST, () => `--test ${flags(`${reportName}-${++count}`)}`);
  const command = `${start} export PATH="$PWD/node_modules/.bin:$PWD/${posix.dirname(folder)}/node_modules/.bin:$PATH" && ${copy}`;
  const note = "test.command holds a copy of the test script with report flags added. Keep the two alike.";
  return { runner: "node:test", command, writesReport: true, notes: [note] };
}
