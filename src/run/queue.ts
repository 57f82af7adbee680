import { EventEmitter, once } from "node:events";
import type { TestRun } from "../core/evidence/index.ts";
import { fitIntoJobs, type Step } from "../core/rules/index.ts";
import { AsyncCache, SharedWork } from "../lib/index.ts";
import { Reservations } from "./budget-shares.ts";
import type { Pauses } from "./rate-limits.ts";

/** How soon a person's decision about a waiting plan is noticed. */
const POLL_MS = 2000;

/** What the other plans know of one plan. */
interface Claim {
  /** A plan that is starting will want jobs in a moment, so later plans leave them to it. */
  state: "starting" | "working" | "waiting" | "gone";
  /** The steps as of the plan's last decision. A job that one of them frees is offered to this plan first. */
  running: readonly Step[];
  /** The steps that it had no job for. */
  refused: readonly Step[];
  /** For a waiting plan, how many times a plan had stopped working when it last found nothing to do. */
  checkedAt?: number;
}

const STARTING_STEPS: readonly Step["kind"][] = ["take", "baseline", "budget"];

/** What the plans of one run share: the jobs, the waits for limits, the money promised to turns, and the base's tests. */
export class Queue {
  readonly pauses: Pauses = new Map();
  readonly reservations = new Reservations();
  readonly bases = new SharedWork<TestRun>(8);
  /** The projects whose setup has been run for its hooks, by their folder. */
  readonly hookSetups = new AsyncCache<void>(100);
  readonly changes = new EventEmitter().setMaxListeners(0);
  readonly claims: Claim[] = [];
  readonly jobs: number;
  /** How many times a plan has stopped working. Each time, a waiting plan may have gained work. */
  stops = 0;

  constructor(jobs: number) {
    this.jobs = jobs;
  }

  /** A plan that joins earlier is offered a free job first. */
  join(): Seat {
    return new Seat(this, this.claims.push({ state: "starting", running: [], refused: [] }) - 1);
  }
}

/** One plan's place in a queue. */
export class Seat {
  readonly queue: Queue;
  readonly #index: number;
  #isTestingBase = false;

  constructor(queue: Queue, index: number) {
    this.queue = queue;
    this.#index = index;
  }

  get isWorking(): boolean {
    return isActive(this.#claim);
  }

  /** Keeps those of the plan's new steps that there are jobs for. */
  admit(wanted: readonly Step[], busy: readonly Step[]): Step[] {
    const { claims, jobs } = this.queue;
    const earlier = claims.slice(0, this.#index);
    const others = [
      ...earlier.flatMap(({ running, refused }) => [...running, ...refused]),
      ...claims.slice(this.#index + 1).flatMap(({ running }) => running),
    ];
    const steps = fitIntoJobs(wanted, busy, others, earlier.some(({ state }) => state === "starting") ? 0 : jobs);
    const running = [...busy, ...steps];
    const isStarting = !this.#isTestingBase && running.some(({ kind }) => STARTING_STEPS.includes(kind));
    const refused = wanted.filter((step) => !steps.includes(step));
    this.#publish({ state: isStarting ? "starting" : "working", running, refused });
    return steps;
  }

  /** Calls `wake` when a step that this plan had no job for may have one. Returns the function that ends this. */
  watchJobs(wake: () => void): () => void {
    const listener = (index: number) => index !== this.#index && this.#claim.refused.length > 0 && wake();
    this.queue.changes.on("change", listener);
    return () => this.queue.changes.off("change", listener);
  }

  /** Plans that start from the same commit wait for one test run. That may be long, so other plans go on meanwhile. */
  async testBase(key: string, test: () => Promise<TestRun>): Promise<TestRun> {
    this.#isTestingBase = true;
    this.#publish({ ...this.#claim, state: "working" });
    try {
      return await this.queue.bases.get(key, test);
    } finally {
      this.#isTestingBase = false;
      this.#publish({ ...this.#claim, state: "starting" });
    }
  }

  /** Waits until the plan can go on. Returns false once no plan is working, and none of those that wait can go on. */
  async waitUntil(canGoOn: () => boolean | Promise<boolean>, signal: AbortSignal): Promise<boolean> {
    const { queue } = this;
    this.#stop("waiting");
    for (;;) {
      signal.throwIfAborted();
      const checkedAt = queue.stops;
      if (await canGoOn()) {
        this.#publish({ state: "starting", running: [], refused: [] });
        return true;
      }
      this.#publish({ ...this.#claim, checkedAt });
      if (await this.#waitForNews(checkedAt, signal)) return false;
    }
  }

  leave(): void {
    this.#stop("gone");
  }

  /** Waits until there is a reason to look again. Returns true if the queue is over instead. */
  async #waitForNews(checkedAt: number, signal: AbortSignal): Promise<boolean> {
    const { queue } = this;
    const isSettled = (claim: Claim) => claim.state === "gone" || claim.checkedAt === queue.stops;
    let isDue = false;
    const poll = setTimeout(() => {
      isDue = true;
      queue.changes.emit("change", this.#index);
    }, POLL_MS);
    try {
      while (!queue.claims.every(isSettled)) {
        if (isDue || checkedAt !== queue.stops) return false;
        await once(queue.changes, "change", { signal });
      }
      return true;
    } finally {
      clearTimeout(poll);
    }
  }

  get #claim(): Claim {
    return this.queue.claims[this.#index] ?? { state: "gone", running: [], refused: [] };
  }

  #stop(state: "waiting" | "gone"): void {
    if (this.isWorking) this.queue.stops++;
    this.#publish({ state, running: [], refused: [] });
  }

  #publish(claim: Claim): void {
    const isNew = describeClaim(claim) !== describeClaim(this.#claim);
    this.queue.claims[this.#index] = claim;
    if (isNew) this.queue.changes.emit("change", this.#index);
  }
}

const isActive = ({ state }: Claim) => state === "starting" || state === "working";

const describeClaim = ({ state, checkedAt, running, refused }: Claim) =>
  JSON.stringify([state, checkedAt, ...[running, refused].map((steps) => steps.map(({ kind }) => kind))]);
