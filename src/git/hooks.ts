import { access, constants } from "node:fs/promises";
import { join } from "node:path";
import type { Repo } from "./repo.ts";

/** The argv that runs one of the checkout's hooks, if it has that one. */
export function findHook(repo: Repo, name: "pre-commit" | "commit-msg"): Promise<string[] | undefined> {
  const path = join(repo.hooksDir, name);
  // Through a shell, since git also runs a hook that has no #! line.
  return access(path, constants.X_OK).then(
    () => ["sh", "-c", '"$0" "$@"', path],
    () => undefined,
  );
}
