import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type * as z from "zod";
import {
  getApiFolder,
  getContractPath,
  HTTP_FILE_MARKER,
  mergeContracts,
  mergeHttpFiles,
} from "../../core/openapi/index.ts";
import {
  FEATURES_FOLDER,
  fingerprintText,
  type MergeInputs,
  mergeParents,
  type Plan,
  type PlanFiles,
  rankFeatureStatus,
  readFeature,
  readPlan,
  scanMarkdown,
  setField,
} from "../../core/plan/index.ts";
import {
  anyRecordSchema,
  formatReceipt,
  formatRecord,
  getLedgerPath,
  getPlanFolder,
  getPlanRecordPath,
  getReceiptPath,
  getTasksFolder,
  type MergeSides,
  mergeAppended,
  mergePlanRecords,
  mergeReceipts,
  mergeRecords,
  mergeTaskRecords,
  parseReceipt,
  parseRecord,
  planRecordSchema,
  RECORDS_FOLDER,
  taskRecordSchema,
} from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { LandfallError, quoteForShell, shortenOid, toOneLine } from "../../lib/index.ts";
import {
  createEmptyCommit,
  diffTrees,
  isUnder,
  type Oid,
  type Repo,
  type TreeEdits,
  type TreeEntry,
} from "../../platform/git/index.ts";
import { readLastTaken, readPlanFilesAt, wasTaken } from "../read/copies.ts";
import { type KnownPlan, listPlansInCommit } from "../read/known-plans.ts";
import type { LocatedPlan } from "../read/locate.ts";
import { RecordReader } from "../read/record-reader.ts";

/** `ours` is the parent's tip, `theirs` is the commit that a sync takes in, and `base` is where the two diverged. */
export interface Fork {
  base: Oid;
  ours: Oid;
  theirs: Oid;
}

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
    else edits.set(path, mergeText(fork, path, alignFeatureStatus({ base: base ?? "", mine, theirs })));
  }
  const paths = contested.map(({ path }) => path);
  for (const plan of await listPlansOnParent(store, tip)) {
    for (const [path, text] of await mergePlan(repo, fork, plan, paths)) edits.set(path, text);
    for (const [path, text] of await mergeApiFiles(repo, fork, plan, paths)) edits.set(path, text);
  }
  return edits;
}

