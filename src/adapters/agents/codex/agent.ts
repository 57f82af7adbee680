import { LandfallError, toShellArgv, unique } from "../../../lib/index.ts";
import { exitedCleanly, type Machine, probeProgram } from "../../../platform/process/index.ts";
import type { Agent, AgentTurn, SandboxTrial, TurnContext, TurnRequest } from "../agent.ts";
import { findSandboxDenials } from "../guard/sandbox-denials.ts";
import { requireVersion } from "../program/probes.ts";
import { createTranscript, readLastOutput } from "../transcript/files.ts";
import { recoverFromStartError } from "../turn/endings.ts";
import { buildGuardPolicy, createCheckScope, describeNoSandbox, requiresSandbox } from "../turn/scope.ts";
import { takeTurnWithinLimit } from "./billing.ts";
import { buildSandboxFlags, CODEX, toConfigFlags } from "./flags.ts";
import { findCodexModels } from "./models.ts";
import { type CodexSetup, inspectCodex } from "./setup.ts";
import { takeCodexTurn } from "./turn.ts";

const TRY_SANDBOX = [...toConfigFlags({ default_permissions: ":read-only" }), "--", ...toShellArgv(":")];

export function createCodexAgent(machine: Machine): Agent {
  /** The machine is tried once, so that what `check` says holds for every turn. */
  let hasSandbox: boolean | undefined;

  /** Reads the user's configuration as it is now. Throws if no turn may start with it. */
  async function prepare(context: TurnContext): Promise<CodexSetup> {
    if (hasSandbox === undefined) await requireVersion(machine, CODEX);
    const sandboxWorks = hasSandbox ?? (await probeProgram(machine, [...CODEX.argv, "sandbox", ...TRY_SANDBOX])).passed;
    const setup = await inspectCodex(machine, context, sandboxWorks && context.sandbox !== false);
    if (!sandboxWorks && requiresSandbox(context)) {
      const hint = "See that `codex sandbox -- true` works.";
      throw new LandfallError("environment", "Your settings require a sandbox, and Codex has none.", hint);
    }
    // A broken configuration fails the sandbox's trial too, so the result is kept only once all is well.
    hasSandbox = sandboxWorks;
    return setup;
  }

  async function takeTurn(request: TurnRequest): Promise<AgentTurn> {
    const setup = await prepare(request);
    const mustWatchLimit = setup.maySubscribe && !request.overage;
    return mustWatchLimit ? takeTurnWithinLimit(setup, request) : takeCodexTurn(setup, request);
  }

  return {
    name: CODEX.name,

    async check(cwd, settings) {
      const setup = await prepare(createCheckScope(cwd, settings));
      return { payer: setup.payer, confinement: describeCodexSandbox(setup) };
    },

    findModels: (named, checkout) => findCodexModels(machine, named, checkout),

    turn: (request) => takeTurn(request).catch((error) => recoverFromStartError(error, request.conversation)),

    async tryInSandbox(command, context) {
      const setup = await prepare(context);
      return setup.isSandboxed ? tryInCodexSandbox(setup, command) : undefined;
    },
  };
}

function describeCodexSandbox({ context, isSandboxed, profile }: CodexSetup): string {
  if (!isSandboxed) return describeNoSandbox(context, "`codex sandbox -- true` fails here");
  if (profile === "managed") return "Codex's sandbox, with the profile that your administrator allows";
  const network = profile.network.enabled === false ? "off, as your Codex settings say" : "open";
  return `Codex's sandbox: writes stay in the worktree and package caches, and the network is ${network}`;
}

async function tryInCodexSandbox(setup: CodexSetup, command: string): Promise<SandboxTrial> {
  const { machine, context } = setup;
  const { cwd, env, timeoutMs, signal } = context;
  const { stdout } = await createTranscript(context.transcript);
  const flags = buildSandboxFlags(setup, false);
  const argv = [...CODEX.argv, "sandbox", ...flags, "--", ...toShellArgv(command)];
  const exit = await machine.run({ argv, cwd, env, stdout, stderr: stdout, timeoutMs, signal });
  const output = await readLastOutput(stdout);
  const policy = buildGuardPolicy({ ...context, role: "implementer", allowed: [] }, machine.env, true);
  return { passed: exitedCleanly(exit), output, denials: unique(findSandboxDenials(command, output, policy)) };
}
