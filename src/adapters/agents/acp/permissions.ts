import { resolve } from "node:path";
import type * as acp from "@agentclientprotocol/sdk";
import * as z from "zod";
import { lenientTextSchema, quoteForShell } from "../../../lib/index.ts";
import { resolveRealPath } from "../../../platform/files/index.ts";
import { findCommandDenial, findEditDenial } from "../guard/check.ts";
import { formatDenial, type GuardPolicy } from "../guard/policy.ts";
import { classifyPath } from "../guard/rules/files.ts";
import { isToolAllowed, type McpServer } from "../tools/mcp.ts";

/** Gemini CLI gives a command's folder only in this note. */
const FOLDER_NOTE = /^\[(?:in|current working directory) (.+?)\](?: \(|$)/s;

const argvSchema = z.array(z.string()).transform((words) => words.map(quoteForShell).join(" "));
const commandSchema = z.union([z.string(), argvSchema]).optional().catch(undefined);
const inputSchema = z.object({ command: commandSchema, cwd: lenientTextSchema, workdir: lenientTextSchema }).catch({});

/** Asks the guard about a call. `history` is all that the agent has said about the call, oldest first. */
export function findAcpDenial(
  history: acp.ToolCallUpdate[],
  policy: GuardPolicy,
  servers: readonly McpServer[],
): string | undefined {
  const findLatest = <T>(pick: (call: acp.ToolCallUpdate) => T | null | undefined) =>
    history.map(pick).findLast(Boolean) ?? undefined;
  const title = findLatest((call) => call.title) ?? "a tool call";
  const files = history.flatMap(listFiles).map((file) => resolve(policy.worktree, file));

  switch (findLatest((call) => call.kind)) {
    case "execute": {
      const command = findLatest((call) => inputSchema.parse(call.rawInput).command) ?? title;
      return findCommandDenial(command, resolve(policy.worktree, findLatest(findFolder) ?? "."), policy);
    }
    case "edit":
    case "delete":
    case "move":
      return files.length > 0
        ? findEditDenial(files, policy)
        : formatDenial(title, { why: "it does not say which files it changes" });
    case "read":
    case "search": {
      const outside = files.find((file) => classifyPath(resolveRealPath(file), policy) === "outside");
      return outside && formatDenial(`read ${outside}`, { why: "it is outside the worktree" });
    }
    case "think":
      return undefined;
    default:
      if (history.some((call) => isAllowedMcpCall(call.title ?? "", servers))) return undefined;
      return formatDenial(title, { why: "it is not a command, an edit or a read of the worktree" });
  }
}

function listFiles({ locations, content }: acp.ToolCallUpdate): string[] {
  const diffs = (content ?? []).filter((item) => item.type === "diff");
  return [...(locations ?? []), ...diffs].map(({ path }) => path);
}

function findFolder({ rawInput, content }: acp.ToolCallUpdate): string | undefined {
  const { cwd, workdir } = inputSchema.parse(rawInput);
  const [first] = content ?? [];
  const note = first?.type === "content" && first.content.type === "text" ? first.content.text : "";
  return workdir ?? cwd ?? FOLDER_NOTE.exec(note)?.[1];
}

/** The protocol does not say which server a call goes to, but agents name it in the call's title. */
function isAllowedMcpCall(title: string, servers: readonly McpServer[]): boolean {
  return servers.some((server) => {
    const name = server.name.replace(/[^a-z\d]/gi, ".");
    const spellings = [`^(?:mcp__?|Tool: )?${name}(?:__?|[/.]|: )([\\w.-]+)`, `^([\\w.-]+) \\(${name} MCP Server\\)`];
    const tool = spellings.map((pattern) => new RegExp(pattern).exec(title)?.[1]).find(Boolean);
    return tool !== undefined && isToolAllowed(server, tool);
  });
}
