import { posix } from "node:path";
import { commitTree } from "./commits.ts";
import { diffTrees, type TreeChange } from "./diffs.ts";
import { findCiphers, listCiphers, mergeEncrypted } from "./encryption.ts";
import { explainGitFailure } from "./exec.ts";
import type { Oid, TreeEntry } from "./objects.ts";
import type { Repo } from "./repo.ts";
import { RepoCache } from "./repo-cache.ts";
import { editTree } from "./trees.ts";

interface TreeMerge {
  /** Conflicted files hold conflict markers. */
  tree: Oid;
  conflicts: string[];
}

export async function mergeTrees(repo: Repo, ours: Oid, theirs: Oid): Promise<TreeMerge> {
  const options = ["--write-tree", "-z", "--no-messages", "--allow-unrelated-histories"];
  const { code, stdout, stderr } = await repo.tryGit(["merge-tree", ...options, ours, theirs]);
  const [tree, ...rows] = stdout.split("\0").filter(Boolean);
  if (code > 1 || !tree) throw explainGitFailure("merge-tree", stderr);
  // Git names no file when the conflict is a folder that was split by renames.
  if (code === 1 && rows.length === 0) return { tree, conflicts: ["."] };

  const stages = rows.map((row) => {
    const [, mode = "", id = "", stage, path = ""] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(row) ?? [];
    return { mode, id, stage, path };
  });
  const conflicts = new Set(stages.map(({ path }) => path));
  const edits = new Map<string, TreeEntry>();
  // Git would keep one side of an encrypted file, with no markers to show that the other side is lost.
  for (const [path, cipher] of await findCiphers(repo, [...conflicts])) {
    const [base, own, other] = ["1", "2", "3"].map((n) => stages.find((row) => row.path === path && row.stage === n));
    if (!own || !other || !listCiphers(repo).includes(cipher)) continue;
    const { entry, hasConflict } = await mergeEncrypted(repo, path, own, base?.id, other.id);
    edits.set(path, entry);
    if (!hasConflict) conflicts.delete(path);
  }
  return { tree: await editTree(repo, tree, edits), conflicts: [...conflicts] };
}

/** The same change is applied to the same tree when a batch is tested, and again when it lands. */
const applied = new RepoCache<TreeMerge>(200);

/** Applies the change from `base` to `head` to another commit. */
export async function applyChange(repo: Repo, { base, head }: { base: Oid; head: Oid }, onto: Oid): Promise<TreeMerge> {
  const tree = await repo.objects.resolveTree(onto);
  return applied.get(repo, [base, head, tree], async () => {
    const [own, others] = await Promise.all([diffTrees(repo, base, head), diffTrees(repo, base, tree)]);
    if (areApart(own, others)) {
      return { tree: await editTree(repo, tree, new Map(own.map(({ path, after }) => [path, after]))), conflicts: [] };
    }
    // The other's history may lack the base. Leaving it out also makes the tree that lands the one that was tested.
    return mergeTrees(repo, head, await commitTree(repo, { tree, parents: [base] }));
  });
}

/** Whether two changes need no merge. A deletion may be half of a rename, which moves the other side's new files. */
function areApart(own: TreeChange[], others: TreeChange[]): boolean {
  const all = [...own, ...others];
  const paths = new Set(all.map(({ path }) => path));
  const isInChangedFile = (path: string): boolean => {
    const folder = posix.dirname(path);
    return folder !== "." && (paths.has(folder) || isInChangedFile(folder));
  };
  // A name that is not UTF-8 cannot be written back from its text.
  const isPlain = ({ path, after }: TreeChange) => after && !isInChangedFile(path) && !path.includes("\uFFFD");
  return paths.size === all.length && all.every(isPlain);
}
