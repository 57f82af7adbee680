import { accessSync } from "node:fs";
import { join } from "node:path";
import type { Repo } from "../../platform/git/index.ts";

/** Throws if the repository has moved, since a lock makes its own folder and would bring the old path back. */
export function locateLockFolder({ commonDir }: Pick<Repo, "commonDir">, ...names: string[]): string {
  accessSync(commonDir);
  return join(commonDir, "landfall", ...names);
}
