import { createHash } from "node:crypto";
import { posix } from "node:path";
import picomatch from "picomatch";
import type { EncodedObject } from "./loose-objects.ts";
import { type GitTree, MODE, type Oid, splitTreePath, type TreeEntry } from "./objects.ts";
import type { Repo } from "./repo.ts";

/** Maps a path to the file's new text, to an existing entry, or to undefined, which deletes the path. */
export type TreeEdits = ReadonlyMap<string, string | TreeEntry | undefined>;

type Edit = { names: string[]; entry: TreeEntry | undefined };

/** Notes a new object, to be stored with the others, and returns its id. */
type Keep = (object: EncodedObject) => Oid;

/** Writes an edited tree, with no index and no worktree. Texts are stored as they are, without git's filters. */
export async function editTree(repo: Repo, tree: Oid, edits: TreeEdits): Promise<Oid> {
  if (edits.size === 0) return tree;
  const { objects } = repo;
  const made: EncodedObject[] = [];
  const keep: Keep = (object) => {
    made.push(object);
    return object.id;
  };
  const resolved = [...edits].map(([path, value]) => ({
    names: splitTreePath(path),
    entry: typeof value === "string" ? { mode: MODE.file, id: keep(objects.encodeBlob(value)) } : value,
  }));
  const edited = keep(objects.encodeTree(await applyTreeEdits(repo, await objects.readTree(tree), resolved, keep)));
  await objects.store(made);
  return edited;
}

/** Returns the edits that give these paths the content that they have in the commit. */
export async function readEntries(repo: Repo, commit: Oid, paths: readonly string[]): Promise<TreeEdits> {
  const entries = paths.map(async (path) => [path, await repo.objects.findEntry(commit, path)] as const);
  return new Map(await Promise.all(entries));
}

async function applyTreeEdits(repo: Repo, tree: GitTree, edits: Edit[], keep: Keep): Promise<GitTree> {
  const result = new Map(tree);
  const put = (name: string, entry: TreeEntry | undefined) => (entry ? result.set(name, entry) : result.delete(name));
  const deeper = new Map<string, Edit[]>();
  for (const { names, entry } of edits) {
    const [name = "", ...rest] = names;
    if (rest.length === 0) put(name, entry);
    else deeper.set(name, [...(deeper.get(name) ?? []), { names: rest, entry }]);
  }
  for (const [name, inside] of deeper) {
    const present = result.get(name);
    const isFolder = present?.mode === MODE.folder;
    const children = isFolder ? await repo.objects.readTree(present.id) : new Map();
    const folder = await applyTreeEdits(repo, children, inside, keep);
    if (folder.size > 0) put(name, { mode: MODE.folder, id: keep(repo.objects.encodeTree(folder)) });
    else if (isFolder) put(name, undefined);
  }
  return result;
}

/** Two commits have the same digest exactly when their trees differ only in the given paths. */
export async function digestTreeWithout(repo: Repo, commit: Oid, paths: readonly string[]): Promise<string> {
  const rows = await listRowsWithout(repo, (await repo.objects.readCommit(commit)).tree, paths.map(splitTreePath), "");
  return createHash("sha256").update(rows.join("\0")).digest("hex").slice(0, 20);
}

async function listRowsWithout(repo: Repo, tree: Oid, paths: string[][], prefix: string): Promise<string[]> {
  const rows: string[][] = [];
  for (const [name, { mode, id }] of await repo.objects.readTree(tree)) {
    const inside = paths.filter(([first]) => first === name).map((names) => names.slice(1));
    if (inside.some((names) => names.length === 0)) continue;
    const descend = inside.length > 0 && mode === MODE.folder;
    if (descend) rows.push(await listRowsWithout(repo, id, inside, `${prefix}${name}/`));
    else rows.push([`${mode} ${id} ${prefix}${name}`]);
  }
  return rows.flat();
}

/** The paths of a commit's files that match any of the globs. */
export async function findFiles(repo: Repo, commit: Oid, globs: readonly string[]): Promise<string[]> {
  const listFiles = async (path: string, depth: number): Promise<string[]> => {
    const entry = await repo.objects.findEntry(commit, path);
    if (entry?.mode !== MODE.folder) return entry ? [path] : [];
    const names = depth > 0 ? await repo.objects.listNames(commit, path) : [];
    return (await Promise.all(names.map((name) => listFiles(posix.join(path, name), depth - 1)))).flat();
  };
  const found = globs.map(async (glob) => {
    const { base, glob: below } = picomatch.scan(glob, { unescape: true });
    const files = await listFiles(base || ".", below.includes("**") ? Infinity : below.split("/").length);
    return files.filter((path) => picomatch.isMatch(path, glob, { dot: true }));
  });
  return (await Promise.all(found)).flat();
}

/** Returns the texts of a commit's files that match any of the globs, sorted by path. */
export async function readFilesMatching(repo: Repo, commit: Oid, ...globs: string[]): Promise<Map<string, string>> {
  const paths = (await findFiles(repo, commit, globs)).sort();
  const texts = paths.map(async (path) => [path, (await repo.objects.readFile(commit, path)) ?? ""] as const);
  return new Map(await Promise.all(texts));
}

export const isUnder = (path: string, roots: readonly string[]): boolean =>
  roots.some((root) => path === root || path.startsWith(`${root}/`));
