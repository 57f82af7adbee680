import { existsSync } from "node:fs";
import { join } from "node:path";
import { sandboxSchema } from "../../../config/index.ts";
import { expandPath, resolveRealPath } from "../../../platform/files/index.ts";
import { type Environment, resolveHomeFolder, resolveTempFolder } from "../../../platform/os/index.ts";
import { PROBE_TIMEOUT_MS } from "../../../platform/process/index.ts";
import { buildSandboxRules, listPackageCaches } from "../../sandbox/index.ts";
import type { TurnContext, TurnRequest } from "../agent.ts";
import { readProjectAllowList } from "../claude/settings/rules.ts";
import { toAllowPatterns } from "../guard/check.ts";
import type { GuardPolicy } from "../guard/policy.ts";
import type { KnownFolders } from "../guard/shell/expansion.ts";
import type { SettingsRoots } from "../settings/paths.ts";

/** The part of a turn's request that says what the agent may touch and run. */
export type TurnScope = TurnContext & Pick<TurnRequest, "role" | "allowed">;

export const WITHOUT_SANDBOX = "it may run the setup and test commands, read-only commands and the allow list";

/** Says that there is no sandbox. `obstacle` is given as the reason, unless the config has turned the sandbox off. */
export function describeNoSandbox({ sandbox }: TurnContext, obstacle: string): string {
  return `no sandbox (${sandbox === false ? "`sandbox: false` in landfall.yaml" : obstacle}): ${WITHOUT_SANDBOX}`;
}

/** Creates an implementer's scope in the checkout, for `Agent.check`, which takes no turn and keeps no transcript. */
export function createCheckScope(cwd: string, { sandbox } = { sandbox: sandboxSchema.parse({}) }): TurnScope {
  const limits = { timeoutMs: PROBE_TIMEOUT_MS, signal: new AbortController().signal };
  return { role: "implementer", allowed: [], cwd, checkout: cwd, sandbox, env: {}, transcript: "", ...limits };
}

export const requiresSandbox = ({ sandbox }: TurnContext): boolean => sandbox !== false && sandbox.required;

export function resolveRoots({ cwd, checkout }: TurnContext, env: Environment): SettingsRoots {
  const home = resolveRealPath(resolveHomeFolder(env));
  return { home, checkout: resolveRealPath(checkout), worktree: resolveRealPath(cwd) };
}

/** Lists the folders that an implementer may write besides its worktree and the temporary folder. */
export function listWritableFolders({ sandbox, checkout }: TurnContext, env: Environment): string[] {
  const configured = (sandbox ? sandbox.paths : []).map((path) => expandPath(path, checkout, resolveHomeFolder(env)));
  return [...listPackageCaches(env).filter(existsSync), ...configured].map(resolveRealPath);
}

/** Lists the credentials that Landfall's sandbox hides, so that an agent's own sandbox can hide them too. */
export function listHiddenCredentials({ sandbox, checkout }: TurnContext, env: Environment) {
  const policy = { settings: sandbox, env, checkout, commonDir: checkout, writable: [], readable: [] };
  return buildSandboxRules(policy).flatMap(({ path, access }) => (access === "none" ? path : []));
}

/** Lists the patterns of the commands that an implementer may run outside a sandbox. */
export function listAllowedCommands({ allowed, checkout }: TurnScope, folders: KnownFolders): string[] {
  return [...allowed.flatMap((command) => toAllowPatterns(command, folders)), ...readProjectAllowList(checkout)];
}

/** Builds the policy that the guard holds a turn to. In a sandbox, an implementer needs no list of commands. */
export function buildGuardPolicy(scope: TurnScope, env: Environment, isSandboxed: boolean): GuardPolicy {
  const { home, worktree, checkout } = resolveRoots(scope, env);
  const folders = { home, worktree, temporary: resolveRealPath(resolveTempFolder(env)) };
  const protectedPaths = (scope.protectedPaths ?? []).map((path) => join(worktree, path));
  const paths = { ...folders, checkout, protectedPaths };
  if (scope.role !== "implementer") return { ...paths, readOnly: true, writable: [], allowed: [] };

  const temporaryFolders = ["/tmp", resolveTempFolder(env)].flatMap((folder) => [folder, resolveRealPath(folder)]);
  return {
    ...paths,
    readOnly: false,
    writable: [...temporaryFolders, ...listWritableFolders(scope, env)],
    allowed: isSandboxed ? ["*"] : listAllowedCommands(scope, folders),
  };
}
