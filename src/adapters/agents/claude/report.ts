import * as z from "zod";
import { lenientArraySchema, lenientTextSchema } from "../../../lib/index.ts";
import { readJsonLines } from "../../../platform/files/index.ts";
import type { TurnEnding } from "../agent.ts";
import { formatDenial, type GuardPolicy } from "../guard/policy.ts";
import { findSandboxDenials } from "../guard/sandbox-denials.ts";
import { appendDetail, endAsFailed, endAsUnavailable, FIX_MODEL_HINT, OUT_OF_MONEY } from "../turn/endings.ts";
import { subtractEarlierTotal, type TurnSpend, UNKNOWN_USAGE } from "../turn/usage.ts";
import { describeToolCall, toolInputSchema } from "./tool-call.ts";

const DENIED_BY_RULE = /^Permission to use .* has been denied|^<tool_use_error>.* denied by your permission settings/s;

const countSchema = z.number().catch(0);
const tokensSchema = z
  .object({
    input_tokens: countSchema,
    cache_read_input_tokens: countSchema,
    cache_creation_input_tokens: countSchema,
    output_tokens: countSchema,
  })
  .transform((tokens) => ({
    input: tokens.input_tokens + tokens.cache_read_input_tokens + tokens.cache_creation_input_tokens,
    output: tokens.output_tokens,
  }));

const toolUseSchema = z.object({ id: z.string(), name: z.string(), input: toolInputSchema });
const toolResultSchema = z.object({ tool_use_id: z.string(), content: z.string(), is_error: z.boolean().catch(false) });
type ToolUse = z.infer<typeof toolUseSchema>;
type ToolResult = z.infer<typeof toolResultSchema>;

const resultSchema = z.object({
  type: z.literal("result"),
  subtype: z.string(),
  is_error: z.boolean(),
  terminal_reason: z.string().optional(),
  api_error_status: z.number().nullish(),
  result: z.string().catch(""),
  errors: z.array(z.string()).catch([]),
  structured_output: z.unknown().optional(),
  total_cost_usd: z.number().optional(),
  usage: tokensSchema.optional(),
});

const flagSchema = z.boolean().optional();
const rateLimitSchema = z
  .object({ status: z.string(), resetsAt: z.number().optional(), isUsingOverage: flagSchema, overageInUse: flagSchema })
  .transform(({ status, resetsAt, isUsingOverage, overageInUse }) => ({
    resetsAt: status === "rejected" && resetsAt ? resetsAt * 1000 : undefined,
    isBilled: Boolean(isUsingOverage || overageInUse),
  }));
export type ClaudeRateLimit = z.infer<typeof rateLimitSchema>;
export const rateLimitEventSchema = z.object({ type: z.literal("rate_limit_event"), rate_limit_info: rateLimitSchema });

const eventSchema = z.discriminatedUnion("type", [
  resultSchema,
  z.object({
    type: z.literal("system"),
    subtype: z.string(),
    session_id: z.string(),
    tool_use_id: lenientTextSchema,
    mcp_servers: lenientArraySchema(z.object({ name: z.string(), status: z.string() })).catch([]),
  }),
  z.object({
    type: z.literal("assistant"),
    error: z.string().optional(),
    message: z.object({ id: z.string(), usage: tokensSchema, content: lenientArraySchema(toolUseSchema) }),
  }),
  z.object({ type: z.literal("user"), message: z.object({ content: lenientArraySchema(toolResultSchema) }) }),
  rateLimitEventSchema,
]);

/** What Claude Code's events say about one turn. */
interface ClaudeReport {
  /** The session is undefined if Claude Code never got as far as a conversation. */
  session?: string;
  result?: z.infer<typeof resultSchema>;
  /** Claude Code's own category for the failure of the last request. Nothing that the model writes can set it. */
  error?: string | undefined;
  resetsAt?: number | undefined;
  /** This is set if a subscriber was billed for a request. */
  overage?: ClaudeRateLimit;
  /** The tokens of each message, for a turn that is cut short before its result. */
  tokens: Map<string, z.infer<typeof tokensSchema>>;
  lastToolResult?: ToolResult;
  /** The reply in the last message. A result leaves it out when the same request has reached the cap. */
  lastReply?: unknown;
  denials: string[];
}

