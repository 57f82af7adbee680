import { posix } from "node:path";
import picomatch from "picomatch";
import { quoteForShell, tryOrUndefined } from "../../../lib/index.ts";
import { findOwnEnd, splitOperands } from "../arguments.ts";
import { type Call, enterFolder, listCalls } from "../calls/shell.ts";
import type { Expansion } from "../calls/trace.ts";
import { openSubfolder, type ProjectFolder } from "../project-folder.ts";
import { type NodePackage, readNodeProject } from "./packages.ts";

const FOLDER_OPTION = /^(?:--prefix|--cwd|--dir|-C)$/;
const FILTER_OPTION = /^(?:--filter|-F|--workspace|--scope|workspace)$/;
const EVERYWHERE = /^(?:-r|--recursive|-ws|--workspaces|workspaces|foreach)$/;
const TAKES_VALUE = /^(?:--(?:filter|concurrency|exclude|projects|base|head|scope|configuration|parallel)|-[Fpc])$/;
const TARGET_OPTION = /^(?:-t|--targets?)$/;

const detachValues = (args: string[]) => args.flatMap((arg) => /^(--?[\w-]+)=(.*)$/s.exec(arg)?.slice(1) ?? arg);

/** Finds what a package manager, a script runner or a monorepo's task runner would run. */
export function resolveScriptCall(root: ProjectFolder, call: Call): Expansion | undefined {
  const [program = "", ...args] = call.words;
  if (["npm", "pnpm", "yarn", "bun"].includes(program)) return resolveManagerCall(root, call);
  if (program === "node" && args[0] === "--run") {
    return resolveManagerCall(root, { ...call, words: ["npm", "run", ...args.slice(1)] });
  }
  if (program === "concurrently" || /^(?:npm-run-all2?|run-[sp])$/.test(program)) return resolveScriptList(root, call);
  const tasks = listTasks(call.words);
  if (tasks.length === 0) return undefined;
  const isPartial = args.some((arg) => /affected|\[.*\]/.test(arg));
  if (tasks.length > 1 || isPartial) return { name: undefined, calls: tasks.map((task) => callTask(call, task)) };
  const members = readPackages(root, call.folder).slice(1);
  return { name: tasks[0], calls: members.flatMap((member) => listScriptCalls(member, tasks[0] ?? "", [])) };
}

/** Lists the tasks that a call of Turborepo, Nx or Lerna runs in a workspace's packages. */
export function listTasks([program, ...rest]: string[]): string[] {
  const args = detachValues(rest.slice(0, findOwnEnd(rest)));
  const { operands } = splitOperands(args, TAKES_VALUE);
  const runsTasks = program === "turbo" || (program === "lerna" && operands[0] === "run");
  if (runsTasks) return operands.filter((word) => word !== "run");
  if (program !== "nx") return [];
  const option = args.findIndex((arg) => TARGET_OPTION.test(arg));
  if (option < 0) return /^affected:(.+)/.exec(operands[0] ?? "")?.slice(1) ?? [];
  const targets = args.slice(option + 1);
  const end = targets.findIndex((arg) => arg.startsWith("-"));
  return targets.slice(0, end < 0 ? undefined : end).flatMap((target) => target.split(","));
}

/** The task runs in every package, since what is "affected" depends on branches that a worktree does not follow. */
function callTask(call: Call, task: string): Call {
  const words = call.words[0] === "nx" ? ["nx", "run-many", "-t", task] : [call.words[0] ?? "", "run", task];
  return { ...call, words, spelling: words.map(quoteForShell) };
}

/** The package in a folder, and then the members of its workspace. Paths are from the repository's root. */
function readPackages(root: ProjectFolder, path: string): NodePackage[] {
  const project = tryOrUndefined(() => readNodeProject(openSubfolder(root, path)));
  return project ? [project.root, ...project.members].map((pkg) => ({ ...pkg, path: posix.join(path, pkg.path) })) : [];
}

/** What a call of npm, pnpm, Yarn or Bun asks to run, and where. */
interface ScriptRequest {
  name: string;
  /** The arguments that are passed on to the script. */
  extra: string[];
  folder: string;
  /** These choose among a workspace's members. */
  filters: string[];
  isEverywhere: boolean;
}

