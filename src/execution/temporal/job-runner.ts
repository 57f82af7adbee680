import { stat } from "node:fs/promises";
import { join } from "node:path";
import { type Config, parseConfig } from "../../config/index.ts";
import { formatList, LandfallError } from "../../lib/index.ts";
import { readFolderEntries, readTail } from "../../platform/files/index.ts";
import { listCiphers, type Oid, RemoteRefs, type Repo, updateRefs } from "../../platform/git/index.ts";
import type { Environment } from "../../platform/os/index.ts";
import type { RoleAgents, TestJob, TurnJob, TurnResult } from "../executor.ts";
import { listIncludedFiles } from "../local/included.ts";
import { createLocalExecutor } from "../local/local-executor.ts";
import { locateLogs } from "../local/logs.ts";
import { runTestJob } from "../local/test-job.ts";
import type { Workspace } from "../local/workspace.ts";
import { cleanWork, maskExecutor } from "../masked-executor.ts";
import { CommitScreen } from "../secrets/commit-screen.ts";
import { Secrets } from "../secrets/secrets.ts";
import { type JobResult, jobDefinitionSchema, readPayload, writePayload } from "./messages.ts";
import { nameAttemptRef, nameDefinitionRef, type ResultPointer, type WorkflowInput } from "./protocol.ts";

/** This ref tells the remote which commits the clone already has, so that the next job's fetch is small. */
const LATEST = "refs/landfall/latest";
const LOG_BYTES = 64 * 1024;
/** Matches the prefix that `nameNewLog` adds. The controller adds a prefix of its own. */
const LOG_NUMBER = /^\w+-\d+-/;

export interface WorkerContext {
  /** How the controller's messages name this worker. */
  name: string;
  env: Environment;
  createAgents(config: Config): Promise<RoleAgents>;
  report(event: { kind: "step" | "notice"; task?: string | undefined; text: string }): void;
}

/** Runs jobs in a worker's clone, with the same code that runs them on a single machine. */
export class JobRunner {
  readonly #workspace: Workspace;
  readonly #worker: WorkerContext;
  readonly #remote: RemoteRefs;

  constructor(workspace: Workspace, worker: WorkerContext) {
    this.#workspace = workspace;
    this.#worker = worker;
    this.#remote = new RemoteRefs(workspace.repo, "origin");
  }

  /** Returns the commit that holds the result. An interrupted turn has a result too. */
  async run(input: WorkflowInput, attempt: string, signal: AbortSignal): Promise<Oid> {
    const { repo } = this.#workspace;
    const { name, env, report } = this.#worker;
    await this.#remote.fetch(nameDefinitionRef(input.job), { isChecked: false });
    const { message, parent: commit, untracked: restore } = await readPayload(repo, input.brief, jobDefinitionSchema);
    await updateRefs(repo, [{ ref: LATEST, from: "any", to: commit }], "job");

    const { job, commands, ciphers } = message;
    requireCiphers(repo, ciphers, name);
    const config = { ...parseConfig(JSON.stringify(message.config)), folder: message.folder };
    // Each attempt gets its own folder, so that only its logs are collected.
    const home = join(this.#workspace.home, "jobs", input.job, attempt);
    const included = await listIncludedFiles(repo);
    const workspace = { ...this.#workspace, config, commands, home, includedFiles: included, signal };
    const secrets = await Secrets.open(repo, { env, config, included, shared: commit });

    const task = "test" in job ? job.test.task : job.turn.task?.id;
    report({ kind: "step", task, text: "test" in job ? "testing" : `taking the ${job.turn.role}'s turn` });
    const { outcome, ...attached } =
      "test" in job
        ? await runTests(workspace, { ...job.test, commit }, secrets)
        : await this.#takeTurn(workspace, { ...job.turn, commit, restore }, secrets);
    const logs = await secrets.mask(await collectLogs(locateLogs(home, task), name));
    const result: JobResult<unknown> = { worker: name, logs, outcome };
    return writePayload(repo, { message: result, parent: input.brief, ...attached });
  }

  pushResult({ job }: WorkflowInput, { attempt, commit }: ResultPointer): Promise<void> {
    return this.#remote.push(nameAttemptRef(job, attempt), commit);
  }

  removeResult({ job }: WorkflowInput, { attempt }: ResultPointer): Promise<void> {
    return this.#remote.remove([nameAttemptRef(job, attempt)]);
  }

  async #takeTurn(workspace: Workspace, job: TurnJob, secrets: Secrets) {
    const agents = await this.#worker.createAgents(workspace.config);
    const results: TurnResult[] = [];
    const executor = maskExecutor(createLocalExecutor(workspace, agents), secrets);
    await executor.runTurn(job, async (result) => void results.push(result));
    if (!results[0]) throw new Error("A turn ended without a result.");
    const { work, ...turn } = results[0];
    if (turn.ending.kind === "unavailable") {
      this.#worker.report({ kind: "notice", text: `${turn.ending.reason} ${turn.ending.hint}` });
    }
    const cleaned = work && (await cleanWork(new CommitScreen(workspace.repo, secrets), job.commit, work));
    return {
      outcome: { ...turn, leftOut: cleaned?.leftOut, untracked: cleaned?.untracked?.paths },
      files: cleaned?.tree,
      untracked: cleaned?.untracked?.tree,
    };
  }
}

/** A locked clone would give tests and agents other files than the controller has, and a task would be blamed. */
function requireCiphers(repo: Repo, ciphers: string[], worker: string): void {
  const missing = ciphers.filter((cipher) => !listCiphers(repo).includes(cipher));
  if (missing.length === 0) return;
  const remedy = `Unlock ${repo.root} there, as with \`git-crypt unlock\`, and start the worker again.`;
  const cause = `Worker ${worker} has no key for ${formatList(missing)}, and keys are never sent. ${remedy}`;
  throw new LandfallError("environment", cause, "Then run the same command again.");
}

async function runTests(workspace: Workspace, job: TestJob, secrets: Secrets) {
  const { cases, ...outcome } = await secrets.mask(await runTestJob(workspace, job), { knownOnly: true });
  return { outcome, cases };
}

async function collectLogs(folder: string, worker: string): Promise<JobResult<unknown>["logs"]> {
  const names = readFolderEntries(folder).flatMap((entry) => (entry.isFile() ? entry.name : []));
  const logs = names.sort().map(async (name) => ({
    name: name.replace(LOG_NUMBER, "").slice(-60),
    text: await readLogTail(join(folder, name), worker),
  }));
  return (await Promise.all(logs)).filter(({ text }) => text !== "");
}

async function readLogTail(file: string, worker: string): Promise<string> {
  const end = await readTail(file, LOG_BYTES);
  if ((await stat(file)).size <= LOG_BYTES) return end;
  // The line that was cut may start with half of a secret, which would not be recognised.
  const [, ...lines] = end.split("\n");
  return [`[All of it is on worker ${worker}, in ${file}]`, ...lines].join("\n");
}
