import { getPlanFolder, getPlanRecordPath, isBranchOf } from "../../core/records/index.ts";
import { isAncestor, LOCAL_REFS, type Oid, type Ref, type Repo, toBranchName } from "../../platform/git/index.ts";
import { peekIdentity } from "./identities.ts";
import type { KnownPlan } from "./known-plans.ts";
import { countDeliveries, isDeliveredTo } from "./receipts.ts";
import { RecordReader } from "./record-reader.ts";

export const isPlanMerged = async (repo: Repo, plan: KnownPlan): Promise<boolean> =>
  (await findMergedInto(repo, plan)) !== undefined;

/** Returns the plan's base, local or fetched, if the base has all of the parent's work. No other branch counts. */
export async function findMergedInto(repo: Repo, plan: KnownPlan): Promise<Ref | undefined> {
  for (const base of plan.base.refs) {
    if (!isBranchOf(plan, toBranchName(base.name)) && (await hasWork(repo, base.tip, plan))) return base;
  }
  return undefined;
}

/** The work may have come by a merge or a squash, of the deliverable or of the parent. Either may be gone since. */
async function hasWork(repo: Repo, commit: Oid, { name, parent, ref, holder }: KnownPlan): Promise<boolean> {
  if (!(await peekIdentity(repo, commit, name))) return false;
  const isDelivered = () => isDeliveredTo(repo, commit, (ref ?? holder).tip, parent);
  const records = new RecordReader(repo, name);
  const hasFullRecords = async (at: Oid) => (await repo.objects.findEntry(at, getPlanRecordPath(name))) !== undefined;
  if (!ref && !(await hasFullRecords(holder.tip))) {
    const count = (at: Oid) => countDeliveries(repo, at, parent);
    const isAsFar = (await hasFullRecords(commit)) || (await count(commit)) >= (await count(holder.tip));
    // The records come first, since comparing them starts no git process.
    return (isAsFar && (await records.hasLandedAll(commit, holder.tip))) || isDelivered();
  }
  if ((await isDelivered()) || (ref && (await isAncestor(repo, ref.tip, commit)))) return true;
  if (!(await hasFullRecords(commit))) return false;
  if (!ref?.name.startsWith(LOCAL_REFS)) {
    // A ledger only grows, so the base's ledger shows whether a deleted or fetched parent was squashed into the base.
    const [merged, own] = await Promise.all([records.readLedger(commit), records.readLedger(holder.tip)]);
    const hasAll = own.every((line) => merged.includes(line));
    if (!ref || (hasAll && merged.length > own.length)) return hasAll;
  }
  return isSquashOf(repo, name, commit, ref.tip);
}

/** A squash keeps only the files. Equal records prove a merge only if the tip is the commit that wrote the records. */
async function isSquashOf({ objects }: Repo, name: string, commit: Oid, tip: Oid): Promise<boolean> {
  const findRecordsTree = async (at: Oid | undefined) => at && (await objects.findEntry(at, getPlanFolder(name)))?.id;
  const [previous] = (await objects.readCommit(tip)).parents;
  const records = await findRecordsTree(tip);
  return records === (await findRecordsTree(commit)) && records !== (await findRecordsTree(previous));
}
