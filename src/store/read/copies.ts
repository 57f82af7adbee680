import {
  alignQuestions,
  isKeptPlan,
  isSameText,
  listSiblingGlobs,
  type MergeInputs,
  mergeCopies,
  normalizeLineEnds,
  type PlanFiles,
} from "../../core/plan/index.ts";
import type { PlanRecord, RecordedCopy } from "../../core/records/index.ts";
import { LandfallError, quoteForShell, shortHash } from "../../lib/index.ts";
import { findMergeBase, type Oid, type Repo, readFilesMatching } from "../../platform/git/index.ts";
import type { LocatedPlan, PlanLocation } from "./locate.ts";
import type { TakenCopies, UserCopies } from "./user-edits.ts";

export const digestCopy = (text: string): string => shortHash(normalizeLineEnds(text));

interface CopiesToMerge {
  tip: Oid;
  record: PlanRecord | undefined;
  lastTaken: PlanFiles;
  users: UserCopies;
  /** Takes the user's copies as they are, with no merge. */
  preferMine: boolean;
}

/** Reads the user's copies as the parent last took them. A copy is left out if this clone lacks its blob. */
export async function readLastTaken({ objects }: Repo, record: PlanRecord | undefined): Promise<TakenCopies> {
  const files = new Map<string, string>();
  for (const { path, blob } of record?.copies ?? []) {
    if (await objects.has(blob)) files.set(path, await objects.readText(blob));
  }
  // An older record has no source, only the commit that the plan started from.
  return { files, source: record?.source ?? { commit: record?.start } };
}

/** Whether the parent has ever taken this version of a file from one of these copies. */
export async function wasTaken(repo: Repo, copies: RecordedCopy[], path: string, text: string): Promise<boolean> {
  const digest = digestCopy(text);
  for (const { blob, older } of copies.filter((copy) => copy.path === path)) {
    if (older.includes(digest)) return true;
    if ((await repo.objects.has(blob)) && digestCopy(await repo.objects.readText(blob)) === digest) return true;
  }
  return false;
}

/** Merges the user's copies into the parent's plan files. `untaken` holds the copies that the parent has yet to take. */
export async function mergeUserCopies(store: LocatedPlan, copies: CopiesToMerge) {
  const { repo, location } = store;
  const { tip, record, lastTaken, users, preferMine } = copies;
  const othersCopies = record?.otherClones.flatMap((other) => other.copies) ?? [];
  const files = new Map(await readPlanFilesAt(repo, tip, location.path));
  const untaken = new Map<string, string>();
  const warnings: string[] = [];

  for (const [path, mine] of users.files) {
    const taken = lastTaken.get(path);
    const theirs = files.get(path) ?? (await repo.objects.readFile(tip, path));
    const isTaken = taken !== undefined && isSameText(taken, mine);
    if (!isTaken) untaken.set(path, mine);

    if (theirs !== undefined && isSameText(theirs, mine)) files.set(path, theirs);
    else if (theirs === undefined || preferMine) {
      files.set(path, mine);
      untaken.set(path, mine);
    } else if (!isTaken) {
      requireNewCopy(location, copies, path, mine);
      // A pull may have brought an edit that a teammate's clone has already put on the parent.
      if (await wasTaken(repo, othersCopies, path, mine)) continue;
      const aligned = alignQuestions({ base: taken ?? (await readSharedCopy(store, tip, path)), mine, theirs });
      for (const [from, to] of aligned.ids) warnings.push(`${from} in your ${path} is ${to} on ${location.parent}.`);
      files.set(path, mergeOrRefuse(location, path, aligned));
    }
  }
  return { files, untaken, warnings };
}

function requireNewCopy(location: PlanLocation, { record, users }: CopiesToMerge, path: string, text: string): void {
  // No checkout brings back an old version of a file that is outside the repository.
  if (isKeptPlan(path)) return;
  const older = record?.copies.find((copy) => copy.path === path)?.older ?? [];
  if (!older.includes(digestCopy(text)) && !users.rewound.includes(path)) return;
  const cause = `Your ${path} is the same as an older copy: is that a revert, or a stale clone?`;
  throw explainAmbiguousCopy(location, path, cause);
}

function mergeOrRefuse(location: PlanLocation, path: string, versions: MergeInputs): string {
  const merged = mergeCopies(versions);
  if (merged.kind === "merged") return merged.text;
  const cause =
    `${path}:${merged.line}: your copy and the one on ${location.parent} both changed here. ` +
    "If each added an entry under one id, give yours a free id to keep both.";
  throw explainAmbiguousCopy(location, path, cause);
}

export async function readPlanFilesAt(repo: Repo, commit: Oid, path: string): Promise<PlanFiles> {
  const text = await repo.objects.readFile(commit, path);
  if (text === undefined) return new Map();
  return new Map([[path, text], ...(await readFilesMatching(repo, commit, ...listSiblingGlobs(path, text)))]);
}

/** With no copy taken yet, both sides started from what their branches last had in common. */
async function readSharedCopy({ repo, location }: LocatedPlan, tip: Oid, path: string): Promise<string> {
  const shared = await findMergeBase(repo, tip, location.head.commit ?? location.origin);
  return (shared && (await repo.objects.readFile(shared, path))) ?? "";
}

export function explainAmbiguousCopy(
  { parent, path: plan, file }: PlanLocation,
  path: string,
  cause: string,
): LandfallError {
  const restore = isKeptPlan(path)
    ? `make yours agree with \`git show ${quoteForShell(`${parent}:${path}`)}\``
    : `git restore --source=${quoteForShell(parent)} -- ${quoteForShell(`:/${path}`)}`;
  return new LandfallError(
    "person",
    cause,
    `To keep the parent's: ${restore}\n` + `To keep yours: landfall run ${quoteForShell(file ?? plan)} --use-my-copy`,
  );
}