/** `sandboxPolicy` is given for a turn whose commands ran in the sandbox. */
export async function readClaudeReport(file: string, sandboxPolicy: GuardPolicy | undefined): Promise<ClaudeReport> {
  const report: ClaudeReport = { tokens: new Map(), denials: [] };
  const calls = new Map<string | undefined, ToolUse>();
  for await (const event of readJsonLines(file, eventSchema)) {
    switch (event.type) {
      case "system": {
        if (event.subtype === "init") report.session = event.session_id;
        for (const { name, status } of event.mcp_servers.filter((server) => /failed|auth/.test(server.status))) {
          report.denials.push(`The MCP server ${name} did not start (${status}). Try it with \`claude mcp list\`.`);
        }
        const call = event.subtype === "permission_denied" && calls.get(event.tool_use_id);
        if (call) report.denials.push(formatRuleDenial(call));
        break;
      }
      case "assistant":
        report.error = event.error;
        report.tokens.set(event.message.id, event.message.usage);
        for (const call of event.message.content) calls.set(call.id, call);
        report.lastReply = event.message.content.find(({ name }) => name === "StructuredOutput")?.input;
        break;
      case "user":
        for (const result of event.message.content) {
          const call = calls.get(result.tool_use_id);
          if (call) report.denials.push(...listDenials(call, result, sandboxPolicy));
          report.lastToolResult = result;
        }
        break;
      case "rate_limit_event":
        report.resetsAt = event.rate_limit_info.resetsAt;
        if (event.rate_limit_info.isBilled) report.overage = event.rate_limit_info;
        break;
      case "result":
        report.result ??= event;
    }
  }
  return report;
}

function listDenials(call: ToolUse, { content, is_error }: ToolResult, policy: GuardPolicy | undefined): string[] {
  if (is_error && DENIED_BY_RULE.test(content)) return [formatRuleDenial(call)];
  return call.input.command && policy ? findSandboxDenials(call.input.command, content, policy) : [];
}

function formatRuleDenial({ name, input }: ToolUse): string {
  const why = "a rule in Claude Code's settings denies it";
  return formatDenial(describeToolCall(name, input), { why, advice: "See `/permissions` in Claude Code." });
}

export function endAsClaudeLoggedOut(detail: string): TurnEnding {
  const hint = "Run `claude auth login`, or set a valid ANTHROPIC_API_KEY.";
  return endAsUnavailable("Claude Code is not logged in", hint, detail);
}

/** Finds the ending of a turn in which Claude Code ran to an end of its own. */
export function interpretClaudeReport(report: ClaudeReport, stderr: string): TurnEnding {
  const { result, session } = report;
  const detail = result?.result || result?.errors.join(" ") || stderr;
  if (!session) {
    const hint =
      "Fix the problem that it reports. `claude update` installs a version with every option that Landfall uses.";
    return endAsUnavailable("Claude Code stopped as it started", hint, detail);
  }
  if (!result) return endAsFailed("Claude Code ended without a result", detail);
  if (result.terminal_reason?.startsWith("aborted")) return { kind: "interrupted" };
  if (result.subtype === "error_max_budget_usd") {
    return report.lastReply === undefined ? { kind: "capped" } : { kind: "answered", reply: report.lastReply };
  }
  if (result.is_error) {
    const cause = `Claude Code failed (${report.error ?? result.subtype})`;
    return interpretServiceFailure(report, detail) ?? endAsFailed(cause, detail);
  }
  if (result.structured_output === undefined) {
    return endAsFailed("Claude Code answered in prose instead of the reply asked for", detail);
  }
  return { kind: "answered", reply: result.structured_output };
}

/** Recognises a failure of the account or the service, which every other task would meet too. */
function interpretServiceFailure({ error, result, resetsAt }: ClaudeReport, detail: string): TurnEnding | undefined {
  const status = result?.api_error_status;
  // A 429 that speaks of money is a cap for the day or the session, which waiting ends.
  if (error === "billing_error" || status === 402 || (status && status !== 429 && OUT_OF_MONEY.test(detail))) {
    const hint = "Add credit to the account or raise its spend limit, or run `claude auth login` with another.";
    return endAsUnavailable("Claude Code's account cannot pay", hint, detail);
  }
  if (error === "model_not_found") {
    return endAsUnavailable("Claude Code has no such model", FIX_MODEL_HINT, detail);
  }
  if (error === "authentication_failed" || error === "cloud_credential_error" || status === 401 || status === 403) {
    return endAsClaudeLoggedOut(detail);
  }
  if (error === "rate_limit") {
    return { kind: "limited", resetsAt, reason: appendDetail("Claude Code has reached a limit", detail) };
  }
  const isOutage = error === "server_error" || error === "overloaded" || (error === "unknown" && !status);
  const reason = appendDetail("Claude Code gets no answer from its service", detail);
  return isOutage ? { kind: "limited", resetsAt: undefined, reason } : undefined;
}

export function measureClaudeSpend({ session, result, tokens }: ClaudeReport, earlierUsd: number): TurnSpend {
  const total = result?.total_cost_usd;
  const conversation = session ? { id: session, usd: total ?? earlierUsd } : undefined;
  const parts = result?.usage ? [result.usage] : [...tokens.values()];
  if (parts.length === 0) return { usage: UNKNOWN_USAGE, conversation };
  const sum = (side: "input" | "output") => parts.reduce((all, part) => all + part[side], 0);
  const usd = total === undefined ? null : subtractEarlierTotal(total, earlierUsd);
  return { usage: { usd, inputTokens: sum("input"), outputTokens: sum("output") }, conversation };
}
