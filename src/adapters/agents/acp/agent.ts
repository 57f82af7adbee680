import { dirname, join } from "node:path";
import { withPrivateFolder, withTempFolder } from "../../../platform/files/index.ts";
import type { Machine } from "../../../platform/process/index.ts";
import type { SandboxedRunner } from "../../sandbox/index.ts";
import type { Agent, TurnEnding } from "../agent.ts";
import { runInteractively } from "../program/interact.ts";
import { requireProgram, requireVersion } from "../program/probes.ts";
import { collectDenials, createTranscript, readLastOutput } from "../transcript/files.ts";
import { AgentStartError, recoverFromStartError } from "../turn/endings.ts";
import { readGuidance } from "../turn/guidance.ts";
import { buildGuardPolicy, createCheckScope, resolveRoots, type TurnScope, WITHOUT_SANDBOX } from "../turn/scope.ts";
import { UNKNOWN_USAGE } from "../turn/usage.ts";
import { interpretAcpError, interpretAcpExit } from "./failures.ts";
import type { AcpProgram } from "./programs.ts";
import { buildAcpPrompt, promptForReply } from "./prompt.ts";
import { sandboxAcpAgent } from "./sandbox.ts";
import { AcpSession } from "./session.ts";

const IN_SANDBOX = "writes stay in the worktree, caches and the agent's own folders, and the network is open";

/** Creates an agent from a program that speaks the Agent Client Protocol. Every turn is a new session. */
export function createAcpAgent(program: AcpProgram, machine: Machine): Agent {
  /** Without a prompt, the session is only opened. */
  async function runSession(scope: TurnScope, runner: SandboxedRunner, prompt?: string, model?: string) {
    const { env } = machine;
    const { timeoutMs, signal, mcpServers = [] } = scope;
    const policy = buildGuardPolicy(scope, env, runner.sandbox !== undefined);
    const transcript = await createTranscript(scope.transcript);
    const session = new AcpSession(policy, program.modelFlag ? undefined : model, mcpServers);

    // The settings go beside the transcript, where no agent may write.
    const result = await withPrivateFolder(dirname(transcript.stdout), async (folder) => {
      const launch = await program.prepare?.(resolveRoots(scope, env), env, mcpServers, folder);
      const modelFlags = program.modelFlag && model ? [`${program.modelFlag}=${model}`] : [];
      const argv = [...program.argv, ...(launch?.flags ?? []), ...modelFlags];
      const command = { argv, cwd: policy.worktree, env: { ...scope.env, ...launch?.env }, timeoutMs, signal };
      return runInteractively(runner.run, { ...command, ...transcript }, (input, output) =>
        session.open(input, output, async (send): Promise<TurnEnding> => {
          launch?.cleanUp?.();
          return prompt ? promptForReply(program, send, prompt) : { kind: "answered", reply: undefined };
        }),
      ).finally(launch?.cleanUp);
    });

    const stderr = await readLastOutput(transcript.stderr);
    const exitEnding = result.exit && interpretAcpExit(program, result.exit, session.hasOpened, stderr);
    const ending = "answer" in result ? result.answer : (exitEnding ?? interpretAcpError(program, result.error));
    const reason = "reason" in ending ? ending.reason : "";
    const refusals = ending.kind === "answered" ? [] : runner.explain(`${stderr}\n${reason}`);
    return {
      ...(ending.kind === "unavailable" ? { ...ending, hint: [...refusals, ending.hint].join("\n") } : ending),
      usage: program.miscountsTokens ? { ...UNKNOWN_USAGE, usd: session.usage.usd } : session.usage,
      conversation: undefined,
      denials: await collectDenials(transcript, [...session.denials, ...refusals]),
    };
  }

  return {
    name: program.name,

    async check(cwd, settings) {
      await requireProgram(machine, program, cwd);
      await requireVersion(machine, program);
      const scope = createCheckScope(cwd, settings);
      const runner = await sandboxAcpAgent(machine, program, scope);
      const opened = await withTempFolder(machine.env, (folder) =>
        runSession({ ...scope, role: "reviewer", transcript: join(folder, "check") }, runner),
      );
      if (opened.kind !== "answered") throw new AgentStartError(program, opened);
      if (runner.sandbox) return { payer: "unknown", confinement: `${runner.sandbox} sandbox: ${IN_SANDBOX}` };
      const caveat = program.prepare ? "" : ", provided that it asks before it acts";
      return { payer: "unknown", confinement: `no sandbox: ${WITHOUT_SANDBOX}${caveat}` };
    },

    async findModels(usual) {
      const { middleModel } = program;
      return { usual, middle: usual === undefined || middleModel?.below.test(usual) ? middleModel?.name : undefined };
    },

    async turn(request) {
      const model = request.model ?? (request.strong ? program.strongestModel : undefined);
      const runner = await sandboxAcpAgent(machine, program, request);
      const prompt = buildAcpPrompt(request, await readGuidance(machine, request), runner.sandbox !== undefined);
      return runSession(request, runner, prompt, model).catch(recoverFromStartError);
    },
  };
}
