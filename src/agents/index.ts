import { LandfallError } from "../errors.ts";
import type { Run } from "../process/command.ts";
import type { Agent, AgentChoice } from "./agent.ts";
import { commandAgent } from "./command.ts";

export function createAgent(choice: AgentChoice, run: Run): Agent {
  if (typeof choice === "object" && "command" in choice) return commandAgent(choice.command, run);
  throw new LandfallError("input", "This agent is not supported.", "Use { command: [program, ...] }.");
}
