import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import * as z from "zod";
import { LandfallError, unique } from "../../../lib/index.ts";
import type { Environment } from "../../../platform/os/index.ts";
import { type Machine, probeProgram } from "../../../platform/process/index.ts";
import type { AgentReadiness, TurnContext } from "../agent.ts";
import { buildRuleCheckCommand } from "../hook/codex-rules.ts";
import { createSettingsError } from "../settings/files.ts";
import { AgentStartError, appendDetail } from "../turn/endings.ts";
import { resolveRoots } from "../turn/scope.ts";
import { callAppServer } from "./app-server.ts";
import { buildBaseFlags, CODEX, type TomlValue, toConfigFlags } from "./flags.ts";
import { configureCodexServers, MCP_VARIABLE_PREFIX } from "./mcp.ts";
import { type CodexProfile, codexPermissionsSchema, flattenProfile, listDenyRules } from "./profile.ts";
import { endAsCodexLoggedOut } from "./report.ts";

const LESSER_EFFORTS = ["none", "minimal", "low", "medium"];
const PAYERS: Record<string, AgentReadiness["payer"]> = { apiKey: "api key", chatgpt: "subscription" };
/** What a trusted project may set. Its hooks and MCP servers are left out, and Codex itself leaves out its provider. */
const PROJECT_KEY =
  /^(model(_\w+)?|service_tier|web_search|tools|allow_login_shell|shell_environment_policy|forced_\w+)$/;
const RESTRICTS = /forbidden|prompt/;

const layerSchema = z.object({
  name: z.object({ type: z.string(), file: z.string().optional(), dotCodexFolder: z.string().optional() }),
  config: z.record(z.string(), z.json()),
  disabledReason: z.string().nullish(),
});
type Layer = z.infer<typeof layerSchema>;

/** Codex's configuration as it is in the user's checkout, and the files that it was merged from, strongest first. */
const codexConfigSchema = z.object({
  config: codexPermissionsSchema.extend({
    model_provider: z.string().nullish(),
    model_reasoning_effort: z.string().nullish(),
    model_providers: z.record(z.string(), z.object({ env_key: z.string().nullish() })).catch({}),
    shell_environment_policy: z.object({ exclude: z.array(z.string()) }).catch({ exclude: [] }),
  }),
  layers: z.array(layerSchema),
});
type Config = z.infer<typeof codexConfigSchema>;

const loginSchema = z.object({ account: z.object({ type: z.string() }).nullable(), requiresOpenaiAuth: z.boolean() });
const hookSchema = z.object({ key: z.string(), source: z.string(), enabled: z.boolean(), currentHash: z.string() });
const answersSchema = z.object({
  // For a subscriber this call asks the service, which may be down.
  "account/read": loginSchema.optional(),
  "hooks/list": z.object({ data: z.array(z.object({ hooks: z.array(hookSchema) })) }),
  "config/read": codexConfigSchema,
  "configRequirements/read": z.object({
    requirements: z.object({ allowedPermissionProfiles: z.record(z.string(), z.boolean()).nullish() }).nullish(),
  }),
});

export interface CodexSetup {
  machine: Machine;
  context: TurnContext;
  payer: AgentReadiness["payer"];
  /** Whether a subscription pays, or cannot be ruled out. */
  maySubscribe: boolean;
  isSandboxed: boolean;
  /** "managed" means that an administrator lists the allowed profiles, and Codex's own choice among them stands. */
  profile: CodexProfile | "managed";
  ruleFiles: string[];
  /** The flags that fit this user's configuration to a turn. */
  flags: string[];
  /** The variables that those flags refer to. */
  env: Record<string, string>;
  /** The flags that ask for Codex's best work. */
  strongFlags: string[];
}

/** Asks Codex about its login, and its configuration in the user's checkout. */
export async function inspectCodex(machine: Machine, context: TurnContext, isSandboxed: boolean): Promise<CodexSetup> {
  const calls = {
    "account/read": {},
    "hooks/list": {},
    "config/read": { cwd: resolveRoots(context, machine.env).checkout, includeLayers: true },
    "configRequirements/read": {},
  };
  const answers = await callAppServer(machine, calls, answersSchema, context.signal);
  const mcp = configureCodexServers(context.mcpServers ?? []);
  const ruleFiles = findRuleFiles(answers["config/read"]);
  if (ruleFiles.length > 0) {
    const { passed, stderr } = await probeProgram(machine, buildRuleCheckCommand(ruleFiles, ["true"]));
    if (!passed) throw createSettingsError(appendDetail("Codex rejects its rules", stderr));
  }
  const interpreted = interpretAnswers(answers, machine.env, isSandboxed, mcp.table);
  return { machine, context, isSandboxed, ruleFiles, env: mcp.env, ...interpreted };
}

