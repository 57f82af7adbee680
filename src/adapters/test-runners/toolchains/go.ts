import { posix } from "node:path";
import { scopeCommand } from "../../../config/index.ts";
import { combineCommands, type DetectedProject, isBesideProduct } from "../detection.ts";
import { hasFile, type ProjectFolder } from "../project-folder.ts";

export function detectGo(folder: ProjectFolder): DetectedProject | undefined {
  if (!hasFile(folder, "go.mod", "go.work")) return undefined;
  // `./...` stops at a nested module, so each is run in its own folder.
  const workspace = folder.read("go.work").match(/\S+/g)?.map(posix.normalize) ?? [];
  const modules = folder
    .find("**/go.mod")
    .map(posix.dirname)
    .filter((path) => !isBesideProduct(path))
    .filter((path) => !hasFile(folder, "go.work") || workspace.includes(path) || workspace.includes(`${path}/`));
  const runInModules = (command: string) => combineCommands(modules.map((path) => scopeCommand(path, command)));
  const hasLinter = hasFile(folder, ".golangci.{yml,yaml,toml,json}") && folder.isInstalled("golangci-lint");
  return {
    runner: "Go",
    setup: `(${runInModules("go mod download")})`,
    checks: {
      // Without -o, a lone main package leaves its binary in the worktree.
      build: runInModules("go build -o /dev/null ./..."),
      lint: runInModules(hasLinter ? "golangci-lint run --fix=false" : "go vet ./..."),
    },
    test: runInModules("go test ./..."),
  };
}
