import { join } from "node:path";
import type { Config } from "../../../config/index.ts";
import type { Role } from "../../../core/records/index.ts";
import { unique } from "../../../lib/index.ts";
import type { Environment } from "../../../platform/os/index.ts";
import { findMcpServers, type McpServer } from "./mcp.ts";
import { findSkills, type Skill } from "./skills.ts";

interface RoleTools {
  mcpServers: McpServer[];
  skills: Skill[];
}

/** Finds the MCP servers and skills that the config lets through to a role. Throws if one cannot be had. */
export function findRoleTools(config: Config, role: Role, checkout: string, env: Environment): RoleTools {
  const { agent = config.agent ?? "claude", mcp = [], skills = [] } = config.roles[role] ?? {};
  const places = {
    vendor: typeof agent === "string" ? agent : "",
    projects: unique([join(checkout, config.folder), checkout]),
    // A turn has a number of its own. Before any turn, a definition that names the variable is valid too.
    env: { LANDFALL_SLOT: "0", ...env },
  };
  return { mcpServers: findMcpServers(mcp, places), skills: findSkills(skills, places) };
}
