import { readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import picomatch from "picomatch";
import { escapePath, globSync } from "tinyglobby";
import type * as z from "zod";
import { LandfallError, tryOrUndefined } from "../../lib/index.ts";
import { findProgram } from "../../platform/files/index.ts";
import type { Environment } from "../../platform/os/index.ts";

/** The view of a project that detection works on. Paths are relative to the project's root. */
export interface ProjectFolder {
  /** The files that match, sorted. A pattern that starts with `!` excludes. */
  find(...patterns: string[]): string[];
  /** Returns an empty string for a missing file. */
  read(path: string): string;
  isInstalled(program: string): boolean;
  /** The folder that this one was opened from, and this one's path there. */
  outer?: { folder: ProjectFolder; path: string };
}

const MAX_FILE_BYTES = 32 * 1024 * 1024;
const IGNORED_FOLDERS = ["**/node_modules/**", "**/venv/**", "**/vendor/**", "**/target/**", "**/testdata/**"];

export function openProjectFolder(root: string, env: Environment): ProjectFolder {
  // Many detectors ask the same questions, and each walk of a large tree takes a while.
  const found = new Map<string, string[]>();
  return {
    find(...patterns) {
      const key = patterns.join("\n");
      const files =
        found.get(key) ??
        globSync(patterns, { cwd: root, ignore: IGNORED_FOLDERS, expandDirectories: false, deep: 8 }).sort();
      found.set(key, files);
      return files;
    },
    read(path) {
      const stats = tryOrUndefined(() => statSync(join(root, path)));
      const isText = stats?.isFile() && stats.size <= MAX_FILE_BYTES;
      return isText ? new TextDecoder().decode(readFileSync(join(root, path))) : "";
    },
    isInstalled: (program) => findProgram(program, env, root) !== undefined,
  };
}

export function openSubfolder(folder: ProjectFolder, path: string): ProjectFolder {
  if (path === ".") return folder;
  const toOuter = (pattern: string) => pattern.replace(/^!?/, (sign) => `${sign}${escapePath(path)}/`);
  return {
    find: (...patterns) => folder.find(...patterns.map(toOuter)).map((found) => posix.relative(path, found)),
    read: (file) => folder.read(posix.join(path, file)),
    isInstalled: folder.isInstalled,
    outer: { folder, path },
  };
}

export function hasFile(folder: ProjectFolder, ...patterns: string[]): boolean {
  return folder.find(...patterns).length > 0;
}

/** Whether a file will be in a fresh worktree too. Some projects ignore their lock file. */
export function isInFreshWorktree(folder: ProjectFolder, name: string): boolean {
  return hasFile(folder, name) && !isIgnored(folder, name);
}

/** Reads the .gitignore of the folder, and of those that it was opened from. The last line that matches decides. */
export function isIgnored({ read, outer }: ProjectFolder, path: string): boolean {
  const matches = (line: string) => {
    const pattern = line.replace(/^!|\/$/g, "");
    const glob = pattern.includes("/") ? pattern.replace(/^\//, "") : `**/${pattern}`;
    return /^[^#]/.test(pattern) && picomatch.isMatch(path, [glob, `${glob}/**`], { dot: true });
  };
  const line = read(".gitignore")
    .split("\n")
    .map((each) => each.trim())
    .findLast(matches);
  if (line !== undefined) return !line.startsWith("!");
  return outer !== undefined && isIgnored(outer.folder, posix.join(outer.path, path));
}

export function readManifestFile<T>(
  folder: ProjectFolder,
  path: string,
  parse: (text: string) => unknown,
  schema: z.ZodType<T>,
): T {
  const refuse = (cause: string) =>
    new LandfallError(
      "input",
      `${path} cannot be read: ${cause}`,
      "Correct it, or give the commands in landfall.yaml.",
    );
  let data: unknown;
  try {
    data = parse(folder.read(path));
  } catch (error) {
    throw refuse(error instanceof Error ? error.message : String(error));
  }
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  throw refuse(result.error.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`).join("; "));
}
