import { posix } from "node:path";
import { scopeCommand } from "../../../config/index.ts";
import { combineCommands, type DetectedProject, isBesideProduct } from "../detection.ts";
import { hasFile, type ProjectFolder } from "../project-folder.ts";

export function detectGo(folder: ProjectFolder): DetectedProject | undefined {
  if (!hasFile(folder, "go.mod", "go.work")) return undefined;
  const { modules, prefix } = chooseModules(folder);
  if (modules.length === 0) return undefined;
  // `./...` stops at a nested module, so each is run in its own folder.
  const runInModules = (command: string) =>
    combineCommands(modules.map((path) => scopeCommand(path, prefix + command)));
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

/** Go refuses to work in a module that the workspace leaves out, and a workspace may serve only the examples. */
function chooseModules(folder: ProjectFolder): { modules: string[]; prefix: string } {
  const all = folder.find("**/go.mod").map(posix.dirname);
  const product = all.filter((path) => !isBesideProduct(path));
  if (!hasFile(folder, "go.work")) return { modules: product, prefix: "" };

  const words =
    folder
      .read("go.work")
      .replace(/\/\/.*/g, "")
      .match(/[^\s"`()]+/g) ?? [];
  const isUsed = (path: string) => words.some((word) => posix.relative(word, path) === "");
  if (product.some(isUsed)) return { modules: product.filter(isUsed), prefix: "" };
  return product.length > 0 ? { modules: product, prefix: "GOWORK=off " } : { modules: all.filter(isUsed), prefix: "" };
}
