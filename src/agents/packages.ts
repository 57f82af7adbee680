import { join } from "node:path";
import { list } from "./guard/call.ts";

const PUBLIC_REGISTRIES = list(`
  registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io
  pypi.org files.pythonhosted.org
  crates.io index.crates.io static.crates.io
  proxy.golang.org sum.golang.org
  repo.maven.apache.org repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org services.gradle.org
  rubygems.org index.rubygems.org api.nuget.org repo.packagist.org repo.hex.pm pub.dev`);
const MIRROR_VARIABLES = list("npm_config_registry NPM_CONFIG_REGISTRY PIP_INDEX_URL UV_DEFAULT_INDEX GOPROXY");

// Folders of downloads only: a tool's bin folder or init scripts would let an agent leave code for the user to run.
const IN_HOME = list(`.npm .yarn/berry .bun/install/cache .local/share/pnpm/store Library/pnpm/store go/pkg
  .m2/repository .ivy2/cache .nuget/packages .bundle/cache .hex/packages .pub-cache/hosted`);
const IN_CACHE_FOLDER = list("pip uv pypoetry yarn Yarn pnpm node node-gyp deno go-build composer coursier Coursier");
const IN_CARGO_HOME = list("registry git .package-cache .package-cache-mutate .global-cache");
const IN_GRADLE_HOME = list("caches wrapper daemon native workers notifications .tmp");
const CACHE_VARIABLES = list("npm_config_cache YARN_CACHE_FOLDER PIP_CACHE_DIR UV_CACHE_DIR GOCACHE GOMODCACHE");

/** The public registries, and the mirrors that the environment names. */
export function registryHosts(env: NodeJS.ProcessEnv): string[] {
  const mirrors = MIRROR_VARIABLES.flatMap((name) => env[name]?.split(",") ?? []).filter((url) => URL.canParse(url));
  return [...PUBLIC_REGISTRIES, ...mirrors.map((url) => new URL(url).hostname).filter(Boolean)];
}

/** Where package managers may keep their downloads. Not all of these exist. */
export function packageCaches(home: string, env: NodeJS.ProcessEnv): string[] {
  const below = (folder: string, names: string[]) => names.map((name) => join(folder, name));
  return [
    ...below(home, IN_HOME),
    ...below(env.XDG_CACHE_HOME || join(home, ".cache"), IN_CACHE_FOLDER),
    ...below(join(home, "Library/Caches"), IN_CACHE_FOLDER),
    ...below(env.CARGO_HOME || join(home, ".cargo"), IN_CARGO_HOME),
    ...below(env.GRADLE_USER_HOME || join(home, ".gradle"), IN_GRADLE_HOME),
    ...CACHE_VARIABLES.flatMap((name) => (env[name]?.startsWith("/") ? [env[name]] : [])),
  ];
}
