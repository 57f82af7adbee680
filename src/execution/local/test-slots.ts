import { EventEmitter, once } from "node:events";
import { formatList, unique } from "../../lib/index.ts";
import type { Repo } from "../../platform/git/index.ts";
import { acquirePermit, type Lock } from "../../platform/process/index.ts";
import { locateLockFolder } from "./lock-folder.ts";

/** A wait for other runs is reported once it has lasted this long. */
const PATIENCE_MS = 5000;

interface SlotRequest {
  /** The value of `test.slots`. */
  limit: number;
  /** A short run goes before this run's suites. It takes no extra slot, since tests may share a port or a database. */
  isShort: boolean;
  signal: AbortSignal;
}

/**
 * Limits the test runs at once, across every run in a repository. Each run keeps a queue of its own, and only the head
 * of that queue waits among the other runs, so the runs take turns however long their queues are.
 */
export class TestSlots {
  readonly #locateFolder: () => string;
  readonly #runId: string;
  readonly #report: (text: string) => void;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #waiting = new Set<SlotRequest>();
  #held = 0;
  #isAsking = false;
  #hasReported = false;

  /** `sharedFolder` holds the slots in place of git's common folder, where several clones have to share them. */
  constructor(repo: Pick<Repo, "commonDir">, runId: string, report: (text: string) => void, sharedFolder?: string) {
    this.#locateFolder = () => sharedFolder ?? locateLockFolder(repo, "test-slots");
    this.#runId = runId;
    this.#report = report;
  }

  async withSlot<T>(request: SlotRequest, work: () => Promise<T>): Promise<T> {
    const permit = await this.#take({ ...request });
    try {
      return await work();
    } finally {
      await permit.release().finally(() => {
        this.#held--;
        this.#changes.emit("change");
      });
    }
  }

  async #take(request: SlotRequest): Promise<Lock> {
    const { limit, signal } = request;
    this.#waiting.add(request);
    try {
      while (!this.#isNext(request)) await once(this.#changes, "change", { signal });
      this.#isAsking = true;
      const permit = await this.#ask(limit, signal).finally(() => {
        this.#isAsking = false;
      });
      this.#held++;
      return permit;
    } finally {
      this.#waiting.delete(request);
      this.#changes.emit("change");
    }
  }

  #isNext(request: SlotRequest): boolean {
    if (this.#isAsking || this.#held >= request.limit) return false;
    const waiting = [...this.#waiting];
    return request === (waiting.find(({ isShort }) => isShort) ?? waiting[0]);
  }

  async #ask(limit: number, signal: AbortSignal): Promise<Lock> {
    const since = Date.now();
    const onWait = (blockers: { pid: number }[]) => {
      const others = unique(blockers.map(({ pid }) => pid)).filter((pid) => pid !== process.pid);
      if (this.#hasReported || others.length === 0 || Date.now() - since < PATIENCE_MS) return;
      this.#hasReported = true;
      const pids = formatList(others.map(String));
      this.#report(`Waiting for a test slot. Every run in this repository shares test.slots (pid ${pids}).`);
    };
    return acquirePermit(this.#locateFolder(), { runId: this.#runId, limit, signal, onWait });
  }
}
