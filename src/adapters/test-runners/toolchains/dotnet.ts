import { quoteForShell } from "../../../lib/index.ts";
import { combineCommands, type DetectedProject } from "../detection.ts";
import type { ProjectFolder } from "../project-folder.ts";

const TEST_PACKAGE = /Microsoft\.NET\.Test\.Sdk|xunit|nunit|MSTest|IsTestProject/i;

export function detectDotnet(folder: ProjectFolder): DetectedProject | undefined {
  const solutions = folder.find("*.sln{,x}");
  const projects = folder.find("{,*/,*/*/}*.{cs,fs,vb}proj");
  const testProjects = projects.filter((path) => TEST_PACKAGE.test(folder.read(path)) || /Tests?\.\w+proj$/.test(path));
  // `dotnet` refuses to choose between several solutions.
  const targets = (solutions.length === 1 ? solutions : testProjects).map(quoteForShell);
  if (targets.length === 0) return undefined;
  // A build server would be shared between worktrees.
  const runOnEach = (verb: string) => targets.map((target) => `dotnet ${verb} ${target} -nodeReuse:false`);
  return {
    runner: ".NET",
    setup: runOnEach("restore").join(" && "),
    // A project that does not compile leaves no trace in the other projects' reports.
    checks: { build: runOnEach("build").join(" && ") },
    test: combineCommands(runOnEach("test")),
  };
}
