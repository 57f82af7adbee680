import { cpSync, lstatSync, rmSync, statSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { stringify } from "smol-toml";
import { globSync } from "tinyglobby";
import * as z from "zod";
import { LandfallError } from "../../../lib/index.ts";
import { expandPath } from "../../../platform/files/index.ts";
import { type Environment, isMacOS } from "../../../platform/os/index.ts";
import { readJsonSettings, readSettingsText, readTomlSettings } from "../settings/files.ts";
import { locateAgentFolders, type SettingsRoots } from "../settings/paths.ts";
import type { McpServer } from "../tools/mcp.ts";
import { putBackEntries, setEntriesAside } from "../turn/folder.ts";
import type { AcpLaunchOptions } from "./programs.ts";

const PROVIDER_VARIABLE = /^(GOOGLE_|GEMINI_(API_|MODEL$|DEFAULT_AUTH_TYPE$))/;
const SYSTEM_FOLDER = isMacOS ? "/Library/Application Support/GeminiCli" : "/etc/gemini-cli";
const FIXED_ENVIRONMENT = { GEMINI_CLI_TRUST_WORKSPACE: "false", NO_BROWSER: "true" };
const LOADED_IF_TRUSTED = [".gemini", ".agents", ".env", "GEMINI.md"];
const IGNORE_FILE = ".geminiignore";
/** The guard is asked about every call of these tools. */
const GUARDED_TOOLS = ["run_shell_command", "write_file", "replace", "web_fetch", "mcp_*"];
const TOOL_WITH_COMMAND = /^(?:run_shell_command|ShellTool)(?:\((.*)\))?$/s;
/** Gemini CLI turns settings such as `tools.allowed` into rules with priorities of up to 400. */
const PRIORITY = { guard: 500, notListed: 501, listed: 502, lowestOfUser: 503, highestOfUser: 998, excluded: 999 };

const namesSchema = z.array(z.string());
const settingsSchema = z.object({
  model: z.object({ name: z.string().optional() }).catch({}),
  policyPaths: namesSchema.default([]),
  tools: z.object({ exclude: namesSchema.default([]), core: namesSchema.optional() }).prefault({}),
  context: z
    .object({ fileFiltering: z.object({ customIgnoreFilePaths: namesSchema.default([]) }).prefault({}) })
    .prefault({}),
  security: z.object({ auth: z.object({ selectedType: z.string().optional() }).prefault({}) }).prefault({}),
});
type Settings = z.infer<typeof settingsSchema>;

const geminiRuleSchema = z.looseObject({
  toolName: z.union([z.string(), z.array(z.string())]),
  decision: z.enum(["allow", "deny", "ask_user"]),
  priority: z.number().int().default(0),
});
type GeminiRule = z.infer<typeof geminiRuleSchema>;
const policySchema = z.object({ rule: z.array(geminiRuleSchema).default([]) });

/**
 * In a trusted folder, Gemini CLI would load the worktree's settings, hooks and MCP servers. It is told not to trust
 * the folder, and is given the restrictions and the provider of the user's checkout.
 */
export async function prepareGemini(roots: SettingsRoots, env: Environment, servers: McpServer[], folder: string) {
  const { home, checkout } = roots;
  const [userFolder, projectFolder] = [locateAgentFolders(env, home).gemini, join(checkout, ".gemini")];
  const user = readJsonSettings(join(userFolder, "settings.json"), settingsSchema);
  const project = readJsonSettings(join(projectFolder, "settings.json"), settingsSchema);
  const systemFile = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM_FOLDER, "settings.json");
  const system = readJsonSettings(systemFile, settingsSchema);
  const layers = [user, project, system];
  const readRules = (folder: string, named: string[]) =>
    [join(folder, "policies"), ...named.map((path) => expandPath(path, checkout, home))]
      .flatMap((path) => (path.endsWith(".toml") ? path : globSync("*.toml", { cwd: path, absolute: true })))
      .flatMap((file) => readTomlSettings(file, policySchema).rule)
      .sort((a, b) => a.priority - b.priority);
  const rules = [
    ...readRules(projectFolder, project.policyPaths),
    ...readRules(userFolder, [...user.policyPaths, ...system.policyPaths]),
  ];
  // The skills that a role may use are in its prompt.
  const excluded = [...layers.flatMap(({ tools }) => tools.exclude), "activate_skill"];
  const core = system.tools.core ?? project.tools.core ?? user.tools.core;
  const policy = join(folder, "policy.toml");
  await writeFile(policy, stringify({ rule: buildPolicy(rules, excluded, core) }));

  const provider = readProviderVariables([projectFolder, checkout, userFolder, home], env);
  const model = env.GEMINI_MODEL ?? provider.GEMINI_MODEL ?? project.model.name;
  if (!getLoginType(system)) requireSameLogin(project, user, { ...env, ...provider });
  const ignoreFiles = layers.flatMap(({ context }) => context.fileFiltering.customIgnoreFilePaths);
  const variables = { ...provider, ...(model && { GEMINI_MODEL: model }), ...FIXED_ENVIRONMENT };
  const cleanUp = addIgnorePatterns(roots, ignoreFiles, folder);
  // --admin-policy would replace an administrator's policies, or be ignored beside them.
  const launch = { flags: ["--policy", policy], env: variables, cleanUp };
  return servers.length > 0 ? admitServers(launch, roots.worktree, servers) : launch;
}

