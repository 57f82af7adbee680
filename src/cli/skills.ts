import { Argument, type Command } from "commander";
import type { Host } from "../actions/skills.ts";
import type { System } from "../engine/session.ts";
import { showSkills } from "../ui/upkeep.ts";
import { say } from "./terminal.ts";

const WITHOUT_A_PLUGIN: Host[] = ["codex", "gemini"];

export function addSkills(root: Command, system: System): void {
  root
    .command("skills")
    .description("install the slash commands for coding agents")
    .addArgument(new Argument("[agent...]", "by default codex and gemini").choices([...WITHOUT_A_PLUGIN, "claude"]))
    .option("--user", "for all of your projects, and not this one alone")
    .action(async (agents: Host[], { user }: { user?: boolean }) => {
      const { installSkills } = await import("../actions/skills.ts");
      const hosts = agents.length > 0 ? agents : WITHOUT_A_PLUGIN;
      say(showSkills(await installSkills(system, hosts, user ? "user" : "project")));
    });
}
