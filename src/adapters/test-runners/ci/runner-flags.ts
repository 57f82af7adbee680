import { posix } from "node:path";
import { quoteForShell } from "../../../lib/index.ts";
import { findOwnEnd } from "../arguments.ts";
import { dropLaunchers, toLine } from "../calls/programs.ts";
import { type Call, listCalls } from "../calls/shell.ts";
import type { Trace, TraceCall } from "../calls/trace.ts";
import { startsService } from "../checks/candidates.ts";
import type { Subproject } from "../detection.ts";
import { hasFile, type ProjectFolder } from "../project-folder.ts";
import type { CiJob } from "./step.ts";

/** The flags that decide which of a runner's tests exist and can run. Those for coverage and reports are left to CI. */
interface RunnerFlags {
  toolchain: string;
  /** Matches the runner's call in CI. */
  call: RegExp;
  /** The words of the toolchain's usual command that the flags follow. */
  usual: string;
  switches?: RegExp;
  options: RegExp;
  /** Whether the paths that CI names are taken too. */
  takesPaths?: boolean;
}

const RUNNER_FLAGS: RunnerFlags[] = [
  {
    toolchain: "go",
    call: /^go test(?!\S)/,
    usual: "go test",
    switches: /^-short$/,
    options: /^--?(?:tags|skip|p|timeout|vet)$/,
  },
  {
    toolchain: "cargo",
    call: /^cargo (?:test|nextest run)(?!\S)/,
    usual: "cargo test --workspace",
    switches: /^--(?:all|no-default)-features$/,
    options: /^(?:-F|--features|--exclude)$/,
  },
  {
    toolchain: "python",
    call: /^(?:pytest|py\.test)(?!\S)/,
    usual: "python -m pytest",
    switches: /^--doctest-modules$/,
    options: /^(?:-[mkc]|--(?:ignore|ignore-glob|deselect|doctest-glob|import-mode|asyncio-mode|ds))$/,
    takesPaths: true,
  },
  { toolchain: "ruby", call: /^rspec(?!\S)/, usual: "rspec", options: /^(?:-t|--tag|--pattern|--exclude-pattern)$/ },
  {
    toolchain: "php",
    call: /^phpunit(?!\S)/,
    usual: "phpunit",
    options: /^(?:-c|--(?:configuration|bootstrap|testsuite|exclude-group))$/,
    takesPaths: true,
  },
  {
    toolchain: "deno",
    call: /^deno test(?!\S)/,
    usual: "deno test",
    switches: /^--(?:doc|no-check|unstable-[\w-]+)$/,
    options: /^--ignore$/,
  },
];
const KNOWN_SWITCH = /^(?:-[qsvx]+|--(?:verbose|quiet|strict[\w-]*|no-[\w-]+|doctest-modules|testdox))$|=/;

/**
 * Adds to a toolchain's usual command the flags that CI always gives its runner. A flag that only some calls have is
 * for a variant, such as a nightly compiler, and a job with services may run tests that cannot run here.
 */
export function addCiFlags(root: ProjectFolder, project: Subproject, jobs: CiJob[], trace: TraceCall): Subproject {
  const { test, path } = project;
  const runner = RUNNER_FLAGS.find(({ usual, toolchain }) => test?.includes(usual) && project.toolchain === toolchain);
  if (!test || !runner) return project;
  const [first = [], ...others] = listPlainCalls(jobs, trace)
    .filter(({ folder, words }) => folder === path && runner.call.test(toLine(words)))
    .map((call) => listFlags(root, call, runner));
  const shared = first.filter((flag) => others.every((flags) => flags.includes(flag)));
  return { ...project, test: test.replaceAll(runner.usual, (usual) => [usual, ...shared].join(" ")) };
}

function listPlainCalls(jobs: CiJob[], trace: TraceCall): Call[] {
  const seen = new Set<Trace["parts"]>();
  // Scripts that call each other many times share their parts.
  const listLeaves = ({ call, parts }: Trace): Call[] => {
    if (parts.length === 0) return [dropLaunchers(call)];
    if (seen.has(parts)) return [];
    seen.add(parts);
    return parts.flatMap(listLeaves);
  };
  return jobs.flatMap(({ steps, needsServices }) => {
    const traces = steps.flatMap(({ script, folder }) => listCalls(script, folder).map(trace));
    return needsServices || traces.some(startsService) ? [] : traces.flatMap(listLeaves);
  });
}

/** Returns each flag with its value, as shell words. */
function listFlags(root: ProjectFolder, { words, folder }: Call, runner: RunnerFlags): string[] {
  const args = words.slice(1, findOwnEnd(words));
  const isPath = (arg: string) => {
    const path = posix.join(folder, arg);
    return /^[\w./-]+$/.test(arg) && !/^[/-]|^\.\/?$|\.\./.test(arg) && hasFile(root, path, posix.join(path, "**"));
  };
  return args.flatMap((arg, at) => {
    const [name = "", value] = arg.split("=");
    const before = args[at - 1] ?? "";
    const isOperand = !before.startsWith("-") || KNOWN_SWITCH.test(before);
    const isTaken =
      runner.options.test(name) || runner.switches?.test(arg) || (runner.takesPaths && isOperand && isPath(arg));
    const flag = runner.options.test(name) && value === undefined ? args.slice(at, at + 2) : [arg];
    return isTaken && !flag.some((word) => /[$`]/.test(word)) ? flag.map(quoteForShell).join(" ") : [];
  });
}
