import type { DetectedProject } from "../detection.ts";
import { hasFile, type ProjectFolder } from "../project-folder.ts";

const DECLARES_TEST = /^\s*test\s*\(/m;
/** Projects keep their tests behind an option, which is a boolean or a feature. */
const TEST_OPTION =
  /^\s*option\s*\(\s*'((?:(?:build|enable|with|unit)[_-]?)?test(?:s|ing)?)'[^)]*?type\s*:\s*'(boolean|feature)'/gim;
const BUILD = "build/landfall";

export function detectMeson(folder: ProjectFolder): DetectedProject | undefined {
  if (!/^\s*project\s*\(/m.test(folder.read("meson.build"))) return undefined;
  // Beside these, Meson only packages what another toolchain tests.
  if (hasFile(folder, "Cargo.toml") || folder.read("pyproject.toml").includes("mesonpy")) return undefined;
  const builds = folder.find("**/meson.build", "!subprojects/**");
  if (!builds.some((path) => DECLARES_TEST.test(folder.read(path)))) return undefined;
  const options = [...(folder.read("meson.options") || folder.read("meson_options.txt")).matchAll(TEST_OPTION)]
    .map(([, name, type]) => ` -D${name}=${type === "feature" ? "enabled" : "true"}`)
    .join("");
  return {
    runner: "Meson",
    // `meson test` builds only what the tests declare that they need.
    test: `meson setup ${BUILD}${options} && meson compile -C ${BUILD} && meson test -C ${BUILD}`,
  };
}
