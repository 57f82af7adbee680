import type { StepKind } from "../core/rules/index.ts";
import { type JournalEntry, type Pulse, readJournal, readPulses } from "./journal.ts";

/** One step of a run, from its start to its end. Times are in epoch milliseconds. */
export interface Span {
  /** The task is null for a step of the whole plan. A batch's step is on its last task. */
  task: string | null;
  /** All the tasks of a batch that has more than one. */
  batch?: string[];
  step: StepKind;
  text: string;
  start: number;
  /** The end is null while the step is under way. For a killed step it is the run's last sign of life. */
  end: number | null;
  /** A step is "stopped" when its run cut it short, and "killed" when that run died during it. */
  cut?: "stopped" | "killed";
}

export async function readSpans(home: string, runningSince: number | undefined): Promise<Span[]> {
  return listSpans(await readJournal(home), await readPulses(home), runningSince);
}

/** Pairs each step with its end. `runningSince` is when the run that holds the plan now began. */
export function listSpans(
  journal: readonly JournalEntry[],
  pulses: readonly Pulse[],
  runningSince: number | undefined,
): Span[] {
  const spans: Span[] = [];
  // An end goes to the newest open step of its kind, so a later run never closes one that a killed run left open.
  const open = new Map<string, Span[]>();
  for (const { kind, task = null, batch, step, text, at, interrupted } of journal) {
    if (step === undefined) continue;
    const key = JSON.stringify([task, batch, step]);
    const time = Date.parse(at);
    const started = kind === "over" && open.get(key)?.pop();
    if (kind === "step") {
      const span = { task, ...(batch && { batch }), step, text, start: time, end: null };
      spans.push(span);
      open.set(key, [...(open.get(key) ?? []), span]);
    } else if (started) {
      started.end = time;
      if (interrupted) started.cut = "stopped";
    }
  }
  return spans.map((span) => {
    if (span.end !== null || (runningSince !== undefined && span.start >= runningSince)) return span;
    const lastSeen = pulses.findLast(({ since }) => since <= span.start)?.until ?? 0;
    return { ...span, end: Math.max(span.start, lastSeen), cut: "killed" };
  });
}

export const isSpanOf = ({ task, batch }: Pick<Span, "task" | "batch">, id: string): boolean =>
  task === id || batch?.includes(id) === true;
