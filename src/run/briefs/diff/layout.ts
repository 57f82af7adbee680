import { isTestFile, isToolConfig } from "../../../core/evidence/index.ts";
import { groupBy, truncate } from "../../../lib/index.ts";
import { shareEqually, shareRoom } from "../fitting.ts";
import type { ChangedFile } from "./changed-files.ts";

/** A file, and as much of its patch as there is room for. */
export interface Excerpt {
  file: ChangedFile;
  text: string;
  isWhole: boolean;
}

/** The groups, in the order in which they are quoted. When room is short, each gets a part in line with its weight. */
const WEIGHTS = { source: 12, tests: 8, config: 3, "text and data": 2, deleted: 1, claimed: 2, generated: 1 };

type Group = keyof typeof WEIGHTS;

const GROUPS = Object.keys(WEIGHTS) as Group[];
const TEXT_OR_DATA = /\.(?:mdx?|rst|adoc|txt|csv|tsv|jsonl?|ndjson|xml|svg|pot?|ipynb|log|patch)$/i;

/** A shorter piece of a patch says too little, so fewer files are quoted instead. */
const MIN_EXCERPT = 1500;
/** A generated file is quoted only where its patch is as small as an edit by hand. */
const SMALL_EDIT = { lines: 20, characters: 3000 };
/** A new file that looks generated most often is, so it does not get all the room that others leave. */
const MAX_CLAIMED_EXCERPT = 20_000;
/** No more than this is asked of git for one group. The brief could not hold it anyway. */
const MAX_READ = { files: 400, bytes: 64 * 2 ** 20 };

function findGroup({ path, kind, claim, isInBase, after }: ChangedFile): Group {
  if (kind) return "generated";
  if (!after) return "deleted";
  if (claim && !isInBase) return "claimed";
  if (isToolConfig(path)) return "config";
  if (isTestFile(path)) return "tests";
  return TEXT_OR_DATA.test(path) ? "text and data" : "source";
}

const countChangedLines = ({ lines }: ChangedFile): number => (lines ? lines.added + lines.removed : 0);

export const isPureRename = ({ before, after }: ChangedFile): boolean =>
  before?.id === after?.id && before?.mode === after?.mode;

function isQuotable(file: ChangedFile): boolean {
  if (isPureRename(file) || file.kind === "binary") return false;
  return !file.kind || (file.lines !== undefined && countChangedLines(file) <= SMALL_EDIT.lines);
}

/** Chooses the files whose patches are worth reading, group by group. Larger changes come first in each. */
export function chooseFilesToRead(files: readonly ChangedFile[]): ChangedFile[][] {
  const groups = groupBy(files.filter(isQuotable), findGroup);
  const sizeOf = ({ bytes }: ChangedFile) => bytes.before + bytes.after;
  return [...groups.values()].map((group) => {
    const chosen = group.toSorted((a, b) => countChangedLines(b) - countChangedLines(a)).slice(0, MAX_READ.files);
    const shares = shareEqually(MAX_READ.bytes, chosen.map(sizeOf));
    return chosen.filter((file, i) => shares[i] === sizeOf(file));
  });
}

/** Shares the room among the groups, and each group's part among its files. `patches` is in order of priority. */
export function layOutPatches(patches: ReadonlyMap<ChangedFile, string>, room: number): Excerpt[] {
  const wanted = [...patches]
    .filter(([{ kind }, patch]) => !kind || patch.length <= SMALL_EDIT.characters)
    .map(([file, patch]) => {
      const group = findGroup(file);
      const size = group === "claimed" ? Math.min(patch.length, MAX_CLAIMED_EXCERPT) : patch.length;
      return { file, patch, group, size, weight: 1 };
    });
  const groups = GROUPS.map((name) => {
    const members = wanted.filter(({ group }) => group === name);
    return { members, size: members.reduce((sum, { size }) => sum + size, 0), weight: WEIGHTS[name] };
  });
  const parts = shareRoom(room, groups);
  return groups.flatMap(({ members }, i) => {
    const part = parts[i] ?? 0;
    let needed = 0;
    const quoted = members.filter(({ size }) => {
      needed += Math.min(size, MIN_EXCERPT);
      return needed <= part;
    });
    const shares = shareRoom(part, quoted);
    const excerpts = quoted.map(({ file, patch }, j) => ({ file, ...cutPatch(patch, shares[j] ?? 0) }));
    return excerpts.sort((a, b) => (a.file.path < b.file.path ? -1 : 1));
  });
}

/** The cut falls at the end of a line, unless the line is so long that little would be left. */
function cutPatch(patch: string, length: number): Omit<Excerpt, "file"> {
  if (patch.length <= length) return { text: patch, isWhole: true };
  const lineEnd = patch.lastIndexOf("\n", length);
  return { text: lineEnd > length / 2 ? patch.slice(0, lineEnd) : truncate(patch, length), isWhole: false };
}
