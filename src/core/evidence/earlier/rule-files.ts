import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import picomatch from "picomatch";
import * as z from "zod";
import { parseJsonAs, toWords } from "../../../lib/index.ts";
import { listInsertions } from "./additions.ts";
import { type FileEdit, listLines } from "./source-text.ts";

// The rules are what says how the code is judged. A manifest also says what is installed, and that part stays new.

const TOOLS = "jest,vitest,vite,playwright,cypress,karma,ava,eslint,prettier,stylelint,xo,oxlint,knip,nyc";

const isConfigPath = picomatch(
  [
    `**/{${TOOLS}}.{config,setup,workspace}.*`,
    "**/.{eslintrc,prettierrc,stylelintrc,markdownlint,mocharc,nycrc,c8rc,taprc,oxlintrc,xo-config,golangci,rubocop,rspec}*",
    "**/.{eslint,prettier,stylelint,markdownlint,git}ignore",
    "**/{biome.json,biome.jsonc,tsconfig*.json,jsconfig.json,turbo.json,nx.json,deno.json,deno.jsonc,bunfig.toml,knip.json,mocha.opts}",
    "**/{,.}{pytest.ini,pytest.toml,mypy.ini,ruff.toml,pylintrc,clippy.toml,rustfmt.toml,flake8,coveragerc}",
    "**/{tox.ini,noxfile.py,conftest.py,pyrightconfig.json,nextest.toml,checkstyle*.xml,detekt.yml,phpunit.xml*,phpstan*.neon*,psalm.xml}",
    "**/{Makefile,makefile,GNUmakefile,*.mk,justfile,Justfile,Rakefile}",
  ],
  { dot: true },
);
const PIPELINE = /^(?:\.github\/workflows\/.*\.ya?ml|\.gitlab-ci\.yml)$/;
const SCRIPT =
  /\.(?:sh|bash)$|(?:^|\/)(?:scripts?|tools?|\.?ci|hack)\/|(?:^|\/)(?:run|check|lint|test|verify|validate)[^/]*$/;

const JSON_MANIFEST = /(?:^|\/)(?:package|composer)\.json$/;
const JSON_RULES = toWords("jest mocha ava tap c8 nyc eslintConfig eslintIgnore prettier stylelint xo standard");
const ERRAND =
  /^(?:pre|post)?(?:dev|start|serve|preview|storybook|release|publish(?:Only)?|deploy|version|pack|bench(?:mark)?)(?::|$)|(?:^|:)(?:watch|fix)$/;
const manifestSchema = z.looseObject({ scripts: z.record(z.string(), z.unknown()).default({}) });

