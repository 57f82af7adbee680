import { parse as parseToml } from "smol-toml";
import * as z from "zod";
import { lenientArraySchema, quoteForShell, tryOrUndefined } from "../../../lib/index.ts";
import type { ProjectFolder } from "../project-folder.ts";

/** What tox installs into an environment, and the shell commands that it runs there. */
interface ToxEnvironment {
  deps: string[];
  extras: string[];
  commands: string[];
}

const textsSchema = lenientArraySchema(z.string());
const environmentSchema = z
  .object({
    deps: textsSchema,
    extras: textsSchema,
    commands: lenientArraySchema(textsSchema.transform((words) => words.map(quoteForShell).join(" "))),
  })
  .partial()
  .catch({});
const tomlSchema = z.object({
  legacy_tox_ini: z.string().default(""),
  env_run_base: environmentSchema,
  env: z.record(z.string(), environmentSchema).catch({}),
});
const pyprojectSchema = z.object({ tool: z.object({ tox: tomlSchema }) }).transform(({ tool }) => tool.tox);

/** A line for some environments only, such as `py38: mock`. */
const CONDITIONAL = /^[\w.,!{}-]+:\s/;
const SUBSTITUTION = /\{([^{}]*)\}/g;

/** Without a name, returns the base that tests run in. Undefined means that the config has no such environment. */
export function readToxEnvironment(folder: ProjectFolder, name?: string): ToxEnvironment | undefined {
  const readToml = (path: string) => tryOrUndefined(() => parseToml(folder.read(path)));
  const toml =
    pyprojectSchema.safeParse(readToml("pyproject.toml")).data ?? tomlSchema.safeParse(readToml("tox.toml")).data;
  const ini = [folder.read("tox.ini"), folder.read("setup.cfg"), toml?.legacy_tox_ini].join("\n");
  const base = readIniSection(ini, "testenv") ?? toml?.env_run_base;
  const own = name === undefined ? base : (readIniSection(ini, `testenv:${name}`) ?? toml?.env[name]);
  const read = (key: keyof ToxEnvironment) => (own?.[key] ?? base?.[key] ?? []).map(substitute);
  return own && { deps: read("deps"), extras: read("extras"), commands: read("commands") };
}

function readIniSection(ini: string, name: string): Partial<ToxEnvironment> | undefined {
  const section = ini.split(/^(?=\[)/m).find((text) => text.startsWith(`[${name}]`));
  if (!section) return undefined;
  const lines = section.replace(/\\\r?\n\s*/g, " ").replace(/(?:^|[ \t])#.*|^;.*/gm, "");
  const settings = lines.split(/^(?=\S)/m).map((setting) => /^(\w+)\s*=(.*)$/s.exec(setting) ?? []);
  const read = (key: string) =>
    settings
      .find(([, each]) => each === key)?.[2]
      ?.split("\n")
      .map((line) => line.trim())
      .filter((line) => line && !CONDITIONAL.test(line));
  return {
    deps: read("deps"),
    extras: read("extras")?.flatMap((line) => line.split(/\s*,\s*/)),
    commands: read("commands"),
  };
}

function substitute(line: string): string {
  const fillIn = (_: string, key: string) => {
    if (/^posargs(?::|$)/.test(key)) return key.slice("posargs:".length);
    if (/^(?:toxinidir|tox_root)$/.test(key)) return ".";
    return /^env_?python$/.test(key) ? "python" : "$unknown";
  };
  // A default for `posargs` may hold a substitution of its own.
  return line.replace(SUBSTITUTION, fillIn).replace(SUBSTITUTION, fillIn).trim();
}
