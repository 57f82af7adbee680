import { groupBy } from "../../src/lib/collections.ts";
import type { PageReplies } from "../../src/server/protocol.ts";

export type Span = PageReplies["timeline"][number];

interface Lane {
  task: string | null;
  /** Steps that ran side by side are in different rows. */
  rows: Span[][];
}

/** Gives each task a lane, in the order in which they began. A batch's step is in the lane of each of its tasks. */
export function arrangeLanes(spans: readonly Span[]): Lane[] {
  const placed = spans.flatMap((span) => (span.batch ?? [span.task]).map((task) => ({ task, span })));
  return [...groupBy(placed, ({ task }) => task)].map(([task, own]) => {
    const steps = own.map(({ span }) => span);
    const rows: Span[][] = [];
    // The whole suite gives way, so that a task's own steps read as one line.
    for (const span of steps.toSorted((a, b) => Number(a.step === "suite") - Number(b.step === "suite"))) {
      const row = rows.find((others) => others.every(({ start, end }) => end <= span.start || span.end <= start));
      if (row) row.push(span);
      else rows.push([span]);
    }
    return { task, rows };
  });
}

/** The end of a run in the middle of its steps. Nothing ran from `start` to `end`, which is null until a run follows. */
export interface Interruption {
  start: number;
  end: number | null;
  spans: Span[];
}

/** A run that stops one step, as for advice, starts another within this time. */
const LEAST_STOP_MS = 3000;

/** `spans` are in the order of their starts. */
export function listInterruptions(spans: readonly Span[]): Interruption[] {
  const cut = spans.filter((span) => span.cut);
  const byNextStart = groupBy(cut, ({ end }) => spans.find(({ start }) => start > end)?.start ?? null);
  return [...byNextStart].flatMap(([end, own]) => {
    const start = Math.max(...own.map((span) => span.end));
    const wentOn = spans.some((span) => !span.cut && span.start <= start + LEAST_STOP_MS && span.end > start);
    return wentOn && own.every((span) => span.cut === "stopped") ? [] : [{ start, end, spans: own }];
  });
}
