import type { ProjectFolder } from "../project-folder.ts";
import { readTaskfile } from "./taskfile.ts";

/** A target of a Makefile, a recipe of a justfile, or a task of a Taskfile. */
export interface Recipe {
  needs: string[];
  /** Shell commands, with the file's own variables filled in as far as they are plain. */
  lines: string[];
}

export const RECIPE_PROGRAMS = ["make", "just", "task"] as const;
export type RecipeProgram = (typeof RECIPE_PROGRAMS)[number];

const RECIPE_FILES = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile", ".justfile"],
};

const MAX_INCLUDES = 20;
const MAX_LINE_LENGTH = 4000;
const VARIABLE_ROUNDS = 4;
const INCLUDE = /^(?:-?include|import\??) +['"]?([\w./-]+)['"]? *$/gm;
const ASSIGNMENT = /^(?:export +)?([\w.-]+)[ \t]*[:?]{0,2}=[ \t]*(.*)$/;
const REFERENCE = { make: /(?<!\$)\$[({]([\w.-]+)[)}]/g, just: /\{\{ *([\w-]+) *\}\}/g };
const HEADER = {
  make: /^([^\s:=#][^:=#]*)::?(?!=)([^;#=]*)(?:;(.*)|#.*)?$/,
  just: /^@?([\w-]+)(?: [^:]*)?:(?!=)([^#]*)(?:#.*)?$/,
};
const BODY = { make: /^\t\s*[@+-]*/, just: /^\s+[@-]*/ };

/** Reads the recipes in the order of the file, so the first is the default. Nothing is run. */
export function readRecipes(folder: ProjectFolder, program: RecipeProgram): Map<string, Recipe> {
  if (program === "task") return readTaskfile(folder);
  const main = RECIPE_FILES[program].map((name) => folder.read(name)).find(Boolean) ?? "";
  const included = [...main.matchAll(INCLUDE)].slice(0, MAX_INCLUDES).map(([, path = ""]) => folder.read(path));
  const lines = [main, ...included]
    .join("\n")
    .replace(/\\\r?\n\s*/g, " ")
    .split(/\r?\n/)
    .map((line) => line.slice(0, MAX_LINE_LENGTH));
  const fillIn = createFiller(lines, program);

  const recipes = new Map<string, Recipe>();
  let open: Recipe[] = [];
  for (const line of lines) {
    if (BODY[program].test(line)) {
      for (const recipe of open) recipe.lines.push(fillIn(line.replace(BODY[program], "")));
      continue;
    }
    const [, names, needs = "", inline] = HEADER[program].exec(program === "make" ? fillIn(line) : line) ?? [];
    if (!names) continue;
    open = names
      .trim()
      .split(/\s+/)
      .filter((name) => !name.startsWith("."))
      .map((name) => {
        const recipe = recipes.get(name) ?? { needs: [], lines: [] };
        recipe.needs.push(...(needs.match(/[\w./][\w./-]*/g) ?? []));
        if (inline) recipe.lines.push(inline);
        recipes.set(name, recipe);
        return recipe;
      });
  }
  return recipes;
}

function createFiller(lines: string[], program: keyof typeof RECIPE_FILES): (text: string) => string {
  const variables = new Map([["MAKE", "make"]]);
  for (const line of lines) {
    const [, name, value = ""] = ASSIGNMENT.exec(line) ?? [];
    if (name) variables.set(name, program === "just" ? value.replace(/^(["'])(.*)\1$/, "$2") : value);
  }
  return (text) => {
    let filled = text;
    for (let round = 0; round < VARIABLE_ROUNDS; round++) {
      filled = filled.replace(REFERENCE[program], (_, name: string) => variables.get(name) ?? `$${name}`);
      filled = filled.slice(0, MAX_LINE_LENGTH);
    }
    return filled.replaceAll("$$", "$");
  };
}
