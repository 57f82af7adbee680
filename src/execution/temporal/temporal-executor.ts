import { mkdir, writeFile } from "node:fs/promises";
import * as z from "zod";
import type { WorkersConfig } from "../../config/index.ts";
import { LandfallError, shortHash } from "../../lib/index.ts";
import { readNote, writeNote } from "../../platform/files/index.ts";
import { listCiphers, listCiphersInUse, type Oid, type Repo } from "../../platform/git/index.ts";
import type { Executor, OpenTurn, TurnJob, TurnResult, WorkStart } from "../executor.ts";
import { revertOffLimits } from "../local/capture.ts";
import { locateLogs, nameNewLog } from "../local/logs.ts";
import type { Workspace } from "../local/workspace.ts";
import { describeLeak, Secrets } from "../secrets/secrets.ts";
import { testRunSchema } from "../test-run-schema.ts";
import { JobClient } from "./job-client.ts";
import { type JobDefinition, type JobResult, type Payload, selectJobConfig, turnReportSchema } from "./messages.ts";
import { createRandomId, type DispatcherOptions } from "./protocol.ts";
import { deriveQueueName } from "./queue-name.ts";
import { requireTemporalSdk } from "./sdk.ts";

interface WorkersSetup {
  config: WorkersConfig;
  /** The file that keeps this controller's name from run to run. */
  nameFile: string;
  report: DispatcherOptions["report"];
}

/** Calls `work` with an executor that uses workers, and then removes the jobs' refs from the remote. */
export async function withWorkers<T>(
  workspace: Workspace,
  { config, nameFile, report }: WorkersSetup,
  work: (executor: Executor) => Promise<T>,
): Promise<T> {
  const { repo, env, includedFiles: included, signal } = workspace;
  requireTemporalSdk("controller");
  await requireNoLfs(repo);
  const secrets = await Secrets.open(repo, { env, config: workspace.config, included, shared: "HEAD" });
  await requireNoSecret(workspace, secrets);
  const ciphers = (await listCiphersInUse(repo)).filter((name) => listCiphers(repo).includes(name));
  const queue = config.queue ?? (await deriveQueueName(repo));
  // Temporal's SDK is optional, so the module that imports the SDK is loaded only here.
  const { TemporalDispatcher } = await import("./dispatcher.ts");
  const dispatcher = await TemporalDispatcher.connect({ server: config, queue, env, signal, report });
  try {
    const controller = ensureControllerName(nameFile);
    const client = await JobClient.open({ repo, config, controller, dispatcher, signal });
    try {
      return await work(createTemporalExecutor(workspace, client, secrets, ciphers));
    } finally {
      await client
        .close()
        .catch((error) =>
          report({ kind: "notice", text: `Some jobs' refs are left on ${config.remote} for the next run: ${error}` }),
        );
    }
  } finally {
    await dispatcher.close();
  }
}

function ensureControllerName(file: string): string {
  const name = readNote(file, z.hex().min(1)) ?? createRandomId();
  writeNote(file, name);
  return name;
}

/** An LFS file that an agent adds would stay on the worker, and only its pointer would land. */
async function requireNoLfs(repo: Repo): Promise<void> {
  if ((await repo.git(["ls-files", "--", ":(attr:filter=lfs)"])) === "") return;
  const hint = "Take `workers` out of landfall.yaml to run on this machine.";
  throw new LandfallError("input", "This repository uses Git LFS, whose files do not reach workers.", hint);
}

/** A command with a secret is refused, because a masked command would fail and a task would be blamed. */
async function requireNoSecret({ config, commands }: Workspace, secrets: Secrets): Promise<void> {
  const [leak] = await secrets.find([selectJobConfig(config), commands]);
  if (!leak) return;
  const hint = "Have the command read it from the environment, and set it on each worker.";
  throw new LandfallError("input", `A command that workers would be sent holds a secret: ${describeLeak(leak)}.`, hint);
}

/** Creates an executor that has workers take the turns and run the tests. */
function createTemporalExecutor(
  workspace: Workspace,
  client: JobClient,
  secrets: Secrets,
  ciphers: string[],
): Executor {
  const { repo, commands } = workspace;
  const config = selectJobConfig(workspace.config);
  const { folder } = workspace.config;
  const defineJob = (parent: Oid, job: JobDefinition["job"], untracked?: Oid) => async () => {
    const masked = "turn" in job ? { turn: await maskBrief(job.turn, secrets) } : job;
    return { message: { config, folder, commands, ciphers, job: masked } satisfies JobDefinition, parent, untracked };
  };

  return {
    async runTests({ commit, ...test }, stop) {
      // The step is named after the tree, because a merge that is made again has another commit id.
      const step = `test-${shortHash([(await repo.objects.readCommit(commit)).tree, test, config, commands])}`;
      const request = { step, buildDefinition: defineJob(commit, { test }), outcomeSchema: testRunSchema, stop };
      return client.submit(request, async ({ message, cases = [] }) => {
        await saveLogs(workspace.home, test.task, message);
        return { ...message.outcome, cases };
      });
    },

    runTurn(job, save, stop) {
      const { commit, attachments, restore, ...turn } = job;
      if (attachments) throw new Error("A turn with attachments can only be taken on this machine.");
      const request = { ...describeTurnJob(job), buildDefinition: defineJob(commit, { turn }, restore), stop };
      return client.submit(request, async (result) => save(await readTurnResult(workspace, job, result)));
    },

    listOpenTurns: () => client.listInheritedTurns(),

    collectTurn: (job, save) =>
      client.cancelInherited(describeTurnJob(job), async (result) =>
        save(await readTurnResult(workspace, job, result)),
      ),
  };
}

function describeTurnJob({ role, key }: OpenTurn) {
  const spend = turnReportSchema.shape.spend.extend({ role: z.literal(role) });
  return { step: `${role}-${shortHash(key)}`, outcomeSchema: turnReportSchema.extend({ spend }) };
}

async function readTurnResult(
  workspace: Workspace,
  job: OpenTurn & WorkStart,
  { message, files, untracked: tree }: Payload<JobResult<z.infer<typeof turnReportSchema>>>,
): Promise<TurnResult> {
  await saveLogs(workspace.home, job.task?.id, message);
  const { ending, leftOut, untracked: paths, ...rest } = message.outcome;
  const work = files && job.role === "implementer" ? { tree: files, leftOut, untracked: { paths, tree } } : undefined;
  if (ending.kind === "unavailable") ending.reason = `On worker ${message.worker}: ${ending.reason}`;
  return { ...rest, ending, work: work && (await revertOffLimits(workspace, job, work)) };
}

/** Masks only known secrets. A brief quotes the plan and the diff, where any key-shaped text is already allowed. */
async function maskBrief<Turn extends Pick<TurnJob, "prompt" | "task" | "findings">>(turn: Turn, secrets: Secrets) {
  const { prompt, task, findings } = turn;
  return { ...turn, ...(await secrets.mask({ prompt, task, findings }, { knownOnly: true })) };
}

/** Writes a worker's logs where `landfall log` finds them. */
async function saveLogs(home: string, task: string | undefined, { logs }: JobResult<unknown>): Promise<void> {
  await mkdir(locateLogs(home, task), { recursive: true });
  for (const { name, text } of logs) await writeFile(nameNewLog(home, task, name), text);
}
