import * as z from "zod";
import {
  getPlanFolder,
  otherPlanSchema,
  PLAN_FILE,
  peekReceipt,
  peekRecord,
  RECEIPT_FILE,
  RECORDS_FOLDER,
} from "../../core/records/index.ts";
import { decodeTreeName, MODE, type Oid, type Repo, RepoCache, type TreeEntry } from "../../platform/git/index.ts";

// Another plan's damaged or newer record must not stop a command, so no record is refused here.

const identitySchema = z.object({
  plan: z.string(),
  parent: z.string(),
  base: z.string().optional(),
  folder: z.string().optional(),
  budget: z.number().optional().catch(undefined),
  budgetWith: z.array(otherPlanSchema).optional().catch(undefined),
});

/** What a plan's record or receipt says about which plan it is, and about the plans that share its budget. */
type RecordedIdentity = z.infer<typeof identitySchema>;

/** A repository may have thousands of branches, and most of them hold the same merged records. */
const byRecordsFolder = new RepoCache<(RecordedIdentity & { name: string; tree: Oid })[]>(1000);
const byPlanFolder = new RepoCache<RecordedIdentity | undefined>(5000);

/** Lists the plans that have a record or a receipt in a commit, each with the tree of its folder of records. */
export async function listIdentities(repo: Repo, commit: Oid) {
  const records = await repo.objects.findEntry(commit, RECORDS_FOLDER);
  if (records?.mode !== MODE.folder) return [];
  return byRecordsFolder.get(repo, [records.id], async () => {
    const found = [...(await repo.objects.readTree(records.id))].map(async ([name, entry]) => {
      const identity = await peekFolder(repo, entry);
      return identity ? [{ ...identity, name: decodeTreeName(name), tree: entry.id }] : [];
    });
    return (await Promise.all(found)).flat();
  });
}

export async function peekIdentity(repo: Repo, commit: Oid, name: string): Promise<RecordedIdentity | undefined> {
  return peekFolder(repo, await repo.objects.findEntry(commit, getPlanFolder(name)));
}

function peekFolder(repo: Repo, folder: TreeEntry | undefined) {
  if (folder?.mode !== MODE.folder) return undefined;
  return byPlanFolder.get(repo, [folder.id], async () => {
    const files = await repo.objects.readTree(folder.id);
    const file = files.get(PLAN_FILE) ?? files.get(RECEIPT_FILE);
    if (!file) return undefined;
    const text = await repo.objects.readText(file.id);
    return peekRecord(identitySchema, peekReceipt(text, PLAN_FILE) ?? text);
  });
}
