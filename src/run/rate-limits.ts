import type { Agent } from "../adapters/agents/index.ts";
import type { TurnResult } from "../execution/index.ts";
import { LandfallError } from "../lib/index.ts";
import type { System } from "../store/index.ts";

type Ending = TurnResult["ending"];

/** The agents that have met a limit. The plans of a queue share these. */
export type Pauses = Map<Agent, { until: number; since: number; count: number }>;

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
/** These pauses are used in turn when a limit does not say when it ends. */
const PAUSES = [1, 2, 4, 8, 15].map((minutes) => minutes * MINUTE);
/** A reset that has passed by this machine's clock may not have passed by the vendor's. */
const MIN_PAUSE = 2000;
const MAX_SIGNALS = 5;

/** Tracks the limits and signals that end agents' turns. It uses the wall clock, so time asleep counts as waiting. */
export class RateLimits {
  readonly #system: System;
  readonly #pauses: Pauses;
  /** How many turns in a row a signal has ended, by task. */
  readonly #signals = new Map<string | undefined, number>();

  constructor(system: System, pauses: Pauses = new Map()) {
    this.#pauses = pauses;
    this.#system = system;
  }

  isPaused(agent: Agent): boolean {
    return (this.#pauses.get(agent)?.until ?? 0) > this.#system.now().getTime();
  }

  /** Throws when the run cannot go on. */
  note(agent: Agent, task: string | undefined, ending: Ending): void {
    if (ending.kind === "unavailable") throw new LandfallError("environment", ending.reason, ending.hint);
    if (ending.kind === "limited") this.#pause(agent, ending);
    else if (ending.kind === "interrupted") this.#countSignal(agent, task);
    else {
      this.#signals.delete(task);
      if (!this.isPaused(agent)) this.#pauses.delete(agent);
    }
  }

  #pause(agent: Agent, { resetsAt, reason }: Ending & { kind: "limited" }): void {
    if (this.isPaused(agent)) return;
    const now = this.#system.now().getTime();
    const { since = now, count = 0 } = this.#pauses.get(agent) ?? {};
    const until = Math.max(now + MIN_PAUSE, resetsAt ?? now + (PAUSES[count] ?? Math.max(...PAUSES)));
    const cause = `${agent.name} is at a rate or usage limit${reason ? ` (${reason})` : ""}`;
    const time = new Date(until).toLocaleString("sv");
    if (until - (resetsAt === undefined ? since : now) > DAY) {
      throw new LandfallError("person", `${cause} for more than a day.`, `Run the same command again after ${time}.`);
    }
    this.#pauses.set(agent, { until, since, count: count + 1 });
    this.#system.report({ kind: "waiting", until, text: `${cause}. Waiting until ${time}.` });
  }

  #countSignal(agent: Agent, task: string | undefined): void {
    const signals = (this.#signals.get(task) ?? 0) + 1;
    this.#signals.set(task, signals);
    if (this.#system.signal.aborted || signals < MAX_SIGNALS) return;
    const hint = "Find what ends it (a lack of memory, perhaps: try fewer --jobs) and run the same command again.";
    throw new LandfallError("environment", `${agent.name} was ended by a signal ${MAX_SIGNALS} times in a row.`, hint);
  }
}
