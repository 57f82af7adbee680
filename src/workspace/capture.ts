import picomatch from "picomatch";
import { type Difference, differences } from "../git/diffs.ts";
import { MODE, type Oid } from "../git/objects.ts";
import { editTree, isUnder } from "../git/trees.ts";
import { movedHead, stageTree } from "../git/working-files.ts";
import { REPORT_FOLDER } from "../project/detect/detection.ts";
import { unique } from "../text.ts";
import type { Work } from "./hands.ts";
import { isManifest } from "./litter.ts";
import type { Slot } from "./slot.ts";
import type { Workshop } from "./workshop.ts";

/** Where the runners that Landfall detects are told to write, whether or not the project has one yet. */
const USUAL_REPORTS = `**/${REPORT_FOLDER}/**`;

/** What a worktree's files add to the commit that they started from, less what is nobody's work or no task's to change. */
export async function captureWork(
  workshop: Workshop,
  slot: Slot,
  start: Oid,
  protectedPaths: readonly string[],
): Promise<Work> {
  const ownCommit = await movedHead(workshop.repo, slot.worktree, start);
  const { tree, passedOver } = await slot.capture(start);
  const changes = await differences(workshop.repo, start, tree);
  if (changes.some(({ path }) => isManifest(path))) slot.forgetSetup();

  const isReport = picomatch([USUAL_REPORTS, ...(workshop.commands?.reports ?? [])], { dot: true });
  const litter: Difference[] = [];
  for (const change of changes) {
    if (isReport(change.path) || (!change.before && (await slot.isLitter(change.path)))) litter.push(change);
  }
  // A nested repository's commits are in that worktree alone.
  const isRepository = ({ after }: Difference) => after?.mode === MODE.submodule;
  const refused = changes.filter((change) => isOffLimits(workshop, protectedPaths, change) || isRepository(change));
  const kept = await editTree(workshop.repo, tree, undo([...litter, ...refused]));
  // Left in the index, what setup made would go with the next checkout, and setup would have to run again.
  if (litter.length > 0) await stageTree(workshop.repo, slot.worktree, kept);
  return { tree: kept, ownCommit, leftOut: unique([...refused.map(({ path }) => path), ...passedOver]) };
}

export function isOffLimits({ included }: Workshop, protectedPaths: readonly string[], { path }: Difference): boolean {
  return isUnder(path, protectedPaths) || included.includes(path);
}

export const undo = (changes: readonly Difference[]) => new Map(changes.map(({ path, before }) => [path, before]));
