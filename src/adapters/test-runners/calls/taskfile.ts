import { parse as parseYaml } from "yaml";
import * as z from "zod";
import { lenientArraySchema, quoteForShell, tryOrUndefined } from "../../../lib/index.ts";
import { variablesSchema } from "../ci/step.ts";
import type { ProjectFolder } from "../project-folder.ts";
import type { Recipe } from "./recipes.ts";

const TASKFILES = ["", ".dist"].flatMap((kind) =>
  ["yml", "yaml"].flatMap((ending) => [`Taskfile${kind}.${ending}`, `taskfile${kind}.${ending}`]),
);
const TEMPLATE = /\{\{-? *(.*?) *-?\}\}/g;
const BUILT_IN = { CLI_ARGS: "", ROOT_DIR: ".", TASKFILE_DIR: "." };

const callSchema = z.object({ task: z.string() }).transform(({ task }) => task);
const commandsSchema = lenientArraySchema(
  z.union([
    z.string(),
    z.object({ cmd: z.string() }).transform(({ cmd }) => cmd),
    callSchema.transform((task) => `task ${quoteForShell(task)}`),
  ]),
).catch([]);
/** A task may be written as nothing but its commands. */
const taskSchema = z.preprocess(
  (task) => (typeof task === "string" || Array.isArray(task) ? { cmds: [task].flat() } : (task ?? {})),
  z.object({
    cmds: commandsSchema,
    cmd: z.string().catch(""),
    deps: lenientArraySchema(z.union([z.string(), callSchema])).catch([]),
    aliases: z.array(z.string()).catch([]),
    dir: z.string().catch(""),
    vars: variablesSchema,
  }),
);
const taskfileSchema = z.object({ vars: variablesSchema, tasks: z.record(z.string(), taskSchema) });

/** Reads the tasks of a Taskfile, with the default first. A file that Task would refuse has none. */
export function readTaskfile(folder: ProjectFolder): Map<string, Recipe> {
  const text = TASKFILES.map((name) => folder.read(name)).find(Boolean) ?? "";
  const taskfile = taskfileSchema.safeParse(
    tryOrUndefined(() => parseYaml(text, { merge: true, logLevel: "error" })),
  ).data;
  const recipes = new Map<string, Recipe>(taskfile && [["default", { needs: [], lines: [] }]]);
  for (const [name, { cmds, cmd, deps, aliases, dir, vars }] of Object.entries(taskfile?.tasks ?? {})) {
    const known = new Map(
      Object.entries({ ...BUILT_IN, ...taskfile?.vars, ...vars }).map(([key, value]) => [`.${key}`, value]),
    );
    const fillIn = (line: string) => line.replace(TEMPLATE, (_, key: string) => known.get(key) ?? "$unknown");
    // A call of another task starts from the Taskfile's folder again.
    const place = (line: string) =>
      dir && !line.startsWith("task ") ? `cd ${quoteForShell(fillIn(dir))}\n${line}` : line;
    const recipe = { needs: deps, lines: [cmd, ...cmds].filter(Boolean).map(fillIn).map(fillIn).map(place) };
    for (const each of [name, ...aliases]) recipes.set(each, recipe);
  }
  return recipes;
}