function mergeRecordFile(path: string, texts: MergeSides<string>): string {
  const name = path.split("/")[1] ?? "";
  const read = <T>(schema: z.ZodType<T>): MergeSides<T> => ({
    base: texts.base === undefined ? undefined : parseRecord(schema, path, texts.base),
    ours: parseRecord(schema, path, texts.ours),
    theirs: parseRecord(schema, path, texts.theirs),
  });
  if (path === getLedgerPath(name)) return mergeAppended(texts.ours, texts.theirs);
  if (path === getReceiptPath(name)) {
    return formatReceipt(mergeReceipts(parseReceipt(path, texts.ours), parseReceipt(path, texts.theirs)));
  }
  if (path === getPlanRecordPath(name)) return formatRecord(mergePlanRecords(read(planRecordSchema)));
  if (dirname(path) === getTasksFolder(name)) return formatRecord(mergeTaskRecords(read(taskRecordSchema)));
  // Other subfolders hold the users' copies. Either side will do, since copies are read by blob id.
  return dirname(path) === getPlanFolder(name) ? formatRecord(mergeRecords(read(anyRecordSchema))) : texts.ours;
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

/** Gives all three versions the status that is furthest along, since a feature never moves back. */
function alignFeatureStatus({ base, mine, theirs }: MergeInputs): MergeInputs {
  const [myStatus, theirStatus] = [readFeature("", mine).status, readFeature("", theirs).status];
  const status = rankFeatureStatus(theirStatus) > rankFeatureStatus(myStatus) ? theirStatus : myStatus;
  const align = (text: string) => text && setField(text, "status", status);
  return { base: align(base), mine: align(mine), theirs: align(theirs) };
}

async function mergePlan(repo: Repo, fork: Fork, { name, path }: KnownPlan, contested: string[]): Promise<PlanFiles> {
  const ours = await readPlanFilesAt(repo, fork.ours, path);
  const theirs = await readPlanFilesAt(repo, fork.theirs, path);
  const record = await new RecordReader(repo, name).readPlanRecord(fork.ours);
  const { deliverables } = readPlan(path, ours, record);
  const all = new Map([...theirs, ...ours]);
  const merged = new Map<string, string>();
  for (const [file, text] of all) {
    if (deliverables.includes(file)) continue;
    const versions = await readFileVersions(repo, fork, name, file);
    if (versions) {
      const joined = mergeText(fork, file, versions);
      all.set(file, file === path && outrunsApproval(path, versions) ? setField(joined, "status", "draft") : joined);
    }
    if (contested.includes(file)) merged.set(file, all.get(file) ?? text);
  }

  const findError = (files: PlanFiles) =>
    readPlan(path, files, record).problems.find(({ severity }) => severity === "error");
  const error = merged.size > 0 && !findError(ours) && !findError(theirs) ? findError(all) : undefined;
  if (!error) return merged;
  throw explainConflict(fork, path, `The two sides' changes to ${path} do not fit together. ${error.message}`);
}

/** Whether one side approved the draft while the other side changed the requirements, which nobody has approved. */
function outrunsApproval(path: string, copies: MergeInputs): boolean {
  const read = (text: string) => readPlan(path, new Map([[path, text]]));
  const [base, mine, theirs] = [read(copies.base), read(copies.mine), read(copies.theirs)];
  if (base.format !== "landfall" || !base.draft || mine.draft === theirs.draft) return false;
  const drafted = summariseRequirements(mine.draft ? mine : theirs);
  return [base, mine.draft ? theirs : mine].every((other) => !isDeepStrictEqual(drafted, summariseRequirements(other)));
}

function summariseRequirements({ binding, criteria, tasks }: Plan) {
  return {
    binding,
    criteria: criteria.map(({ id, text, manual, preserves }) => [id, fingerprintText(text), manual, preserves]),
    tasks: tasks.map(({ id, text }) => [id, fingerprintText(text)]),
  };
}

function mergeText(fork: Fork, path: string, versions: MergeInputs): string {
  const merged = mergeParents(versions);
  if (merged.kind === "merged") return merged.text;
  const words = toOneLine(scanMarkdown(versions.mine).lines[merged.line - 1]?.text ?? "");
  throw explainConflict(fork, path, `${path}:${merged.line}: both sides changed this. Yours is: ${words}`);
}

function explainConflict({ base, theirs }: Fork, path: string, cause: string): LandfallError {
  return new LandfallError(
    "person",
    `${cause}\nNothing was merged.`,
    `See their side: git diff ${shortenOid(base)} ${shortenOid(theirs)} -- ${quoteForShell(`:/${path}`)}\n` +
      "Where each side added a criterion or task under one id, give yours a free id. Otherwise make yours say what " +
      "theirs says, and change it again after the sync.\n" +
      "Use your own copy, `landfall answer`, or a commit in `landfall open`. Then sync again.",
  );
}

export async function findFork({ repo, location }: LocatedPlan, ours: Oid, theirs: Oid): Promise<Fork> {
  const shared = (await repo.tryGit(["merge-base", "--all", ours, theirs])).stdout.split("\n").filter(Boolean);
  // If both clones have synced with the plan's base, a commit of the base is shared too, but holds no record.
  for (const base of shared) {
    if (await repo.objects.findEntry(base, getPlanRecordPath(location.name))) return { base, ours, theirs };
  }
  return { base: shared[0] ?? (await createEmptyCommit(repo)), ours, theirs };
}

export async function listPlansOnParent({ repo, location }: LocatedPlan, tip: Oid): Promise<KnownPlan[]> {
  const plans = await listPlansInCommit(repo, tip);
  return plans.filter(({ parent }) => parent === location.parent);
}

/** Reads a file at the fork's base, on our side and on theirs. */
async function readAtFork({ objects }: Repo, fork: Fork, path: string): Promise<Partial<MergeInputs>> {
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
  const copies = [...record.copies, ...record.otherClones.flatMap((clone) => clone.copies)];
  if (await wasTaken(repo, copies, path, theirs)) return { base: theirs, mine, theirs };
  return { base: base ?? (await readLastTaken(repo, record)).files.get(path) ?? "", mine, theirs };
}
