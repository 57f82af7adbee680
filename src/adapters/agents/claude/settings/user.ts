import { join, relative } from "node:path";
import * as z from "zod";
import { quoteForShell, toWords, unique } from "../../../../lib/index.ts";
import { expandPath, isWithin } from "../../../../platform/files/index.ts";
import type { Environment } from "../../../../platform/os/index.ts";
import { buildChildEnvironment } from "../../../../platform/process/index.ts";
import { readJsonSettings } from "../../settings/files.ts";
import {
  includeMainCheckout,
  locateAgentFolders,
  mirrorPath,
  type SettingsRoots,
  touchesCheckout,
} from "../../settings/paths.ts";
import { anchorRule, formatRuleBelow } from "./rules.ts";

/** The settings that say who the user is and which model answers. */
const PROVIDER_KEYS = toWords(`alwaysThinkingEnabled effortLevel enforceAvailableModels fallbackModel forceLoginMethod
  forceLoginOrgUUID model`);
/** The settings that hold a command, which Claude Code runs outside its sandbox. */
const HELPER_KEYS = ["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper"];
const PROVIDER_FILE_VARIABLE =
  /^(GOOGLE_APPLICATION_CREDENTIALS|AWS_\w+_(FILE|BUNDLE)|NODE_EXTRA_CA_CERTS|CLAUDE_CODE_CLIENT_(CERT|KEY))$/;

const textsSchema = z.array(z.string()).default([]);
const textSchema = z.string().optional();
const flagSchema = z.boolean().optional();

const hookSchema = z.looseObject({ type: z.string(), command: textSchema, args: z.array(z.string()).optional() });
const hookGroupSchema = z.looseObject({ hooks: z.array(hookSchema) });
export type ClaudeHookGroup = z.infer<typeof hookGroupSchema>;

const credentialsSchema = z.object({
  files: z.array(z.object({ path: z.string() })).default([]),
  envVars: z.array(z.object({ name: z.string() })).default([]),
});
const networkSchema = z.object({
  allowedDomains: textsSchema,
  deniedDomains: textsSchema,
  allowUnixSockets: textsSchema,
  allowMachLookup: textsSchema,
  allowAllUnixSockets: flagSchema,
  allowLocalBinding: flagSchema,
  strictAllowlist: flagSchema,
  httpProxyPort: z.number().optional(),
  socksProxyPort: z.number().optional(),
});
const sandboxSchema = z.object({
  enabled: flagSchema,
  failIfUnavailable: flagSchema,
  enableWeakerNestedSandbox: flagSchema,
  enableWeakerNetworkIsolation: flagSchema,
  excludedCommands: textsSchema,
  filesystem: z
    .object({ denyRead: textsSchema, allowRead: textsSchema, denyWrite: textsSchema, allowWrite: textsSchema })
    .prefault({}),
  credentials: credentialsSchema.prefault({}),
  network: networkSchema.prefault({}),
});

const settingsSchema = z.looseObject({
  model: textSchema,
  availableModels: z.array(z.string()).optional(),
  env: z.record(z.string(), z.coerce.string()).default({}),
  permissions: z.object({ deny: textsSchema, ask: textsSchema }).prefault({}),
  sandbox: sandboxSchema.prefault({}),
  disableAllHooks: flagSchema,
  hooks: z.object({ PreToolUse: z.array(hookGroupSchema).default([]) }).prefault({}),
});
type Settings = z.infer<typeof settingsSchema>;

/** One of the user's settings files. */
interface Layer {
  file: string;
  /** The folder that the file's relative paths start from. */
  base: string;
  /** Whether the file is part of the repository. */
  isShared?: boolean;
  settings: Settings;
}

/** Reads the user's, the project's and the local settings. A later layer overrides an earlier one. */
function readLayers({ home, checkout }: SettingsRoots, env: Environment): Layer[] {
  const userFolder = locateAgentFolders(env, home).claude;
  const localFolders = includeMainCheckout(checkout);
  return [
    { file: join(userFolder, "settings.json"), base: userFolder },
    { file: join(checkout, ".claude/settings.json"), base: checkout, isShared: true },
    ...localFolders.map((folder) => ({ file: join(folder, ".claude/settings.local.json"), base: checkout })),
  ].map((layer) => ({ ...layer, settings: readJsonSettings(layer.file, settingsSchema) }));
}

export type ClaudeUserSettings = ReturnType<typeof readClaudeUserSettings>;
type UserSandbox = ReturnType<typeof resolveSandbox>;

