import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import * as z from "zod";
import { quoteForShell, unique } from "../../../lib/index.ts";
import { readToxEnvironment } from "../calls/tox.ts";
import type { DetectedProject } from "../detection.ts";
import { hasFile, isInFreshWorktree, type ProjectFolder, readManifestFile } from "../project-folder.ts";

// A group may include another as a table, which names no package.
const requirementsSchema = z.array(z.string().catch("")).default([]);
const groupsSchema = z.record(z.string(), requirementsSchema).default({});
const pyprojectSchema = z.object({
  "build-system": z.unknown().optional(),
  project: z.object({ dependencies: requirementsSchema, "optional-dependencies": groupsSchema }).prefault({}),
  "dependency-groups": groupsSchema,
  tool: z.record(z.string(), z.unknown()).default({}),
});
type Pyproject = z.infer<typeof pyprojectSchema>;

interface VirtualEnvironment {
  setup: string;
  /** Whether the project itself is installed, so that `src/` need not be put on the path. */
  installsProject: boolean;
}

const REQUIREMENT_FILES = [
  "requirements.txt",
  "{requirements[-_]{dev,test,tests},{dev,test}[-_]requirements}.txt",
  "requirements/{base,dev,test,tests}.txt",
];
const DEVELOPMENT_GROUP = /^(?:dev|develop|development|tests?|testing|lint|typing)$/;
const ONLY_PYTEST = /^(?:$|#|pytest(?![\w-]))/;
const PYTHON = ".venv/bin/python";
/** An older pip, such as Apple's, needs a setup.py for `-e`. Nothing is downloaded if pip is new enough. */
const PIP_FOR_EDITABLE_INSTALLS = "pip>=21.3";
/** Keeps the environment out of commits in a project that does not ignore it. */
const IGNORE_ENVIRONMENT = "echo '*' > .venv/.gitignore";

export function detectPython(folder: ProjectFolder): DetectedProject | undefined {
  const manifests = folder.find(
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.{ini,toml}",
    "Pipfile",
    ...REQUIREMENT_FILES,
  );
  const declared = manifests.map((path) => folder.read(path)).join("\n");
  const testFiles = manifests.length > 0 ? "**/{test_*,*_test,tests}.py" : "{,test/,tests/}{test_*,*_test}.py";
  if (!declared.includes("pytest") && !hasFile(folder, "pytest.ini", "conftest.py", testFiles)) return undefined;

  const pyproject = readManifestFile(folder, "pyproject.toml", parseToml, pyprojectSchema);
  const usesPytest = declared.includes("pytest") || hasFile(folder, "pytest.ini", "**/conftest.py");
  const unittest = usesPytest ? undefined : findUnittestCommand(folder, folder.find(testFiles));
  const { setup, installsProject } = chooseEnvironment(folder, pyproject, unittest === undefined);
  const needsSourcePath = !installsProject && hasFile(folder, "src/**/*.py");
  const sourcePath = needsSourcePath ? 'PYTHONPATH="src:$PYTHONPATH" ' : "";
  const checks: Record<string, string> = {};
  if (requiresPackage(declared, "mypy") && (pyproject.tool.mypy || hasFile(folder, "mypy.ini"))) {
    const namesItsFiles =
      folder.read("mypy.ini").includes("files") || Object.hasOwn(pyproject.tool.mypy ?? {}, "files");
    checks.types = `${PYTHON} -m mypy${namesItsFiles ? "" : " ."}`;
  }
  if (requiresPackage(declared, "ruff")) checks.lint = `${PYTHON} -m ruff check --no-fix .`;
  return {
    runner: unittest ? "unittest" : "pytest",
    setup: `${setup} && ${IGNORE_ENVIRONMENT}`,
    checks,
    test: `. .venv/bin/activate && ${sourcePath}python ${unittest ?? "-m pytest"}`,
    notes: hasFile(folder, "Pipfile") ? ["Pipfile is not read. Make setup install its packages into .venv."] : [],
  };
}

/** Whether the text of a manifest, or of a file of requirements, names a package. */
export const requiresPackage = (text: string, name: string): boolean =>
  new RegExp(`(?:^|["'])${name}(?![\\w.-])`, "m").test(text);

/** Returns Python's arguments, if unittest finds every test without help. Otherwise pytest runs them. */
function findUnittestCommand(folder: ProjectFolder, testFiles: string[]): string | undefined {
  if (hasFile(folder, "manage.py")) return "manage.py test";
  const isUnittest = (path: string) => /(?:^|\/)test[^/]*$/.test(path) && folder.read(path).includes("TestCase");
  if (testFiles.length === 0 || !testFiles.every(isUnittest)) return undefined;
  const folders = unique(testFiles.map((path) => posix.dirname(path)));
  // Discovery enters only packages.
  const isReached = (path: string): boolean =>
    path === "." || (hasFile(folder, `${path}/__init__.py`) && isReached(posix.dirname(path)));
  if (folders.every(isReached)) return "-m unittest";
  return folders.length === 1 ? `-m unittest discover -s ${quoteForShell(folders.join(""))}` : undefined;
}

/** Every setup creates `.venv` in the worktree, whatever environment the user has active. */
function chooseEnvironment(folder: ProjectFolder, pyproject: Pyproject, needsPytest: boolean): VirtualEnvironment {
  const isPackage = pyproject["build-system"] !== undefined || hasFile(folder, "setup.py");
  if (hasFile(folder, "uv.lock")) return { setup: buildUvSetup(folder, pyproject), installsProject: isPackage };
  if (pyproject.tool.poetry || hasFile(folder, "poetry.lock")) {
    return { setup: buildPoetrySetup(folder, pyproject), installsProject: true };
  }
  return { setup: buildPipSetup(folder, pyproject, { isPackage, needsPytest }), installsProject: isPackage };
}

function listDevelopmentGroups(groups: Record<string, string[]>): string[] {
  return Object.keys(groups).filter((name) => DEVELOPMENT_GROUP.test(name));
}

function listDevelopmentRequirements(groups: Record<string, string[]>): string[] {
  return listDevelopmentGroups(groups).flatMap((name) => groups[name]?.filter(Boolean) ?? []);
}

function buildUvSetup(folder: ProjectFolder, pyproject: Pyproject): string {
  const sync = [
    "UV_PROJECT_ENVIRONMENT=.venv uv sync",
    ...(isInFreshWorktree(folder, "uv.lock") ? ["--locked"] : []),
    ...(Object.hasOwn(pyproject.tool.uv ?? {}, "workspace") ? ["--all-packages"] : []),
    ...listDevelopmentGroups(pyproject.project["optional-dependencies"]).map((name) => `--extra ${name}`),
    ...listDevelopmentGroups(pyproject["dependency-groups"]).map((name) => `--group ${name}`),
  ].join(" ");
  return folder.read("uv.lock").includes('name = "pytest"')
    ? sync
    : `${sync} && uv pip install --python ${PYTHON} pytest`;
}

function buildPoetrySetup(folder: ProjectFolder, pyproject: Pyproject): string {
  const settings = "-u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_CREATE=true POETRY_VIRTUALENVS_IN_PROJECT=true";
  const extras = listDevelopmentGroups(pyproject.project["optional-dependencies"]).map((name) => ` --extras ${name}`);
  const install = `env ${settings} poetry install --no-interaction${extras.join("")}`;
  return folder.read("pyproject.toml").includes("pytest") ? install : `${install} && ${PYTHON} -m pip install pytest`;
}

/** Some projects say only in tox's config what their tests need. */
function readToxNeeds(folder: ProjectFolder): Record<"extras" | "packages" | "files", string[]> {
  const { deps = [], extras = [] } = readToxEnvironment(folder) ?? {};
  const known = deps.filter((line) => !line.includes("$"));
  return {
    extras: extras.filter((name) => /^[\w.-]+$/.test(name)),
    packages: known.filter((line) => /^\w/.test(line)),
    files: known.flatMap((line) => /^-r\s*(\S+)$/.exec(line)?.[1] ?? []).map(posix.normalize),
  };
}

function buildPipSetup(
  folder: ProjectFolder,
  pyproject: Pyproject,
  { isPackage, needsPytest }: Record<"isPackage" | "needsPytest", boolean>,
): string {
  const { dependencies, "optional-dependencies": optional } = pyproject.project;
  const tox = readToxNeeds(folder);
  const extras = unique([...listDevelopmentGroups(optional), ...tox.extras]).join(",");
  const project = isPackage
    ? ["-e", extras ? `.[${extras}]` : "."]
    : [...dependencies, ...listDevelopmentRequirements(optional)];
  const named = unique([
    ...project,
    ...listDevelopmentRequirements(pyproject["dependency-groups"]),
    ...tox.packages,
    ...(needsPytest ? ["pytest"] : []),
  ]);
  const files = unique([...folder.find(...REQUIREMENT_FILES), ...tox.files]);
  // A project that needs only pytest may use the machine's copy, and so works offline. Any other project is isolated.
  const needs = [...named, ...files.flatMap((path) => folder.read(path).split("\n"))];
  const borrows = needs.every((line) => ONLY_PYTEST.test(line.trim()));
  const create = `python3 -m venv ${borrows ? "--system-site-packages " : ""}.venv`;
  const wanted = [...files.flatMap((path) => ["-r", path]), ...named].map(quoteForShell).join(" ");
  if (!wanted) return create;
  const install = `${PYTHON} -m pip install --disable-pip-version-check`;
  const upgrade = borrows ? [] : [`${install} ${quoteForShell(PIP_FOR_EDITABLE_INSTALLS)}`];
  return [create, ...upgrade, `${install} ${wanted}`].join(" && ");
}
