import { existsSync } from "node:fs";
import { cp, realpath, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Repo } from "../git/repo.ts";
import { realPath } from "../project/files.ts";

export const INCLUDE_FILE = ".worktreeinclude";

/** The checkout's ignored files that .worktreeinclude lists, such as .env. */
export async function includedFiles(repo: Repo): Promise<string[]> {
  if (!existsSync(join(repo.root, INCLUDE_FILE))) return [];
  const listed = await repo.fields(["ls-files", "-z", "--others", "--ignored", `--exclude-from=${INCLUDE_FILE}`]);
  const input = listed.map((path) => `./${path}\0`).join("");
  const { stdout } = await repo.attempt(["check-ignore", "-z", "--stdin"], { input });
  return stdout.split("\0").flatMap((path) => (path ? [path.slice("./".length)] : []));
}

/** Copies, not links: what happens to them in the worktree stays there. */
export async function copyIncluded(root: string, worktree: string, paths: readonly string[]): Promise<void> {
  for (const path of paths) {
    const source = await realpath(join(root, path)).catch(() => undefined);
    if (!source || !(await staysInside(worktree, path))) continue;
    await rm(join(worktree, path), { recursive: true, force: true });
    await cp(source, join(worktree, path), { recursive: true });
  }
}

/** False when a link among the path's folders leads out of the worktree. */
export async function staysInside(worktree: string, path: string): Promise<boolean> {
  return `${await realPath(dirname(join(worktree, path)))}/`.startsWith(`${worktree}/`);
}
