// Claude Code and Codex run this program around each tool call, so it should load little. If it throws before a call,
// the call is denied.

import { spawnSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { json } from "node:stream/consumers";
import * as z from "zod";
import { parseJsonAs } from "../../../lib/index.ts";
import { describeToolCall, toolInputSchema } from "../claude/tool-call.ts";
import { findCommandDenial, findEditDenial } from "../guard/check.ts";
import { formatDenial } from "../guard/policy.ts";
import { findSandboxDenials } from "../guard/sandbox-denials.ts";
import { findCodexRuleDenial } from "./codex-rules.ts";
import { HOOK_CONFIG_VARIABLE, hookConfigSchema } from "./config.ts";

const BLOCKING_EXIT_CODE = 2;
const PATCHED_FILE = /^[ \t]*\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$/gm;

const toolCallSchema = z.object({
  hook_event_name: z.enum(["PreToolUse", "PostToolUse"]),
  cwd: z.string(),
  tool_name: z.string(),
  tool_input: z.union([z.object({ command: z.string() }), z.object({ file_path: z.string() })]),
  tool_response: z.string().catch(""),
});

const eventSchema = z.object({ tool_name: z.string(), tool_input: toolInputSchema.catch({}) });
const verdictSchema = z.object({
  continue: z.boolean().optional(),
  decision: z.string().optional(),
  reason: z.string().optional(),
  hookSpecificOutput: z
    .object({ permissionDecision: z.string().optional(), permissionDecisionReason: z.string().optional() })
    .optional(),
});

const config = hookConfigSchema.parse(JSON.parse(process.env[HOOK_CONFIG_VARIABLE] ?? ""));
const { policy } = config;

function findDenial({ cwd, tool_name, tool_input: input }: z.infer<typeof toolCallSchema>): string | undefined {
  if ("file_path" in input) return findEditDenial([resolve(cwd, input.file_path)], policy);
  if (tool_name !== "apply_patch") {
    return findCommandDenial(input.command, cwd, policy) ?? findCodexRuleDenial(input.command, cwd, config);
  }
  const files = [...input.command.matchAll(PATCHED_FILE)].map(([, file = ""]) => resolve(cwd, file.trim()));
  return findEditDenial(files, policy);
}

function recordDenial(denial: string): void {
  appendFileSync(config.denials, `${JSON.stringify(denial)}\n`);
}

function printDecision(permissionDecision: "allow" | "deny", permissionDecisionReason: string): void {
  const hookSpecificOutput = { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason };
  console.log(JSON.stringify({ hookSpecificOutput }));
}

function denyCall(denial: string): void {
  recordDenial(denial);
  printDecision("deny", denial);
}

function guardCall(call: z.infer<typeof toolCallSchema>): void {
  if (call.hook_event_name === "PreToolUse") {
    const denial = findDenial(call);
    if (denial) denyCall(denial);
    else if (config.grants) printDecision("allow", "Landfall's guard allows it.");
  } else if ("command" in call.tool_input && !policy.readOnly) {
    findSandboxDenials(call.tool_input.command, call.tool_response, policy).forEach(recordDenial);
  }
}

/**
 * Runs one of the user's PreToolUse hooks, and heeds only a refusal. The hook runs in the checkout, where no agent can
 * have rewritten its script. It sees the worktree's paths as the checkout's, so that its rules hold for both.
 */
function runUserHook(command: string, event: unknown): string | undefined {
  const { worktree, checkout } = policy;
  const input = JSON.stringify(event, (_key, value: unknown) =>
    typeof value === "string" ? value.replaceAll(worktree, () => checkout) : value,
  );
  // A hook that asks git for the branch or the staged files means the worktree's.
  const git = { GIT_DIR: join(worktree, ".git"), GIT_WORK_TREE: worktree };
  const env = { ...process.env, ...git, CLAUDE_PROJECT_DIR: checkout };
  const options = { cwd: checkout, env, input, encoding: "utf8" } as const;
  const { status, stdout, stderr } = spawnSync("bash", ["-c", command], options);
  if (status === null) throw new Error(`The hook \`${command}\` did not run to its end.`);

  const verdict = parseJsonAs(verdictSchema, stdout) ?? {};
  const { permissionDecision = "", permissionDecisionReason } = verdict.hookSpecificOutput ?? {};
  const refuses =
    ["deny", "ask"].includes(permissionDecision) || verdict.decision === "block" || verdict.continue === false;
  if (status !== BLOCKING_EXIT_CODE && !refuses) return undefined;

  const { tool_name, tool_input } = eventSchema.parse(event);
  return formatDenial(describeToolCall(tool_name, tool_input), {
    why: "a hook in Claude Code's settings refuses it",
    advice: permissionDecisionReason ?? verdict.reason ?? stderr.trim(),
  });
}

const event = await json(process.stdin);
const userHook = config.userHooks?.[Number(process.argv[2])];
if (userHook === undefined) guardCall(toolCallSchema.parse(event));
else {
  const denial = runUserHook(userHook, event);
  if (denial) denyCall(denial);
}
