import type { Item, Task } from "../model.ts";
import { repeats } from "./numbering.ts";

export interface Edit {
  offset: number;
  length: number;
  text: string;
}

/** Replaces the given stretches and keeps every other byte. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = "";
  let copied = 0;
  for (const edit of edits.toSorted((a, b) => a.offset - b.offset)) {
    result += text.slice(copied, edit.offset) + edit.text;
    copied = edit.offset + edit.length;
  }
  return result + text.slice(copied);
}

/**
 * Tells which of a file's items belong to the landed tasks. A task that others were joined to holds their items too, so
 * this goes by item, and by line only where an id is repeated.
 */
export function amongLanded(all: readonly Item[], landed: readonly Task[]): (item: Item) => boolean {
  const repeated = new Set(repeats(all).map((item) => item.id));
  const key = ({ id, line }: Item) => (repeated.has(id) ? `${id} ${line}` : id);
  const keys = new Set(landed.flatMap((task) => task.items.map(key)));
  return (item) => keys.has(key(item));
}
