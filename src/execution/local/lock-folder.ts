import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { tryOrUndefined } from "../../lib/index.ts";
import { locateSlotNumbers, makePrivateFolder } from "../../platform/files/index.ts";
import type { Repo } from "../../platform/git/index.ts";
import type { Environment } from "../../platform/os/index.ts";

/** Throws if the repository has moved, since a lock makes its own folder and would bring the old path back. */
export function locateLockFolder({ commonDir }: Pick<Repo, "commonDir">, ...names: string[]): string {
  accessSync(commonDir);
  return join(commonDir, "landfall", ...names);
}

/** Lists the folders for the locks that all of a user's clones share. A container may have no home folder to write to. */
export function listMachineFolders(env: Environment): string[] {
  return locateSlotNumbers(env).filter((folder) => {
    tryOrUndefined(() => makePrivateFolder(folder));
    return tryOrUndefined(() => accessSync(folder, constants.W_OK) ?? true);
  });
}
