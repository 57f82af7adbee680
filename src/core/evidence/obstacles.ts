import { formatList } from "../../lib/index.ts";
import { CONFIG_FILE } from "../records/index.ts";
import { type FailedCommand, listFailures, listPassed, type TestRun } from "./test-run.ts";

/** Something about the machine or the config that keeps a command from passing, whatever a task does to the code. */
export interface Obstacle {
  /** The line of output that shows it, if one does. */
  line?: string | undefined;
  hint: string;
  /** The commands themselves are right, so nobody need look for others. */
  isOfMachine?: boolean;
}

interface ProjectFacts {
  /** A project without tests may have a first task that brings the runner. */
  hasTests: boolean;
  /** Setup installs what a task adds to the manifest. */
  hasSetup: boolean;
}

const SIGNS: [RegExp, string][] = [
  [
    /\bmise (?!WARN).*not trusted|^Config files? .* not trusted/,
    "Run `mise trust` in your checkout, or add LANDFALL_HOME to mise's trusted_config_paths.",
  ],
  [
    /direnv: error .* is blocked/,
    "Add your LANDFALL_HOME to `prefix` under [whitelist] in direnv.toml, or start Landfall inside direnv's environment and take `direnv exec` out of the command.",
  ],
  [
    /\b(?:folder|directory|workspace)\b.* (?:is|has) not (?:been )?(?:trusted|approved)/i,
    "Commands run in worktrees under LANDFALL_HOME. Have the tool trust that folder.",
  ],
  [
    /^mise ERROR|No (?:preset )?version (?:is set|installed) for|^N\/A: version .* is not yet installed|^(?:py|rb|nod|go|j)env: version .* is not installed|^Volta error|Requested version .* is not currently installed|toolchain .* is not installed|rustup could not choose a version/,
    "Install the version that the project asks for with your version manager, and see that a shell without your profile finds it.",
  ],
  [
    /This project is configured to use \w+|Corepack must currently be enabled|Cannot find matching keyid|Network access disabled by the environment|ERR_PNPM_BAD_PM_VERSION/,
    "Get the package manager that package.json names: update Corepack, and run `corepack enable` and `corepack install`.",
  ],
  [
    /error (?:code )?EBADENGINE|ERR_PNPM_UNSUPPORTED_ENGINE|The engine "\w+" is incompatible|^\S*node: (?:bad option|--\S+ is not allowed)|ERR_UNKNOWN_BUILTIN_MODULE|using\s+NODE_MODULE_VERSION|^(?!.*\bwarn).*\b(?:requires?|needs?) (?:at least )?(?:Node(?:\.js)?|Python|PHP|Ruby|rustc|go|JVM|Java)(?: version)? ["'(]?[>=^~v ]*\d|requires a different Python|Python version .* is not supported|Your Ruby version is|UnsupportedClassVersionError|Unsupported class file major version|invalid (?:source|target) release|release version \d+ not supported|JAVA_HOME (?:is not|is set to an invalid|environment variable is not)|compatible \.NET SDK was not found|NETSDK1045|GLIBC_[\d.]+' not found/i,
    "Put the runtime that the project needs first on the PATH that Landfall starts with.",
  ],
  [
    /\b(?:ENOTFOUND|EAI_AGAIN|ENETUNREACH)\b|Could ?n[o']t resolve (?:host|proxy)|Temporary failure in name resolution|Name or service not known|UnknownHostException|dial tcp: lookup |Could not (?:transfer artifact|GET '|fetch specs from)|Unable to load the service index/i,
    "The command cannot reach a server. Check the network, and the package manager's proxy, mirror and login.",
  ],
  [
    /ECONNREFUSED|connection refused|Cannot connect to the Docker daemon|connect to the docker API|Could not find a (?:valid Docker environment|working container runtime)|could not connect to (?:the )?server|Is the server running|Can't (?:reach database|connect to (?:local )?MySQL) server/i,
    "Start the service that the command connects to, or have `setup` start it.",
  ],
  [
    /Executable doesn't exist at|No binary for \w+ browser|Could not find Chrom|error while loading shared libraries|linker `\w+` not found|-race requires cgo|C compiler "\S+" not found|No CMAKE_\w+_COMPILER could be found/,
    "Install what the command lacks on this machine, or have `setup` install it.",
  ],
];

const MISSING_PROGRAM =
  /^(?:\S*sh|make(?:\[\d+\])?|\S*env): (?:(?:line )?\d+: )?(?:exec: )?[‘']?(\S+?)[’']?: (?:(?:command )?not found|No such file or directory|Permission denied)$/;
const MISSING_RUNNER =
  /^\S*python[\d.]*: No module named|Missing script: |Command "\S+" not found|could not determine executable to run|npx canceled due to missing packages|No rule to make target [`']\S+'\. +Stop|^error: no such (?:sub)?command|Failed to spawn: |^bundler: command not found/;
const UNKNOWN_OPTION = /(?:unrecognized|unknown|unexpected|invalid) (?:option|argument|flag)s?:? [`'"]?(-[\w-]+)/i;
const NO_MANIFEST =
  /ENOENT.*package\.json|can only install with an existing package-lock|ERR_PNPM_NO_(?:PKG_MANIFEST|LOCKFILE)|(?:No|could not find a?) ?`?(?:pyproject|Cargo)\.toml|go\.mod file not found|no modules specified|Could not open requirements file|Could not locate Gemfile/i;

const FIX_CONFIG = `correct the command in ${CONFIG_FILE}`;

/** Looks for the cause of a red run outside the code. Without a sign of one, the code is taken to be at fault. */
export function findObstacle(run: TestRun, project: ProjectFacts): Obstacle | undefined {
  const anyPassed = listPassed(run).length > 0;
  for (const failed of run.failedCommands.filter(({ isSetAside }) => !isSetAside)) {
    // Tests that ran print all sorts of errors on purpose.
    const hasRun = failed.check === undefined && anyPassed;
    const obstacle = findHang(failed) ?? (hasRun ? undefined : findCommandObstacle(failed, project));
    if (obstacle) return obstacle;
  }
  return anyPassed ? undefined : findSignInFailures(run);
}

/** Looks for a sign in what the failing tests say. */
export function findSignInFailures(run: TestRun): Obstacle | undefined {
  const messages = listFailures(run).map(({ message = "" }) => message);
  return findSign(messages.join("\n"));
}

/** Finds why setup failed. A new project may fail for want of the manifest that its first task brings. */
export function findSetupObstacle(output: string, isNew: boolean): Obstacle | undefined {
  const sign = findSign(output);
  if (sign || (isNew && NO_MANIFEST.test(output))) return sign;
  const line = findLine(takeLastLines(output), MISSING_PROGRAM);
  const program = line?.match(MISSING_PROGRAM)?.[1];
  if (!program || program.includes("/")) {
    return { hint: "Fix the setup command, or commit what it needs: a run sees only that." };
  }
  return {
    line,
    hint: `Install ${program} on the PATH that Landfall starts with, or set \`setup\` in ${CONFIG_FILE}.`,
  };
}

