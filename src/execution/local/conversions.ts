import { readFile } from "node:fs/promises";
import { basename, join, posix } from "node:path";
import picomatch from "picomatch";
import { type Repo, readChangedLines, type TreeChange, type TreeEntry } from "../../platform/git/index.ts";
import { LARGEST_FILE_BYTES } from "../secrets/commit-screen.ts";

const CONVERTING_RULE = /^\s*([^\s#]\S*).*\s(text|eol|crlf|filter|ident|working-tree-encoding)\b/;

const isFile = (entry: TreeEntry | undefined): entry is TreeEntry => entry?.mode.startsWith("100") === true;

/**
 * If a file was committed before its attributes asked for other line ends or for a filter, git sees a change as soon as
 * anything touches the file. Returns the edits that restore each such file whose bytes nobody changed.
 */
export async function undoConversions(repo: Repo, root: string, changes: readonly TreeChange[]) {
  const edits = new Map<string, TreeEntry>();
  const isMeant = picomatch(await listNewlyConverted(repo, changes), { dot: true });
  for (const { path, before, after } of changes.filter((change) => !isMeant(change.path))) {
    if (!isFile(before) || !isFile(after) || (await repo.objects.readSize(before.id)) > LARGEST_FILE_BYTES) continue;
    const onDisk = await readFile(join(root, path), "latin1").catch(() => undefined);
    const old = (await repo.objects.readBytes(before.id)).toString("latin1");
    // With `eol=crlf`, the checkout itself has evened out a file of mixed line ends.
    const isAsCheckedOut =
      onDisk === old ||
      (onDisk === old.replace(/\r?\n/g, "\r\n") && (await repo.objects.readSize(after.id)) < onDisk.length);
    if (isAsCheckedOut) edits.set(path, { mode: after.mode, id: before.id });
  }
  return edits;
}

/** Lists the globs for which the task adds a conversion, since converting those files may be the task's purpose. */
async function listNewlyConverted(repo: Repo, changes: readonly TreeChange[]): Promise<string[]> {
  const globs: string[] = [];
  for (const change of changes.filter(({ path }) => basename(path) === ".gitattributes")) {
    for (const line of (await readChangedLines(repo, change)).addedLines) {
      const [, pattern] = CONVERTING_RULE.exec(line) ?? [];
      if (pattern) globs.push(posix.join(posix.dirname(change.path), pattern.includes("/") ? "" : "**", pattern));
    }
  }
  return globs;
}
