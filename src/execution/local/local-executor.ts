import { rmSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import {
  type Agent,
  findRoleTools,
  offerSkills,
  recoverFromStartError,
  removeSandboxPlaceholders,
  removeTurnFolder,
  type TurnContext,
  type TurnRequest,
} from "../../adapters/agents/index.ts";
import { readNote, writeNote } from "../../platform/files/index.ts";
import {
  type Executor,
  type OpenTurn,
  type RoleAgent,
  type RoleAgents,
  type SaveResult,
  type TurnJob,
  type TurnResult,
  turnResultSchema,
} from "../executor.ts";
import { captureWork } from "./capture.ts";
import { requireDiskSpace } from "./disk-space.ts";
import { restoreFiles } from "./ignored-work.ts";
import { nameNewLog } from "./logs.ts";
import { chooseModel } from "./models.ts";
import type { ReservedSlot } from "./pool.ts";
import { buildSlotEnvironment } from "./run-in-slot.ts";
import type { Slot } from "./slot.ts";
import { prepareTestAdvice } from "./test-advice.ts";
import { runTestJob } from "./test-job.ts";
import { locateSlotRequests, serveTestScripts } from "./test-script.ts";
import { addStopSignal, prepareSlot, resetSlot, type Workspace } from "./workspace.ts";

type TurnStart = Pick<TurnJob, "key" | "commit" | "protectedPaths">;

const locateTurnNote = ({ home }: Workspace, key: string) => join(home, "turns", `${key}.json`);

export function createLocalExecutor(workspace: Workspace, agents: RoleAgents): Executor {
  return {
    runTests: (job, stop) => runTestJob(addStopSignal(workspace, stop), job),
    runTurn: (job, save, stop) => runTurnJob(addStopSignal(workspace, stop), agents[job.role], job, save),
    collectTurn: (job, save) => collectNotedTurn(workspace, job, save),
  };
}

/** The result is noted on disk until `save` has committed it, so a crash loses no turn. */
async function runTurnJob(workspace: Workspace, agent: RoleAgent, job: TurnJob, save: SaveResult): Promise<void> {
  const note = locateTurnNote(workspace, job.key);
  // An implementer's noted result is useless without its files, which `rescueTurn` has already looked for.
  const noted = job.role === "implementer" ? undefined : readNote(note, turnResultSchema);
  if (noted?.ending.kind === "answered") await save(noted);
  else {
    rmSync(note, { force: true });
    await workspace.pool.withSlot(job.task?.id ?? "", async (slot) => {
      const result = await takeTurn(workspace, agent, slot, job);
      // The commit follows at once, so a power cut that takes the note might as well have ended the turn.
      writeNote(note, result, { durable: false });
      await workspace.repoGuard.check();
      await save(job.role === "implementer" ? await attachWork(workspace, slot, job, result) : result);
      slot.unclaim();
    });
  }
  rmSync(note, { force: true });
}

/** An implementer's turn is found by its worktree instead, and saved by `rescueTurn`. */
async function collectNotedTurn(workspace: Workspace, { role, key }: OpenTurn, save: SaveResult): Promise<boolean> {
  const note = locateTurnNote(workspace, key);
  const noted = role === "implementer" ? undefined : readNote(note, turnResultSchema);
  if (noted?.spend.role !== role) return false;
  await save(noted);
  rmSync(note, { force: true });
  return true;
}

/** Saves what an implementer left in a worktree when the run was killed: its files, and its reply if there was one. */
export async function rescueTurn(workspace: Workspace, slot: Slot, job: TurnStart, save: SaveResult): Promise<void> {
  const note = locateTurnNote(workspace, job.key);
  const noted = readNote(note, turnResultSchema);
  await removeSandboxPlaceholders(workspace, slot.path);
  removeTurnFolder(slot.path);
  const unknown = { usd: null, inputTokens: null, outputTokens: null };
  const spend = { role: "implementer", killed: true, seconds: 0, ...unknown } as const;
  const result: TurnResult = noted ?? { ending: { kind: "interrupted" }, spend, denials: [] };
  await save(await attachWork(workspace, slot, job, result));
  rmSync(note, { force: true });
}

async function attachWork(workspace: Workspace, slot: Slot, job: TurnStart, result: TurnResult): Promise<TurnResult> {
  if (!slot.exists()) return { ...result, ending: { kind: "failed", reason: "Its worktree was deleted." } };
  return { ...result, work: await captureWork(workspace, slot, job) };
}

async function takeTurn(workspace: Workspace, chosen: RoleAgent, slot: ReservedSlot, job: TurnJob) {
  const { role, duty, task, findings, schema, conversation, protectedPaths, maxUsd } = job;
  const { tier, model } = await chooseModel(chosen, job.tier, { cwd: workspace.repo.root, signal: workspace.signal });
  const prepare = role === "implementer" ? prepareForImplementer : prepareForReader;
  const { prompt, allowed } = await prepare(workspace, slot, job);
  // On a full disk the result could not be saved, and the turn would be paid for twice.
  await requireDiskSpace(slot.path);
  workspace.signal.throwIfAborted();
  if (role === "implementer") slot.claim({ task: task?.id ?? "", tip: job.key, plan: workspace.pool.borrower });
  if (job.restore) await restoreFiles(workspace.repo, slot.path, job.restore);

  const startedAt = Date.now();
  const transcript = nameNewLog(workspace.home, task?.id, duty ?? role);
  const request = { role, duty, task, findings, schema, conversation, protectedPaths, maxUsd, prompt, allowed };
  const context = buildTurnContext(workspace, slot, transcript);
  const take = () =>
    takeTurnWithTools(workspace, chosen.agent, { ...context, ...request, model, strong: tier === "strong" });
  const turn = await (role === "implementer" ? serveTestScripts(workspace, slot, take) : take());
  const { usage, denials, conversation: continued, ...ending } = turn;
  if (ending.kind === "failed") await requireDiskSpace(workspace.home);
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  const spend = { role, at: new Date(startedAt).toISOString(), ...(tier && { tier }), seconds, ...usage };
  return { ending, spend, denials, conversation: continued } satisfies TurnResult;
}

/** The role's MCP servers and skills are those of this machine, which may be a worker. */
async function takeTurnWithTools({ config, repo, env }: Workspace, agent: Agent, request: TurnRequest) {
  const { role, cwd, conversation } = request;
  const addTools = async () => {
    const { mcpServers, skills } = findRoleTools(config, role, repo.root, { ...env, ...request.env });
    return {
      ...request,
      mcpServers,
      prompt: [request.prompt, await offerSkills(skills, cwd)].filter(Boolean).join("\n"),
    };
  };
  return addTools()
    .then(
      (whole) => agent.turn(whole),
      (error) => recoverFromStartError(error, conversation),
    )
    .finally(() => removeTurnFolder(cwd));
}

async function prepareForImplementer(workspace: Workspace, slot: ReservedSlot, job: TurnJob) {
  // The turn goes ahead even if setup fails, since the implementer may be there to fix setup.
  const prepared = await prepareSlot(workspace, slot, job.commit, "agent", job.task?.id);
  const { text, commands } = await prepareTestAdvice(workspace, slot, prepared, job.canChoose ?? false);
  return { prompt: `${job.prompt}\n${text}\n`, allowed: [...commands, ...workspace.config.allow] };
}

async function prepareForReader(
  workspace: Workspace,
  slot: ReservedSlot,
  { commit, prompt, attachments = {} }: TurnJob,
) {
  await resetSlot(workspace, slot, commit, "agent");
  for (const [path, file] of Object.entries(attachments)) await cp(file, join(slot.path, path));
  return { prompt, allowed: [] };
}

export function buildTurnContext(workspace: Workspace, slot: ReservedSlot, transcript: string): TurnContext {
  const { config, repo, signal } = workspace;
  return {
    cwd: slot.path,
    checkout: repo.root,
    sandbox: config.sandbox && { ...config.sandbox, paths: [...config.sandbox.paths, locateSlotRequests(slot)] },
    overage: config.overage,
    env: buildSlotEnvironment(slot),
    timeoutMs: config.timeout,
    transcript,
    signal,
  };
}
