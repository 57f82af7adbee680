// The program that Claude Code and Codex run before a tool call. If it throws, the call is denied.
import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { commandDenial, editDenial } from "./denials.ts";
import { ORDERS_VARIABLE, ordersShape } from "./hooking.ts";

const PATCHED_FILE = /^\s?\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$/gm;

const callShape = z.object({
  cwd: z.string(),
  tool_name: z.string(),
  tool_input: z.union([z.object({ command: z.string() }), z.object({ file_path: z.string() })]),
});

const { policy, denials, grants } = ordersShape.parse(JSON.parse(process.env[ORDERS_VARIABLE] ?? ""));
const { cwd, tool_name: tool, tool_input: input } = callShape.parse(await json(process.stdin));

function judge(): string | undefined {
  if ("file_path" in input) return editDenial([resolve(cwd, input.file_path)], policy);
  if (tool !== "apply_patch") return commandDenial(input.command, cwd, policy);
  const files = [...input.command.matchAll(PATCHED_FILE)].map(([, file = ""]) => resolve(cwd, file.trim()));
  return editDenial(files, policy);
}

function decide(permissionDecision: "allow" | "deny", permissionDecisionReason: string): void {
  const hookSpecificOutput = { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason };
  console.log(JSON.stringify({ hookSpecificOutput }));
}

const denial = judge();
if (denial) {
  appendFileSync(denials, `${JSON.stringify(denial)}\n`);
  decide("deny", denial);
} else if (grants) decide("allow", "Landfall's guard allows it.");
