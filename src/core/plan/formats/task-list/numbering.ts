import { listIds } from "../../../../lib/index.ts";
import { createWarning, type PlanProblem, type Task } from "../../model.ts";

interface Numbered {
  id: string;
  line: number;
}

const LAST_NUMBER = /^(.*\D|)(\d+)[A-Za-z]?$/;
const MAX_GAPS_NAMED = 8;

/** A repeated id gets a suffix: the second "3" becomes "3-2". */
export function makeIdsUnique<T extends { id: string }>(tasks: readonly T[]): T[] {
  const written = new Set(listIds(tasks));
  const copies = new Map<string, number>();
  return tasks.map((task) => {
    let copy = (copies.get(task.id) ?? 0) + 1;
    while (copy > 1 && written.has(`${task.id}-${copy}`)) copy++;
    copies.set(task.id, copy);
    return copy === 1 ? task : { ...task, id: `${task.id}-${copy}` };
  });
}

function findRepeatedEntries<T extends { id: string }>(entries: readonly T[]): T[] {
  const firstById = new Map(entries.toReversed().map((entry) => [entry.id, entry]));
  return entries.filter((entry) => firstById.get(entry.id) !== entry);
}

/** Warns of repeated ids, and of gaps in the numbering, which are often the only sign of a lost task. */
export function findNumberingProblems(entries: readonly Numbered[]): PlanProblem[] {
  const repeated = findRepeatedEntries(entries).map(({ id, line }) =>
    createWarning(line, `The id ${id} is repeated. Both entries are kept.`),
  );
  const gaps = findGaps(entries).sort((a, b) => a.line - b.line);
  const [first] = gaps;
  if (!first) return repeated;
  const named = listIds(gaps.slice(0, MAX_GAPS_NAMED));
  const more = gaps.length > named.length ? " and more" : "";
  const message = `There is a gap in the numbering: no ${named.join(", ")}${more}. If a task is missing, look for an unclosed code fence or a mistyped id.`;
  return [...repeated, createWarning(first.line, message)];
}

function findGaps(entries: readonly Numbered[]): Numbered[] {
  const series = new Map<string, Map<number, { width: number; line: number }>>();
  for (const { id, line } of entries) {
    // 2.1 shows that 2 exists, even where 2 is only a heading.
    const parts = id.split(".");
    for (const ancestor of parts.map((_, depth) => parts.slice(0, depth + 1).join("."))) {
      const [, prefix, digits] = LAST_NUMBER.exec(ancestor) ?? [];
      if (prefix === undefined || !digits || /\d-[A-Z]*$/.test(prefix)) continue;
      const numbers = series.get(prefix) ?? new Map();
      if (!numbers.has(Number(digits))) numbers.set(Number(digits), { width: digits.length, line });
      series.set(prefix, numbers);
    }
  }
  return [...series].flatMap(([prefix, numbers]) => {
    const sorted = [...numbers].sort(([a], [b]) => a - b);
    return sorted.flatMap(([number, { width, line }], position) => {
      const from = (sorted[position - 1]?.[0] ?? 0) + 1;
      const formatId = (missing: number) =>
        prefix + String(missing).padStart(prefix.endsWith(".") || !prefix ? 1 : width, "0");
      if (from >= number) return [];
      return [{ id: from === number - 1 ? formatId(from) : `${formatId(from)} to ${formatId(number - 1)}`, line }];
    });
  });
}

/**
 * Returns a test for whether an item belongs to a landed task. A joined task holds the items of all its members, so
 * items are matched by id, and also by line where an id is repeated.
 */
export function matchLandedItems(all: readonly Numbered[], landed: readonly Task[]): (item: Numbered) => boolean {
  const repeated = new Set(listIds(findRepeatedEntries(all)));
  const key = ({ id, line }: Numbered) => (repeated.has(id) ? `${id} ${line}` : id);
  const keys = new Set(landed.flatMap((task) => task.items.map(key)));
  return (item) => keys.has(key(item));
}
