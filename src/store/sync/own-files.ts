import { dirname } from "node:path";
import {
  getApiFolder,
  getContractPath,
  HTTP_FILE_MARKER,
  mergeContracts,
  mergeHttpFiles,
} from "../../core/openapi/index.ts";
import { FEATURES_FOLDER } from "../../core/plan/index.ts";
import { mergeRecordFile, RECORDS_FOLDER } from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { diffTrees, isUnder, type Oid, type Repo, type TreeEdits, type TreeEntry } from "../../platform/git/index.ts";
import { type KnownPlan, listPlansInCommit } from "../read/known-plans.ts";
import type { LocatedPlan } from "../read/locate.ts";
import { mergeFeature, mergePlan } from "./documents.ts";
import { type Fork, findFork, readAtFork } from "./fork.ts";

/**
 * Merges the plans, records, features and API files that both sides of a sync have changed. Git's line merge is not
 * used even where it is clean, since a line merge can give two entries the same id. A true conflict is refused.
 */
export async function mergeOwnFiles(store: LocatedPlan, { tip }: Snapshot, incoming: Oid): Promise<TreeEdits> {
  const { repo } = store;
  const fork = await findFork(store, tip, incoming);
  const ourChanges = await diffTrees(repo, fork.base, tip);
  const theirChanges = await diffTrees(repo, fork.base, incoming);
  const ours = new Map(ourChanges.map(({ path, after }) => [path, after]));
  const contested = theirChanges.filter(({ path, after }) => ours.has(path) && ours.get(path)?.id !== after?.id);

  const edits = new Map<string, string | TreeEntry | undefined>();
  for (const { path, after } of contested.filter((change) => isUnder(change.path, [RECORDS_FOLDER, FEATURES_FOLDER]))) {
    const { base, mine, theirs } = await readAtFork(repo, fork, path);
    if (mine === undefined || theirs === undefined) edits.set(path, ours.get(path) ?? after);
    else if (isUnder(path, [RECORDS_FOLDER])) edits.set(path, mergeRecordFile(path, { base, ours: mine, theirs }));
    else edits.set(path, mergeFeature(fork, path, { base: base ?? "", mine, theirs }));
  }
  const paths = contested.map(({ path }) => path);
  for (const plan of await listPlansOnParent(store, tip)) {
    for (const [path, text] of await mergePlan(repo, fork, plan, paths)) edits.set(path, text);
    for (const [path, text] of await mergeApiFiles(repo, fork, plan, paths)) edits.set(path, text);
  }
  return edits;
}

/** A file that cannot be merged here, such as one that a person wrote, is left to git. */
async function mergeApiFiles(repo: Repo, fork: Fork, plan: KnownPlan, contested: string[]): Promise<TreeEdits> {
  const merged = new Map<string, string | undefined>();
  for (const path of contested.filter((file) => dirname(file) === getApiFolder(plan.name))) {
    const texts = await readAtFork(repo, fork, path);
    const { base = "", mine = "", theirs = "" } = texts;
    if (path === getContractPath(plan.name)) {
      const contract = mergeContracts({ base, mine, theirs });
      if (contract) merged.set(path, contract);
    } else if (Object.values(texts).every((text) => text?.startsWith(HTTP_FILE_MARKER) ?? true)) {
      merged.set(path, mergeHttpFiles(plan.path, { base, mine, theirs }));
    }
  }
  return merged;
}

export async function listPlansOnParent({ repo, location }: LocatedPlan, tip: Oid): Promise<KnownPlan[]> {
  const plans = await listPlansInCommit(repo, tip);
  return plans.filter(({ parent }) => parent === location.parent);
}
