import { basename, dirname, join, relative } from "node:path";
import picomatch from "picomatch";
import { parse as parseYaml } from "yaml";
import * as z from "zod";
import { lenientTextSchema, parseJsonAs, toWords, tryOrUndefined } from "../../../lib/index.ts";
import type { Manifests } from "./manifests.ts";

/** The scripts that an install runs for the project itself, in order. `prepack` is not among them. */
export const INSTALL_SCRIPTS = toWords("preinstall install postinstall prepublish preprepare prepare postprepare");

const textsByNameSchema = z.record(z.string(), z.string()).catch({});
const globsSchema = z.union([z.array(z.string()), z.object({ packages: z.array(z.string()) })]).catch([]);
const packageSchema = z.object({
  name: lenientTextSchema,
  version: lenientTextSchema,
  scripts: textsByNameSchema,
  dependencies: textsByNameSchema,
  devDependencies: textsByNameSchema,
  workspaces: globsSchema,
});

/** A package.json, and its folder relative to the worktree. */
type PackageFile = z.infer<typeof packageSchema> & { folder: string };

export function readPackages(manifests: Manifests): PackageFile[] {
  return [...manifests].flatMap(([path, text]) => {
    const fields = basename(path) === "package.json" && parseJsonAs(packageSchema, text.trim());
    return fields ? { ...fields, folder: dirname(path) } : [];
  });
}

/** Lists the names of the scripts that an install or `setup` may run. Any word may be a script's name, or a glob. */
export function listReachableScripts(packages: PackageFile[], setup: string): Set<string> {
  const scripts = packages.flatMap((found) => Object.entries(found.scripts));
  const splitWords = (command: string) => command.match(/[\w:*.-]+/g) ?? [];
  const words = new Set([...INSTALL_SCRIPTS, ...splitWords(setup)]);
  const reached = new Set<string>();
  for (const word of words) {
    const isNamed = picomatch([word, `pre${word}`, `post${word}`]);
    for (const [name, command] of scripts.filter(([candidate]) => isNamed(candidate))) {
      reached.add(name);
      for (const next of splitWords(command)) words.add(next);
    }
  }
  return reached;
}

/** Lists the packages that an install in this folder covers. Each comes after those that it needs, and the root last. */
export function listInstalledPackages(manifests: Manifests, folder: string): PackageFile[] {
  const packages = readPackages(manifests);
  const root = packages.find((candidate) => candidate.folder === folder);
  if (!root) return [];
  const pnpm = manifests.get(join(folder, "pnpm-workspace.yaml"));
  const declared = pnpm ? globsSchema.parse(tryOrUndefined(() => parseYaml(pnpm))) : root.workspaces;
  const globs = (Array.isArray(declared) ? declared : declared.packages).map((glob) => glob.replace(/\/$/, ""));
  const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const included = globs.filter((glob) => glob && !glob.startsWith("!"));
  const isMember = picomatch(included, { ignore });
  const members = packages.filter((other) => other !== root && isMember(relative(folder, other.folder)));

  const ordered: PackageFile[] = [];
  const seen = new Set<PackageFile>();
  const visit = (member: PackageFile) => {
    if (seen.has(member)) return;
    seen.add(member);
    const needed = { ...member.dependencies, ...member.devDependencies };
    members.filter(({ name = "" }) => name in needed).forEach(visit);
    ordered.push(member);
  };
  members.forEach(visit);
  return [...ordered, root];
}
