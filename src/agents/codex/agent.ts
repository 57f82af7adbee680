import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import type { Run } from "../../process/command.ts";
import { shell } from "../../process/shell.ts";
import { unique } from "../../text.ts";
import type { Agent, Conversation, Trial, Turn, TurnRequest, Workplace } from "../agent.ts";
import { NO_SANDBOX, policyFor } from "../bounds.ts";
import { sandboxDenials } from "../denials.ts";
import { asError, cutShort, share, succeeded, UNKNOWN_USAGE } from "../endings.ts";
import type { Policy } from "../guard/policy.ts";
import { guidanceFor } from "../guidance.ts";
import { hookEnvironment } from "../hooking.ts";
import { withFolderIn } from "../probe.ts";
import { denialsOf, lastWords, newTranscript } from "../transcript.ts";
import { endingOf, type Report, readReport } from "./events.ts";
import { CODEX, type Installation, inspect } from "./installation.ts";
import { overrides, writingOptions } from "./options.ts";

export function codexAgent(run: Run): Agent {
  let known: Installation | undefined;
  async function installation() {
    const found = known ?? (await inspect(run));
    if (found.kind === "ready") known = found;
    return found;
  }
  async function requireInstallation(): Promise<Installation> {
    const found = await installation();
    if (found.kind !== "ready") throw asError(CODEX, found);
    return found;
  }

  return {
    name: CODEX.name,

    async check() {
      const { payer, isSandboxed } = await requireInstallation();
      const confinement = isSandboxed
        ? "Codex's sandbox: writes stay in the worktree and package caches, and the network is open"
        : `no sandbox (\`codex sandbox -- true\` fails here): ${NO_SANDBOX}`;
      return { payer, confinement };
    },

    async turn(request) {
      const found = await installation();
      if (found.kind === "ready") return takeTurn(run, request, found);
      return { ...found, usage: UNKNOWN_USAGE, conversation: request.conversation, denials: [] };
    },

    async tryInSandbox(command, workplace) {
      return (await requireInstallation()).isSandboxed ? rehearse(run, command, workplace) : undefined;
    },
  };
}

async function takeTurn(run: Run, request: TurnRequest, installation: Installation): Promise<Turn> {
  const { timeoutMs, signal } = request;
  // Codex would take anything else for the name of a new thread.
  const resumed = z.uuid().safeParse(request.conversation?.id).success ? request.conversation : undefined;
  const policy = await policyFor(request, installation.isSandboxed);
  const transcript = await newTranscript(request.transcript);
  const input = [resumed ? "" : await guidanceFor(run, request), request.prompt].filter(Boolean).join("\n\n");
  const env = { ...request.env, ...hookEnvironment({ policy, denials: transcript.denials, grants: false }) };

  const exit = await withFolderIn(dirname(transcript.stdout), async (folder) => {
    const schema = join(folder, "schema.json");
    await writeFile(schema, JSON.stringify(request.schema));
    const argv = [
      ...["codex", "exec", "--json", "--output-schema", schema, ...installation.options],
      ...turnOptions(request, policy, installation),
      ...(resumed ? ["resume", resumed.id, "-"] : ["-"]),
    ];
    return run({ argv, cwd: policy.worktree, env, input, ...transcript, timeoutMs, signal });
  });

  const report = await readReport(transcript.stdout);
  // Codex answers a signal by exiting with 1 in the middle of a turn, with no last event.
  const isUnfinished = report.thread && !report.tokens && report.failure === undefined;
  const cut = cutShort({ ...CODEX, signalCodes: isUnfinished ? [1] : [] }, exit);
  if (resumed && !cut && !report.thread) return takeTurn(run, { ...request, conversation: undefined }, installation);

  const ending = cut ?? endingOf(report, await lastWords(transcript.stderr), new Date());
  const { usage, conversation } = spendOf(report, resumed);
  // A thread that the service rejected, as too long for one, would be rejected again.
  const isSpoilt = ending.kind === "failed" && report.failure !== undefined;
  return {
    ...ending,
    usage,
    conversation: isSpoilt ? undefined : conversation,
    denials: await denialsOf(transcript, []),
  };
}

function turnOptions(request: TurnRequest, policy: Policy, { isSandboxed, strongOptions }: Installation): string[] {
  const { readOnly, worktree, checkout = worktree } = policy;
  const confined = readOnly ? "read-only" : "workspace-write";
  const untrusted = { trust_level: "untrusted" };
  return [
    // A resumed thread would otherwise go back to its first worktree, and to being read-only.
    ...["--cd", worktree, "--sandbox", isSandboxed ? confined : "danger-full-access"],
    // A rule that allows a command also takes it out of the sandbox.
    "--ignore-rules",
    ...(readOnly ? [] : writingOptions(request)),
    ...overrides({
      approval_policy: "never",
      project_doc_max_bytes: 0,
      projects: { [worktree]: untrusted, [checkout]: untrusted },
    }),
    ...(request.model ? [`--model=${request.model}`] : []),
    ...(request.strong && !request.model ? strongOptions : []),
  ];
}

function spendOf({ thread, tokens }: Report, resumed: Conversation | undefined): Pick<Turn, "usage" | "conversation"> {
  const before = resumed ? resumed.tokens : { input: 0, output: 0 };
  const total = tokens ?? before;
  const conversation = thread ? { id: thread, usd: 0, ...(total && { tokens: total }) } : resumed;
  if (!tokens || !before) return { usage: UNKNOWN_USAGE, conversation };
  const usage = {
    usd: null,
    inputTokens: share(tokens.input, before.input),
    outputTokens: share(tokens.output, before.output),
  };
  return { usage, conversation };
}

async function rehearse(run: Run, command: string, workplace: Workplace): Promise<Trial> {
  const { cwd, env, timeoutMs, signal } = workplace;
  const { stdout } = await newTranscript(workplace.transcript);
  const argv = ["codex", "sandbox", ...writingOptions(workplace), "--", ...shell(command)];
  const exit = await run({ argv, cwd, env, stdout, stderr: stdout, timeoutMs, signal });
  const output = await lastWords(stdout);
  const policy = await policyFor({ ...workplace, role: "implementer", allowed: [] }, true);
  return { passed: succeeded(exit), output, denials: unique(sandboxDenials(command, output, policy)) };
}
