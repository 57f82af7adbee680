import { unique } from "../../../lib/index.ts";
import type { DetectedProject } from "../detection.ts";
import { hasFile, type ProjectFolder } from "../project-folder.ts";

const ENABLES_TESTS = /^\s*(?:enable_testing\s*\(|include\s*\(\s*CTest\s*\))/im;
/** Projects keep their tests behind an option, such as `JSON_BUILD_TESTS`, which they need not declare. */
const TEST_OPTION =
  /^\s*(?:(?:cmake_dependent_)?option\s*\(\s*((?:\w+_)?TEST(?:S|ING)?)\s|if\s*\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_TEST(?:S|ING)?)\s*\))/gim;
const BUILD = "build/landfall";

export function detectCmake(folder: ProjectFolder): DetectedProject | undefined {
  if (!hasFile(folder, "CMakeLists.txt")) return undefined;
  const lists = folder.read("CMakeLists.txt");
  if (!ENABLES_TESTS.test(lists)) return undefined;
  const options = unique([...lists.matchAll(TEST_OPTION)].map(([, declared, used = ""]) => declared ?? used))
    .flatMap((name) => (/(?:^|_)(?:NO|DISABLE|SKIP)_/i.test(name) ? [] : ` -D${name}=ON`))
    .join("");
  const configure = `cmake -S . -B ${BUILD}${options} && echo '*' > ${BUILD}/.gitignore`;
  return {
    runner: "CTest",
    test: `${configure} && cmake --build ${BUILD} --parallel 4 && ctest --test-dir ${BUILD}`,
  };
}
