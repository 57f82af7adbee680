import { scopeCommand } from "../../../config/index.ts";
import { unique } from "../../../lib/index.ts";
import { combineCommands, type DetectedProject } from "../detection.ts";
import { type NodeProject, readNodeProject } from "../node/packages.ts";
import { expandScript } from "../node/scripts.ts";
import { detectPackageTests } from "../node/test-command.ts";
import { hasFile, type ProjectFolder } from "../project-folder.ts";

/** The scripts that may serve as each check, the best first. */
const CHECK_SCRIPTS = {
  build: ["build", "compile"],
  types: ["typecheck", "type-check", "check-types", "check:types", "types:check", "test:types", "tsc"],
  lint: ["lint:ci", "lint:check", "lint"],
};
const NODE_TEST_FILES = ["**/*.test.{js,mjs,cjs}", "test/**/*.{js,mjs,cjs}"];
const FILES_TO_SAMPLE = 20;
/** Nx would run one project, or those that differ from a branch. */
const PARTIAL_NX_CALL = /\bnx (?:affected\b|(?:build|lint|test)$)/;
const LONE_TURBO_CALL = /^turbo (?!.*(?:--continue|[&|;]| -- ))/;

export function detectNode(folder: ProjectFolder): DetectedProject | undefined {
  if (!hasFile(folder, "package.json")) return detectUnscriptedTests(folder, true);
  const project = readNodeProject(folder);
  const tests = detectProjectTests(folder, project) ?? detectUnscriptedTests(folder, project.members.length === 0);
  const guessedChecks = Object.fromEntries(
    Object.entries(CHECK_SCRIPTS).map(([check, names]) => [
      check,
      names.flatMap((name) => runScript(folder, project, name) ?? []),
    ]),
  );
  return { ...tests, setup: project.manager.install, guessedChecks };
}

function detectProjectTests(folder: ProjectFolder, project: NodeProject): DetectedProject | undefined {
  const { root, members, manager } = project;
  const own = detectPackageTests(root, manager);
  const inMembers = members.flatMap((member) => (member.scripts.test && detectPackageTests(member, manager)) || []);
  const runner = unique(inMembers.map((tests) => tests.runner)).join(", ") || (own?.runner ?? "Nx");
  const script = expandScript(root.scripts[own?.script ?? ""] ?? "", root.scripts);
  if (own?.script && !PARTIAL_NX_CALL.test(script)) {
    // Turborepo would stop at the first package that fails, and hide the others' tests.
    const flags = LONE_TURBO_CALL.test(root.scripts[own.script] ?? "")
      ? `${manager.name === "npm" ? " --" : ""} --continue`
      : "";
    return {
      runner: own.runner.endsWith("script") ? runner : own.runner,
      test: own.command + flags,
      hasTestScript: true,
    };
  }
  const everywhere =
    inMembers.length > 0 || hasFile(folder, "nx.json") ? runInMembers(folder, project, "test") : undefined;
  return everywhere
    ? { runner, test: everywhere, hasTestScript: true }
    : own && { runner: own.runner, test: own.command };
}

/** node:test needs neither a dependency nor a script. */
function detectUnscriptedTests(folder: ProjectFolder, skipsPackages: boolean): DetectedProject | undefined {
  const packages = skipsPackages
    ? folder.find("*/**/package.json").map((path) => path.replace(/package\.json$/, ""))
    : [];
  const files = folder.find(...NODE_TEST_FILES).filter((path) => !packages.some((each) => path.startsWith(each)));
  const usesNodeTest = files.slice(0, FILES_TO_SAMPLE).some((path) => folder.read(path).includes("node:test"));
  return usesNodeTest ? { runner: "node:test", test: "node --test" } : undefined;
}

function runScript(folder: ProjectFolder, project: NodeProject, name: string): string | undefined {
  const script = project.root.scripts[name];
  if (script && !PARTIAL_NX_CALL.test(script)) return `${project.manager.name} run ${name}`;
  return runInMembers(folder, project, name);
}

/** A task runner is preferred, since it builds what a package needs first. */
function runInMembers(folder: ProjectFolder, { members, manager }: NodeProject, name: string): string | undefined {
  const owners = members.filter(({ scripts }) => scripts[name]);
  const mentions = (pattern: string) => folder.find(pattern).some((path) => folder.read(path).includes(`"${name}"`));
  if (hasFile(folder, "nx.json") && (owners.length > 0 || mentions("{nx,**/project}.json"))) {
    return `${manager.exec} nx run-many -t ${name}`;
  }
  if (owners.length === 0) return undefined;
  if (mentions("turbo.json{,c}")) return `${manager.exec} turbo run ${name} --continue`;
  if (manager.runEverywhere) return `${manager.runEverywhere} ${name}`;
  return combineCommands(owners.map(({ path }) => scopeCommand(path, `${manager.name} run ${name}`)));
}
