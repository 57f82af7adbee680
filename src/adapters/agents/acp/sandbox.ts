import { mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { tryOrUndefined, unique } from "../../../lib/index.ts";
import { findGitFolders } from "../../../platform/git/index.ts";
import { type Environment, resolveHomeFolder, resolveXdgFolders } from "../../../platform/os/index.ts";
import type { Machine } from "../../../platform/process/index.ts";
import { createSandboxedRunner } from "../../sandbox/index.ts";
import type { TurnContext } from "../agent.ts";
import type { AcpProgram } from "./programs.ts";

/** These agents are often started through an adapter or a package runner, so all of argv is searched for them. */
const KNOWN_AGENTS = /\b(claude|codex|gemini|opencode|qwen|goose|copilot|cursor|amp|kimi|kiro|augment|vibe)\b/g;

/** An agent may pay for its model through a cloud whose login the sandbox otherwise hides. */
const CLOUD_LOGINS = [
  { variable: /^(GOOGLE_GENAI_USE_VERTEXAI|CLAUDE_CODE_USE_VERTEX|VERTEX_LOCATION)$/, inHome: ".config/gcloud" },
  { variable: /^CLAUDE_CODE_USE_BEDROCK$/, inHome: ".aws" },
];

/** Puts Landfall's sandbox around the whole agent, which keeps access to its own login, settings and history. */
export function sandboxAcpAgent({ run, env }: Machine, program: AcpProgram, context: TurnContext) {
  const { cwd, checkout, sandbox } = context;
  const { gitDir, commonDir } = findGitFolders(cwd);
  const logins = CLOUD_LOGINS.filter(({ variable }) => Object.keys(env).some((name) => variable.test(name)));
  // `git add` and `git mv` need the index and the objects. No ref but the worktree's own HEAD can be moved.
  const work = cwd === checkout ? [] : [cwd, gitDir, join(commonDir, "objects"), join(commonDir, "lfs")];
  return createSandboxedRunner(run, {
    settings: sandbox,
    env,
    checkout,
    commonDir,
    writable: [...work, ...(sandbox ? listOwnFiles(program, env) : [])],
    readable: [
      ...(cwd === checkout ? [] : [dirname(cwd), join(gitDir, "commondir")]),
      ...logins.map(({ inHome }) => join(resolveHomeFolder(env), inHome)),
    ],
  });
}

/** Lists the usual places where a program keeps its own files, under its name. */
function listOwnFiles({ argv, folders = [] }: AcpProgram, env: Environment): string[] {
  const home = resolveHomeFolder(env);
  const xdg = resolveXdgFolders(env);
  const locateIn = (parent: "home" | keyof typeof xdg, name: string) =>
    parent === "home" ? join(home, `.${name}`) : join(xdg[parent], name);
  const [file = ""] = argv;
  // Inside the sandbox, the agent could not make these folders on its first run.
  for (const parent of folders) tryOrUndefined(() => mkdirSync(locateIn(parent, file), { recursive: true }));

  const names = unique([basename(file), ...(argv.join(" ").match(KNOWN_AGENTS) ?? [])]);
  const usual = names.flatMap((name) => [
    ...(["home", "config", "data", "state"] as const).map((parent) => locateIn(parent, name)),
    join(home, `.${name}.json`),
    join(home, "Library/Application Support", name),
  ]);
  const moved = names.flatMap((name) =>
    ["HOME", "CONFIG_DIR", "CLI_HOME"].map((end) => env[`${name.toUpperCase()}_${end}`]),
  );
  return [...usual, ...moved.flatMap((path) => path ?? [])];
}
