export type Role = "planner" | "implementer" | "reviewer" | "judge";

/** One outside program that takes turns. */
export interface Agent {
  /** How the gate and `doctor` show it. */
  name: string;
  /** Throws a LandfallError when no turn could succeed: the program is missing, or nobody is logged in. Costs nothing. */
  check(cwd: string): Promise<void>;
  turn(request: TurnRequest): Promise<Turn>;
}

export interface TurnRequest {
  role: Role;
  /** Null for the whole plan. */
  task: { id: string; title: string; criteria: { id: string; text: string }[] } | null;
  findings: { id: string; text: string }[];
  /** Complete by itself, also when a conversation is continued. */
  prompt: string;
  /** JSON Schema of the reply: an object, every property required, nothing additional. */
  schema: Record<string, unknown>;
  /** The worktree. Only an implementer may change it. */
  cwd: string;
  /** Shell commands that an implementer may run, with any further arguments. */
  allowed: string[];
  /** Undefined for the agent's own default. */
  model: string | undefined;
  /** Asks for the agent's strongest model where `model` names none. */
  strong: boolean;
  /** Continued if the agent still has it; otherwise the turn starts a fresh one. */
  conversation: Conversation | undefined;
  /** A path without an extension. The agent's output is kept in files that start with it. */
  transcript: string;
  env: Record<string, string>;
  timeoutMs: number;
  signal: AbortSignal;
}

export interface Conversation {
  id: string;
  /** What it has cost so far, since agents report a continued conversation's cost as a running total. */
  usd: number;
}

/** Of one turn alone. Null where the agent does not say. */
export interface Usage {
  usd: number | null;
  inputTokens: number | null;
  outputTokens: number | null;
}

export type Turn = Ending & {
  usage: Usage;
  conversation: Conversation | undefined;
  /** Commands and edits that the agent was refused. */
  denials: string[];
};

export type Ending =
  /** The reply is not yet validated. */
  | { kind: "answered"; reply: unknown }
  /** Uses up a try. */
  | { kind: "failed"; reason: string }
  /** Ended by a signal, ours or anyone's. */
  | { kind: "interrupted" }
  /** A rate or usage limit. `resetsAt` is in epoch milliseconds. */
  | { kind: "limited"; resetsAt: number | undefined }
  /** No turn can succeed until a person acts: a missing program, a login, a bill. */
  | { kind: "unavailable"; reason: string; hint: string };

/** As written in landfall.yaml. */
export type AgentChoice = "claude" | { command: string[] };
