import * as z from "zod";
import { lenientTextSchema, parseJsonAs } from "../../../lib/index.ts";
import { readTail } from "../../../platform/files/index.ts";
import type { Exit, Machine } from "../../../platform/process/index.ts";
import type { Agent, TurnEnding } from "../agent.ts";
import { composeMcpConfig } from "../claude/settings/mcp.ts";
import { CUSTOM_PROGRAM_HINT, requireProgram } from "../program/probes.ts";
import { createTranscript, readLastOutput } from "../transcript/files.ts";
import { endAsFailed, endAsUnavailable, interpretAbnormalExit } from "../turn/endings.ts";
import { UNKNOWN_USAGE } from "../turn/usage.ts";

const MAX_REPLY_BYTES = 8 * 1024 * 1024;
const FIX_HINT = "Fix the problem that it reports, and run the same command again.";

const amountSchema = z.number().nonnegative().nullable().catch(null);
const lastLineSchema = z.looseObject({
  usage: z.object({ usd: amountSchema, inputTokens: amountSchema, outputTokens: amountSchema }).catch(UNKNOWN_USAGE),
});

const timeSchema = z.union([
  z.number().transform((seconds) => seconds * 1000),
  z.iso.datetime({ offset: true }).transform(Date.parse),
]);

/** A last line with which the program says that it could not take the turn. */
const notTakenSchema = z.union([
  z
    .object({
      status: z.literal("limited"),
      resetsAt: timeSchema.optional().catch(undefined),
      reason: lenientTextSchema,
    })
    .transform(({ resetsAt, reason }): TurnEnding => ({ kind: "limited", resetsAt, ...(reason && { reason }) })),
  z
    .object({ status: z.literal("unavailable"), reason: lenientTextSchema })
    .transform(({ reason }) => endAsUnavailable("The agent command cannot take turns", FIX_HINT, reason)),
]);

/** Creates an agent from a program that reads a JSON request on standard input and replies on its last line. */
export function createCommandAgent(argv: string[], machine: Machine): Agent {
  const program = { name: "The agent command", argv, installHint: CUSTOM_PROGRAM_HINT };
  return {
    name: argv.join(" "),

    async check(cwd) {
      await requireProgram(machine, program, cwd);
      return { payer: "unknown", confinement: "no sandbox and no command guard: it runs with your own rights" };
    },

    async turn({ cwd, env, timeoutMs, signal, transcript, mcpServers = [], ...request }) {
      const { role, duty, task, findings, prompt, schema, model } = request;
      const { stdout, stderr } = await createTranscript(transcript);
      const servers = mcpServers.length > 0 && composeMcpConfig(mcpServers);
      const input = JSON.stringify({ role, duty, task, findings, prompt, schema, model, ...servers });
      const exit = await machine.run({ argv, cwd, env, input, stdout, stderr, timeoutMs, signal });

      const output = exit.kind === "exited" ? (await readTail(stdout, MAX_REPLY_BYTES)).trimEnd() : "";
      const lastLine = output.slice(output.lastIndexOf("\n") + 1).trim();
      const printed = parseJsonAs(lastLineSchema, lastLine);
      const { usage = UNKNOWN_USAGE, ...reply } = printed ?? {};
      const ending =
        interpretAbnormalExit(program, exit) ??
        interpretExit(exit, printed && reply, lastLine, await readLastOutput(stderr));
      return { ...ending, usage, conversation: undefined, denials: [] };
    },
  };
}

function interpretExit(exit: Exit, reply: unknown, lastLine: string, stderr: string): TurnEnding {
  const notTaken = notTakenSchema.safeParse(reply).data;
  if (notTaken) return notTaken;
  if (exit.kind === "exited" && exit.code !== 0) {
    return endAsFailed(`The agent command exited with code ${exit.code}`, stderr || lastLine);
  }
  if (reply) return { kind: "answered", reply };
  if (lastLine) return endAsFailed("The agent command's last line is not a JSON object", lastLine);
  return endAsFailed("The agent command printed no reply", stderr);
}
