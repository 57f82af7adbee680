import { isKeptPlan, splitKeptPath } from "../../core/plan/index.ts";
import {
  type Delivery,
  getPlanFolder,
  getReceiptPath,
  getTasksFolder,
  isChangeFile,
  orderDeliveries,
  PLAN_FILE,
  RECEIPT_FILE,
  RECORDS_FOLDER,
} from "../../core/records/index.ts";
import { shortHash } from "../../lib/index.ts";
import { digestTreeWithout, isAncestor, type Oid, type Repo } from "../../platform/git/index.ts";
import { listIdentities, peekIdentity } from "./identities.ts";
import { RecordReader } from "./record-reader.ts";

// A receipt says how far the deliverable has got, on that branch and on any branch that has merged it.

/** Lists the names of the plans whose folder in this commit has one of the files. */
export async function listPlanNames(repo: Repo, commit: Oid, ...files: string[]): Promise<string[]> {
  const names = await repo.objects.listNames(commit, RECORDS_FOLDER);
  const folders = await Promise.all(names.map((name) => repo.objects.readFolder(commit, getPlanFolder(name))));
  return names.filter((_, index) => files.some((file) => folders[index]?.has(file)));
}

/** Lists the deliveries from this parent that a commit has, oldest first. */
export async function listDeliveries(repo: Repo, commit: Oid, parent: string): Promise<Delivery[]> {
  const found = (await listIdentities(repo, commit))
    .filter((plan) => plan.parent === parent)
    .map(async ({ name }) => (await new RecordReader(repo, name).readReceipt(commit))?.deliveries ?? []);
  return orderDeliveries((await Promise.all(found)).flat());
}

/** Deliveries are numbered, so the last one says how many there have been. */
export async function countDeliveries(repo: Repo, commit: Oid, parent: string): Promise<number> {
  return (await listDeliveries(repo, commit, parent)).at(-1)?.delivery ?? 0;
}

/** Lists the files and folders of a delivered plan that stayed on the parent, and that the commit does not have. */
export async function listWithheldPaths(repo: Repo, commit: Oid, name: string): Promise<string[]> {
  const records = new RecordReader(repo, name);
  const [receipt, { plan = "" } = {}] = await Promise.all([
    records.readReceipt(commit),
    peekIdentity(repo, commit, name),
  ]);
  const paths = receipt ? [...receipt.withheld, ...(isKeptPlan(plan) ? [splitKeptPath(plan).folder] : [])] : [];
  const entries = await Promise.all(paths.map((path) => repo.objects.findEntry(commit, path)));
  return paths.filter((_, index) => !entries[index]);
}

/** Hashes all that a parent has to deliver. Mere bookkeeping, such as a budget or a turn's spend, is no part of it. */
export async function digestWork(repo: Repo, tip: Oid, parent: string): Promise<string> {
  const names = await listPlanNames(repo, tip, PLAN_FILE, RECEIPT_FILE);
  const plans = names.map(async (name) => {
    if ((await peekIdentity(repo, tip, name))?.parent !== parent) return [];
    const records = new RecordReader(repo, name);
    const { finish, fresh, dropped, table, split } = (await records.readPlanRecord(tip)) ?? {};
    // A change counts by its code alone, so that an answer to a question adds no commit to a pull request.
    const files = [...(await repo.objects.readFolder(tip, getTasksFolder(name)))];
    const tasks = files.filter(([file]) => !isChangeFile(file)).map(([file, { id }]) => [file, id]);
    return [[name, tasks, finish, fresh, dropped, table, split]];
  });
  return shortHash([await digestTreeWithout(repo, tip, names.map(getPlanFolder)), (await Promise.all(plans)).flat()]);
}

export async function digestDeliveredTree(repo: Repo, commit: Oid): Promise<string> {
  return digestTreeWithout(repo, commit, (await listPlanNames(repo, commit, RECEIPT_FILE)).map(getReceiptPath));
}

/** Whether `holder` has received all that the parent had at `tip`. */
export async function isDeliveredTo(repo: Repo, holder: Oid, tip: Oid, parent: string): Promise<boolean> {
  const deliveries = await listDeliveries(repo, holder, parent);
  const last = deliveries.at(-1);
  if (!last) return false;
  if (last.from === tip) return true;
  const work = await digestWork(repo, tip, parent);
  if (work === last.work) return true;
  // This clone's parent may be behind the one that was delivered.
  if (deliveries.some((delivery) => delivery.work === work)) return !(await isAncestor(repo, last.from, tip));
  return isAncestor(repo, tip, last.from);
}

/** Whether the parent at `tip` was cut anew from a base that had merged all that the parent had at `old`. */
export async function isCutAfterMerge(repo: Repo, tip: Oid, old: Oid, parent: string): Promise<boolean> {
  const last = (await listDeliveries(repo, tip, parent)).at(-1);
  return (
    last !== undefined && (await isDeliveredTo(repo, tip, old, parent)) && !(await isAncestor(repo, last.from, tip))
  );
}
