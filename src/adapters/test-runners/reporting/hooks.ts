import { randomUUID } from "node:crypto";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { REPORT_FOLDER } from "../../../config/index.ts";
import { quoteForShell } from "../../../lib/index.ts";
import { findProgram, resolvePackageFile, resolveRealPath } from "../../../platform/files/index.ts";
import type { Environment } from "../../../platform/os/index.ts";
import { type Choice, SHELLS } from "../choosing/shell.ts";
import { NODE_INSPECTION } from "../choosing/steps.ts";
import { locateReporter } from "../runners/runner.ts";
import { TEST_RUNNERS } from "../runners/table.ts";

// The test command is the project's own, so runners are caught as they start: Node scripts by a preload, other programs
// by shims on PATH, and Python and Ruby by variables that load a reporter. The preload and the shims hand a runner to
// the launcher. While a runner runs, LANDFALL_REPORT names its report, and no hook touches a runner that its tests start.

/** What the preload and the launcher know of one worktree. It is kept in a file, since turbo drops variables. */
export interface HookSettings {
  worktree: string;
  shims: string;
  /** The command that starts the launcher, up to the runner's name. */
  launcher: string[];
  /** The text that each variable has gained. */
  added: Record<string, string>;
  scripts: { name: string; script: string | undefined; library: string | undefined }[];
  choice: Choice | undefined;
}

export const HOOK_SETTINGS_FILE = "settings.json";

/** A task that is replayed from a cache starts no runner, and old bytecode can pass for a file that has just changed. */
const NO_CACHES = "TURBO_FORCE=true NX_SKIP_NX_CACHE=true NX_DAEMON=false WIREIT_CACHE=none PYTHONDONTWRITEBYTECODE=1";

export const getSeparator = (variable: string): string => (/PATH$|LIB$/.test(variable) ? delimiter : " ");

/**
 * Writes a worktree's hooks to `folder`, which has to be outside it, where no linter looks. Returns a program that runs
 * its arguments with the hooks in place. With `files`, which are paths in the worktree, only those tests run.
 */
export async function installHooks(
  folder: string,
  worktree: string,
  env: Environment,
  files?: readonly string[],
): Promise<string> {
  const [shims, preload, wrapper] = [join(folder, "bin"), join(folder, "preload.cjs"), join(folder, "run")];
  const reports = join(worktree, REPORT_FOLDER);
  const added = Object.assign(
    { PATH: shims, NODE_OPTIONS: `--require ${JSON.stringify(preload)}` },
    ...TEST_RUNNERS.map((runner) => runner.variables?.(reports)),
  );
  // A shim for a missing program would make a script believe that the program is there.
  const isInstalled = (program: string) =>
    [`node_modules/.bin/${program}`, program].some((name) => findProgram(name, env, worktree));
  const settings: HookSettings = {
    worktree,
    shims,
    launcher: [process.execPath, resolvePackageFile("dist/bin/runner-launcher.js"), folder],
    added,
    scripts: TEST_RUNNERS.map(({ name, script, library }) => ({ name, script: script?.source, library })),
    choice: files && {
      files: files.map((file) => resolveRealPath(join(worktree, file))),
      shell: isInstalled("bash") ? "bash" : "sh",
      skipped: NODE_INSPECTION,
    },
  };
  const programs = [
    ...TEST_RUNNERS.flatMap(({ name, programs = {} }) =>
      Object.entries(programs).map(([program, pattern]) => ({ name, program, pattern })),
    ),
    ...(files ? SHELLS.programs.map((program) => ({ ...SHELLS, program })) : []),
  ].filter(({ program }) => isInstalled(program));

  await rm(folder, { recursive: true, force: true });
  await mkdir(shims, { recursive: true });
  await Promise.all([
    writeFile(join(folder, HOOK_SETTINGS_FILE), JSON.stringify(settings)),
    writeFile(preload, formatPreload()),
    writeFile(wrapper, formatWrapper(settings, reports), { mode: 0o755 }),
    ...programs.map((shim) => writeFile(join(shims, shim.program), formatShim(settings, shim), { mode: 0o755 })),
  ]);
  return wrapper;
}

/** Deno reads NODE_OPTIONS too, and may not be allowed to read any other file. */
function formatPreload(): string {
  const hook = `require(${JSON.stringify(locateReporter("preload.cjs"))})`;
  return `if (!process.versions.deno && !process.versions.bun) ${hook}(require("./${HOOK_SETTINGS_FILE}"));\n`;
}

const formatPrepend = (name: string, text: string) =>
  `export ${name}=${quoteForShell(text)}"\${${name}:+${getSeparator(name)}$${name}}"`;

function formatWrapper({ added, choice }: HookSettings, reports: string): string {
  return `#!/bin/sh
unset LANDFALL_REPORT LANDFALL_CHOSEN npm_lifecycle_event
${choice ? `export LANDFALL_CHOSEN=${quoteForShell(JSON.stringify(choice.files))}` : ""}
export LANDFALL_REPORTS=${quoteForShell(reports)} ${NO_CACHES}
# Task skips a task whose sources match the checksums that it finds here.
export TASK_TEMP_DIR="$LANDFALL_REPORTS/task-${randomUUID()}"
mkdir -p "$LANDFALL_REPORTS" && echo '*' > "$LANDFALL_REPORTS/.gitignore"
${Object.entries(added)
  .map(([name, text]) => formatPrepend(name, text))
  .join("\n")}
exec "$@"
`;
}

function formatShim(settings: HookSettings, shim: { name: string; program: string; pattern: string }): string {
  const { shims, launcher, added } = settings;
  const preload = added.NODE_OPTIONS ?? "";
  return `#!/bin/sh
set -f
others= IFS=:
for folder in $PATH; do [ "$folder" = ${quoteForShell(shims)} ] || others=$others\${others:+:}$folder; done
unset IFS
program=$(PATH=$others; command -v ${shim.program}) || { echo "${shim.program}: not found" >&2; exit 127; }
# A version manager's own shim may lead back here.
[ "$LANDFALL_SHIM" = "$$ ${shim.program}" ] && PATH=$others
export LANDFALL_SHIM="$$ ${shim.program}"
[ -z "$LANDFALL_REPORT" ] || exec "$program" "$@"
case "$* " in ${shim.pattern})
  LANDFALL_NODE_OPTIONS=$NODE_OPTIONS NODE_OPTIONS= exec ${[...launcher, shim.name].map(quoteForShell).join(" ")} 1 "$program" "$@"
esac
# A script may have replaced NODE_OPTIONS.
case $NODE_OPTIONS in *${quoteForShell(preload)}*) ;; *) ${formatPrepend("NODE_OPTIONS", preload)} ;; esac
exec "$program" "$@"
`;
}
