import { dirname, join } from "node:path";
import * as z from "zod";
import { parseJsonAs } from "../../../lib/index.ts";
import { expandPath } from "../../../platform/files/index.ts";
import type { Environment } from "../../../platform/os/index.ts";
import { readJsonSettings } from "../settings/files.ts";
import { locateAgentFolders, type SettingsRoots } from "../settings/paths.ts";
import type { McpServer } from "../tools/mcp.ts";

const FIXED_PERMISSIONS = { bash: "ask", edit: "ask", external_directory: "ask", task: "deny", webfetch: "deny" };
const FILE_REFERENCE = /\{file:([^}]+)\}/g;

const actionSchema = z.enum(["allow", "ask", "deny"]);
type Action = z.infer<typeof actionSchema>;
const patternsSchema = z.union([
  actionSchema.transform((action) => ({ "*": action })),
  z.record(z.string(), actionSchema),
]);
const permissionSchema = z
  .union([actionSchema.transform((action) => ({ "*": { "*": action } })), z.record(z.string(), patternsSchema)])
  .default({});
/** Actions by tool, and then by pattern. The last pattern that matches decides. */
type Permission = Record<string, Record<string, Action>>;

const providerSchema = z.object({
  model: z.string().optional(),
  small_model: z.string().optional(),
  provider: z.record(z.string(), z.json()).optional(),
  enabled_providers: z.array(z.string()).optional(),
  disabled_providers: z.array(z.string()).optional(),
  share: z.literal("disabled").optional().catch(undefined),
});
const settingsSchema = providerSchema.extend({
  permission: permissionSchema,
  mcp: z.record(z.string(), z.unknown()).default({}),
  default_agent: z.string().optional(),
  agent: z.record(z.string(), z.looseObject({ permission: permissionSchema })).default({}),
});

/** opencode is told to skip the worktree's settings, and is given the restrictions and the provider of the checkout's. */
export async function prepareOpencode({ home, checkout }: SettingsRoots, env: Environment, servers: McpServer[]) {
  const listFilesIn = (folder: string) => ["opencode.json", "opencode.jsonc"].map((name) => join(folder, name));
  const ownFiles = [...listFilesIn(locateAgentFolders(env).opencode), env.OPENCODE_CONFIG || []];
  const user = ownFiles.flat().map((file) => readJsonSettings(file, settingsSchema));
  const project = [checkout, join(checkout, ".opencode")].flatMap(listFilesIn).map((file) => {
    // A relative reference would otherwise be looked up in the worktree.
    const anchor = (_match: string, path: string) => `{file:${expandPath(path, dirname(file), home)}}`;
    const anchored = JSON.stringify(readJsonSettings(file, settingsSchema)).replace(FILE_REFERENCE, anchor);
    return settingsSchema.parse(JSON.parse(anchored));
  });
  const inline = parseJsonAs(z.looseObject(settingsSchema.shape), env.OPENCODE_CONFIG_CONTENT ?? "");

  const layers = [...user, ...project, inline ?? []].flat();
  const name = [...user, inline].findLast((settings) => settings?.default_agent)?.default_agent ?? "build";
  const chosen = layers.findLast((settings) => settings.default_agent)?.default_agent ?? name;
  const permission = mergePermissions([
    ...layers.map((layer) => layer.permission),
    ...layers.map((layer) => layer.agent[chosen]?.permission ?? {}),
  ]);
  const ownServers = [...user, inline].flatMap((settings) => Object.keys(settings?.mcp ?? {}));
  const content = {
    ...Object.assign({}, ...project.map((settings) => providerSchema.parse(settings))),
    ...inline,
    // The session brings the servers that the role may use.
    ...(ownServers.length > 0 && { mcp: Object.fromEntries(ownServers.map((key) => [key, { enabled: false }])) }),
    // An agent's permissions are applied last, so they outrank the fixed permissions.
    agent: {
      ...inline?.agent,
      [name]: { ...inline?.agent[name], permission: Object.assign({}, ...servers.map(limitTools), permission) },
    },
  };
  return {
    env: {
      OPENCODE_PERMISSION: JSON.stringify(FIXED_PERMISSIONS),
      OPENCODE_CONFIG_CONTENT: JSON.stringify(content),
      OPENCODE_DISABLE_PROJECT_CONFIG: "1",
    },
  };
}

/** opencode calls a server's tools without asking, so a server that offers only some of them is sent to the guard. */
function limitTools({ name, onlyTools, excludedTools }: McpServer): Permission {
  const excluded = excludedTools.map((tool) => [`${name}_${tool}`, { "*": "deny" }]);
  return { ...(onlyTools && { [`${name}_*`]: { "*": "ask" } }), ...Object.fromEntries(excluded) };
}

function mergePermissions(layers: Permission[]): Permission {
  const merged: Permission = {};
  for (const [tool, rules] of layers.flatMap((layer) => Object.entries(layer))) {
    for (const [pattern, action] of Object.entries(rules)) {
      const decided = decideUnattended(tool, pattern, action);
      // An action other than "deny" matters only as an exception to a denial.
      if (decided === "deny" || tool in merged || "*" in merged) merged[tool] = { ...merged[tool], [pattern]: decided };
    }
  }
  const { task, webfetch, skill, ...others } = merged;
  return { ...others, task: { "*": "deny" }, webfetch: { "*": "deny" }, skill: { "*": "deny" } };
}

/** What the user allows still goes to the guard. A particular call that they want to be asked about is denied. */
function decideUnattended(tool: string, pattern: string, action: Action): Action {
  const isGuarded = tool in FIXED_PERMISSIONS || tool.includes("*");
  if (action === "allow" && isGuarded) return "ask";
  return action === "ask" && pattern !== "*" ? "deny" : action;
}
