import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import picomatch from "picomatch";
import { REPORT_FOLDER } from "../../config/index.ts";
import { isTestFile } from "../../core/evidence/index.ts";
import { unique } from "../../lib/index.ts";
import {
  type CapturedFiles,
  captureFiles,
  diffTrees,
  editTree,
  findCiphers,
  findMovedHead,
  isUnder,
  listCiphers,
  listSubmodules,
  MODE,
  type Oid,
  type Repo,
  stageTree,
  type TreeChange,
  type TreeEntry,
  targetWorktree,
} from "../../platform/git/index.ts";
import type { CapturedWork, WorkStart } from "../executor.ts";
import { isSecretFile, isTemplate } from "../secrets/known.ts";
import { undoConversions } from "./conversions.ts";
import { isManifest } from "./file-kinds.ts";
import { findCompiledFiles, findIgnoredWork, storeFiles } from "./ignored-work.ts";
import { forgetChangedSetup } from "./setup/set-up.ts";
import type { Slot } from "./slot.ts";
import { findView, listHiddenEntries } from "./views.ts";
import type { Workspace } from "./workspace.ts";

/** Detected test runners write their reports here. An implementer may add the project's first runner. */
const USUAL_REPORTS = `**/${REPORT_FOLDER}/**`;

/** Captures an implementer's changes, without tool output and without the paths that no task may change. */
export async function captureWork(workspace: Workspace, slot: Slot, job: WorkStart): Promise<CapturedWork> {
  const { repo } = workspace;
  const { commit, protectedPaths = [] } = job;
  const since = slot.readClaimTime();
  // Only an implementer claims a worktree. Any other change comes from a hook.
  const viewer = since === undefined ? "check" : "agent";
  const start = await findView(repo, commit, viewer);
  const isReport = picomatch([USUAL_REPORTS, ...(workspace.commands?.reports ?? [])], { dot: true });
  const ownCommit = await findMovedHead(repo, slot.worktree, start);
  const { tree, passedOver, changes } = await captureChanges(slot, start);
  if (changes.some(({ path }) => isManifest(path))) await forgetChangedSetup(slot);

  const toolOutput = changes.filter(({ path, before }) => isReport(path) || (!before && slot.isSetupOutput(path)));
  const exposed = await findUnencrypted(slot, changes);
  const compiled = (await findCompiledFiles(slot.path, changes)).filter((change) => !toolOutput.includes(change));
  const refused = changes.filter(
    (change) => isOffLimits(workspace, protectedPaths, change) || exposed.includes(change) || compiled.includes(change),
  );
  // A submodule's new commits may exist only in this worktree.
  const submodules = changes.filter(({ after }) => isGitlink(after));
  const converted = await undoConversions(repo, slot.path, changes);
  const reverted = revertChanges([...toolOutput, ...refused, ...submodules]);
  const visible = await editTree(repo, tree, new Map([...converted, ...reverted]));
  // The next checkout would delete setup's output if that output stayed in the index, and setup would run again.
  if (toolOutput.length > 0) await stageTree(repo, slot.worktree, visible);
  const kept = await editTree(repo, visible, await listHiddenEntries(repo, commit, viewer));

  const leftOut = refused.map(({ path }) => path);
  if (since === undefined) return { tree: kept, ownCommit, leftOut };

  const ignored = await findIgnoredWork(slot, since);
  const candidates = ignored.filter((path) => !isReport(path) && !isUnder(path, protectedPaths));
  // Ignored files are stored without filters, and would be pushed in the clear.
  const encrypted = await findCiphers(repo, candidates, targetWorktree(slot.worktree));
  const { wanted, local } = await separateLocalFiles(
    repo,
    await storeFiles(
      slot,
      candidates.filter((path) => !encrypted.has(path)),
    ),
  );
  const untracked = {
    paths: unique([...wanted.keys(), ...submodules.map(({ path }) => path), ...passedOver]),
    tree: wanted.size > 0 ? await editTree(repo, await repo.objects.writeEmptyTree(), wanted) : undefined,
  };
  return { tree: kept, ownCommit, untracked, leftOut: [...leftOut, ...local, ...encrypted.keys()] };
}