function resolveManagerCall(root: ProjectFolder, call: Call): Expansion | undefined {
  const request = parseManagerCall(call);
  if (!request) return undefined;
  const { name, extra, folder } = request;
  const packages = choosePackages(root, request);
  // pnpm takes a name between slashes for a pattern.
  const pattern = tryOrUndefined(() => (/^\/.+\/$/.test(name) ? new RegExp(name.slice(1, -1)) : undefined));
  if (pattern) return callScripts(call, packages, (script) => pattern.test(script));
  const calls = packages.flatMap((pkg) => listScriptCalls(pkg, name, extra));
  if (calls.length > 0) return { name, calls };
  // The other managers run a dependency's program if no script has its name.
  if (call.words[0] === "npm") return undefined;
  const words = [name, ...extra];
  return { name: undefined, calls: [{ ...call, folder, words, spelling: words.map(quoteForShell) }] };
}

/** Returns undefined for one of the manager's own commands, such as `install`. */
function parseManagerCall(call: Call): ScriptRequest | undefined {
  const [manager, ...rest] = call.words;
  const args = detachValues(rest);
  const filters: string[] = [];
  let folder: string | undefined = call.folder;
  let [isEverywhere, saysRun] = [false, false];
  let name: string | undefined;
  let extra: string[] = [];
  // Only npm reads its own options after the script's name.
  for (let arg = args.shift(); arg !== undefined; arg = args.shift()) {
    if (name && (arg === "--" || manager !== "npm")) extra = [arg, ...args.splice(0)].filter((word) => word !== "--");
    else if (FOLDER_OPTION.test(arg)) folder = enterFolder(call.folder, args.shift() ?? ".");
    else if (FILTER_OPTION.test(arg) || (arg === "-w" && manager === "npm")) filters.push(args.shift() ?? "");
    else if (EVERYWHERE.test(arg)) isEverywhere = true;
    else if (arg === "run" || arg === "run-script") saysRun = true;
    else if (!arg.startsWith("-")) name ??= arg;
  }
  if (!name || !folder || (!saysRun && isBuiltIn(manager, name))) return undefined;
  return { name, extra, folder, filters, isEverywhere };
}

function choosePackages(root: ProjectFolder, { folder, filters, isEverywhere }: ScriptRequest): NodePackage[] {
  const here = readPackages(root, folder);
  if (filters.length === 0) return isEverywhere ? here.slice(1) : here.slice(0, 1);
  // A filter finds the workspace from any of its members.
  const members = (here.length > 1 ? here : readPackages(root, ".")).slice(1);
  const chosen = members.filter((pkg) => filters.some((filter) => matchesFilter(pkg, filter)));
  // A filter that is not understood may choose any of them.
  return chosen.length > 0 ? chosen : members;
}

function isBuiltIn(manager: string | undefined, name: string): boolean {
  if (manager === "npm") return name !== "test";
  if (manager === "bun" && (name === "test" || name === "build")) return true;
  return /^(?:install|i|ci|add|remove|publish|pack|version|audit|outdated|config|dedupe|deploy)$/.test(name);
}

function matchesFilter({ name, path }: NodePackage, filter: string): boolean {
  const glob = filter.replace(/^\.\/|\.\.\./g, "");
  return glob !== "" && [name, path].some((each) => picomatch.isMatch(each, glob));
}

function listScriptCalls({ scripts, path }: NodePackage, name: string, extra: string[]): Call[] {
  if (!Object.hasOwn(scripts, name)) return [];
  const main = [scripts[name], ...extra.map(quoteForShell)].join(" ");
  return [scripts[`pre${name}`], main, scripts[`post${name}`]].flatMap((script) => listCalls(script ?? "", path));
}

function resolveScriptList(root: ProjectFolder, call: Call): Expansion {
  const [program, ...args] = call.words;
  const { operands } = splitOperands(args, /^(?:-[nc]|--names)$/);
  const own = readPackages(root, call.folder).slice(0, 1);
  const calls = operands.flatMap((operand) => {
    const glob = program === "concurrently" ? /^(?:npm|pnpm|yarn|bun):(\S+)/.exec(operand)?.[1] : operand.split(" ")[0];
    return glob ? callScripts(call, own, picomatch(glob)).calls : listCalls(operand, call.folder);
  });
  return { name: undefined, calls };
}

function callScripts(call: Call, packages: NodePackage[], matches: (script: string) => boolean): Expansion {
  const manager = call.words[0] === "pnpm" ? "pnpm" : "npm";
  const calls = packages.flatMap(({ scripts, path }) =>
    Object.keys(scripts)
      .filter((script) => matches(script))
      .flatMap((script) => listCalls(`${manager} run ${quoteForShell(script)}`, path)),
  );
  return { name: undefined, calls };
}
