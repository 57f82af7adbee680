import { useRef } from "preact/hooks";

/** Keeps entries in the order in which they were first shown, so that a new one pushes no button away. */
export function useStableOrder<Entry extends { key: string }>(entries: readonly Entry[]): Entry[] {
  const { current: places } = useRef(new Map<string, number>());
  for (const { key } of entries) if (!places.has(key)) places.set(key, places.size);
  return entries.toSorted((a, b) => (places.get(a.key) ?? 0) - (places.get(b.key) ?? 0));
}
