import { posix } from "node:path";
import { unique } from "../../lib/index.ts";
import { decryptText, findCiphers, listCiphers } from "./encryption.ts";
import { decodeTreeName, type GitTree, MODE, type Oid, type TreeEntry } from "./objects.ts";
import type { Repo } from "./repo.ts";

export interface TreeChange {
  path: string;
  before: TreeEntry | undefined;
  after: TreeEntry | undefined;
}

export interface ChangedFileLines {
  path: string;
  removedLines: string[];
  addedLines: string[];
}

const CONFLICT_MARKER = /^(<{7}|>{7})( |\r?$)/;
/** Git treats a file as binary if a NUL is among this many first bytes. */
const BINARY_PROBE_BYTES = 8000;

/** Lists the files that differ between two commits or trees. Unchanged folders are not read. */
export async function diffTrees({ objects }: Repo, from: Oid, to: Oid): Promise<TreeChange[]> {
  const isFolder = (entry: TreeEntry | undefined): entry is TreeEntry => entry?.mode === MODE.folder;
  const readChildren = (entry: TreeEntry | undefined): Promise<GitTree> | GitTree =>
    isFolder(entry) ? objects.readTree(entry.id) : new Map();
  const asFile = (entry: TreeEntry | undefined) => (entry?.mode === MODE.folder ? undefined : entry);

  async function compare({ path, before, after }: TreeChange): Promise<TreeChange[]> {
    const [old, now] = await Promise.all([readChildren(before), readChildren(after)]);
    const names = unique([...old.keys(), ...now.keys()]).filter((name) => !isSameEntry(old.get(name), now.get(name)));
    const inside = names
      .sort()
      .map((name) =>
        compare({ path: posix.join(path, decodeTreeName(name)), before: old.get(name), after: now.get(name) }),
      );
    const own = asFile(before) || asFile(after) ? [{ path, before: asFile(before), after: asFile(after) }] : [];
    return [...own, ...(await Promise.all(inside)).flat()];
  }
  const readRoot = async (id: Oid) => ({ mode: MODE.folder, id: await objects.resolveTree(id) });
  return compare({ path: "", before: await readRoot(from), after: await readRoot(to) });
}

const isSameEntry = (a: TreeEntry | undefined, b: TreeEntry | undefined) => a?.id === b?.id && a?.mode === b?.mode;

export async function readChangedLines(
  repo: Repo,
  { path, before, after }: TreeChange,
  readText = (id: Oid) => repo.objects.readText(id),
): Promise<ChangedFileLines> {
  const readLines = async (entry: TreeEntry | undefined) =>
    entry && entry.mode !== MODE.submodule ? (await readText(entry.id)).split("\n") : [];
  const [old, now] = await Promise.all([readLines(before), readLines(after)]);
  return { path, removedLines: subtractLines(old, now), addedLines: subtractLines(now, old) };
}

/** The lines that occur more often in the first list than in the second. */
function subtractLines(lines: string[], others: string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const left = counts.get(line) ?? 0;
    counts.set(line, left - 1);
    return left <= 0;
  });
}

export async function findFilesGainingMarkers(repo: Repo, from: Oid, to: Oid): Promise<string[]> {
  const found: string[] = [];
  const changes = await diffTrees(repo, from, to);
  const encrypted = await findCiphers(repo, listCiphers(repo).length > 0 ? changes.map(({ path }) => path) : []);
  // Files are read one at a time, since any file may be large.
  for (const change of changes) {
    const { path, after } = change;
    if (!after || after.mode === MODE.submodule) continue;
    if (!encrypted.has(path) && !mayHaveMarkers(await repo.objects.readBytes(after.id))) continue;
    const read = encrypted.has(path) ? async (id: Oid) => (await decryptText(repo, path, id)) ?? "" : undefined;
    const { addedLines } = await readChangedLines(repo, change, read);
    if (addedLines.some((line) => CONFLICT_MARKER.test(line))) found.push(path);
  }
  return found;
}

function mayHaveMarkers(bytes: Buffer): boolean {
  const isBinary = bytes.subarray(0, BINARY_PROBE_BYTES).includes(0);
  return !isBinary && (bytes.includes("<".repeat(7)) || bytes.includes(">".repeat(7)));
}
