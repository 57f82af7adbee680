import { groupBy } from "../../lib/index.ts";
import { diffTrees, type TreeChange } from "./diffs.ts";
import type { Oid } from "./objects.ts";
import type { Repo } from "./repo.ts";
import { RepoCache } from "./repo-cache.ts";
import { toLiteralPathspec } from "./search.ts";
import { isUnder } from "./trees.ts";

/** A changed file, as git's diff pairs it. */
export interface FileDiff extends TreeChange {
  /** This differs from `path` only for a file that was renamed. */
  oldPath: string;
}

export interface CountedDiff extends FileDiff {
  /** Git counts no lines in a file that it takes for binary. */
  lines: { added: number; removed: number } | undefined;
}

/** These read the `-z` forms of `--raw` and `--numstat`. A rename has two paths. */
const RAW = /:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|[A-Z])\0([^\0]+)\0/gy;
const NUMSTAT = /(\d+|-)\t(\d+|-)\t(?:\0[^\0]+\0)?[^\0]+\0/gy;

const excludePaths = (paths: readonly string[]) => paths.map((path) => `:(top,literal,exclude)${path}`);

/** A task's gates and its review all ask for the same list. */
const listings = new RepoCache<Awaited<ReturnType<typeof runDiff>>>(32);

/** Lists the files that differ between two commits or trees, with renames found. */
export async function listFileDiffs(repo: Repo, from: Oid, to: Oid, without: readonly string[]): Promise<FileDiff[]> {
  const changes = (await diffTrees(repo, from, to)).filter(({ path }) => !isUnder(path, without));
  // Only git can pair renames, and a rename needs one path to go and another to come.
  const mayRename = changes.some(({ after }) => !after) && changes.some(({ before }) => !before);
  return mayRename ? listCountedDiffs(repo, from, to, without) : changes.map((one) => ({ ...one, oldPath: one.path }));
}

/** Lists the same files as `listFileDiffs`, with the numbers of lines added and removed. */
export async function listCountedDiffs(
  repo: Repo,
  from: Oid,
  to: Oid,
  without: readonly string[],
): Promise<CountedDiff[]> {
  const args = ["--numstat", "--find-renames", from, to, "--", ...excludePaths(without)];
  const { files, rest } = await listings.get(repo, args, () => runDiff(repo, args));
  const counts = [...rest.matchAll(NUMSTAT)].map(([, added, removed]) =>
    added === "-" ? undefined : { added: Number(added), removed: Number(removed) },
  );
  return files.map((file, i) => ({ ...file, lines: counts[i] }));
}

/** Returns the unified diff of each file by its path. No attribute or NUL makes git withhold a file's lines. */
export async function readPatches(repo: Repo, from: Oid, to: Oid, wanted: readonly FileDiff[]) {
  // Among fewer files git might find a rename that it did not find among all, so the renames are asked for apart.
  const parts = groupBy(wanted, ({ path, oldPath }) => (path === oldPath ? "--no-renames" : "--find-renames"));
  const patches = [...parts].map(async ([renames, part]) => {
    const pathspecs = part.flatMap(({ path, oldPath }) => [path, oldPath]).map(toLiteralPathspec);
    const { files, rest } = await runDiff(repo, ["--patch", "--text", renames, from, to, "--", ...pathspecs]);
    // A file that becomes a link has two patches, under the same first line.
    const texts = [...groupBy(rest.slice(1).split(/\n(?=diff --git )/), (text) => text.split("\n", 1)[0]).values()];
    return files.map(({ path }, i) => [path, texts[i]?.join("\n") ?? ""] as const);
  });
  return new Map((await Promise.all(patches)).flat());
}

/** `rest` is what git prints after its list of the files. */
async function runDiff(repo: Repo, args: string[]) {
  const output = await repo.git(["diff-tree", "-r", "-z", "--raw", "--ignore-submodules=none", ...args]);
  const matches = [...output.matchAll(RAW)];
  const toEntry = (mode = "", id = "") => (Number(mode) === 0 ? undefined : { mode, id });
  const files = matches.map(([, oldMode, mode, oldId, id, oldPath, path = ""]) => {
    return { path, oldPath: oldPath ?? path, before: toEntry(oldMode, oldId), after: toEntry(mode, id) };
  });
  return { files, rest: output.slice(matches.reduce((length, [text]) => length + text.length, 0)) };
}

/** Returns a diffstat followed by the unified diff. */
export function formatPatch(repo: Repo, from: Oid, to: Oid, without: readonly string[]): Promise<string> {
  return repo.git(["diff-tree", "-r", "-p", "--stat=120", "--find-renames", from, to, "--", ...excludePaths(without)]);
}

/** Lists the lines that one file's patch adds, by their numbers in the new file. */
export function listAddedLineNumbers(patch: string): number[] {
  const hunks = patch.split(/\n@@ -[\d,]+ \+/).slice(1);
  return hunks.flatMap((hunk) => {
    const [header = "", ...rows] = hunk.split("\n");
    const kept = rows.filter((row) => !/^[-\\]/.test(row));
    return kept.flatMap((row, i) => (row.startsWith("+") ? Number.parseInt(header, 10) + i : []));
  });
}
