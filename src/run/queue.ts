import { EventEmitter, once } from "node:events";
import type { TestRun } from "../core/evidence/index.ts";
import { fitIntoJobs, type Step } from "../core/rules/index.ts";
import { AsyncCache, SharedWork } from "../lib/index.ts";
import { Reservations } from "./budget-shares.ts";
import type { Pauses } from "./rate-limits.ts";

/** How soon a person's decision about a waiting plan is noticed. */
const POLL_MS = 2000;

/** What the other plans know of one plan. */
interface SeatState {
  /** A plan that is starting will want jobs in a moment, so later plans leave them to it. */
  phase: "starting" | "working" | "waiting" | "gone";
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
  readonly seats: SeatState[] = [];
  readonly jobs: number;
  /** How many times a plan has stopped working. Each time, a waiting plan may have gained work. */
  stops = 0;

  constructor(jobs: number) {
    this.jobs = jobs;
  }

  /** A plan that joins earlier is offered a free job first. */
  join(): Seat {
    return new Seat(this, this.seats.push({ phase: "starting", running: [], refused: [] }) - 1);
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
    return this.#state.phase === "starting" || this.#state.phase === "working";
  }

  /** Keeps those of the plan's new steps that there are jobs for. */
  admit(wanted: readonly Step[], busy: readonly Step[]): Step[] {
    const { seats, jobs } = this.queue;
    const earlier = seats.slice(0, this.#index);
    const later = seats.slice(this.#index + 1);
    // A split goes before the work of every plan, so that it is shown while the person is still there.
    const ahead = wanted.some(isSplit)
      ? listRefused(earlier).filter(isSplit)
      : [...listRefused(earlier), ...listRefused(later).filter(isSplit)];
    const others = [...[...earlier, ...later].flatMap(({ running }) => running), ...ahead];
    const steps = fitIntoJobs(wanted, busy, others, earlier.some(({ phase }) => phase === "starting") ? 0 : jobs);
    const running = [...busy, ...steps];
    const isStarting = !this.#isTestingBase && running.some(({ kind }) => STARTING_STEPS.includes(kind));
    const refused = wanted.filter((step) => !steps.includes(step));
    this.#publish({ phase: isStarting ? "starting" : "working", running, refused });
    return steps;
  }

  /** Calls `wake` when a step that this plan had no job for may have one. Returns the function that ends this. */
  watchJobs(wake: () => void): () => void {
    const listener = (index: number) => index !== this.#index && this.#state.refused.length > 0 && wake();
    this.queue.changes.on("change", listener);
    return () => this.queue.changes.off("change", listener);
  }

  /** Plans that start from the same commit wait for one test run. That may be long, so other plans go on meanwhile. */
  async testBase(key: string, test: () => Promise<TestRun>): Promise<TestRun> {
    this.#isTestingBase = true;
    this.#publish({ ...this.#state, phase: "working" });
    try {
      return await this.queue.bases.get(key, test);
    } finally {
      this.#isTestingBase = false;
      this.#publish({ ...this.#state, phase: "starting" });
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
        this.#publish({ phase: "starting", running: [], refused: [] });
        return true;
      }
      this.#publish({ ...this.#state, checkedAt });
      if (await this.#waitForNews(checkedAt, signal)) return false;
    }
  }

  leave(): void {
    this.#stop("gone");
  }

  /** Waits until there is a reason to look again. Returns true if the queue is over instead. */
  async #waitForNews(checkedAt: number, signal: AbortSignal): Promise<boolean> {
    const { queue } = this;
    const isSettled = (seat: SeatState) => seat.phase === "gone" || seat.checkedAt === queue.stops;
    let isDue = false;
    const poll = setTimeout(() => {
      isDue = true;
      queue.changes.emit("change", this.#index);
    }, POLL_MS);
    try {
      while (!queue.seats.every(isSettled)) {
        if (isDue || checkedAt !== queue.stops) return false;
        await once(queue.changes, "change", { signal });
      }
      return true;
    } finally {
      clearTimeout(poll);
    }
  }

  get #state(): SeatState {
    return this.queue.seats[this.#index] ?? { phase: "gone", running: [], refused: [] };
  }

  #stop(phase: "waiting" | "gone"): void {
    if (this.isWorking) this.queue.stops++;
    this.#publish({ phase, running: [], refused: [] });
  }

  #publish(next: SeatState): void {
    const isNew = describeSeat(next) !== describeSeat(this.#state);
    this.queue.seats[this.#index] = next;
    if (isNew) this.queue.changes.emit("change", this.#index);
  }
}

const isSplit = ({ kind }: Step) => kind === "split";

const listRefused = (seats: SeatState[]) => seats.flatMap(({ refused }) => refused);

const describeSeat = ({ phase, checkedAt, running, refused }: SeatState) =>
  JSON.stringify([phase, checkedAt, ...[running, refused].map((steps) => steps.map(({ kind }) => kind))]);
