import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseSettings, type Repo } from "./repo.ts";

/**
 * Checks out a worktree's submodules, and theirs in turn. They come from the user's own copies where those exist,
 * which needs no network and finds commits that were never pushed. Nothing is written to the shared config.
 */
export async function updateSubmodules(repo: Repo, folder: string, usersGitDir: string): Promise<void> {
  if (!existsSync(join(folder, ".gitmodules"))) return;
  const declared = parseSettings(await repo.fields(["config", "--file=.gitmodules", "--list", "-z"], { cwd: folder }));
  for (const [key, path] of declared) {
    const name = /^submodule\.(.+)\.path$/.exec(key)?.[1];
    if (!name || !existsSync(join(folder, path))) continue;
    const own = join(usersGitDir, "modules", name);
    const source = existsSync(own) ? [`submodule.${name}.url=${own}`, "protocol.file.allow=always"] : [];
    const before = [`submodule.${name}.active=true`, ...source].flatMap((setting) => ["-c", setting]);
    await repo.git(["submodule", "--quiet", "update", "--force", "--", path], { cwd: folder, before });
    if (!existsSync(join(folder, path, ".git"))) continue;
    await repo.git(["clean", "-ffdq"], { cwd: join(folder, path) });
    await updateSubmodules(repo, join(folder, path), own);
  }
}
