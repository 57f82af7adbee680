import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { unique } from "../../lib/index.ts";
import { withPrivateFolder } from "../files/index.ts";
import type { Oid } from "./objects.ts";
import type { Repo } from "./repo.ts";

/** Reads true-or-false attributes as a commit or tree sets them, whatever is checked out. The result is by path. */
export async function readAttributes(repo: Repo, tree: Oid, paths: readonly string[], names: readonly string[]) {
  const found = new Map<string, Record<string, boolean>>();
  if (!(await hasAttributesFile(repo, tree, paths))) return found;
  // `check-attr --source` needs git 2.40, so the tree is read into an index of its own.
  return withPrivateFolder(tmpdir(), async (folder) => {
    const globalOptions = ["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"];
    const options = { env: { GIT_INDEX_FILE: join(folder, "index") }, globalOptions };
    await repo.git(["read-tree", tree], options);
    const input = paths.map((path) => `${path}\0`).join("");
    const fields = await repo.gitFields(["check-attr", "--cached", "--stdin", "-z", ...names], { ...options, input });
    for (let at = 0; at < fields.length; at += 3) {
      const [path = "", name = "", value] = fields.slice(at, at + 3);
      if (value !== "unspecified") found.set(path, { ...found.get(path), [name]: value === "set" || value === "true" });
    }
    return found;
  });
}

/** Most trees set no attributes, and a large tree is slow to read into an index. */
async function hasAttributesFile({ objects }: Repo, tree: Oid, paths: readonly string[]): Promise<boolean> {
  const listFolders = (path: string): string[] =>
    path === "." ? [] : [posix.dirname(path), ...listFolders(posix.dirname(path))];
  const files = unique(paths.flatMap(listFolders)).map((folder) => posix.join(folder, ".gitattributes"));
  const root = await objects.resolveTree(tree);
  return (await Promise.all(files.map((file) => objects.findEntryInTree(root, file)))).some(Boolean);
}
