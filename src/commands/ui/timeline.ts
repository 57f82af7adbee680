import type { Spend } from "../../core/records/index.ts";
import { listTaskRecords, STEPS, type StepKind } from "../../core/rules/index.ts";
import { groupBy } from "../../lib/index.ts";
import { readSpans, type Span } from "../../run/index.ts";
import type { PlanReading } from "./plan-reader.ts";

/** A step that is under way ends at the moment of reading, so a page that hears no more draws no more. */
type TimelineSpan = Span & { end: number; isLive?: boolean };

/** Lists the journal's steps. The journal stays on one machine and may be deleted, so the records' turns fill its gaps. */
export async function readTimeline({ store, snapshot, run }: PlanReading): Promise<TimelineSpan[]> {
  const steps = (await readSpans(store.location.home, run?.since)).map((span): TimelineSpan => {
    return { ...span, end: span.end ?? Math.max(span.start, Date.now()), isLive: span.end === null };
  });
  const byTask = groupBy(steps, ({ task }) => task);
  const isKnown = ({ task, start }: TimelineSpan) =>
    byTask.get(task)?.some((step) => step.start <= start && start <= step.end);
  const records = [{ task: null, turns: snapshot.record?.turns ?? [] }, ...listTaskRecords(snapshot)];
  const turns = records.flatMap(({ task, turns }) => turns.flatMap((turn) => toTurnSpan(task, turn)));
  return [...steps, ...turns.filter((turn) => !isKnown(turn))].sort((a, b) => a.start - b.start);
}

function toTurnSpan(task: string | null, { role, at = "", seconds }: Spend): TimelineSpan[] {
  const start = Date.parse(at);
  const steps = (Object.keys(STEPS) as StepKind[]).filter((kind) => STEPS[kind].role === role);
  const step = steps.find((kind) => STEPS[kind].scope === "task") ?? steps[0];
  if (!step || Number.isNaN(start)) return [];
  return [{ task, step, text: `the ${role}'s turn`, start, end: start + seconds * 1000 }];
}