/** Gemini CLI starts servers only in a trusted folder. So what it would load from the worktree is hidden as it starts. */
function admitServers(launch: Required<AcpLaunchOptions>, worktree: string, servers: McpServer[]): AcpLaunchOptions {
  setEntriesAside(worktree, LOADED_IF_TRUSTED);
  return {
    flags: [...launch.flags, ...servers.map(({ name }) => `--allowed-mcp-server-names=${name}`)],
    env: { ...launch.env, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    cleanUp() {
      putBackEntries(worktree);
      launch.cleanUp();
    },
  };
}

const getLoginType = ({ security }: Settings) => security.auth.selectedType;

/** Only the user's settings can choose a login, and the wrong login would send the code to another provider. */
function requireSameLogin(project: Settings, user: Settings, env: Environment): void {
  const wanted = getLoginType(project);
  const used = getLoginType(user) ?? (env.GOOGLE_GEMINI_BASE_URL ? "gateway" : "gemini-api-key");
  if (!wanted || wanted === used) return;
  const cause = `The project's .gemini/settings.json chooses the login ${wanted}, and Gemini CLI would use ${used}.`;
  const hint = `Set security.auth.selectedType to "${wanted}" in ~/.gemini/settings.json.`;
  throw new LandfallError("input", cause, hint);
}

/** As in Gemini CLI, only the first .env that exists counts, and the environment overrides it. */
function readProviderVariables(folders: string[], env: Environment): Record<string, string> {
  const first = folders
    .map((folder) => join(folder, ".env"))
    .find((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
  const variables = Object.entries(parseEnv(first ? readSettingsText(first) : ""));
  const isUsed = (name: string) => PROVIDER_VARIABLE.test(name) && env[name] === undefined;
  return Object.fromEntries(variables.flatMap(([name, value = ""]) => (isUsed(name) ? [[name, value]] : [])));
}

/**
 * Builds a turn's policy, which replaces the user's and so has to include their restrictions. `rules` go from the
 * weakest to the strongest. `core` holds the only tools that may be used, if the settings list them.
 */
function buildPolicy(rules: GeminiRule[], excluded: string[], core: string[] | undefined): GeminiRule[] {
  const own = rules.map((rule, rank) => ({
    ...rule,
    decision: decideUnattended(rule),
    priority: Math.min(PRIORITY.lowestOfUser + rank, PRIORITY.highestOfUser),
  }));
  const listed = (core ?? []).map((tool) => toRule(tool, "allow", PRIORITY.listed));
  return [
    { toolName: GUARDED_TOOLS, decision: "ask_user", priority: PRIORITY.guard },
    ...(core ? [toRule("*", "deny", PRIORITY.notListed)] : []),
    ...listed.map((rule) => ({ ...rule, decision: decideUnattended(rule) })),
    ...own,
    ...excluded.map((tool) => toRule(tool, "deny", PRIORITY.excluded)),
  ];
}

/** What the user allows still goes to the guard. A particular call that they want to be asked about is denied. */
function decideUnattended(rule: GeminiRule): GeminiRule["decision"] {
  const isParticular = ["commandPrefix", "commandRegex", "argsPattern"].some((key) => key in rule);
  if (rule.decision !== "allow") return isParticular ? "deny" : rule.decision;
  const isGuarded = (tool: string) => GUARDED_TOOLS.includes(tool) || /\*|^mcp_/.test(tool);
  return "mcpName" in rule || [rule.toolName].flat().some(isGuarded) ? "ask_user" : "allow";
}

function toRule(tool: string, decision: GeminiRule["decision"], priority: number): GeminiRule {
  const [isShell, commandPrefix] = TOOL_WITH_COMMAND.exec(tool) ?? [];
  const toolName = isShell ? "run_shell_command" : tool;
  return { toolName, ...(commandPrefix && { commandPrefix }), decision, priority };
}

/**
 * Gemini CLI reads its ignore files once, as a session opens, and only in the folder that it works in. This adds the
 * checkout's patterns to the worktree's file, and returns a function that restores the original from `folder`.
 */
function addIgnorePatterns({ checkout, worktree }: SettingsRoots, moreFiles: string[], folder: string): () => void {
  const [file, saved] = [join(worktree, IGNORE_FILE), join(folder, IGNORE_FILE)];
  // Of two patterns the later decides, and Gemini CLI lets the first of the further files decide.
  const texts = [IGNORE_FILE, ...moreFiles.toReversed()].map((name) => readSettingsText(join(checkout, name)));
  const [wanted, present] = [texts.join("\n"), readSettingsText(file)];
  if (worktree === checkout || wanted.trim() === "" || wanted === present) return () => {};

  moveFile(file, saved);
  writeFileSync(file, `${present}\n${wanted}`);
  let isChanged = true;
  return () => {
    if (isChanged) moveFile(saved, file);
    isChanged = false;
  };
}

/** Moves a file, also across disks. If there is nothing to move, nothing is left at the target. */
function moveFile(from: string, to: string): void {
  rmSync(to, { force: true });
  if (lstatSync(from, { throwIfNoEntry: false })) cpSync(from, to, { verbatimSymlinks: true });
  rmSync(from, { force: true });
}
