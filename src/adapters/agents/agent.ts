import type { SandboxSettings } from "../../config/index.ts";
import type { Role } from "../../core/records/index.ts";
import type { McpServer } from "./tools/mcp.ts";

/** An outside program that takes turns. */
export interface Agent {
  /** The name that a run's preview and `doctor` show. */
  name: string;
  /** Throws if no turn could succeed, as when the program is missing or nobody is logged in. No model is asked. */
  check(cwd: string, settings?: Pick<TurnContext, "sandbox">): Promise<AgentReadiness>;
  turn(request: TurnRequest): Promise<AgentTurn>;
  /** Reads the settings of the user's checkout, and asks no model. `named` is the model that landfall.yaml names. */
  findModels?(named: string | undefined, checkout: Pick<TurnContext, "cwd" | "signal">): Promise<AgentModels>;
  /** Whether the agent keeps to `maxUsd`. */
  hasSpendCap?: true;
  /** Runs a shell command as an implementer's would run, without a model. Returns undefined if there is no sandbox. */
  tryInSandbox?(command: string, context: TurnContext): Promise<SandboxTrial | undefined>;
}

export interface AgentModels {
  /** This is undefined where only the agent knows its default. */
  usual: string | undefined;
  /** The vendor's middle model, if it is a step down from the usual one and can be expected to be served. */
  middle: string | undefined;
}

export interface AgentReadiness {
  payer: "subscription" | "api key" | "unknown";
  /** One line that names the OS sandbox in use, or says what is allowed without one. */
  confinement: string;
}

export interface SandboxTrial {
  passed: boolean;
  /** The end of what the command printed. */
  output: string;
  denials: string[];
}

/** Where an agent works, and within which limits. */
export interface TurnContext {
  /** The worktree, which only an implementer may change. */
  cwd: string;
  /** The user's checkout. Settings and a reviewer's guidance are read there, where no agent can have rewritten them. */
  checkout: string;
  /** Paths that an implementer may not change, relative to the worktree. */
  protectedPaths?: string[];
  /** What may be written and reached besides package caches and registries. False turns the sandbox off. */
  sandbox: SandboxSettings;
  /** The only MCP servers that the turn gets. */
  mcpServers?: McpServer[];
  /** Whether a subscriber may be billed for use beyond the subscription's limit. */
  overage?: boolean;
  /** The path, without an extension, of the files that keep the agent's output. */
  transcript: string;
  /** Variables that are added to the agent's environment. */
  env: Record<string, string>;
  timeoutMs: number;
  signal: AbortSignal;
}

export interface TurnRequest extends TurnContext {
  role: Role;
  /** The role's duty, such as "draft", for a turn that is no part of a task. */
  duty?: string | undefined;
  /** The task is null for a turn about the whole plan. */
  task: { id: string; title: string; criteria: { id: string; text: string }[] } | null;
  findings: { id: string; text: string }[];
  /** The prompt is complete by itself, even when a conversation is continued. */
  prompt: string;
  /** The JSON Schema of the reply: an object, with every property required, none additional, and no `$schema`. */
  schema: Record<string, unknown>;
  /** Shell commands that an implementer may run, with any further arguments. */
  allowed: string[];
  /** Without a model, the agent uses its own default. */
  model: string | undefined;
  /** Asks for the agent's strongest model where `model` names none. */
  strong: boolean;
  /** The most that this turn may cost. */
  maxUsd?: number | undefined;
  /** The conversation to continue. If the agent no longer has it, the turn starts a new one. */
  conversation: Conversation | undefined;
}

export interface Conversation {
  id: string;
  /** The cost so far. Agents report a continued conversation's cost as a running total. */
  usd: number;
  /** The tokens so far, for an agent that reports tokens as a running total. */
  tokens?: { input: number; output: number };
}

/** What one turn used. A figure is null where the agent does not report it. */
export interface TurnUsage {
  usd: number | null;
  inputTokens: number | null;
  outputTokens: number | null;
}

export type AgentTurn = TurnEnding & {
  usage: TurnUsage;
  conversation: Conversation | undefined;
  /** Commands and edits that the agent was refused. */
  denials: string[];
};

export type TurnEnding =
  /** The reply is not yet validated. */
  | { kind: "answered"; reply: unknown }
  /** A failed turn uses up a try. */
  | { kind: "failed"; reason: string }
  /** A signal ended the turn, whoever sent it. */
  | { kind: "interrupted" }
  /** The turn has cost its `maxUsd`. */
  | { kind: "capped" }
  /** The agent met a limit or an outage, which waiting may end. `resetsAt` is in epoch milliseconds. */
  | { kind: "limited"; resetsAt: number | undefined; reason?: string }
  /** No turn can succeed until a person acts, as by installing the program, logging in or paying. */
  | { kind: "unavailable"; reason: string; hint: string };

/** The program behind an agent. */
export interface AgentProgram {
  name: string;
  argv: string[];
  /** What to tell the user when the program cannot be started. */
  installHint: string;
  /** The oldest version that Landfall works with. */
  oldestVersion?: string;
  /** The codes that the program exits with after it has caught a signal. */
  signalCodes?: number[];
}
