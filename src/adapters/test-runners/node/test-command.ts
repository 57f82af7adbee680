import { WATCH_MODE } from "../calls/programs.ts";
import type { NodePackage, PackageManager } from "./packages.ts";
import { expandScript } from "./scripts.ts";

/** How one package's tests run. */
interface PackageTests {
  runner: string;
  /** The command runs in the package's folder. */
  command: string;
  /** The name of the script that the command runs, if the package has one. */
  script: string | undefined;
}

/** Each runner's call in a script, and how to start it in a package that has the dependency and no script. */
const NODE_RUNNERS: { name: string; call: RegExp; dependency?: string; program?: string }[] = [
  { name: "Vitest", call: /\bvitest\b/, dependency: "vitest", program: "vitest run" },
  { name: "Jest", call: /\bjest\b|\b(?:react-scripts|craco) test\b/, dependency: "jest", program: "jest" },
  { name: "Mocha", call: /\b_?mocha\b/, dependency: "mocha", program: "mocha" },
  { name: "Jasmine", call: /\bjasmine(?![\w-])/ },
  { name: "AVA", call: /\bava\b/, dependency: "ava", program: "ava" },
  { name: "Playwright", call: /\bplaywright test\b/, dependency: "@playwright/test", program: "playwright test" },
  { name: "node:test", call: /(?<!\S)--test(?!\S)/ },
  { name: "Bun", call: /\bbun test\b/ },
  { name: "Deno", call: /\bdeno test\b/ },
  { name: "tape", call: /\btape\b/ },
  { name: "uvu", call: /\buvu\b/ },
  { name: "tap", call: /\btap(?![\w-])/ },
];

const SCRIPT_NAMES = ["test", "test:ci", "test:run", "test:unit"];
const PLACEHOLDER = /no test specified|^(?:echo [^&|;]*|exit 0|true|)$/;

/** The command runs the package's own script, so it stays right when that script changes. */
export function detectPackageTests(pkg: NodePackage, manager: PackageManager): PackageTests | undefined {
  const script = findTestScript(pkg);
  if (script) {
    const runner = NODE_RUNNERS.find(({ call }) => call.test(script.text))?.name ?? `${manager.name} script`;
    return { runner, command: `${manager.name} run ${script.name}`, script: script.name };
  }
  const runner = NODE_RUNNERS.find(({ dependency }) => dependency && pkg.dependencies.includes(dependency));
  return runner && { runner: runner.name, command: `${manager.exec} ${runner.program}`, script: undefined };
}

function findTestScript({ scripts }: NodePackage) {
  const candidates = SCRIPT_NAMES.map((name) => ({ name, text: expandScript(scripts[name] ?? "", scripts).trim() }));
  const real = candidates.filter(({ text }) => !PLACEHOLDER.test(text));
  return real.find(({ text }) => !WATCH_MODE.test(text)) ?? real[0];
}