async function captureChanges(slot: Slot, start: Oid): Promise<CapturedFiles & { changes: TreeChange[] }> {
  const { tree, passedOver } = await captureFiles(slot.repo, slot.worktree, start);
  const changes = await diffTrees(slot.repo, start, tree);
  const hadNested = await flattenRepositories(slot, changes, passedOver);
  return hadNested ? captureChanges(slot, start) : { tree, passedOver, changes };
}

/**
 * Splits ignored files into those that may be work, and those that each checkout keeps for itself: secrets, and files
 * that the user's checkout has too. An unchanged copy of the user's file is in neither group.
 */
async function separateLocalFiles(repo: Repo, files: [string, TreeEntry][]) {
  const wanted = new Map<string, TreeEntry>();
  const local: string[] = [];
  for (const [path, entry] of files) {
    const usersCopy = await readFile(join(repo.root, path)).catch(() => undefined);
    const holdsSecrets = isSecretFile(path) && !isTestFile(path) && !isTemplate(path);
    if (!usersCopy && !holdsSecrets) wanted.set(path, entry);
    else if (!usersCopy?.equals(await repo.objects.readBytes(entry.id))) local.push(path);
  }
  return { wanted, local };
}

/**
 * Finds the files that git has stored in the clear although they should be encrypted: because the checkout is locked,
 * or because the task took away their attribute.
 */
async function findUnencrypted({ repo, worktree }: Slot, changes: TreeChange[]): Promise<TreeChange[]> {
  const written = changes.filter(({ after }) => after);
  const paths = written.map(({ path }) => path);
  const [here, inCheckout] = await Promise.all([
    findCiphers(repo, paths, targetWorktree(worktree)),
    findCiphers(repo, paths),
  ]);
  const ciphers = listCiphers(repo);
  return written.filter(
    ({ path }) => (here.has(path) || inCheckout.has(path)) && !ciphers.includes(here.get(path) ?? ""),
  );
}

function isOffLimits(workspace: Workspace, protectedPaths: readonly string[], { path }: TreeChange): boolean {
  return isUnder(path, protectedPaths) || workspace.includedFiles.includes(path);
}

const revertChanges = (changes: readonly TreeChange[]) => new Map(changes.map(({ path, before }) => [path, before]));

/** A worker should have left out what no task may change, but the controller does not rely on that. */
export async function revertOffLimits(workspace: Workspace, job: WorkStart, work: CapturedWork): Promise<CapturedWork> {
  const { commit, protectedPaths = [] } = job;
  const refused = (await diffTrees(workspace.repo, commit, work.tree)).filter(
    (change) => isOffLimits(workspace, protectedPaths, change) || isGitlink(change.after),
  );
  return {
    ...work,
    tree: await editTree(workspace.repo, work.tree, revertChanges(refused)),
    leftOut: unique([...work.leftOut, ...refused.map(({ path }) => path)]),
  };
}

const isGitlink = (entry: TreeEntry | undefined) => entry?.mode === MODE.submodule;

/**
 * Project generators run `git init` in a new folder, and git then adds none of that folder's files. This removes the
 * `.git` of each such folder, and returns whether there was any. Declared submodules are left alone.
 */
async function flattenRepositories(slot: Slot, changes: TreeChange[], passedOver: string[]): Promise<boolean> {
  const found = [
    ...changes.flatMap(({ path, before, after }) => (isGitlink(after) && !isGitlink(before) ? path : [])),
    ...passedOver.map((path) => path.replace(/\/$/, "")).filter((path) => existsSync(join(slot.path, path, ".git"))),
  ];

  const declared = (await listSubmodules(slot.repo, slot.path)).map(({ path }) => path);
  const nested = found.filter((path) => !declared.includes(path));
  if (nested.length === 0) return false;

  for (const path of nested) await rm(join(slot.path, path, ".git"), { recursive: true, force: true });
  await slot.repo.git(["update-index", "--force-remove", "--", ...nested], targetWorktree(slot.worktree));
  return true;
}
