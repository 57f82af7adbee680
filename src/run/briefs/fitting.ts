import { limitLines, truncate } from "../../lib/index.ts";

/** Whoever needs less than a fair share gets all of it, and the others split the rest by weight. */
export function shareRoom(room: number, needs: readonly { size: number; weight: number }[]): number[] {
  const shares = needs.map(() => 0);
  let left = room;
  let weights = needs.reduce((sum, { weight }) => sum + weight, 0);
  const smallestFirst = [...needs.entries()].sort(([, a], [, b]) => a.size / a.weight - b.size / b.weight);
  for (const [i, { size, weight }] of smallestFirst) {
    const share = Math.min(size, Math.floor((left * weight) / weights));
    shares[i] = share;
    left -= share;
    weights -= weight;
  }
  return shares;
}

export function shareEqually(room: number, sizes: readonly number[]): number[] {
  const needs = sizes.map((size) => ({ size, weight: 1 }));
  return shareRoom(room, needs);
}

/** Cuts the longest entries, so that all of them together have at most `total` characters. */
export function fitEntries(entries: readonly string[], total: number): string[] {
  const lengths = entries.map(({ length }) => length);
  const shares = shareEqually(total, lengths);
  return entries.map((entry, index) => truncate(entry, Math.max(1, shares[index] ?? 0)));
}

/** Keeps the whole lines that fit, and counts the others. The first line is always kept, if need be cut. */
export function fitLines([first = "", ...rest]: readonly string[], total: number): string {
  let left = total - first.length;
  const fitting = rest.filter((line) => {
    left -= line.length + 1;
    return left >= 0;
  });
  return [truncate(first, Math.max(1, total)), ...limitLines(rest, fitting.length)].join("\n");
}
