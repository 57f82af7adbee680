import { join, relative } from "node:path";
import { isKnownWord, listProgramCalls, type ProgramCall, parseArguments } from "../../../adapters/agents/index.ts";
import { quoteForShell, toWords, tryOrUndefined, unique } from "../../../lib/index.ts";
import type { Manifests } from "./manifests.ts";
import { INSTALL_SCRIPTS, listInstalledPackages, readPackages } from "./packages.ts";

/** How to make again what setup built from the source, without installing again. */
interface Rebuild {
  /** Undefined if only the whole of setup is sure to do that. */
  command: string | undefined;
  /** Whether it is needed even if nothing is missing, since the output may lie among the installed packages. */
  isAlwaysNeeded: boolean;
  /** Whether setup starts other programs too, which may have written into the same folders. */
  hasOtherSteps: boolean;
}

/** Stands for the worktree, whose real path plays no part. */
const ROOT = "/worktree";
const MANAGERS = toWords("npm pnpm yarn bun");
const LAUNCHERS = toWords("corepack npx");
const INSTALL_VERBS = toWords("ci clean-install i install");
const FOLDER_OPTIONS = toWords("--prefix -C --dir --cwd");
const SELECTING_OPTIONS = toWords("--filter -F --workspace -w");
/** These change the environment in ways that a rebuild could not repeat. */
const SHELL_LOADERS = toWords(". source nvm");
const BUILDS_NOTHING = toWords(": [ cd date echo exit export false popd printf pushd set test true");
/** Hook installers and the like, which read no source. */
const READS_NO_SOURCE =
  /^((npx|pnpm( exec)?|yarn) (-\S+ )*)?(husky|lefthook|simple-git-hooks|patch-package|only-allow|is-ci|playwright install|git config|node \.husky\/\S+)( |$)/;

function listCalls(command: string): ProgramCall[] | undefined {
  const unwrap = (call: ProgramCall): ProgramCall[] => (call.transparent ? call.inner.flatMap(unwrap) : [call]);
  const folders = { worktree: ROOT, home: "/home", temporary: "/tmp" };
  return tryOrUndefined(() => listProgramCalls(command, ROOT, folders).flatMap(unwrap));
}

export function planRebuild(setup: string, manifests: Manifests): Rebuild {
  const calls = listCalls(setup) ?? [];
  const steps = calls.map((call) => planStep(call, manifests));
  const commands = unique(steps.flatMap((step) => step?.commands ?? []));
  const copiesProject = calls.some(installsCopy);
  const isRepeatable = commands.length > 0 && !copiesProject && calls.every(hasKnownEnvironment);
  return {
    command: isRepeatable ? commands.join(" && ") : undefined,
    isAlwaysNeeded: copiesProject || steps.some((step) => step?.readsSource),
    hasOtherSteps: calls.some((call, i) => !steps[i] && !buildsNothing(call)),
  };
}

/** A redirection is listed as `tee`. With a relative path, it writes into the worktree. */
const buildsNothing = ({ words }: ProgramCall) =>
  words[0] === "tee" ? !/^[\w.]/.test(words.at(-1) ?? "") : BUILDS_NOTHING.includes(words[0] ?? "");

/** Unless it is editable, a Python install copies the source, and the tests would import the copy. */
function installsCopy({ words }: ProgramCall): boolean {
  if (words.includes("--no-editable")) return true;
  if (!words.some((word) => /(^|\/)pip3?$/.test(word)) || !words.includes("install")) return false;
  const valued = toWords("-e --editable -r --requirement -c --constraint -f --find-links -p --python");
  const { operands } = parseArguments(words.slice(words.indexOf("install")), valued);
  return operands.some((word) => /^\.($|[/[])/.test(word));
}

/** By convention, only the variables in capitals are meant for programs. */
const listExported = ({ variables }: ProgramCall) =>
  Object.entries(variables).filter(([name]) => name === name.toUpperCase() && name !== "OLDPWD");

const hasKnownEnvironment = (call: ProgramCall) =>
  !SHELL_LOADERS.includes(call.words[0] ?? "") && listExported(call).every(([, value]) => isKnownWord(value));

/** Returns undefined for a call that is neither an install of Node packages nor one of their scripts. */
function planStep(call: ProgramCall, manifests: Manifests): { commands: string[]; readsSource: boolean } | undefined {
  const { words, cwd } = call;
  const length = LAUNCHERS.includes(words[0] ?? "") ? 2 : 1;
  const program = words.slice(0, length);
  const manager = program.at(-1)?.replace(/@.*/, "") ?? "";
  if (!MANAGERS.includes(manager) || !cwd.startsWith(ROOT) || !words.every(isKnownWord)) return undefined;
  const { options, operands } = parseArguments(words.slice(length), [...FOLDER_OPTIONS, ...SELECTING_OPTIONS]);
  const [verb = manager === "yarn" ? "install" : ""] = operands;
  const variables = listExported(call).map(([name, value]) => `${name}=${quoteForShell(value)}`);
  const runIn = (folder: string, argv: string[]) =>
    `(cd ${quoteForShell(`./${folder}`)} && ${[...variables, ...argv.map(quoteForShell)].join(" ")})`;

  if (!INSTALL_VERBS.includes(verb)) {
    const isScript = verb === "run" || readPackages(manifests).some(({ scripts }) => verb in scripts);
    return isScript ? { commands: [runIn(relative(ROOT, cwd), words)], readsSource: false } : undefined;
  }
  if (operands.length > 1 || SELECTING_OPTIONS.some((name) => options.has(name))) return undefined;
  const folder = join(relative(ROOT, cwd), FOLDER_OPTIONS.map((name) => options.get(name)).find(Boolean) ?? ".");
  const npmrc = manifests.get(join(folder, ".npmrc")) ?? "";
  const skipsScripts = options.has("--ignore-scripts") || /^ignore-scripts\s*=\s*true/m.test(npmrc);
  const isModernYarn = manager === "yarn" && manifests.get(join(folder, "yarn.lock"))?.includes("__metadata:") === true;
  const scripts = (skipsScripts ? [] : listInstalledPackages(manifests, folder.replace(/\/$/, ""))).flatMap((found) =>
    listStartedScripts(found.scripts, manager, isModernYarn).map((name) => ({ ...found, name })),
  );
  const building = scripts.filter(({ name, scripts: all }) =>
    [`pre${name}`, name, `post${name}`].some((each) => readsSource(all[each])),
  );
  return {
    commands: building.map(({ folder: own, name }) => runIn(own, [...program, "run", name])),
    readsSource: building.length > 0,
  };
}

/** Running a script also runs its `pre` and `post` scripts, except in Yarn 2 and later, which knows no `prepare`. */
function listStartedScripts(scripts: Record<string, string>, manager: string, isModernYarn: boolean): string[] {
  const present = INSTALL_SCRIPTS.filter((name) => name in scripts);
  if (isModernYarn) return present.filter((name) => name.endsWith("install"));
  return present.filter((name) =>
    name === "prepublish"
      ? ["npm", "yarn"].includes(manager)
      : !present.some((main) => [`pre${main}`, `post${main}`].includes(name)),
  );
}

function readsSource(script: string | undefined): boolean {
  if (!script) return false;
  const isInert = (call: ProgramCall) => buildsNothing(call) || READS_NO_SOURCE.test(call.words.join(" "));
  return !listCalls(script)?.every(isInert);
}
