import { basename, dirname } from "node:path";
import type * as z from "zod";
import type { WorkersConfig } from "../../config/index.ts";
import { ignoreExpectedFailure, LandfallError } from "../../lib/index.ts";
import { type Oid, RemoteRefs, type Repo } from "../../platform/git/index.ts";
import {
  buildResultSchema,
  type JobResult,
  jobDefinitionSchema,
  type Payload,
  readPayload,
  type TurnDefinition,
  writePayload,
} from "./messages.ts";
import {
  createRandomId,
  type Dispatcher,
  JOB_REFS,
  nameAttemptRef,
  nameDefinitionRef,
  nameJobFolder,
  type ResultPointer,
  resultPointerSchema,
} from "./protocol.ts";

interface JobClientOptions {
  repo: Repo;
  config: WorkersConfig;
  /** Identifies this plan in this clone among all that use the remote. */
  controller: string;
  dispatcher: Dispatcher;
  signal: AbortSignal;
}

interface JobQuery<Outcome> {
  /** Names the step. The name is the same in every run. */
  step: string;
  outcomeSchema: z.ZodType<Outcome>;
  /** Cancels this job alone. */
  stop?: AbortSignal | undefined;
}

interface JobRequest<Outcome> extends JobQuery<Outcome> {
  buildDefinition(): Promise<Payload<object>>;
}

type UseResult<Outcome, T> = (result: Payload<JobResult<Outcome>>) => Promise<T>;

const parseJobId = (ref: string) => dirname(ref).slice(JOB_REFS.length + 1);
const parseStep = (job: string) => basename(job).replace(/\.\w+$/, "");
const isTurn = (job: string) => !parseStep(job).startsWith("test-");

/**
 * Submits a controller's jobs to workers. A job is open while its definition is on the remote, and a later run that
 * reaches the same step rejoins the job. The job's refs are deleted once its result is used, so asking for the step
 * again runs it again.
 */
export class JobClient {
  readonly #options: JobClientOptions;
  readonly #remote: RemoteRefs;
  /** The open jobs of earlier runs that this run has not rejoined, each with the commit of its definition. */
  readonly #inherited = new Map<string, Oid>();
  /** The jobs that this run started or rejoined, and has not finished. */
  readonly #unfinished = new Set<string>();

  static async open(options: JobClientOptions): Promise<JobClient> {
    const client = new JobClient(options);
    for (const [ref, commit] of await client.#listRefs()) {
      if (ref === nameDefinitionRef(parseJobId(ref))) client.#inherited.set(parseJobId(ref), commit);
    }
    return client;
  }

  private constructor(options: JobClientOptions) {
    this.#options = options;
    this.#remote = new RemoteRefs(options.repo, options.config.remote);
  }

  /** The result stays on the remote until `use` has returned. */
  async submit<Outcome, T>(request: JobRequest<Outcome>, use: UseResult<Outcome, T>): Promise<T> {
    for (;;) {
      this.#options.signal.throwIfAborted();
      request.stop?.throwIfAborted();
      const job = this.#rejoin(request.step) ?? (await this.#start(request));
      const ended = await this.#seeThrough(job, request, use);
      if (ended) return ended.used;
    }
  }

