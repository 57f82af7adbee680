import pLimit from "p-limit";
import type { Role } from "../core/records/index.ts";
import { chooseTurnCap, isSettled, listBudgetTurns } from "../core/rules/index.ts";
import type { Session } from "../store/index.ts";
import { listTaskStatuses } from "./gates/table.ts";

type Turn = (maxUsd: number | undefined) => Promise<void>;

/** The money that is promised to turns in progress. Plans that share a budget share these. */
export class Reservations {
  /** The cap of each turn in progress, by the promise of its end. */
  readonly caps = new Map<Promise<unknown>, number>();
  readonly inOrder = pLimit(1);
}

/** Shares the plan's budget among the turns in progress. */
export class BudgetShares {
  readonly #session: Pick<Session, "readSnapshot">;
  readonly #jobs: number;
  readonly #reserved: Reservations["caps"];
  readonly #inOrder: Reservations["inOrder"];

  constructor(session: Pick<Session, "readSnapshot">, jobs: number, { caps, inOrder } = new Reservations()) {
    this.#reserved = caps;
    this.#inOrder = inOrder;
    this.#session = session;
    this.#jobs = jobs;
  }

  /** `turn` has to commit its cost before it ends. It is not called if the budget is spent by the time that it may start. */
  async withShare(role: Role, turn: Turn): Promise<void> {
    const { running } = await this.#inOrder(async () => {
      const cap = await this.#waitForCap(role);
      if (cap === "spent") return {};
      const running = turn(cap);
      const ended: Promise<unknown> = running.catch(() => {}).then(() => this.#reserved.delete(ended));
      this.#reserved.set(ended, cap ?? 0);
      return { running };
    });
    await running;
  }

  async #waitForCap(role: Role): Promise<number | "spent" | undefined> {
    for (;;) {
      // The turns are listed before git is read, so that one which ends meanwhile is not missing from both.
      const others = new Map(this.#reserved);
      const snapshot = await this.#session.readSnapshot();
      const budget = snapshot.record?.budget;
      if (budget === undefined) return undefined;
      const open = listTaskStatuses(snapshot).filter((status) => !isSettled(status) && status.state !== "held");
      const atOnce = snapshot.sharersTurns ? this.#jobs : Math.min(this.#jobs, open.length);
      const cap = chooseTurnCap(role, {
        budget,
        turns: listBudgetTurns(snapshot),
        reserved: [...others.values()],
        atOnce,
      });
      if (cap !== "wait") return cap;
      await Promise.race(others.keys());
    }
  }
}
