import { posix } from "node:path";
import picomatch from "picomatch";
import { scopeCommand } from "../../config/index.ts";
import { groupBy, LandfallError, tryOrUndefined } from "../../lib/index.ts";
import { listPrograms, type Program, type TraceCall } from "./calls/trace.ts";
import { type DetectedProject, isBesideProduct, isInFolder, type Subproject, toSubproject } from "./detection.ts";
import { readNodeProject } from "./node/packages.ts";
import { hasFile, isIgnored, openSubfolder, type ProjectFolder } from "./project-folder.ts";
import { detectCargo } from "./toolchains/cargo.ts";
import { detectCmake } from "./toolchains/cmake.ts";
import { detectDeno } from "./toolchains/deno.ts";
import { detectDotnet } from "./toolchains/dotnet.ts";
import { detectGo } from "./toolchains/go.ts";
import { detectJvm } from "./toolchains/jvm.ts";
import { detectMeson } from "./toolchains/meson.ts";
import { detectNode } from "./toolchains/node.ts";
import { detectPhp } from "./toolchains/php.ts";
import { detectPython } from "./toolchains/python.ts";
import { applyTestRecipe } from "./toolchains/recipes.ts";
import { detectRuby } from "./toolchains/ruby.ts";

/** Each toolchain's detector, and the files that make a subfolder one of its projects. */
const TOOLCHAINS: Record<string, [(folder: ProjectFolder) => DetectedProject | undefined, ...manifests: string[]]> = {
  node: [detectNode, "package.json"],
  python: [detectPython, "pyproject.toml", "setup.py", "requirements.txt", "Pipfile", "manage.py"],
  go: [detectGo, "go.mod", "go.work"],
  cargo: [detectCargo, "Cargo.toml"],
  jvm: [detectJvm, "pom.xml", "{build,settings}.gradle{,.kts}"],
  deno: [detectDeno, "deno.json{,c}"],
  ruby: [detectRuby, "Gemfile"],
  php: [detectPhp, "composer.json"],
  cmake: [detectCmake, "CMakeLists.txt"],
  // A project that has both builds has the same tests in each.
  meson: [(folder) => (detectCmake(folder) ? undefined : detectMeson(folder)), "meson.build"],
  dotnet: [detectDotnet, "*.sln{,x}"],
  recipes: [() => undefined, "{GNUm,m,M}akefile", "{j,J}ustfile", "{t,T}askfile.{yml,yaml}"],
};

const NEARBY = "{*,*/*,*/*/*}";
const MAX_PROJECTS = 24;
const NOT_SOURCE =
  /(?:^|\/)(?:_*tests?_*|spec|scripts?|tools|third[_-]?party|external|deps|subprojects|dist|build|out|tmp)(?:\/|$)/i;
const USUAL_HALF = /^(?:back-?end|front-?end|server|client|api|web|webapp|ui|app)$/i;
const NEEDS_BROWSER = /^(?:playwright|cypress) /;

/** Finds the projects of a repository, outermost first. Those without a `test` may still have setup and checks. */
export function findSubprojects(root: ProjectFolder, trace: TraceCall, ciPrograms: Program[]) {
  const notes: string[] = [];
  const projects = detectIn(root, ".", Object.keys(TOOLCHAINS), trace);
  const listTested = ({ path, test }: Subproject) => (test ? listPrograms(trace, scopeCommand(path, test)) : []);
  const visited = [...ciPrograms, ...projects.flatMap(listTested)].map(({ folder }) => folder);
  const isWorkspace = listMembers(root).length > 0;
  const hasOwnTests = projects.some((project) =>
    listTested(project).some(({ folder }) => isWorkspace || folder === "."),
  );

  for (const [path, toolchains] of listManifestFolders(root)) {
    // Beside a project that has tests, only a folder that is plainly part of the product is another.
    if (hasOwnTests && !USUAL_HALF.test(path) && !visited.includes(path)) continue;
    const uncovered = toolchains.filter((toolchain) => !projects.some((outer) => covers(root, outer, path, toolchain)));
    if (uncovered.length === 0) continue;
    if (projects.length >= MAX_PROJECTS) {
      notes.push(`Only the first ${MAX_PROJECTS} projects are taken, which leaves out ${path} and any after it.`);
      break;
    }
    try {
      projects.push(...detectIn(root, path, uncovered, trace));
    } catch (error) {
      if (!(error instanceof LandfallError)) throw error;
      throw new LandfallError(error.kind, `${path}/${error.message}`, error.hint);
    }
  }
  const once = testEachOnce(projects, listTested);
  return { projects: dropBrowserTests(once, listTested, notes), notes };
}

