import { LandfallError } from "../errors.ts";
import type { Run } from "../process/command.ts";
import type { Agent, AgentChoice } from "./agent.ts";
import { claudeAgent } from "./claude/agent.ts";
import { commandAgent } from "./command.ts";

export function createAgent(choice: AgentChoice, run: Run): Agent {
  if (choice === "claude") return claudeAgent(run);
  if (typeof choice === "object" && "command" in choice) return commandAgent(choice.command, run);
  throw new LandfallError("input", "This agent is not supported.", "Use { command: [program, ...] }.");
}
