import { scopeCommand } from "../../../config/index.ts";
import { tryOrUndefined } from "../../../lib/index.ts";
import { dropLaunchers, NODE_CHECKERS, PYTHON_CHECKERS, toLine } from "../calls/programs.ts";
import type { Trace } from "../calls/trace.ts";
import { isBesideProduct, isInFolder, type Subproject } from "../detection.ts";
import { readNodeProject } from "../node/packages.ts";
import { listTasks } from "../node/script-calls.ts";
import { openSubfolder, type ProjectFolder } from "../project-folder.ts";
import { requiresPackage } from "../toolchains/python.ts";
import type { CiCall } from "./candidates.ts";

const PYTHON_MANIFESTS = ["pyproject.toml", "setup.{py,cfg}"];
const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun)$/;
/** These need a toolchain or a version that only CI installs. */
const CI_ONLY_WORD = /^(?:\+nightly|--target(?:=|$)|-Z)|\w@(?:\d|latest)/;
const PROJECT_TOOLS = /^(?:cargo|go|make|just|composer|bundle|deno|dotnet|node|(?:ba)?sh|php|ruby)$|\//;

type Spelling = { command: string } | { lacks: string } | undefined;

/** Words a call of CI's so that it runs in a worktree, with the tools that the project's setup installs there. */
export function spellCall(root: ProjectFolder, projects: Subproject[], { trace, env }: CiCall): Spelling {
  const { call } = trace;
  if (isBesideProduct(call.folder) || call.words.some((word) => CI_ONLY_WORD.test(word))) return undefined;
  const around = projects.filter(({ path }) => isInFolder(call.folder, path)).reverse();
  const bare = dropLaunchers(call);
  const line = toLine(bare.words);
  const [program = ""] = call.words;
  const finish = (...words: string[]) => ({
    command: scopeCommand(call.folder, [...env, ...call.env, ...words].join(" ")),
  });

  const node = around.find(({ toolchain }) => toolchain === "node");
  if (NODE_CHECKERS.test(line) || listTasks(bare.words).length > 0) {
    const manager = node && tryOrUndefined(() => readNodeProject(openSubfolder(root, node.path)).manager);
    return manager && finish(manager.exec, ...bare.spelling);
  }
  if (PACKAGE_MANAGER.test(program)) return node && finish(...call.spelling);

  const python = around.find(({ setup }) => setup?.includes(".venv"));
  const withVenv =
    python && `PATH="$PWD/${"../".repeat(countLevels(call.folder) - countLevels(python.path))}.venv/bin:$PATH"`;
  if (PYTHON_CHECKERS.test(line) && trace.name === undefined) {
    const tool = line.split(" ")[0] ?? "";
    const folder = openSubfolder(root, python?.path ?? ".");
    const setup = python?.setup ?? "";
    // Setup does not install every file of requirements.
    const installed = [...setup.matchAll(/ -r (\S+)/g)].map(([, path = ""]) => path);
    const declared = [...folder.find(...PYTHON_MANIFESTS), ...installed].map(folder.read);
    const isRequired = [...declared, ...setup.split(" ")].some((text) => requiresPackage(text, tool));
    if (withVenv && isRequired) return finish(withVenv, ...bare.spelling);
    return root.isInstalled(tool) ? finish(...bare.spelling) : { lacks: tool };
  }
  // These come from the machine, and tox makes an environment of its own.
  const [launched = ""] = bare.words;
  if (/^(?:tox|task)$/.test(launched) && !root.isInstalled(launched)) return { lacks: launched };
  if (launched === "tox") return finish(...bare.spelling);
  if (withVenv && trace.name !== undefined) return finish(withVenv, ...bare.spelling);
  return PROJECT_TOOLS.test(program) || root.isInstalled(program) ? finish(...call.spelling) : { lacks: program };
}

const countLevels = (path: string) => (path === "." ? 0 : path.split("/").length);

/** A check is named after the project's script, or else after its program. */
export function nameCall({ name, programs }: Trace): string {
  const [program = "check", subcommand = ""] = programs[0]?.line.split(" ") ?? [];
  return name ?? (/^(?:cargo|go|deno|dotnet)$/.test(program) ? subcommand : program);
}
