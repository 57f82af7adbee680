import * as z from "zod";
import type { Run } from "../../process/command.ts";
import type { Agent, Readiness, Turn, TurnRequest } from "../agent.ts";
import { NO_SANDBOX } from "../bounds.ts";
import { asError, cutShort, type Program } from "../endings.ts";
import { guidanceFor } from "../guidance.ts";
import { parseAs } from "../json.ts";
import { probe, requireProgram } from "../probe.ts";
import { launchClaude } from "./launch.ts";
import { endingOf, notLoggedIn, spendOf } from "./outcome.ts";
import { rehearse } from "./rehearsal.ts";
import { findSandbox } from "./sandbox.ts";
import { inheritedSettings } from "./user-settings.ts";

const CLAUDE: Program = {
  name: "Claude Code",
  install: "Install it with `npm install -g @anthropic-ai/claude-code`, or set `agent` in landfall.yaml.",
  signalCodes: [129, 130, 143],
};
const STRONGEST_MODEL = "best";

const loginShape = z.object({ loggedIn: z.boolean(), authMethod: z.string(), apiKeySource: z.string().nullish() });

export function claudeAgent(run: Run): Agent {
  let found: Promise<string | undefined> | undefined;
  const sandbox = () => (found ??= findSandbox(run));
  return {
    name: CLAUDE.name,

    async check(cwd) {
      await requireProgram(CLAUDE, ["claude"], cwd);
      const [payer, name] = await Promise.all([payerOf(run), sandbox()]);
      const confinement = name
        ? `${name} sandbox: writes stay in the worktree and package caches, and the network reaches package registries`
        : `no sandbox (it needs bubblewrap and socat): ${NO_SANDBOX}`;
      return { payer, confinement };
    },

    turn: async (request) => takeTurn(run, request, Boolean(await sandbox())),
    tryInSandbox: async (command, workplace) => ((await sandbox()) ? rehearse(run, command, workplace) : undefined),
  };
}

async function payerOf(run: Run): Promise<Readiness["payer"]> {
  const { stdout, stderr } = await probe(run, ["claude", "auth", "status"]);
  const login = parseAs(loginShape, stdout);
  // An answer that cannot be read proves nothing. The first turn will tell.
  if (!login) return "unknown";
  if (!login.loggedIn) throw asError(CLAUDE, notLoggedIn(stderr));
  if (login.apiKeySource || login.authMethod.startsWith("api_key")) return "api key";
  return ["claude.ai", "oauth_token"].includes(login.authMethod) ? "subscription" : "unknown";
}

async function takeTurn(run: Run, request: TurnRequest, isSandboxed: boolean): Promise<Turn> {
  const { conversation, prompt } = request;
  const model = request.model ?? (request.strong ? STRONGEST_MODEL : undefined);
  const flags = [
    `--json-schema=${JSON.stringify(request.schema)}`,
    ...(model ? [`--model=${model}`] : []),
    ...(conversation ? [`--resume=${conversation.id}`] : []),
  ];
  const [inherited, guidance] = await Promise.all([inheritedSettings(request.checkout), guidanceFor(run, request)]);
  const { exit, report, complaint } = await launchClaude(run, {
    assignment: request,
    isSandboxed,
    inherited,
    prompt,
    guidance,
    flags,
  });

  const cut = cutShort(CLAUDE, exit);
  if (conversation && !cut && !report.session) {
    return takeTurn(run, { ...request, conversation: undefined }, isSandboxed);
  }

  const ending = cut ?? endingOf(report, complaint);
  const spend = spendOf(report, conversation?.usd ?? 0);
  // A conversation that the service rejected, as too long for one, would be rejected again.
  const isSpoilt = ending.kind === "failed" && report.error !== undefined;
  return {
    ...ending,
    usage: spend.usage,
    conversation: isSpoilt ? undefined : (spend.conversation ?? conversation),
    denials: report.denials,
  };
}
