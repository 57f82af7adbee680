import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { digest } from "../text.ts";
import { realPath } from "./files.ts";

type Environment = Record<string, string | undefined>;

function landfallHome(env: Environment): string {
  if (env.LANDFALL_HOME) return resolve(env.LANDFALL_HOME);
  const user = env.HOME ?? homedir();
  if (process.platform === "darwin") return join(user, "Library", "Landfall");
  return join(env.XDG_STATE_HOME || join(user, ".local", "state"), "landfall");
}

/** Where one repository's worktrees, transcripts and logs go. All of it can be deleted. */
export function repoHome(env: Environment, commonDir: string): string {
  const project = basename(dirname(commonDir)).replace(/[^\w-]/g, "") || "repo";
  return realPath(join(landfallHome(env), `${project}-${digest(commonDir).slice(0, 8)}`));
}
