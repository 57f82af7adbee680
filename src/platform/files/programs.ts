import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, resolve } from "node:path";
import { tryOrUndefined } from "../../lib/index.ts";
import type { Environment } from "../os/index.ts";

export function isExecutable(file: string): boolean {
  const check = () => {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  };
  return tryOrUndefined(check) === true;
}

/** Finds a program as a shell in `cwd` would. Without `cwd`, the relative folders on PATH are not searched. */
export function findProgram(name: string, env: Environment, cwd?: string): string | undefined {
  const folders = name.includes("/") ? ["."] : (env.PATH?.split(delimiter) ?? []);
  return folders
    .filter((folder) => cwd !== undefined || isAbsolute(folder) || isAbsolute(name))
    .map((folder) => resolve(cwd ?? "/", folder, name))
    .find(isExecutable);
}
