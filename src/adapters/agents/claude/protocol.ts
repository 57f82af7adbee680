import { relative, resolve } from "node:path";
import type { Readable, Writable } from "node:stream";
import * as z from "zod";
import { lenientTextSchema, toWords } from "../../../lib/index.ts";
import { readJsonLines, resolveRealPath } from "../../../platform/files/index.ts";
import type { AgentProgram } from "../agent.ts";
import { findEditDenial } from "../guard/check.ts";
import { formatDenial, type GuardPolicy, type GuardRefusal, refuseHost } from "../guard/policy.ts";
import { classifyPath } from "../guard/rules/files.ts";
import { rateLimitEventSchema } from "./report.ts";
import { describeToolCall, toolInputSchema } from "./tool-call.ts";

export const CLAUDE: AgentProgram = {
  name: "Claude Code",
  argv: ["claude"],
  installHint: "Install or update it with `npm install -g @anthropic-ai/claude-code`, or set `agent` in landfall.yaml.",
  // An older version reports the cost of a continued conversation from zero, so spend would be undercounted.
  oldestVersion: "2.1.277",
  signalCodes: [129, 130, 143],
};

/** Every start has these flags. Without the last three, it would load the worktree's settings, which an agent can write. */
export const CLAUDE_BASE_FLAGS = toWords(`--print --input-format stream-json --output-format stream-json --verbose
  --setting-sources= --strict-mcp-config --disable-slash-commands`);

/** Whoever starts Claude Code on the merged work would run what these files name, with no sandbox. */
const OWN_CONFIGURATION = /(^|\/)(\.claude(\/|$)|\.mcp\.json$|\.claude\.json$)/i;

const messageSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("control_request"), request_id: z.string(), request: z.unknown() }),
  z.object({ type: z.literal("control_response"), response: z.object({ response: z.unknown().optional() }) }),
  z.object({ type: z.literal("result") }),
  rateLimitEventSchema,
]);

/** A question that Claude Code would ask a person. It asks only about calls that the guard has not refused. */
const permissionRequestSchema = z.object({
  subtype: z.literal("can_use_tool"),
  tool_name: z.string(),
  input: toolInputSchema,
  blocked_path: lenientTextSchema,
  decision_reason: lenientTextSchema,
  decision_reason_type: lenientTextSchema,
});
type PermissionRequest = z.infer<typeof permissionRequestSchema>;

function sendMessage(input: Writable, message: object): void {
  if (!input.writableEnded) input.write(`${JSON.stringify(message)}\n`);
}

function sendControlRequest(input: Writable, subtype: string): void {
  sendMessage(input, { type: "control_request", request_id: subtype, request: { subtype } });
}

/** Asks Claude Code which settings it has loaded. No model is involved. */
export async function requestLoadedSettings(input: Writable, output: Readable): Promise<unknown> {
  sendControlRequest(input, "get_settings");
  for await (const message of readJsonLines(output, messageSchema)) {
    if (message.type === "control_response") return message.response.response;
  }
  return undefined;
}

interface TurnOptions {
  prompt: string;
  /** Whether the turn may go on once it is billed beyond a subscription. */
  overage: boolean;
  policy: GuardPolicy;
}

/** Sends the prompt, and answers Claude Code's permission requests until it exits. Returns the denials. */
export async function driveClaudeTurn(input: Writable, output: Readable, options: TurnOptions): Promise<string[]> {
  const denials: string[] = [];
  const respond = (controlRequest: unknown) => {
    const request = permissionRequestSchema.safeParse(controlRequest).data;
    if (!request) return { subtype: "error", error: "Landfall does not support this request." };
    const message = findClaudeDenial(request, options.policy);
    if (message) denials.push(message);
    const response = message ? { behavior: "deny", message } : { behavior: "allow", updatedInput: request.input };
    return { subtype: "success", response };
  };

  sendMessage(input, { type: "user", message: { role: "user", content: options.prompt } });
  for await (const message of readJsonLines(output, messageSchema)) {
    if (message.type === "result") input.end();
    else if (message.type === "control_request") {
      const response = { request_id: message.request_id, ...respond(message.request) };
      sendMessage(input, { type: "control_response", response });
    } else if (message.type === "rate_limit_event" && message.rate_limit_info.isBilled && !options.overage) {
      sendControlRequest(input, "interrupt");
    }
  }
  return denials;
}

/**
 * Returns the denial for a request, or undefined to allow it. Claude Code asks before it changes a tool's
 * configuration, such as .npmrc. In a worktree that is a change like any other, which is tested and reviewed. All else
 * is refused.
 */
function findClaudeDenial(request: PermissionRequest, policy: GuardPolicy): string | undefined {
  const { tool_name, input, blocked_path, decision_reason_type } = request;
  const what = describeToolCall(tool_name, input);
  const changed = ["Edit", "Write"].includes(tool_name) ? input.file_path : tool_name === "Bash" && blocked_path;
  if (decision_reason_type !== "safetyCheck" || !changed) return formatDenial(what, explainRefusal(request));

  const file = resolveRealPath(resolve(policy.worktree, changed));
  if (classifyPath(file, policy) === "worktree" && !OWN_CONFIGURATION.test(relative(policy.worktree, file))) {
    return findEditDenial([file], policy);
  }
  return formatDenial(what, { why: "Claude Code lets only a person change that file", advice: "Change it by hand." });
}

function explainRefusal({ input, decision_reason = "", decision_reason_type }: PermissionRequest): GuardRefusal {
  if (input.host) return refuseHost(input.host);
  if (decision_reason_type === "workingDir") return { why: "it is outside the worktree" };
  if (decision_reason.includes("sensitive file")) {
    const why = "it changes a sensitive file, and is too complex for Claude Code to check";
    return { why, advice: "Use the Write or Edit tool, or a command that does nothing else." };
  }
  const why = `Claude Code would ask a person first (${decision_reason || "an `ask` rule in its settings says so"})`;
  return { why, advice: "Nobody is there to answer." };
}
