import type { Environment } from "../../../platform/os/index.ts";
import type { AgentProgram } from "../agent.ts";
import { CUSTOM_PROGRAM_HINT } from "../program/probes.ts";
import type { SettingsRoots } from "../settings/paths.ts";
import type { McpServer } from "../tools/mcp.ts";
import { prepareGemini } from "./gemini.ts";
import { prepareOpencode } from "./opencode.ts";

export interface AcpLaunchOptions {
  flags?: string[];
  env: Record<string, string>;
  /** Undoes changes that only the start needed. It is called once the session has opened, and again at the end. */
  cleanUp?: () => void;
}

export interface AcpProgram extends AgentProgram {
  /** What to tell the user when nobody is logged in. */
  loginHint: string;
  /** Makes the program ask before each command and edit, and keep to the checkout's settings. May write to `folder`. */
  prepare?(roots: SettingsRoots, env: Environment, servers: McpServer[], folder: string): Promise<AcpLaunchOptions>;
  /** Where the program makes a folder of its own name on its first run. */
  folders?: ("home" | "config" | "data" | "state")[];
  /** The flag that chooses the model, for a program that offers no choice through the protocol. */
  modelFlag?: string;
  strongestModel?: string;
  /** The middle model, and a pattern for the names of those above it. */
  middleModel?: { name: string; below: RegExp };
  /** The program reports the tokens of its last request as those of the whole turn. */
  miscountsTokens?: true;
}

// An older version of either program may load the worktree's settings in spite of `prepare`.

export const GEMINI: AcpProgram = {
  name: "Gemini CLI",
  argv: ["gemini", "--acp", "--approval-mode", "default"],
  installHint: "Install it with `npm install -g @google/gemini-cli`, or set `agent` in landfall.yaml.",
  loginHint: "Run `gemini` and sign in, or set a valid GEMINI_API_KEY.",
  folders: ["home"],
  modelFlag: "--model",
  strongestModel: "pro",
  middleModel: { name: "flash", below: /\b(?:pro|auto)\b/ },
  prepare: prepareGemini,
  oldestVersion: "0.59.0",
};

export const OPENCODE: AcpProgram = {
  name: "opencode",
  argv: ["opencode", "acp"],
  installHint: "Install it with `npm install -g opencode-ai`, or set `agent` in landfall.yaml.",
  loginHint: "Run `opencode auth login`.",
  folders: ["config", "data", "state"],
  miscountsTokens: true,
  prepare: prepareOpencode,
  oldestVersion: "1.2.0",
};

export function describeAcpProgram(argv: string[]): AcpProgram {
  const loginHint = "Log in with that program's own command.";
  return { name: argv.join(" "), argv, installHint: CUSTOM_PROGRAM_HINT, loginHint };
}