/** Reads what a turn takes from the user's settings. Every path holds for the worktree as well as for the checkout. */
export function readClaudeUserSettings(roots: SettingsRoots, env: Environment) {
  const layers = readLayers(roots, env);
  const merged = settingsSchema.parse(layers.map(({ settings }): unknown => settings).reduce(mergeValues));
  const listRules = (kind: "deny" | "ask") =>
    layers.flatMap(({ settings, base }) => settings.permissions[kind].flatMap((rule) => anchorRule(rule, base, roots)));
  const sandbox = resolveSandbox(merged, layers, roots);
  const deny = unique([...listRules("deny"), ...toFileRules(sandbox, roots)]);
  return {
    /** The settings files that are not shared with the project, and may hold a key. */
    privateFiles: layers.filter(({ isShared }) => !isShared).map(({ file }) => file),
    provider: resolveProvider(merged, layers, roots),
    env: resolveVariables(merged, roots),
    permissions: { deny, ask: unique(listRules("ask")) },
    /** The hooks that can refuse a tool call. */
    hooks: merged.disableAllHooks ? [] : merged.hooks.PreToolUse,
    sandbox,
  };
}

/** Merges as Claude Code does: lists add up, tables are merged, and of single values the later counts. */
function mergeValues(earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) && Array.isArray(later)) return [...earlier, ...later];
  if (!isTable(earlier) || !isTable(later)) return later ?? earlier;
  const keys = Object.keys({ ...earlier, ...later });
  return Object.fromEntries(keys.map((key) => [key, mergeValues(earlier[key], later[key])]));
}

const isTable = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

function resolveProvider(merged: Settings, layers: Layer[], { checkout }: SettingsRoots) {
  const { modelOverrides, availableModels } = merged;
  const provider: Partial<Settings> = { modelOverrides, availableModels };
  for (const { settings } of layers) {
    for (const key of PROVIDER_KEYS) if (key in settings) provider[key] = settings[key];
    for (const key of HELPER_KEYS) if (key in settings) provider[key] = runInCheckout(settings[key], checkout);
  }
  return provider;
}

/** In the worktree, a helper that is named by a relative path would be a script that the agent can rewrite. */
function runInCheckout(command: unknown, checkout: string): unknown {
  if (typeof command !== "string" || command === "") return command;
  return `cd ${quoteForShell(checkout)} || exit; export CLAUDE_PROJECT_DIR="$PWD"; ${command}`;
}

function resolveVariables({ env }: Settings, { checkout, home }: SettingsRoots): Record<string, string> {
  const resolved = Object.entries(env).map(([name, value]) => [
    name,
    value && PROVIDER_FILE_VARIABLE.test(name) ? expandPath(value, checkout, home) : value,
  ]);
  return buildChildEnvironment(Object.fromEntries(resolved));
}

function resolveSandbox({ sandbox }: Settings, layers: Layer[], roots: SettingsRoots) {
  // A relative path starts from its own file's folder, so paths are read from the layers.
  const listPaths = (pick: (sandbox: Settings["sandbox"]) => string[]) =>
    layers.flatMap(({ settings, base }) => pick(settings.sandbox).map((path) => expandPath(path, base, roots.home)));
  const mirror = (paths: string[]) =>
    unique(paths.flatMap((path) => (path === roots.checkout ? [path, roots.worktree] : mirrorPath(path, roots))));
  const credentialFiles = listPaths(({ credentials }) => credentials.files.map(({ path }) => path));
  const { enableWeakerNestedSandbox, enableWeakerNetworkIsolation, excludedCommands, network } = sandbox;
  return {
    isRequired: Boolean(sandbox.enabled && sandbox.failIfUnavailable),
    excludedCommands,
    hiddenVariables: sandbox.credentials.envVars.map(({ name }) => name),
    weakenings: { enableWeakerNestedSandbox, enableWeakerNetworkIsolation },
    denyRead: mirror([...listPaths(({ filesystem }) => filesystem.denyRead), ...credentialFiles]),
    allowRead: mirror(listPaths(({ filesystem }) => filesystem.allowRead)),
    denyWrite: mirror(listPaths(({ filesystem }) => filesystem.denyWrite)),
    allowWrite: listPaths(({ filesystem }) => filesystem.allowWrite).filter((path) => !touchesCheckout(path, roots)),
    network,
  };
}

/** The sandbox holds only for commands, so Claude Code's file tools need rules for the same paths. */
function toFileRules({ denyRead, denyWrite }: UserSandbox, { worktree }: SettingsRoots): string[] {
  const formatRules = (tool: string, paths: string[]) =>
    paths
      .filter((path) => path !== worktree && isWithin(path, worktree))
      .map((path) => formatRuleBelow(tool, worktree, relative(worktree, path)));
  return [...formatRules("Read", denyRead), ...formatRules("Edit", denyWrite)];
}
