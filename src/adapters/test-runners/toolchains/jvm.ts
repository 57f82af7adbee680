import { SUREFIRE_FIX } from "../../../core/evidence/index.ts";
import type { DetectedProject } from "../detection.ts";
import { hasFile, type ProjectFolder } from "../project-folder.ts";

/** A plugin's name in the build, and its task that only checks. */
const GRADLE_LINTERS = {
  spotless: "spotlessCheck",
  ktlint: "ktlintCheck",
  detekt: "detekt",
  checkstyle: "checkstyleMain",
};
const MAVEN_LINTERS = { "spotless-maven-plugin": "spotless:check" };

/** Gradle and Maven fetch their dependencies as they build, so neither has a setup command. */
export function detectJvm(folder: ProjectFolder): DetectedProject | undefined {
  return detectGradle(folder) ?? detectMaven(folder);
}

function detectGradle(folder: ProjectFolder): DetectedProject | undefined {
  const builds = folder.find("{build,settings}.gradle{,.kts}");
  if (builds.length === 0) return undefined;
  // A daemon would be shared between worktrees, and is ended with the run that started it.
  const gradle = `${hasFile(folder, "gradlew") ? "./gradlew" : "gradle"} --no-daemon --console=plain`;
  const applied = builds
    .flatMap((path) => folder.read(path).split("\n"))
    .filter((line) => !line.includes("apply false"));
  return {
    runner: "Gradle",
    checks: { build: `${gradle} assemble`, ...detectLintCheck(gradle, GRADLE_LINTERS, applied.join("\n")) },
    test: `${gradle} --continue test`,
  };
}

function detectMaven(folder: ProjectFolder): DetectedProject | undefined {
  if (!hasFile(folder, "pom.xml")) return undefined;
  const maven = `${hasFile(folder, "mvnw") ? "./mvnw" : "mvn"} --batch-mode`;
  const pom = folder.read("pom.xml");
  const hasOlderRunner = /<artifactId>(?:junit|testng)</.test(pom) && !pom.includes("jupiter");
  const keepsNames = hasOlderRunner || pom.includes("usePhrasedTestCaseMethodName");
  const hasModules = pom.includes("<module>");
  // Without clean, the class of a deleted test can stay in target/ and go on passing.
  const test = `${maven} --fail-at-end clean test`;
  // Maven skips the modules that depend on a module with a failing test, so a tolerated failure would hide their tests.
  const skippedModules = `${maven} --fail-at-end -Dmaven.test.failure.ignore=true test`;
  return {
    runner: "Maven",
    // A module that does not compile leaves no trace in the other modules' reports, so the build is a check of its own.
    checks: { ...(hasModules && { build: `${maven} test-compile` }), ...detectLintCheck(maven, MAVEN_LINTERS, pom) },
    test: hasModules ? `${test} && exit; ${skippedModules}; exit 1` : test,
    notes: keepsNames ? [] : [`Surefire drops @DisplayName from its reports. ${SUREFIRE_FIX}`],
  };
}

function detectLintCheck(tool: string, linters: Record<string, string>, build: string): Record<string, string> {
  const tasks = Object.entries(linters).flatMap(([plugin, task]) => (build.includes(plugin) ? [task] : []));
  return tasks.length > 0 ? { lint: `${tool} ${tasks.join(" ")}` } : {};
}
