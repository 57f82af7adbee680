import type { Client, WorkflowExecutionDescription } from "@temporalio/client";
import { callWithDeadline, explainTemporalError, ignoreNotFound } from "./connection.ts";
import type { DispatcherOptions } from "./protocol.ts";

const POLL_MS = 2000;

/** The values of Temporal's PendingActivityState for "started" and "cancel requested". */
const RUNNING_STATES = [2, 3];

export const isBeingWorkedOn = ({ raw }: WorkflowExecutionDescription): boolean =>
  RUNNING_STATES.includes(raw.pendingActivities?.[0]?.state ?? 0);

/** Tells the user why the run is waiting, when the cause is Temporal or the workers. */
export class QueueMonitor {
  readonly #client: Client;
  readonly #options: DispatcherOptions;
  /** The jobs that are awaited, and the attempt at which each was last seen. */
  readonly #jobs = new Map<string, number>();
  #timer: NodeJS.Timeout | undefined;
  #obstacle: "server" | "workers" | undefined;

  constructor(client: Client, options: DispatcherOptions) {
    this.#client = client;
    this.#options = options;
    this.#schedulePoll();
  }

  async watch<T>(job: string, wait: () => Promise<T>): Promise<T> {
    this.#jobs.set(job, 1);
    try {
      return await wait();
    } finally {
      this.#jobs.delete(job);
    }
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #schedulePoll(): void {
    this.#timer = setTimeout(async () => {
      if (this.#jobs.size > 0) await this.#poll();
      if (this.#timer) this.#schedulePoll();
    }, POLL_MS);
  }

  async #poll(): Promise<void> {
    const { server, queue } = this.#options;
    try {
      if (await this.#hasLiveWorker()) return this.#reportObstacle(undefined, "Workers are taking jobs.");
      const where = `queue ${queue} in namespace ${server.namespace} at ${server.temporal}`;
      const hint = "Waiting for one: start it with `landfall worker`.";
      this.#reportObstacle("workers", `No worker is polling ${where}. ${hint}`);
    } catch (error) {
      this.#reportObstacle("server", `${explainTemporalError(server, error).message} Waiting for it.`);
    }
  }

  async #hasLiveWorker(): Promise<boolean> {
    const described = await Promise.all([...this.#jobs.keys()].map((job) => this.#describe(job)));
    const open = described.flatMap((job) => (job?.status.name === "RUNNING" ? [job] : []));
    const [first] = open;
    if (!first || open.some(isBeingWorkedOn)) return true;
    // Temporal lists a poller for minutes after its death. Only a live worker answers a query, however busy it is.
    const ask = () => this.#client.workflow.getHandle(first.workflowId).query("__stack_trace");
    const isAnswered = await callWithDeadline(this.#client, ask).then(
      () => true,
      () => false,
    );
    if (isAnswered) return true;
    // The query also fails if the server is down, in which case this call throws.
    const now = await this.#describe(first.workflowId);
    return now?.status.name !== "RUNNING" || isBeingWorkedOn(now);
  }

  async #describe(job: string): Promise<WorkflowExecutionDescription | undefined> {
    const handle = this.#client.workflow.getHandle(job);
    const description = await callWithDeadline(this.#client, () => handle.describe()).catch(ignoreNotFound);
    const { attempt, lastFailure } = description?.raw.pendingActivities?.[0] ?? {};
    if (attempt && attempt > (this.#jobs.get(job) ?? attempt)) {
      this.#jobs.set(job, attempt);
      const cause = lastFailure?.timeoutFailureInfo ? "A worker has gone silent." : lastFailure?.message;
      this.#options.report({ kind: "notice", text: `${cause} Its job goes back to the queue.` });
    }
    return description;
  }

  #reportObstacle(obstacle: "server" | "workers" | undefined, text: string): void {
    if (obstacle === this.#obstacle || !this.#timer) return;
    this.#obstacle = obstacle;
    this.#options.report({ kind: obstacle ? "waiting" : "notice", text });
  }
}