function interpretAnswers(
  answers: z.infer<typeof answersSchema>,
  env: Environment,
  isSandboxed: boolean,
  roleServers: Record<string, TomlValue>,
) {
  const { "config/read": loaded, "account/read": login, "configRequirements/read": managed } = answers;
  const { config, layers } = loaded;
  const providerKey = config.model_providers[config.model_provider ?? ""]?.env_key;
  const hasKey = Boolean(env[providerKey ?? "CODEX_API_KEY"]);
  if (providerKey && !hasKey) throw new AgentStartError(CODEX, endAsCodexLoggedOut(`${providerKey} is not set`));
  if (login?.requiresOpenaiAuth && !login.account && !hasKey) throw new AgentStartError(CODEX, endAsCodexLoggedOut(""));

  // Codex runs only hooks that are trusted by their hash. Trusting just the guard's leaves all others as they were.
  const guardHooks = answers["hooks/list"].data
    .flatMap(({ hooks }) => hooks)
    .filter(({ source, enabled }) => source === "sessionFlags" && enabled);
  if (guardHooks.length === 0) {
    const hint = "Ask whoever manages Codex on this machine to allow hooks, or set another `agent` in landfall.yaml.";
    throw new LandfallError("environment", "Codex does not accept the command guard's hook", hint);
  }

  const profile = findUserProfile(loaded);
  if (!isSandboxed && listDenyRules(profile).length > 0) {
    const cause = "Your Codex profile denies some paths, which needs a sandbox, and there is none.";
    const hint = "Take any `sandbox: false` out of landfall.yaml, and see that `codex sandbox -- true` works.";
    throw new LandfallError("environment", cause, hint);
  }

  const keys = ["CODEX_API_KEY", "OPENAI_API_KEY", `${MCP_VARIABLE_PREFIX}*`, ...(providerKey ? [providerKey] : [])];
  const ownServers = layers.flatMap((layer) => (isProject(layer) ? [] : Object.keys(layer.config.mcp_servers ?? {})));
  const userFlags = toConfigFlags({
    "hooks.state": Object.fromEntries(guardHooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }])),
    mcp_servers: { ...Object.fromEntries(ownServers.map((name) => [name, { enabled: false }])), ...roleServers },
    "skills.include_instructions": false,
    "shell_environment_policy.exclude": [...config.shell_environment_policy.exclude, ...keys],
  });
  const payer = hasKey ? "api key" : (PAYERS[login?.account?.type ?? ""] ?? "unknown");
  const canThinkHarder = LESSER_EFFORTS.includes(config.model_reasoning_effort ?? "medium");
  return {
    payer,
    maySubscribe: payer === "subscription" || (!login && !hasKey),
    profile: managed.requirements?.allowedPermissionProfiles ? ("managed" as const) : profile,
    flags: [...toConfigFlags(pickProjectSettings(loaded)), ...buildBaseFlags(), ...userFlags],
    strongFlags: canThinkHarder ? toConfigFlags({ model_reasoning_effort: "high" }) : [],
  };
}

const isProject = ({ name }: Layer) => name.type === "project";

/** A turn loads no project's .codex, since an agent can write the worktree's. This picks the checkout's settings. */
function pickProjectSettings({ layers }: Config): Record<string, TomlValue> {
  const trusted = layers.filter((layer) => isProject(layer) && !layer.disabledReason).reverse();
  const settings = trusted.flatMap(({ config }) => {
    const features = Object.entries(z.record(z.string(), z.json()).catch({}).parse(config.features));
    const restricting = features.filter(([name, value]) => (name === "network_proxy" ? value : value === false));
    const chosen = Object.entries(config).filter(([key]) => PROJECT_KEY.test(key));
    return [...chosen, ...restricting.map(([name, value]) => [`features.${name}`, value])];
  });
  return Object.fromEntries(settings);
}

/** Even an untrusted project, such as a worker's clone, can deny paths and the network. */
function findUserProfile({ config, layers }: Config): CodexProfile {
  const written = layers.map((layer) => ({ ...layer, ...codexPermissionsSchema.catch({}).parse(layer.config) }));
  const untrusted = written.flatMap(({ disabledReason, permissions, default_permissions: name }) =>
    disabledReason ? flattenProfile({ permissions, default_permissions: name ?? config.default_permissions }) : [],
  );
  const profile = flattenProfile(config);
  // The merged configuration fills in `false` where nobody has chosen.
  const choices = written.map((layer) => layer.sandbox_workspace_write?.network_access);
  const chosen = choices.find((value) => typeof value === "boolean");
  const isOffline = chosen === false || untrusted.some(({ network }) => network.enabled === false);
  return {
    ...profile,
    rules: [...profile.rules, ...untrusted.flatMap(listDenyRules)],
    network: { ...profile.network, ...(isOffline && { enabled: false }) },
  };
}

/** Lists the `.rules` files that may forbid a command. Most files only allow commands, and need no checking. */
function findRuleFiles({ layers }: Config): string[] {
  const folders = layers.flatMap(({ name }) => name.dotCodexFolder ?? (name.file ? dirname(name.file) : []));
  return unique(folders)
    .flatMap((folder) => globSync("*.rules", { cwd: join(folder, "rules"), absolute: true }))
    .filter((file) => RESTRICTS.test(readFileSync(file, "utf8")));
}
