import { buildPlanStatus, type PlanStatus, readStepActivity } from "../commands/index.ts";
import type { Snapshot } from "../core/rules/index.ts";
import type { JournalEntry } from "../run/index.ts";
import type { PlanStore } from "../store/index.ts";
import type { Terminal } from "./terminal.ts";
import { isInMergeQueue, joinStatuses, renderEvent, renderLiveView, updateActiveEvents } from "./views/live.ts";

const TICK_MS = 1000;
/** Steps start and end in bursts, and waiting this long draws each burst once. */
const SETTLE_MS = 50;
/** These rows hold the cursor and the last event. Erasing from the very top would copy each drawing to the scrollback. */
const SPARE_ROWS = 4;

/** Redraws a run's progress until something else is printed. The next snapshot brings the view back. */
export class LiveView {
  readonly #terminal: Terminal;
  readonly #cwd: string;
  readonly #signal: AbortSignal;
  readonly #began = Date.now();
  readonly #activity = new WeakMap<JournalEntry, string | undefined>();
  #events: JournalEntry[] = [];
  /** Each plan that the run has decided on, by its path. */
  readonly #plans = new Map<string, { name: string; home: string; status: PlanStatus }>();
  #ticks: NodeJS.Timeout | undefined;
  #nextDraw: NodeJS.Timeout | undefined;

  constructor(terminal: Terminal, cwd: string, signal: AbortSignal) {
    this.#terminal = terminal;
    this.#cwd = cwd;
    this.#signal = signal;
    signal.addEventListener("abort", () => this.#drawSoon());
    process.stdout.on("resize", () => this.#draw());
  }

  get isShown(): boolean {
    return this.#ticks !== undefined;
  }

  follow(snapshot: Snapshot, store: PlanStore): void {
    const { path, name, home } = store.location;
    this.#plans.set(path, { name, home, status: buildPlanStatus(snapshot, store, this.#cwd) });
    if (this.isShown) this.#drawSoon();
    else {
      this.#ticks = setInterval(() => this.#readActivity().then(() => this.#draw()), TICK_MS).unref();
      this.#draw();
    }
  }

  report(event: JournalEntry): void {
    this.#events = updateActiveEvents(this.#events, event);
    // Steps are shown in the view itself, and other events stay on the screen above it.
    if (event.kind !== "step" && event.kind !== "over") this.#terminal.printAbovePinned(renderEvent(event));
    this.#drawSoon();
  }

  #drawSoon(): void {
    this.#nextDraw ??= setTimeout(() => {
      this.#nextDraw = undefined;
      this.#draw();
    }, SETTLE_MS).unref();
  }

  #draw(): void {
    const [first, ...others] = this.#plans.values();
    if (!first || !this.isShown) return;
    const status = others.length > 0 ? joinStatuses([first, ...others]) : first.status;
    const work = { status, events: this.#events, activity: this.#activity };
    const state = { ...work, began: this.#began, now: Date.now(), stopping: this.#signal.aborted };
    // A full last column makes some terminals wrap.
    const lines = renderLiveView(state, (process.stdout.columns || 80) - 1, (process.stdout.rows || 24) - SPARE_ROWS);
    this.#terminal.pin(lines, () => {
      clearInterval(this.#ticks);
      this.#ticks = undefined;
    });
  }

  async #readActivity(): Promise<void> {
    for (const entry of this.#events.filter((entry) => entry.kind === "step" && !isInMergeQueue(entry))) {
      const { home = "" } = this.#plans.get(entry.plan ?? "") ?? [...this.#plans.values()][0] ?? {};
      // A transcript that cannot be read must not end the run.
      const activity = await readStepActivity(home, entry.task, Date.parse(entry.at), entry.step).catch(
        () => undefined,
      );
      this.#activity.set(entry, activity);
    }
  }
}