function detectIn(root: ProjectFolder, path: string, toolchains: string[], trace: TraceCall): Subproject[] {
  const folder = openSubfolder(root, path);
  const found = toolchains.flatMap((toolchain) => {
    if (toolchain === "python" && onlySetsUpPythonTools(folder)) return [];
    const detected = TOOLCHAINS[toolchain]?.[0](folder);
    return detected ? toSubproject(path, toolchain, detected) : [];
  });
  return toolchains.includes("recipes") ? applyTestRecipe(folder, path, found, trace) : found;
}

/** A pyproject.toml may hold nothing but a linter's settings, for the projects in the folders below it. */
function onlySetsUpPythonTools(folder: ProjectFolder): boolean {
  const [, ...manifests] = TOOLCHAINS.python ?? [];
  const declaresProject = /^\[(?:project|build-system|dependency-groups|tool\.(?:poetry|uv|pytest))/m.test(
    folder.read("pyproject.toml"),
  );
  const hasOwnManifest = declaresProject || hasFile(folder, ...manifests.filter((name) => name !== "pyproject.toml"));
  return (
    !hasOwnManifest && hasFile(folder, "pyproject.toml") && hasFile(folder, ...manifests.map((name) => `*/${name}`))
  );
}

function listManifestFolders(root: ProjectFolder): [path: string, toolchains: string[]][] {
  const table = Object.entries(TOOLCHAINS).map(([toolchain, [, ...manifests]]) => ({ toolchain, manifests }));
  const files = root.find(...table.flatMap(({ manifests }) => manifests.map((name) => `${NEARBY}/${name}`)));
  const findToolchains = (inFolder: string[]) =>
    table
      .filter(({ manifests }) => inFolder.some((file) => picomatch.isMatch(posix.basename(file), manifests)))
      .map(({ toolchain }) => toolchain);
  return [...groupBy(files, (file) => posix.dirname(file))]
    .filter(([path]) => !isBesideProduct(path) && !NOT_SOURCE.test(path) && !isIgnored(root, path))
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([path, inFolder]) => [path, findToolchains(inFolder)]);
}

/** Most toolchains test all that is below their manifest. Node's goes by the members of its workspace. */
function covers(root: ProjectFolder, outer: Subproject, path: string, toolchain: string): boolean {
  if (!isInFolder(path, outer.path)) return false;
  if (toolchain === "recipes") return outer.test !== undefined;
  if (toolchain !== outer.toolchain) return false;
  if (toolchain !== "node" || outer.path !== ".") return true;
  return listMembers(root).some((member) => isInFolder(path, member.path));
}

const listMembers = (root: ProjectFolder) => tryOrUndefined(() => readNodeProject(root).members) ?? [];

/** Where the root's command runs the tests of a project in a subfolder, only one of the two commands is kept. */
function testEachOnce(projects: Subproject[], listTested: (project: Subproject) => Program[]): Subproject[] {
  const inner = projects.filter(({ path, test }) => path !== "." && test);
  const delegated = new Set<Subproject>();
  for (const outer of projects.filter(({ path, toolchain }) => path === "." && /^(?:node|recipes)$/.test(toolchain))) {
    const programs = listTested(outer);
    const entered = inner.filter(({ path }) => programs.some(({ folder }) => isInFolder(folder, path)));
    const onlyDelegates = programs.every(({ folder }) => entered.some(({ path }) => isInFolder(folder, path)));
    // The root's command would not find the environment that setup makes for Python.
    const givesWay = onlyDelegates && entered.some(({ toolchain }) => toolchain === "python");
    for (const project of givesWay ? [outer] : entered) delegated.add(project);
  }
  return projects.map((project) =>
    delegated.has(project) ? { ...project, test: undefined, isDelegated: true } : project,
  );
}

/** Tests in a browser mostly need the whole product running, so they are taken only if there are no others. */
function dropBrowserTests(projects: Subproject[], listTested: (project: Subproject) => Program[], notes: string[]) {
  const tested = projects.filter(({ test }) => test);
  const inBrowser = tested.filter(
    (project) => listTested(project).some(({ line }) => NEEDS_BROWSER.test(line)) && listTested(project).length === 1,
  );
  if (inBrowser.length === tested.length) return projects;
  for (const { path, test = "" } of inBrowser)
    notes.push(`\`${scopeCommand(path, test)}\` is left out, because it needs a browser.`);
  return projects.map((project) =>
    inBrowser.includes(project) ? { ...project, test: undefined, runner: "" } : project,
  );
}