  /** Reads the definitions of the turns that earlier runs have left. A job whose definition is unreadable is ended. */
  async listInheritedTurns(): Promise<TurnDefinition[]> {
    const { repo, dispatcher } = this.#options;
    const turns: TurnDefinition[] = [];
    for (const [job, commit] of [...this.#inherited].filter(([job]) => isTurn(job))) {
      await this.#remote.fetch(nameDefinitionRef(job), { isChecked: true });
      const definition = await ignoreExpectedFailure(readPayload(repo, commit, jobDefinitionSchema));
      if (definition && "turn" in definition.message.job) turns.push(definition.message.job.turn);
      else {
        await dispatcher.cancel(job);
        this.#inherited.delete(job);
      }
    }
    return turns;
  }

  /** Cancels an earlier run's job, and uses whatever result it has. */
  async cancelInherited<Outcome>(query: JobQuery<Outcome>, use: UseResult<Outcome, void>): Promise<void> {
    const job = this.#rejoin(query.step);
    if (job) await this.#seeThrough(job, { ...query, stop: AbortSignal.abort() }, use);
  }

  /** Cancels the jobs that were not rejoined. A turn has been paid for, so its refs stay until a run has saved it. */
  async close(): Promise<void> {
    const inherited = [...this.#inherited.keys()];
    await Promise.all(inherited.map((job) => this.#options.dispatcher.cancel(job)));
    const kept = [...this.#unfinished, ...inherited.filter(isTurn)];
    const refs = [...(await this.#listRefs()).keys()];
    await this.#remote.remove(refs.filter((ref) => !kept.includes(parseJobId(ref))));
  }

  /** Returns undefined if the job ends with no result. */
  async #seeThrough<Outcome, T>(job: string, { stop, outcomeSchema }: JobQuery<Outcome>, use: UseResult<Outcome, T>) {
    this.#unfinished.add(job);
    const outcome = (await this.#awaitOutcome(job, stop)) ?? (await this.#findPushedResult(job));
    if (!outcome || "failure" in outcome) {
      await this.#finish(job);
      if (!outcome) return undefined;
      const hint = "Fix the cause that the worker printed, and run the same command again.";
      throw new LandfallError("environment", `No worker could finish a job. ${outcome.failure}`, hint);
    }
    const used = await use(await this.#collect(job, outcome, buildResultSchema(outcomeSchema)));
    await this.#finish(job, outcome);
    return { used };
  }

  async #awaitOutcome(job: string, stop: AbortSignal | undefined) {
    const { dispatcher } = this.#options;
    // A job that cannot be cancelled only runs to its end.
    const cancel = () => void dispatcher.cancel(job).catch(() => {});
    if (stop?.aborted) cancel();
    stop?.addEventListener("abort", cancel);
    return dispatcher.awaitOutcome(job).finally(() => stop?.removeEventListener("abort", cancel));
  }

  #rejoin(step: string): string | undefined {
    const job = [...this.#inherited.keys()].find((open) => parseStep(open) === step);
    if (job) this.#inherited.delete(job);
    return job;
  }

  async #start({ step, buildDefinition }: JobRequest<unknown>): Promise<string> {
    const { repo, config, controller, dispatcher } = this.#options;
    const job = `${controller}/${step}.${createRandomId()}`;
    const commit = await writePayload(repo, await buildDefinition());
    await this.#remote.push(nameDefinitionRef(job), commit);
    await dispatcher.start({ job, brief: commit, heartbeatSeconds: config.heartbeatSeconds });
    return job;
  }

  /** Finds a result on the remote, so that a job which Temporal has forgotten is not paid for twice. */
  async #findPushedResult(job: string): Promise<ResultPointer | undefined> {
    const refs = [...(await this.#remote.list(nameJobFolder(job)))];
    return refs
      .flatMap(([ref, commit]) => resultPointerSchema.safeParse({ attempt: basename(ref), commit }).data ?? [])
      .at(-1);
  }

  /** An unreadable result is deleted, or every later run would stop at it. A remote that is down loses no result. */
  async #collect<Message>(job: string, { attempt, commit }: ResultPointer, schema: z.ZodType<Message>) {
    try {
      await this.#remote.fetch(nameAttemptRef(job, attempt), { isChecked: true });
      return await readPayload(this.#options.repo, commit, schema);
    } catch (error) {
      await this.#finish(job);
      throw error;
    }
  }

  /** The refs of other attempts are removed by `close`. */
  async #finish(job: string, used?: ResultPointer): Promise<void> {
    await this.#remote.remove([nameDefinitionRef(job), ...(used ? [nameAttemptRef(job, used.attempt)] : [])]);
    this.#unfinished.delete(job);
  }

  #listRefs(): Promise<Map<string, Oid>> {
    return this.#remote.list(nameJobFolder(this.#options.controller));
  }
}
