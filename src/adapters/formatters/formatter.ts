import { existsSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { unique } from "../../lib/index.ts";
import { listNamesIn, readTextFile } from "../../platform/files/index.ts";

/** The project's own formatter for Markdown and YAML. */
export interface Formatter {
  name: string;
  /** The folder that has its settings. */
  cwd: string;
  /** The command that formats its standard input as if that were the file at this absolute path. */
  buildCommand(file: string): string[];
}

/** dprint refuses a path that does not exist, and takes a bare name instead. */
const nameForDprint = (file: string) => (existsSync(file) ? file : basename(file));

const BIOME = {
  name: "biome",
  config: /^\.?biome\.jsonc?$/,
  args: (file: string) => ["format", `--stdin-file-path=${file}`],
};

const OTHERS = [
  { name: "dprint", config: /^\.?dprint\.jsonc?$/, args: (file: string) => ["fmt", "--stdin", nameForDprint(file)] },
  { name: "oxfmt", config: /^\.oxfmtrc\.|^oxfmt\.config\./, args: (file: string) => ["--stdin-filepath", file] },
  { name: "prettier", config: /^\.prettierrc|^prettier\.config\./, args: (file: string) => ["--stdin-filepath", file] },
  { name: "deno", config: /^deno\.jsonc?$/, args: (file: string) => ["fmt", `--ext=${extname(file).slice(1)}`, "-"] },
];

const MAX_MANIFEST_BYTES = 1024 * 1024;

/**
 * Finds the formatters that the project's folder, or else the repository's root, has settings for or a script that calls.
 * Biome often leaves Markdown and YAML to another, which then comes after it.
 */
export function findFormatters(root: string, folder: string): Formatter[] {
  const folders = unique([join(root, folder), root]);
  return [[BIOME], OTHERS].flatMap((candidates) => findFormatter(folders, candidates) ?? []);
}

function findFormatter(folders: string[], candidates: typeof OTHERS): Formatter | undefined {
  for (const cwd of folders) {
    const names = listNamesIn(cwd);
    const manifest = names.includes("package.json") ? readTextFile(join(cwd, "package.json"), MAX_MANIFEST_BYTES) : "";
    const found =
      candidates.find(({ config }) => names.some((name) => config.test(name))) ??
      candidates.find(({ name }) => name !== "deno" && new RegExp(`[" ]${name}[" ]`).test(manifest ?? ""));
    if (!found) continue;
    const installed = folders.map((each) => join(each, "node_modules", ".bin", found.name)).find(existsSync);
    return { name: found.name, cwd, buildCommand: (file) => [installed ?? found.name, ...found.args(file)] };
  }
  return undefined;
}

const keepLettersAndDigits = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, "");

/** A formatter may change the layout, but not renumber a list or print a complaint in place of the text. */
export const keepsWords = (text: string, formatted: string): boolean =>
  keepLettersAndDigits(text) === keepLettersAndDigits(formatted);
