import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { type Detection, quote, REPORT_FOLDER, REPORT_GLOB } from "./detection.ts";
import { type Folder, has, isShared, readData } from "./folder.ts";

// A group may include another as a table, which names no package.
const Requirements = z.array(z.string().catch("")).default([]);
const Groups = z.record(z.string(), Requirements).default({});
const Pyproject = z.object({
  "build-system": z.unknown().optional(),
  project: z.object({ dependencies: Requirements, "optional-dependencies": Groups }).prefault({}),
  "dependency-groups": Groups,
  tool: z.record(z.string(), z.unknown()).default({}),
});
type Pyproject = z.infer<typeof Pyproject>;

interface Environment {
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
/** Keeps the environment out of commits in a project that does not ignore it. */
const IGNORE_ENVIRONMENT = "echo '*' > .venv/.gitignore";

export function detectPython(folder: Folder): Detection | undefined {
  const manifests = folder.find("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "Pipfile", ...REQUIREMENT_FILES);
  const declared = manifests.map((path) => folder.read(path)).join("\n");
  const testFiles = manifests.length > 0 ? "**/{test_*,*_test}.py" : "{,test/,tests/}{test_*,*_test}.py";
  if (!declared.includes("pytest") && !has(folder, "pytest.ini", "conftest.py", testFiles)) return undefined;

  const pyproject = readData(folder, "pyproject.toml", parseToml, Pyproject);
  const { setup, installsProject } = environmentOf(folder, pyproject);
  const sourcePath = !installsProject && has(folder, "src/**/*.py") ? "PYTHONPATH=src " : "";
  // Bytecode is reused when a file's size and second match, which a quick checkout can bring about.
  const pytest = `PYTHONDONTWRITEBYTECODE=1 ${sourcePath}python -m pytest`;
  const isRequired = (tool: string) => new RegExp(`(?:^|["'])${tool}(?![\\w.-])`, "m").test(declared);
  const checks: Detection["checks"] = {};
  if (isRequired("mypy") && (pyproject.tool.mypy || has(folder, "mypy.ini"))) {
    const namesItsFiles =
      folder.read("mypy.ini").includes("files") || Object.hasOwn(pyproject.tool.mypy ?? {}, "files");
    checks.types = `${PYTHON} -m mypy${namesItsFiles ? "" : " ."}`;
  }
  if (isRequired("ruff")) checks.lint = `${PYTHON} -m ruff check --no-fix .`;
  return {
    runner: "pytest",
    setup: `${setup} && ${IGNORE_ENVIRONMENT}`,
    checks,
    test: `. .venv/bin/activate && ${pytest} --continue-on-collection-errors --junitxml=${REPORT_FOLDER}/pytest.xml`,
    reports: [REPORT_GLOB],
    notes: has(folder, "Pipfile") ? ["Pipfile is not read. Make setup install its packages into .venv."] : [],
  };
}

/** Each way ends with `.venv` in the worktree, whatever environment the user has active. */
function environmentOf(folder: Folder, pyproject: Pyproject): Environment {
  const { dependencies, "optional-dependencies": optional } = pyproject.project;
  const extras = Object.keys(optional).filter((name) => DEVELOPMENT_GROUP.test(name));
  const groups = Object.keys(pyproject["dependency-groups"]).filter((name) => DEVELOPMENT_GROUP.test(name));
  const isPackage = pyproject["build-system"] !== undefined || has(folder, "setup.py");

  if (has(folder, "uv.lock")) {
    const options = [
      ...(isShared(folder, "uv.lock") ? ["--locked"] : []),
      ...(Object.hasOwn(pyproject.tool.uv ?? {}, "workspace") ? ["--all-packages"] : []),
      ...extras.map((name) => `--extra ${name}`),
      ...groups.map((name) => `--group ${name}`),
    ];
    const pytest = folder.read("uv.lock").includes('name = "pytest"')
      ? ""
      : ` && uv pip install --python ${PYTHON} pytest`;
    return {
      setup: ["UV_PROJECT_ENVIRONMENT=.venv uv sync", ...options].join(" ") + pytest,
      installsProject: isPackage,
    };
  }
  if (pyproject.tool.poetry || has(folder, "poetry.lock")) {
    const settings = "-u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_CREATE=true POETRY_VIRTUALENVS_IN_PROJECT=true";
    const options = extras.map((name) => ` --extras ${name}`).join("");
    return { setup: `env ${settings} poetry install --no-interaction${options}`, installsProject: true };
  }

  const files = folder.find(...REQUIREMENT_FILES);
  const packages = [
    ...dependencies,
    ...extras.flatMap((name) => optional[name] ?? []),
    ...groups.flatMap((name) => pyproject["dependency-groups"][name] ?? []),
  ].filter(Boolean);
  const inGroups = groups.flatMap((name) => pyproject["dependency-groups"][name] ?? []).filter(Boolean);
  const editable = extras.length > 0 ? `.[${extras.join(",")}]` : ".";
  const wanted = [...files.flatMap((path) => ["-r", path]), ...(isPackage ? ["-e", editable, ...inGroups] : packages)];
  // A project that needs nothing but pytest may borrow the machine's, and so works offline. Any other is kept apart.
  const lines = [...packages, ...files.flatMap((path) => folder.read(path).split("\n"))];
  const borrows = !isPackage && lines.every((line) => ONLY_PYTEST.test(line.trim()));
  const create = `python3 -m venv ${borrows ? "--system-site-packages " : ""}.venv`;
  const install = `${PYTHON} -m pip install --disable-pip-version-check ${[...wanted, "pytest"].map(quote).join(" ")}`;
  return { setup: `${create} && ${install}`, installsProject: isPackage };
}