function findSign(output: string): Obstacle | undefined {
  for (const [pattern, hint] of SIGNS) {
    const line = findLine(output, pattern);
    if (line) return { line, hint, isOfMachine: true };
  }
  return undefined;
}

/** A script may shrug off a missing program and fail later for another reason. */
const takeLastLines = (output: string) => output.split("\n").slice(-12).join("\n");

const findLine = (output: string, pattern: RegExp) =>
  output
    .split("\n")
    .map((line) => line.trim().slice(0, 500))
    .find((line) => pattern.test(line));

function findHang({ ending }: FailedCommand): Obstacle | undefined {
  const once = "one that runs once and exits, such as `vitest run` or `jest --watchAll=false --forceExit`";
  if (ending === "watching") return { hint: `In ${CONFIG_FILE}, replace the command with ${once}.` };
  if (ending !== "timed-out") return undefined;
  return { hint: `If it is only slow, raise test.timeout in ${CONFIG_FILE}. Otherwise replace it there with ${once}.` };
}

function findCommandObstacle(failed: FailedCommand, project: ProjectFacts): Obstacle | undefined {
  const { command, ending, output, strayReports = [] } = failed;
  if (strayReports.length > 0) return { hint: `Set test.report in ${CONFIG_FILE} to ${formatList(strayReports)}.` };
  if (ending === "passed") {
    const hint = `Have the command write its report where test.report in ${CONFIG_FILE} says.`;
    return project.hasTests && failed.lacksReport ? { hint } : undefined;
  }
  const refusal = findLine(output, UNKNOWN_OPTION);
  const option = refusal?.match(UNKNOWN_OPTION)?.[1];
  if (project.hasTests && option && command.includes(option)) {
    return { line: refusal, hint: `Install the version or the plugin that has ${option}, or ${FIX_CONFIG}.` };
  }
  return findSign(output) ?? findMissingProgram(failed, project);
}

function findMissingProgram({ command, ending, output }: FailedCommand, project: ProjectFacts): Obstacle | undefined {
  const end = ending === "not-found" ? output : takeLastLines(output);
  const line = findLine(end, MISSING_PROGRAM) ?? findLine(end, MISSING_RUNNER);
  if (!line && ending !== "not-found") return undefined;
  const program = line?.match(MISSING_PROGRAM)?.[1];
  const isFromPath = program !== undefined && !program.includes("/") && command.split(/[\s;&|()]+/).includes(program);
  const mayComeWithTask = !project.hasTests && (project.hasSetup || !isFromPath);
  const hint = `Install ${program ?? "what is missing"}, have \`setup\` install it, or ${FIX_CONFIG}. A worktree has only what is committed.`;
  return mayComeWithTask ? undefined : { line, hint };
}

const LINTER =
  /\b(?:lint[\w:-]*|eslint|oxlint|tslint|xo|standard|semistandard|biome|prettier|tsc|ruff|flake8|mypy|rubocop|clippy|golangci-lint|vet)(?![\w./-])/;

/** Finds the linter that must pass before the tests start, in a command or in the package's scripts that it runs. */
export function findChainedLinter(command: string, scripts: Record<string, string>): string | undefined {
  const names = Object.keys(scripts).filter((name) => command.split(/\s+/).includes(name));
  const chains = [command, ...names.map((name) => `${scripts[`pre${name}`] ?? ""} && ${scripts[name]}`)];
  const before = chains.flatMap((chain) => chain.split("&&").slice(0, -1));
  return before.find((part) => LINTER.test(part))?.trim();
}
