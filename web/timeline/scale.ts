export interface Stretch {
  start: number;
  end: number;
}

interface Scale {
  /** Gives a time's position, from 0 to 1. */
  at(time: number): number;
  /** Long stretches in which nothing ran, which are drawn short. */
  pauses: Stretch[];
  ticks: number[];
}

const MINUTE = 60_000;
/** A pause longer than this share of the busy time, and than a minute, is drawn at that share. */
const PAUSE_SHARE = 0.04;
const TICK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600].map((s) => s * 1000);
const MAX_TICKS = 8;

/** A night between two runs must not squeeze both of them into a corner. */
export function createScale(spans: readonly Stretch[]): Scale {
  const busy = mergeStretches(spans, 0).reduce((sum, { start, end }) => sum + end - start, 0);
  const pauseLength = Math.max(1, busy * PAUSE_SHARE);
  const stretches = mergeStretches(spans, Math.max(MINUTE, pauseLength));

  function measureOffset(time: number): number {
    const earlier = stretches.filter(({ start }) => start <= time);
    return earlier.reduce((sum, { start, end }) => sum + Math.min(time, end) - start + pauseLength, -pauseLength);
  }
  const length = Math.max(1, measureOffset(Number.POSITIVE_INFINITY));
  const step = TICK_STEPS.find((candidate) => length / candidate <= MAX_TICKS) ?? length / MAX_TICKS;

  const ticks: number[] = [];
  for (const { start, end } of stretches) {
    for (let time = Math.ceil(start / step) * step; time <= end; time += step) {
      const last = ticks.at(-1);
      if (last === undefined || measureOffset(time) - measureOffset(last) > step * 0.9) ticks.push(time);
    }
  }
  const pauses = stretches.slice(1).map(({ start }, i) => ({ start: stretches[i]?.end ?? start, end: start }));
  return { at: (time) => measureOffset(time) / length, pauses, ticks };
}

function mergeStretches(spans: readonly Stretch[], longestGap: number): Stretch[] {
  const stretches: Stretch[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = stretches.at(-1);
    if (last && start - last.end <= longestGap) last.end = Math.max(last.end, end);
    else stretches.push({ start, end });
  }
  return stretches;
}
