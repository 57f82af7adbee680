import { posix } from "node:path";
import * as z from "zod";
import { parseJsonAs, quoteForShell, unique } from "../../../lib/index.ts";
import { resolveScriptCall } from "../node/script-calls.ts";
import { openSubfolder, type ProjectFolder } from "../project-folder.ts";
import { dropLaunchers, findHazard, type Hazard, isTrivial, toLine } from "./programs.ts";
import { RECIPE_PROGRAMS, type RecipeProgram, readRecipes } from "./recipes.ts";
import { type Call, enterFolder, listCalls } from "./shell.ts";
import { readToxEnvironment } from "./tox.ts";

/** A call, followed through the project's scripts and recipes. */
export interface Trace {
  call: Call;
  /** The name of the project's own script, recipe or file that the call runs. */
  name: string | undefined;
  parts: Trace[];
  /** The programs that it ends up starting. */
  programs: Program[];
}

export interface Program {
  folder: string;
  line: string;
}

/** What a call stands for: the project's own name for it, and the calls that it makes. */
export interface Expansion {
  name: string | undefined;
  calls: Call[];
}

export type TraceCall = (call: Call) => Trace;

const composerSchema = z.object({
  scripts: z.record(
    z.string(),
    z.preprocess((steps) => [steps].flat(), z.array(z.string())),
  ),
});

const MAX_DEPTH = 12;
const MAX_TRACES = 5000;
const INTERPRETER = /^(?:(?:ba|z)?sh|node|tsx|python3?|ruby|php)$/;
const SHELL_SCRIPT = /^#!.*\b(?:ba|z|da)?sh\b/;
const FOLDER_OPTION = /^(?:-C|--directory|-d|--dir|--working-directory)$/;

/** The tracer remembers each call, so scripts that call each other many times cost little. */
export function createTracer(root: ProjectFolder): TraceCall {
  const traces = new Map<string, Trace>();
  function trace(call: Call, depth: number): Trace {
    const key = JSON.stringify([call.folder, call.words]);
    const known = traces.get(key);
    if (known) return { ...known, call };
    const bare = dropLaunchers(call);
    const line = toLine(bare.words);
    const programs = isTrivial(line) ? [] : [{ folder: call.folder, line }];
    const plain: Trace = { call, name: undefined, parts: [], programs };
    traces.set(key, plain);
    const expansion = depth < MAX_DEPTH && traces.size < MAX_TRACES ? resolveCall(root, bare) : undefined;
    if (!expansion) return plain;

    const parts = expansion.calls.map((inner) => trace(inner, depth + 1));
    const started = parts.length > 0 ? unique(parts.flatMap((part) => part.programs)) : programs;
    const followed = { call, name: expansion.name, parts, programs: started };
    traces.set(key, followed);
    return followed;
  }
  return (call) => trace(call, 0);
}

export const listPrograms = (trace: TraceCall, script: string, folder = "."): Program[] =>
  listCalls(script, folder).flatMap((call) => trace(call).programs);

export const listHazards = (programs: Program[]): Hazard[] =>
  unique(programs.flatMap(({ line }) => findHazard(line) ?? []));

function resolveCall(root: ProjectFolder, call: Call): Expansion | undefined {
  const [program = ""] = call.words;
  const recipeProgram = RECIPE_PROGRAMS.find((each) => each === program);
  if (recipeProgram) return resolveRecipeCall(root, recipeProgram, call);
  if (program === "tox") return resolveToxCall(root, call);
  if (program === "rake") return { name: call.words.at(-1), calls: [] };
  if (program === "composer") return resolveComposerCall(root, call);
  return resolveScriptCall(root, call) ?? resolveFileCall(root, call);
}

function resolveRecipeCall(root: ProjectFolder, program: RecipeProgram, call: Call): Expansion | undefined {
  const args = call.words.slice(1);
  const option = args.findIndex((word) => FOLDER_OPTION.test(word));
  const folder = enterFolder(call.folder, option < 0 ? "." : (args[option + 1] ?? "."));
  if (!folder) return undefined;
  const recipes = readRecipes(openSubfolder(root, folder), program);
  const operands = args.filter((word, index) => !/^-|=|^\d+$/.test(word) && (option < 0 || index !== option + 1));
  const names = (operands.length > 0 ? operands : [...recipes.keys()].slice(0, 1)).filter((name) => recipes.has(name));
  const callRecipe = (name: string): Call => ({ ...call, folder, words: [program, name], spelling: [program, name] });
  const [name = "", ...others] = names;
  if (others.length > 0) return { name: undefined, calls: names.map(callRecipe) };
  const recipe = recipes.get(name);
  if (!recipe) return undefined;
  const needs = recipe.needs.filter((need) => recipes.has(need)).map(callRecipe);
  return { name, calls: [...needs, ...recipe.lines.flatMap((line) => listCalls(line, folder))] };
}

/** An environment without a section of its own, such as `py312`, runs the tests. */
function resolveToxCall(root: ProjectFolder, call: Call): Expansion | undefined {
  const folder = openSubfolder(root, call.folder);
  const [name, ...others] = / -e ?([^\s$]+)/.exec(toLine(call.words))?.[1]?.split(",") ?? [];
  if (name && others.length > 0) {
    const calls = [name, ...others].flatMap((each) => listCalls(`tox -e ${quoteForShell(each)}`, call.folder));
    return { name: undefined, calls };
  }
  const own = name === undefined ? undefined : readToxEnvironment(folder, name);
  const commands = (own ?? readToxEnvironment(folder))?.commands ?? [];
  // A command needs what tox installs for it.
  const calls = commands
    .flatMap((line) => listCalls(line, call.folder))
    .map((inner) => ({ ...inner, standsAlone: false }));
  return calls.length > 0 && !call.words.includes("--notest") ? { name: own ? name : "test", calls } : undefined;
}

function resolveComposerCall(root: ProjectFolder, { words, folder }: Call): Expansion | undefined {
  const [name = "", ...args] = words.slice(1).filter((word) => !/^(?:run|run-script|--)$/.test(word));
  const steps = parseJsonAs(composerSchema, root.read(posix.join(folder, "composer.json")))?.scripts[name];
  if (!Array.isArray(steps)) return undefined;
  const scripts = steps.map((step) =>
    [step.replace(/^@php /, "").replace(/^@/, "composer "), ...args.map(quoteForShell)].join(" "),
  );
  // Composer puts the project's programs on the PATH, so a step does not run without it.
  return {
    name,
    calls: scripts
      .flatMap((script) => listCalls(script, folder))
      .map((call) => ({ ...call, standsAlone: call.words[0] === "composer" })),
  };
}

/** A shell script in the repository is followed. Of a script in another language, only the name is known. */
function resolveFileCall(root: ProjectFolder, { words, folder }: Call): Expansion | undefined {
  const [program = "", ...args] = words;
  if (program.endsWith("sh") && args[0] === "-c") return { name: undefined, calls: listCalls(args[1] ?? "", folder) };
  const isInterpreted = INTERPRETER.test(program);
  const file = isInterpreted ? args[0] : program;
  const path = file && (isInterpreted || file.includes("/")) && enterFolder(folder, file);
  const text = path && !/(?:^|\/)(?:node_modules|vendor|\.venv)\/|(?:gradle|mvn)w$/.test(path) && root.read(path);
  if (!path || !text) return undefined;
  const isShell = SHELL_SCRIPT.test(text) || path.endsWith(".sh");
  // A line of a file may depend on the lines before it.
  const calls = isShell ? listCalls(text, folder).map((call) => ({ ...call, standsAlone: false })) : [];
  return { name: posix.parse(path).name, calls };
}