const SECTIONED_MANIFEST = /(?:^|\/)(?:pyproject\.toml|setup\.cfg|Cargo\.toml)$/;
const RULE_SECTION =
  /^\[+(?:tool[.:])?(?:pytest|ruff|mypy|pyright|flake8|pylint|black|isort|coverage|tox|poe|pdm\.scripts|(?:workspace\.)?lints|test|profile\.test)\b/;

/** In these manifests one block is rules, or all but one is. */
const BLOCKS = [
  { file: /(?:^|\/)pom\.xml$/, block: /<build>[\s\S]*?<\/build>/g, isRules: true },
  { file: /\.gradle(?:\.kts)?$/, block: /^(?:dependencies|plugins) \{[\s\S]*?^\}|^version\b.*/gm, isRules: false },
];
const CHANGES_COLLECTION =
  /\b(?:pytest_\w+|collect_ignore\w*|autouse|skip\w*|xfail|(?:monkey)?patch|sys\.\w+|exit)\b|^[\w.]+\.\w+ =/;

const isManifest = (path: string): boolean =>
  JSON_MANIFEST.test(path) || SECTIONED_MANIFEST.test(path) || BLOCKS.some(({ file }) => file.test(path));

export const isPipeline = (path: string): boolean => PIPELINE.test(path);

export const holdsRules = (path: string): boolean => isConfigPath(path) || isManifest(path) || isPipeline(path);

/** Whether a file's name allows that it is a check's script. Only the commands show whether it is. */
export const mayBeScript = (path: string): boolean => SCRIPT.test(path);

/** Returns the file as it would be with its earlier rules. That is its later text if no rule could have been relaxed. */
export function restoreRules(edit: FileEdit, changedPaths: readonly string[]): string | undefined {
  const { path, before, after } = edit;
  if (!isManifest(path)) return mayRelax(edit, changedPaths) ? before : after;
  // A package that comes or goes takes its rules with it.
  if (before === undefined || after === undefined) return after;
  if (JSON_MANIFEST.test(path)) return restoreKeys(before, after);
  const { block, isRules } = BLOCKS.find(({ file }) => file.test(path)) ?? {};
  if (!block) return restoreSections(before, after);
  return isRules ? swapBlocks(after, before, block) : swapBlocks(before, after, block);
}

function mayRelax({ path, before = "", after = "" }: FileEdit, changedPaths: readonly string[]): boolean {
  const listSettings = (text: string) => listLines(text).filter((line) => !/^\s*(?:#|\/\/|(?:- )?uses:)/.test(line));
  const [old, now] = [listSettings(before), listSettings(after)];
  const added = listInsertions(old, now)?.flat();
  const name = posix.basename(path);
  // Linters pass over what git ignores, even if it is committed.
  if (name === ".gitignore") {
    const patterns = now.filter((line) => !old.includes(line)).map((line) => line.trim().replace(/^[*/]+|[*/]+$/g, ""));
    return patterns.some((pattern) => changedPaths.some((changed) => changed !== path && changed.includes(pattern)));
  }
  if (!added) return true;
  return name === "conftest.py" ? added.some((line) => CHANGES_COLLECTION.test(line)) : added.length > 0;
}

function restoreKeys(before: string, after: string): string {
  const [old, now] = [before, after].map((text) => parseJsonAs(manifestSchema, text.replace(/^\ufeff/, "")));
  if (!old || !now) return after;
  // A script that is added relaxes nothing unless it runs before another.
  const isNewHook = (name: string) => !(name in old.scripts) && name.startsWith("pre") && name.slice(3) in old.scripts;
  const isEdited = (name: string) => !isDeepStrictEqual(old.scripts[name], now.scripts[name]);
  const hasSameSettings = JSON_RULES.every((key) => isDeepStrictEqual(old[key], now[key]));
  const hasSameScripts = !listJudgingScripts(old.scripts).some(isEdited) && !Object.keys(now.scripts).some(isNewHook);
  if (hasSameSettings && hasSameScripts) return after;

  const others = Object.entries(now.scripts).filter(([name]) => !isNewHook(name));
  const scripts = { ...Object.fromEntries(others), ...old.scripts };
  const restored = { ...now, ...Object.fromEntries(JSON_RULES.map((key) => [key, old[key]])), scripts };
  return `${JSON.stringify(restored, null, /^[ \t]+/m.exec(after)?.[0])}\n`;
}

/** Leaves out the scripts that serve or publish the code, unless one of the others names them. */
function listJudgingScripts(scripts: Record<string, unknown>): string[] {
  const names = Object.keys(scripts);
  const judging = names.filter((name) => !ERRAND.test(name));
  const calls = JSON.stringify(judging.map((name) => scripts[name]));
  return names.filter((name) => judging.includes(name) || calls.includes(name));
}

function restoreSections(before: string, after: string): string {
  const select = (text: string, isRules: boolean) =>
    text
      .split(/^(?=\[+[\w.:"*, -]+\]+\s*(?:#.*)?$)/m)
      .filter((section) => RULE_SECTION.test(section) === isRules)
      .map((section) => section.trim());
  const old = select(before, true);
  return isDeepStrictEqual(old, select(after, true)) ? after : `${[...select(after, false), ...old].join("\n\n")}\n`;
}

function swapBlocks(text: string, source: string, block: RegExp): string {
  const blocks = [...(source.match(block) ?? [])];
  return text.replace(block, () => blocks.shift() ?? "");
}
