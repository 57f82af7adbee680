import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { orUndefined } from "../errors.ts";
import type { Repo } from "./repo.ts";

/** The argv that runs one of the checkout's hooks, if it has that one. */
export function findHook(repo: Repo, name: "pre-commit" | "commit-msg"): string[] | undefined {
  const path = join(repo.hooksDir, name);
  return orUndefined(() => {
    accessSync(path, constants.X_OK);
    // Through a shell, since git also runs a hook that has no #! line.
    return ["sh", "-c", '"$0" "$@"', path];
  });
}
