import { existsSync } from "node:fs";
import { parse, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { escapePath, globSync } from "tinyglobby";
import { unique } from "../../../lib/index.ts";
import { isWithin, resolveRealPath } from "../../../platform/files/index.ts";

const OUTPUT_FOLDERS = "{,.}{dist,build,lib,out,compiled,tmp}*";

/** Lists the chosen files that a runner in the current folder can be meant to run, with their compiled forms. */
export function listRunnerFiles(chosen: string[], args: string[]): string[] {
  const looksOutside = args.some((arg) => /(?:^|[=/])\.\.(?:\/|$)/.test(arg));
  const near = chosen.filter((file) => (looksOutside || isWithin(file, process.cwd())) && existsSync(file));
  return unique(near.flatMap((file) => [file, ...findCompiled(file)]));
}

/** A compiler may drop the first folder of a path, such as `src`. */
function findCompiled(file: string): string[] {
  const { dir, name, ext } = parse(toRelative(file));
  if (!/^\.[cm]?tsx?$/.test(ext)) return [];
  const stem = escapePath([...dir.split("/").slice(1), name].join("/"));
  return globSync(`${OUTPUT_FOLDERS}/**/${stem}.{js,mjs,cjs}`, { absolute: true, ignore: "**/node_modules/**" });
}

const toRelative = (file: string) => relative(process.cwd(), file);

/** Spells a file as an argument that cannot be taken for a flag. */
export const toOperand = (file: string): string => toRelative(file).replace(/^-/, "./-");

/** Libraries disagree on how to escape a glob, but in each a question mark matches the character in its place. */
export const toGlobOperand = (file: string): string => toOperand(file).replace(/[[\]{}()*!\\]/g, "?");

/** Whether an operand names a file: as itself, as a folder above it, or as a glob. */
export function isNamedBy(operand: string, file: string): boolean {
  return isWithin(file, resolve(operand)) || picomatch.isMatch(toRelative(file), operand.replace(/^\.\//, "") || ".");
}

/** Keeps the files that a runner would have run: those that its operands name, or all if it has none. */
export const keepNamed = (files: string[], operands: string[]): string[] =>
  files.filter((file) => operands.length === 0 || operands.some((operand) => isNamedBy(operand, file)));

/** Adds the operands after the options. A runner that gets none would run everything, so it is not started. */
export const appendOperands = (options: string[], operands: string[]): string[] | undefined =>
  operands.length > 0 ? [...options, ...operands] : undefined;

/** A script that Node runs by itself may be an index, which imports the files of tests. */
export const mayLoadChosen = (script: string, files: string[]): boolean =>
  files.includes(resolveRealPath(resolve(script))) || /(?:^|\/)(?:index|all|run)\.\w+$/.test(script);
