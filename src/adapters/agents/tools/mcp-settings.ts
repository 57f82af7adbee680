import { join } from "node:path";
import * as z from "zod";
import { unique } from "../../../lib/index.ts";
import { type Environment, resolveHomeFolder } from "../../../platform/os/index.ts";
import { readJsonSettings, readTomlSettings } from "../settings/files.ts";
import { includeMainCheckout, locateAgentFolders } from "../settings/paths.ts";

/** Claude Code keeps its history of projects in the file that holds its servers. */
const MAX_CLAUDE_STATE_BYTES = 64 * 1024 * 1024;

const tableSchema = z.record(z.string(), z.unknown()).default({});
const jsonSchema = z.object({ mcpServers: tableSchema });
const claudeSchema = jsonSchema.extend({ projects: z.record(z.string(), jsonSchema).default({}) });

/** A file in which a user defines MCP servers. It is read only when need be, since an unused file may be broken. */
export interface McpSettingsFile {
  /** The agent that the file belongs to, as landfall.yaml names it. */
  vendor: string;
  file: string;
  readServers(): Record<string, unknown>;
}

/** Lists the files in the order in which they count: the agent's own first, and the project's before the user's. */
export function listMcpSettingsFiles(vendor: string, projects: string[], env: Environment): McpSettingsFile[] {
  const own = locateAgentFolders(env);
  const inProjects = (name: string) => projects.map((folder) => join(folder, name));
  const describe = (owner: string, files: string[], read: (file: string) => Record<string, unknown>) =>
    files.map((file) => ({ vendor: owner, file, readServers: () => read(file) }));
  const readJson = (file: string) => readJsonSettings(file, jsonSchema).mcpServers;

  const claudeState = join(env.CLAUDE_CONFIG_DIR || resolveHomeFolder(env), ".claude.json");
  const readClaude = (file: string) => readJsonSettings(file, claudeSchema, MAX_CLAUDE_STATE_BYTES);
  // `claude mcp add` stores a server under the project's path.
  const paths = unique(projects.flatMap(includeMainCheckout));
  const readClaudeLocal = (file: string) => {
    const known = readClaude(file).projects;
    return Object.assign({}, ...paths.toReversed().map((path) => known[path]?.mcpServers));
  };
  const readCodex = (file: string) => readTomlSettings(file, z.object({ mcp_servers: tableSchema })).mcp_servers;
  const readOpencode = (file: string) => readJsonSettings(file, z.object({ mcp: tableSchema })).mcp;
  const opencodeFiles = [...inProjects(".opencode"), ...projects, own.opencode].flatMap((folder) =>
    ["opencode.jsonc", "opencode.json"].map((name) => join(folder, name)),
  );
  return [
    ...describe("claude", [claudeState], readClaudeLocal),
    ...describe("claude", inProjects(".mcp.json"), readJson),
    ...describe("claude", [claudeState], (file) => readClaude(file).mcpServers),
    ...describe("codex", [...inProjects(".codex/config.toml"), join(own.codex, "config.toml")], readCodex),
    ...describe("gemini", [...inProjects(".gemini/settings.json"), join(own.gemini, "settings.json")], readJson),
    ...describe("opencode", opencodeFiles, readOpencode),
  ].toSorted((a, b) => Number(b.vendor === vendor) - Number(a.vendor === vendor));
}
