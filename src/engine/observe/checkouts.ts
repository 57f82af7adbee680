import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { branchOf, type Ref } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { dirtOf } from "../../git/worktrees.ts";
import { quote } from "../../process/shell.ts";
import { some } from "../../text.ts";
import { openFolder } from "../../workspace/open.ts";
import { poolFolder } from "../../workspace/pool.ts";
import type { Branch } from "../snapshot.ts";
import type { Location } from "./locate.ts";

/** Why a branch cannot be moved. A clean `open` worktree is no reason: it is detached first. */
export async function checkoutObstacle(
  repo: Repo,
  location: Location,
  { name, checkout }: Ref,
): Promise<Branch["obstacle"]> {
  if (!checkout) return undefined;
  const branch = branchOf(name);
  // An agent that switched to the branch is detached again when its turn is over.
  if (dirname(checkout) === poolFolder(location.home)) return undefined;
  if (dirname(checkout) !== openFolder(location.home)) {
    return {
      cause: `${branch} is checked out in ${checkout}, and a branch that is checked out is never moved.`,
      hint: existsSync(checkout)
        ? "Switch to another branch there. `landfall open` gives you a worktree that does not get in the way."
        : `That folder is gone, so have git forget it: git worktree remove ${quote(checkout)}`,
    };
  }
  const edits = existsSync(checkout) ? (await dirtOf(repo, { cwd: checkout })).uncommitted : [];
  if (edits.length === 0) return undefined;
  return {
    cause: `${branch} has uncommitted edits in ${checkout}: ${some(edits)}.`,
    hint: "Commit them there, or discard them.",
  };
}
