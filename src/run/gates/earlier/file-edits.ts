import pLimit from "p-limit";
import type { FileEdit } from "../../../core/evidence/index.ts";
import { type FileDiff, MODE, type Repo, type TreeEntry } from "../../../platform/git/index.ts";

/** Any file may be large, so few are read at once. */
const READS_AT_ONCE = 16;
const MOST_CHARACTERS = 5_000_000;

/** A file that is binary or very large is given as its id, which shows only whether it has changed. */
export function readFileEdits({ objects }: Repo, diffs: readonly FileDiff[]): Promise<FileEdit[]> {
  const read = async (entry: TreeEntry | undefined) => {
    if (!entry) return undefined;
    const text = entry.mode === MODE.submodule ? "\0" : await objects.readText(entry.id);
    return text.includes("\0") || text.length > MOST_CHARACTERS ? `\0${entry.id}` : text;
  };
  return pLimit(READS_AT_ONCE).map(diffs, async ({ oldPath, path, before, after }) => {
    return { oldPath, path, before: await read(before), after: await read(after) };
  });
}

/** Turns a rename into a deletion and an addition. */
export function splitRename<T extends FileDiff>(diff: T): T[] {
  if (diff.path === diff.oldPath) return [diff];
  return [
    { ...diff, path: diff.oldPath, after: undefined },
    { ...diff, oldPath: diff.path, before: undefined },
  ];
}
