import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  type CloneCopies,
  getPlanRecordPath,
  listCloneCopies,
  type PlanRecord,
  type RecordedCopy,
} from "../../core/records/index.ts";
import { tryOrUndefined } from "../../lib/index.ts";
import {
  findMergeBase,
  LOCAL_REFS,
  type Oid,
  REMOTE_REFS,
  type Repo,
  resolveCommit,
  toLiteralPathspec,
} from "../../platform/git/index.ts";
import { wasTaken } from "./copies.ts";
import type { LocatedPlan } from "./locate.ts";

// Each clone has its own copy of the plan. A merge based on another clone's copy would undo that clone's edits.

/** A record in format 1 does not say which clone its copies are from. */
const UNNAMED = "unnamed";

const locateIdFile = ({ commonDir }: Repo) => join(commonDir, "landfall", "clone");

/** Undefined in a clone where no command has written yet. */
export const readCloneId = (repo: Repo): string | undefined =>
  tryOrUndefined(() => readFileSync(locateIdFile(repo), "utf8").trim()) || undefined;

export function ensureCloneId(repo: Repo): void {
  if (readCloneId(repo)) return;
  mkdirSync(dirname(locateIdFile(repo)), { recursive: true });
  writeFileSync(locateIdFile(repo), randomUUID().slice(0, 8));
}

/** Returns the record with this clone's copies in `copies`, and every other clone's in `otherClones`. */
export async function selectOwnCopies(store: LocatedPlan, record: PlanRecord, tip: Oid): Promise<PlanRecord> {
  const { clone } = store.location;
  if (clone !== undefined && record.clone === clone) return record;
  const { copies, source, otherClones } = record;
  const clones =
    record.clone === undefined ? [{ clone: UNNAMED, copies, source }, ...otherClones] : listCloneCopies(record);
  const unnamed = clones.find((entry) => entry.clone === UNNAMED);
  const own =
    clones.find((entry) => entry.clone === clone) ??
    (unnamed && (await wereTakenHere(store, unnamed.copies, tip)) ? unnamed : undefined) ??
    (await findFirstCopies(store, record, clones, tip));
  if (record.clone === undefined && own === unnamed) return record;
  const others = clones.filter((entry) => entry !== own);
  return { ...record, clone, copies: own.copies, source: own.source, otherClones: others };
}

/** The copies are another clone's if the commit that took them is on a remote and is missing from the local reflog. */
async function wereTakenHere({ repo, location }: LocatedPlan, copies: RecordedCopy[], tip: Oid): Promise<boolean> {
  const { name, parent } = location;
  const blobs = copies.map(({ blob }) => blob).join("|");
  const log = ["log", "--no-show-signature", "--no-patch", "--no-follow"];
  const search = ["-1", "--format=%H", "--pickaxe-regex", `-S${blobs}`];
  const commit = blobs && (await repo.git([...log, ...search, tip, "--", toLiteralPathspec(getPlanRecordPath(name))]));
  if (!commit || !(await repo.git(["for-each-ref", "--contains", commit, `${REMOTE_REFS}*/${parent}`]))) return true;
  const reflog = await repo.tryGit([...log, "--walk-reflogs", "--format=%H %gs", LOCAL_REFS + parent, "--"]);
  return new RegExp(`^${commit} landfall: (?:Start|Update) `, "m").test(reflog.stdout);
}

/** A clone that is new to the plan starts from the versions on its own branch that the parent already has. */
async function findFirstCopies({ repo, location }: LocatedPlan, record: PlanRecord, clones: CloneCopies[], tip: Oid) {
  const branch = record.source?.branch;
  const commit = (branch && (await resolveCommit(repo, LOCAL_REFS + branch))) ?? location.head.commit;
  const shared = commit && (await findMergeBase(repo, tip, commit));
  const allCopies = clones.flatMap(({ copies }) => copies);
  const copies = record.copies.map(async ({ path, blob }): Promise<RecordedCopy> => {
    const text = commit && (await repo.objects.readFile(commit, path));
    const from = text !== undefined && (await wasTaken(repo, allCopies, path, text)) ? commit : shared;
    return { path, blob: (from && (await repo.objects.findEntry(from, path))?.id) ?? blob, older: [] };
  });
  return { copies: await Promise.all(copies), source: { branch, commit } };
}
