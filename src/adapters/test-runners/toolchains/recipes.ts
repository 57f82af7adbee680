import { isChecker, isTestRunner } from "../calls/programs.ts";
import { RECIPE_PROGRAMS, type RecipeProgram, readRecipes } from "../calls/recipes.ts";
import { listHazards, listPrograms, type Program, type TraceCall } from "../calls/trace.ts";
import { type Subproject, toSubproject } from "../detection.ts";
import type { ProjectFolder } from "../project-folder.ts";

const TEST_RECIPES = ["test", "tests", "check"];
/** These make environments of their own, beside the one that setup has made. */
const OWN_ENVIRONMENT = /\b(?:tox|nox|hatch|pdm|pipenv|poetry|uv)\b/;

/** Adds a recipe such as `make test` to one folder's projects, or puts it in place of their toolchain's usual command. */
export function applyTestRecipe(
  folder: ProjectFolder,
  path: string,
  projects: Subproject[],
  trace: TraceCall,
): Subproject[] {
  const recipe = RECIPE_PROGRAMS.map((program) => findTestRecipe(folder, path, program, trace)).find(Boolean);
  if (!recipe) return projects;
  const { program, test, programs, recipes } = recipe;
  const [tested, ...others] = projects.filter((project) => project.test);
  if (!tested) {
    const guessedChecks: Subproject["guessedChecks"] = recipes.has("lint") ? { lint: [`${program} lint`] } : {};
    const own = toSubproject(path, "recipes", { runner: program, guessedChecks, test });
    // The recipe may call what another toolchain installs.
    const isDelegated = programs.some(({ line }) => isTestRunner(line));
    return [...projects.map((project) => ({ ...project, isDelegated })), own];
  }
  const text = [...recipes.values()].flatMap(({ lines }) => lines).join("\n");
  const isSurelyBetter =
    others.length === 0 &&
    !tested.hasTestScript &&
    !/^(?:cmake|meson)$/.test(tested.toolchain) &&
    folder.isInstalled(program) &&
    !OWN_ENVIRONMENT.test(text) &&
    listHazards(programs).length === 0 &&
    programs.every(({ line }) => isTestRunner(line) || isChecker(line) || line.startsWith("go clean"));
  if (!isSurelyBetter) return projects;
  const activation = tested.toolchain === "python" ? ". .venv/bin/activate && " : "";
  return projects.map((project) => (project === tested ? { ...project, test: activation + test } : project));
}

function findTestRecipe(folder: ProjectFolder, path: string, program: RecipeProgram, trace: TraceCall) {
  const recipes = readRecipes(folder, program);
  const options = TEST_RECIPES.filter((name) => recipes.has(name)).map((name) => {
    const test = `${program} ${name}`;
    return { program, test, programs: listPrograms(trace, test, path), recipes };
  });
  return options.find(({ programs }) => !programs.every(({ line }) => isChecker(line)) && canRunUnattended(programs));
}

function canRunUnattended(programs: Program[]): boolean {
  return listHazards(programs).every((hazard) => hazard === "installs something" || hazard === "rewrites files");
}
