import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { shortHash } from "../../../lib/index.ts";
import { listFilesUnder } from "../../../platform/files/index.ts";
import { readWorktreeStatus, targetWorktree } from "../../../platform/git/index.ts";
import { isInstalledDependency, isMadeFromSource, isToolJunk } from "../file-kinds.ts";
import { nameNewLog } from "../logs.ts";
import type { ReservedSlot } from "../pool.ts";
import { runAfterSetup, runSetup } from "../run-in-slot.ts";
import { noteInstalledBySetup, readSetupNote } from "../setup-note.ts";
import type { Slot } from "../slot.ts";
import type { Workspace } from "../workspace.ts";
import { isCopyOfTemplate, removeStaleCopies } from "./copies.ts";
import { readSetupInputs } from "./inputs.ts";
import { planRebuild } from "./rebuild.ts";
import { oweTeardown, tearDown } from "./teardown.ts";

/**
 * Brings a worktree that was just reset to where setup would leave it, in the cheapest way that is sure to: by doing
 * nothing, by running the scripts that build, or by running setup.
 */
export async function setUpSlot(workspace: Workspace, slot: ReservedSlot, command: string, task: string | undefined) {
  const { repo, home, config } = workspace;
  const { manifests, digest } = await readSetupInputs(repo, slot.worktree, command);
  const key = shortHash([command, config.teardown]);
  const rebuild = planRebuild(command, manifests);
  const { installed, made, kept, copies, built } = slot.setupState;
  removeStaleCopies(slot.path, copies);
  const exists = (path: string) => existsSync(join(slot.path, path));
  // A killed run loses the private repository and the hooks that setup installed there, so setup has to run again.
  const isCurrent = installed?.key === key && installed.digest === digest && readSetupNote(slot.path);

  if (isCurrent && kept.every(exists)) {
    if (made.every(exists) && !rebuild.isAlwaysNeeded) return undefined;
    if (rebuild.command) {
      const failure = await runAfterSetup(workspace, slot, rebuild.command, nameNewLog(home, task, "rebuild"));
      const isWhole = !failure && (rebuild.hasOtherSteps ? built : made.filter(isFolder)).every(exists);
      // A rebuild that has worked before fails because of the code, and an install would only fail in the same way.
      if (isWhole || (failure && installed.hasRebuilt)) {
        const output = await collectOutput(slot, rebuild.hasOtherSteps);
        slot.noteSetup({ ...output, ...(failure && { made, built }), installed: { ...installed, hasRebuilt: true } });
        return failure;
      }
    }
  }

  await tearDown(workspace, slot.path);
  slot.forgetSetup();
  oweTeardown(workspace, slot);
  const failure = await runSetup(workspace, slot, command, nameNewLog(home, task, "setup"));
  const output = await collectOutput(slot, rebuild.hasOtherSteps);
  slot.noteSetup({ ...output, installed: failure ? undefined : { command, key, digest, hasRebuilt: false } });
  noteInstalledBySetup(repo, readSetupNote(slot.path)?.hooks ?? []);
  return failure;
}

const isFolder = (path: string) => path.endsWith("/");

/** Lists what a command left in the worktree, and undoes its changes to tracked files. */
async function collectOutput({ repo, path: root, worktree, number }: ReservedSlot, listsFiles: boolean) {
  const { untracked, ignored, uncommitted } = await readWorktreeStatus(repo, targetWorktree(worktree));
  // Setup may rewrite a lock file, and that change belongs to no task.
  if (uncommitted.length > untracked.length) await repo.git(["reset", "--quiet", "--hard"], targetWorktree(worktree));
  const left = [...ignored, ...untracked.filter((path) => !isInstalledDependency(path))];
  // Python trusts its cache by a file's size and second, so one that was kept could hold a mutant of the same length.
  const made = left.filter((path) => !isToolJunk(path));
  const copies = made.filter((path) => isCopyOfTemplate(root, path));
  const kept = made.filter((path) => copies.includes(path) || !isMadeFromSource(root, path));
  const listFiles = (path: string) =>
    isFolder(path) ? listFilesUnder(join(root, path)).map((file) => relative(root, file)) : path;
  const built = listsFiles ? made.filter((path) => !kept.includes(path)).flatMap(listFiles) : [];
  return { number, made, kept, copies, built, madeAt: Date.now() };
}

/** An implementer that changed the dependencies may have installed them too, so no commit can rely on what is there. */
export async function forgetChangedSetup(slot: Slot): Promise<void> {
  const { installed } = slot.setupState;
  if (!installed) return;
  const { digest } = await readSetupInputs(slot.repo, slot.worktree, installed.command);
  if (digest !== installed.digest) slot.forgetSetup();
}
