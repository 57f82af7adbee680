import { basename } from "node:path";
import picomatch from "picomatch";

/** Installed packages, and caches whose tools know when they are out of date. They keep a worktree warm. */
const WARM = ["node_modules", ".venv", ".gradle"];

/** Names under which builds leave files that a later test run could mistake for the present code's. */
const BUILD_OUTPUT = /^(dist|build|out|lib|target|obj|coverage|\.next|\.nuxt|\.svelte-kit|.*\.tsbuildinfo)$/;

/** The files that say what setup installs. */
export const MANIFESTS = [
  "package.json",
  "package-lock.json",
  "npm-shrinkwrap.json",
  "pnpm-workspace.yaml",
  "pnpm-lock.yaml",
  ".npmrc",
  ".yarnrc.yml",
  "bun.lockb",
  "*.lock",
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "requirements*.txt",
  "Pipfile",
  "go.mod",
  "go.sum",
  "go.work",
  "Cargo.toml",
  "pom.xml",
  "*.gradle",
  "*.gradle.kts",
  "*.versions.toml",
  "Gemfile",
  "composer.json",
  "*.csproj",
  "mix.exs",
];

const matchesManifest = picomatch(MANIFESTS, { dot: true });

export const isManifest = (path: string): boolean => matchesManifest(basename(path));

export const isWarm = (path: string): boolean => path.split("/").some((name) => WARM.includes(name));

/** The ignore patterns for what survives a reset. Everything else goes, so stale output cannot make a test pass. */
export function spared(madeBySetup: readonly string[], usesCargo: boolean): string[] {
  const kept = madeBySetup.filter((path) => !isWarm(path) && !BUILD_OUTPUT.test(basename(path)));
  const literal = (path: string) => `/${path.replace(/[\\*?[ ]/g, "\\$&")}`;
  return [...WARM, ...(usesCargo ? ["/target"] : []), ...kept.map(literal)];
}
