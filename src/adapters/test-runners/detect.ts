import { join } from "node:path";
import { scopeCommand } from "../../config/index.ts";
import { unique } from "../../lib/index.ts";
import type { Environment } from "../../platform/os/index.ts";
import { type Hazard, NODE_CHECKERS } from "./calls/programs.ts";
import { createTracer, listHazards, listPrograms, type Program } from "./calls/trace.ts";
import { type Check, chooseChecks } from "./checks/choose.ts";
import { type Inspection, listInspections } from "./checks/dropped.ts";
import { readGitHubJobs } from "./ci/github.ts";
import { readGitLabJobs } from "./ci/gitlab.ts";
import { narrowJobs } from "./ci/narrow.ts";
import { addCiFlags } from "./ci/runner-flags.ts";
import type { CiReading } from "./ci/step.ts";
import { combineCommands, type DetectedCommands, isInFolder, type Subproject } from "./detection.ts";
import { openProjectFolder, type ProjectFolder } from "./project-folder.ts";
import { findSubprojects } from "./subprojects.ts";

const CALLS_PACKAGE_MANAGER = /\b(?:np[mx]|pnpm|yarn|bun) /;

interface Detection extends DetectedCommands {
  /** What the checks and the tests do, so that two trees can be compared. */
  inspections: Inspection[];
}

/** Detects the commands of the project in a checkout or worktree. Returns undefined if there is no test runner. */
export function detectCommands(root: string, env: Environment, path = "."): Detection | undefined {
  const repository = openProjectFolder(root, env);
  if (path === ".") return detectCommandsIn(repository);
  return detectCommandsIn({ ...openProjectFolder(join(root, path), env), outer: { folder: repository, path } });
}

/** A repository with several projects gets the commands of them all. */
export function detectCommandsIn(root: ProjectFolder): Detection | undefined {
  const trace = createTracer(root);
  const readings = readCi(root);
  const jobs = readings.flatMap((reading) => reading.jobs);
  const ciPrograms = jobs.flatMap(({ steps }) =>
    steps.flatMap(({ script, folder }) => listPrograms(trace, script, folder)),
  );
  const { projects: found, notes } = findSubprojects(root, trace, ciPrograms);
  const projects = found.map((project) => addCiFlags(root, project, jobs, trace));
  const suites = projects.flatMap(({ path, test }) => (test ? scopeCommand(path, test) : []));
  if (suites.length === 0) return undefined;

  const tests = suites.map((command) => ({ name: "test", command, programs: listPrograms(trace, command) }));
  const tested = tests.flatMap(({ programs }) => programs);
  const choice = chooseChecks({ root, projects, jobs, ciPrograms, trace, tested });
  const used = selectUsed(projects, choice.checks, tested);
  return {
    runner: unique(used.flatMap(({ runner }) => runner || [])).join(", "),
    setup: combineSetups(used),
    checks: Object.fromEntries(choice.checks.map(({ name, command }) => [name, command])),
    test: combineCommands(suites),
    notes: unique([
      ...used.flatMap((project) => project.notes),
      ...notes,
      ...readings.flatMap((reading) => reading.notes),
      ...choice.notes,
    ]),
    inspections: listInspections([...choice.wanted, ...tests]),
  };
}

/** A project in a subfolder also has its part of the repository's CI. */
function readCi(folder: ProjectFolder): CiReading[] {
  const own = [readGitHubJobs(folder), readGitLabJobs(folder)];
  if (!folder.outer) return own;
  const { folder: outer, path } = folder.outer;
  return [...own, ...readCi(outer).map(({ jobs, notes }) => ({ jobs: narrowJobs(jobs, outer, path), notes }))];
}

/** A project without tests is set up only if some command needs what it installs. */
function selectUsed(projects: Subproject[], checks: Check[], tested: Program[]): Subproject[] {
  const usesNode = ({ command, programs }: Check) =>
    CALLS_PACKAGE_MANAGER.test(command) || programs.some(({ line }) => NODE_CHECKERS.test(line));
  const findNodeProject = ({ folder }: Check) =>
    projects.findLast(({ path, toolchain }) => toolchain === "node" && isInFolder(folder, path));
  const needed = checks.filter(usesNode).map(findNodeProject);
  const programs = [...tested, ...checks.flatMap((check) => check.programs)];
  const isEntered = ({ path }: Subproject) => path !== "." && programs.some(({ folder }) => isInFolder(folder, path));
  return projects.filter(
    (project) => project.test || project.isDelegated || needed.includes(project) || isEntered(project),
  );
}

function combineSetups(projects: Subproject[]): string | undefined {
  const setups = projects.flatMap(({ path, setup }) => (setup ? scopeCommand(path, setup) : []));
  return setups.length > 1 ? setups.map((setup) => `(${setup})`).join(" && ") : setups[0];
}

/** Lists what speaks against running a command, following it through the project's scripts. */
export function findScriptHazards(root: string, env: Environment, command: string): Hazard[] {
  return listHazards(listPrograms(createTracer(openProjectFolder(root, env)), command));
}

/** Lists the project's files that commands lead to: their manifests, recipes and scripts. */
export function listCommandFiles(root: string, env: Environment, commands: string[]): string[] {
  const folder = openProjectFolder(root, env);
  const files = new Set<string>();
  const read = (path: string) => {
    files.add(path);
    return folder.read(path);
  };
  const trace = createTracer({ ...folder, read });
  for (const command of commands) listPrograms(trace, command);
  return [...files];
}
