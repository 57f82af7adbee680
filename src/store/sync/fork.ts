import type { MergeInputs } from "../../core/plan/index.ts";
import { getPlanRecordPath, listAllCopies } from "../../core/records/index.ts";
import { createEmptyCommit, type Oid, type Repo } from "../../platform/git/index.ts";
import { readLastTaken, wasTaken } from "../read/copies.ts";
import type { LocatedPlan } from "../read/locate.ts";
import { RecordReader } from "../read/record-reader.ts";

/** `ours` is the parent's tip, `theirs` is the commit that a sync takes in, and `base` is where the two diverged. */
export interface Fork {
  base: Oid;
  ours: Oid;
  theirs: Oid;
}

export async function findFork({ repo, location }: LocatedPlan, ours: Oid, theirs: Oid): Promise<Fork> {
  const shared = (await repo.tryGit(["merge-base", "--all", ours, theirs])).stdout.split("\n").filter(Boolean);
  // If both clones have synced with the plan's base, a commit of the base is shared too, but holds no record.
  for (const base of shared) {
    if (await repo.objects.findEntry(base, getPlanRecordPath(location.name))) return { base, ours, theirs };
  }
  return { base: shared[0] ?? (await createEmptyCommit(repo)), ours, theirs };
}

/** Reads a file at the fork's base, on our side and on theirs. */
export async function readAtFork({ objects }: Repo, fork: Fork, path: string): Promise<Partial<MergeInputs>> {
  const [base, mine, theirs] = await Promise.all(
    [fork.base, fork.ours, fork.theirs].map((commit) => objects.readFile(commit, path)),
  );
  return { base, mine, theirs };
}

/** Reads the three versions from which a plan's file is merged. Returns undefined if either side lacks the file. */
export async function readFileVersions(
  repo: Repo,
  fork: Fork,
  name: string,
  path: string,
): Promise<MergeInputs | undefined> {
  const { base, mine, theirs } = await readAtFork(repo, fork, path);
  if (mine === undefined || theirs === undefined) return undefined;
  const isParent = (await repo.objects.findEntry(fork.theirs, getPlanRecordPath(name))) !== undefined;
  const record = isParent ? undefined : await new RecordReader(repo, name).readPlanRecord(fork.ours);
  if (!record) return { base: base ?? "", mine, theirs };

  // A user's branch brings the user's copy, which the parent may have taken before the copy was committed.
  if (await wasTaken(repo, listAllCopies(record), path, theirs)) return { base: theirs, mine, theirs };
  return { base: base ?? (await readLastTaken(repo, record)).files.get(path) ?? "", mine, theirs };
}
