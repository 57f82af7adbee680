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
import type { Executor, RoleAgent, RoleAgents, SaveResult, TurnJob, TurnResult, WorkStart } from "../executor.ts";
import { captureWork } from "./capture.ts";
import { requireDiskSpace } from "./disk-space.ts";
import { restoreFiles } from "./ignored-work.ts";
import { nameNewLog } from "./logs.ts";
import { chooseModel } from "./models.ts";
import type { ReservedSlot } from "./pool.ts";
import { buildSlotEnvironment } from "./run-in-slot.ts";
import type { Slot } from "./slot.ts";
import { prepareTestInstructions } from "./test-instructions.ts";
import { runTestJob } from "./test-job.ts";
import { locateSlotRequests, serveTestScripts } from "./test-script.ts";
import {
  createKilledResult,
  listNotedTurns,
  noteTurnStart,
  readTurnNote,
  removeTurnNote,
  writeTurnNote,
} from "./turn-notes.ts";
import { addStopSignal, prepareSlot, resetSlot, type Workspace } from "./workspace.ts";

export function createLocalExecutor(workspace: Workspace, agents: RoleAgents): Executor {
  const { home } = workspace;
  return {
    runTests: (job, stop) => runTestJob(addStopSignal(workspace, stop), job),
    runTurn: (job, save, stop) => runTurnJob(addStopSignal(workspace, stop), agents[job.role], job, save),
    // An implementer's turn is found by its worktree instead, and saved by `rescueTurn`.
    listOpenTurns: async () => listNotedTurns(home).filter(({ role }) => role !== "implementer"),
    async collectTurn({ key }, save) {
      const noted = readTurnNote(home, key);
      if (noted) await save(noted);
      removeTurnNote(home, key);
    },
  };
}

async function runTurnJob(workspace: Workspace, agent: RoleAgent, job: TurnJob, save: SaveResult): Promise<void> {
  const { home } = workspace;
  const noted = readTurnNote(home, job.key);
  if (noted) {
    // An implementer's reply is useless without its files, which `rescueTurn` has looked for. A limit may be long over.
    const isUsable = noted.ending.kind === "answered" && job.role !== "implementer";
    await save(isUsable ? noted : { ...noted, ending: { kind: "interrupted" } });
  } else {
    await workspace.pool.withSlot(job.task?.id ?? "", async (slot) => {
      const result = await takeTurn(workspace, agent, slot, job);
      writeTurnNote(home, job, result);
      await workspace.repoGuard.check();
      await save(job.role === "implementer" ? await attachWork(workspace, slot, job, result) : result);
      slot.unclaim();
    });
  }
  removeTurnNote(home, job.key);
}

/** Saves what an implementer left in a worktree when the run was killed: its files, and its reply if there was one. */
export async function rescueTurn(
  workspace: Workspace,
  slot: Slot,
  job: WorkStart & Pick<TurnJob, "key">,
  save: SaveResult,
): Promise<void> {
  const result = readTurnNote(workspace.home, job.key) ?? createKilledResult({ role: "implementer" });
  await removeSandboxPlaceholders(workspace, slot.path);
  removeTurnFolder(slot.path);
  await save(await attachWork(workspace, slot, job, result));
  removeTurnNote(workspace.home, job.key);
}

async function attachWork(workspace: Workspace, slot: Slot, job: WorkStart, result: TurnResult): Promise<TurnResult> {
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
  const start = { role, at: new Date(startedAt).toISOString(), ...(tier && { tier }) };
  const stopTiming = noteTurnStart(workspace.home, job, start);
  const turn = await (role === "implementer" ? serveTestScripts(workspace, slot, take) : take()).finally(stopTiming);
  const { usage, denials, conversation: continued, ...ending } = turn;
  if (ending.kind === "failed") await requireDiskSpace(workspace.home);
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  return { ending, spend: { ...start, seconds, ...usage }, denials, conversation: continued } satisfies TurnResult;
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
  const { text, commands } = await prepareTestInstructions(workspace, slot, prepared, job.canChoose ?? false);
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
