// The program that Claude Code and Codex run around a tool call. If it throws before the call, the call is denied.
import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import { json } from "node:stream/consumers";
import * as z from "zod";
import { commandDenial, editDenial, sandboxDenials } from "./denials.ts";
import { ORDERS_VARIABLE, ordersShape } from "./hooking.ts";

const PATCHED_FILE = /^[ \t]*\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$/gm;

const callShape = z.object({
  hook_event_name: z.enum(["PreToolUse", "PostToolUse"]),
  cwd: z.string(),
  tool_name: z.string(),
  tool_input: z.union([z.object({ command: z.string() }), z.object({ file_path: z.string() })]),
  tool_response: z.string().catch(""),
});

const { policy, denials, grants } = ordersShape.parse(JSON.parse(process.env[ORDERS_VARIABLE] ?? ""));
const call = callShape.parse(await json(process.stdin));
const { cwd, tool_input: input } = call;

function judge(): string | undefined {
  if ("file_path" in input) return editDenial([resolve(cwd, input.file_path)], policy);
  if (call.tool_name !== "apply_patch") return commandDenial(input.command, cwd, policy);
  const files = [...input.command.matchAll(PATCHED_FILE)].map(([, file = ""]) => resolve(cwd, file.trim()));
  return editDenial(files, policy);
}

function record(denial: string): void {
  appendFileSync(denials, `${JSON.stringify(denial)}\n`);
}

function decide(permissionDecision: "allow" | "deny", permissionDecisionReason: string): void {
  const hookSpecificOutput = { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason };
  console.log(JSON.stringify({ hookSpecificOutput }));
}

if (call.hook_event_name === "PreToolUse") {
  const denial = judge();
  if (denial) {
    record(denial);
    decide("deny", denial);
  } else if (grants) decide("allow", "Landfall's guard allows it.");
} else if ("command" in input && !policy.readOnly) {
  sandboxDenials(input.command, call.tool_response, policy).forEach(record);
}
