import { getApiFolder } from "../../core/openapi/index.ts";
import { isKeptPlan, type Plan, splitKeptPath } from "../../core/plan/index.ts";
import {
  anyRecordSchema,
  type Delivery,
  getPlanFolder,
  getTaskFile,
  LEDGER_FILE,
  mergeReceipts,
  PLAN_FILE,
  type PlanRecord,
  peekRecord,
  RECEIPT_FILE,
  type Receipt,
  type RecordFields,
  shortenPlanRecord,
  shortenTaskRecord,
  TICKETS_FILE,
} from "../../core/records/index.ts";
import { listCarriedFiles } from "../../core/rules/index.ts";
import { unique } from "../../lib/index.ts";
import { filterIgnored, type Oid } from "../../platform/git/index.ts";
import { OldBindings, readPlanAt } from "../read/bindings.ts";
import type { LocatedPlan } from "../read/locate.ts";
import { listPlanNames } from "../read/receipts.ts";
import { RecordReader } from "../read/record-reader.ts";

/** A plan whose work is on the parent, and not yet in the base. */
export interface DeliveredPlan extends LocatedPlan {
  records: RecordReader;
  record: PlanRecord;
  /** Undefined if someone has deleted the plan's file from the parent. */
  plan: Plan | undefined;
  tickets: ReadonlyMap<string, string>;
  /** The plan's documents, its feature, its contract and its example requests. They are in no task's commit. */
  documents: string[];
  /** The documents that stay on the parent, because git ignores them or the repository does not have them. */
  withheld: string[];
  /** The plan's receipt, as far as the parent and the deliverable have one. */
  receipt: Receipt | undefined;
}

export const isPrivate = ({ withheld, record }: DeliveredPlan): boolean =>
  isKeptPlan(record.plan) || withheld.includes(record.plan);

/** `shared` is the newest commit of the base that the parent has, and `heads` are the deliverable's tips. */
export async function readDeliveredPlans(
  store: LocatedPlan,
  tip: Oid,
  shared: Oid | undefined,
  heads: Oid[],
): Promise<DeliveredPlan[]> {
  const { repo } = store;
  const found = (await listPlanNames(repo, tip, PLAN_FILE, RECEIPT_FILE)).map(async (name) => {
    const folder = getPlanFolder(name);
    const isInBase = shared && (await findId(store, shared, folder)) === (await findId(store, tip, folder));
    return isInBase && name !== store.location.name
      ? []
      : readDeliveredPlan(store, name, [tip, ...heads, ...(shared ? [shared] : [])]);
  });
  const plans = (await Promise.all(found)).flat();

  // Another clone may lack the rule that ignores a document, so what was withheld once stays so.
  const inCheckout = plans.flatMap(({ documents }) => documents).filter((path) => !isKeptPlan(path));
  const earlier = plans.flatMap(({ receipt }) => receipt?.withheld ?? []);
  const withheld: string[] = [];
  for (const path of unique([...earlier, ...(await filterIgnored(repo, repo.root, inCheckout))])) {
    if (!shared || !(await findId(store, shared, path))) withheld.push(path);
  }
  return plans.map((plan) => {
    const kept = isKeptPlan(plan.record.plan) ? [splitKeptPath(plan.record.plan).folder] : [];
    const documents = plan.documents.filter((path) => !isKeptPlan(path) && !withheld.includes(path));
    return {
      ...plan,
      documents: [...documents, getApiFolder(plan.location.name)],
      withheld: [...kept, ...plan.documents.filter((path) => withheld.includes(path))],
    };
  });
}

const findId = async ({ repo }: LocatedPlan, commit: Oid, path: string) =>
  (await repo.objects.findEntry(commit, path))?.id;

async function readDeliveredPlan(store: LocatedPlan, name: string, commits: [Oid, ...Oid[]]): Promise<DeliveredPlan[]> {
  const { repo } = store;
  const [tip] = commits;
  const records = new RecordReader(repo, name);
  const record = await records.readPlanRecord(tip);
  if (!record) return [];
  const location = { ...store.location, name, path: record.plan };
  const { plan, files } = (await readPlanAt({ repo, location }, tip, record)) ?? {};
  const own = [...(files?.keys() ?? [])].filter((path) => !plan?.deliverables.includes(path));
  const receipts = (await Promise.all(commits.map((commit) => records.readReceipt(commit)))).filter((each) => !!each);
  const receipt = receipts.length > 0 ? receipts.reduce(mergeReceipts) : undefined;
  const documents = [...own, ...(plan ? listCarriedFiles({ plan }) : [])];
  const tickets = await records.readTicketKeys(tip);
  return [{ repo, location, records, record, plan, tickets, documents, withheld: [], receipt }];
}

/** Builds a plan's receipt from its records on the parent. */
export async function buildReceipt(plan: DeliveredPlan, tip: Oid, added: Delivery[]): Promise<Receipt> {
  const { repo, location, records, record, withheld, receipt } = plan;
  const lines = new Map<string, RecordFields>([[PLAN_FILE, shortenPlanRecord(record, isPrivate(plan))]]);

  const files = await repo.objects.listNames(tip, getPlanFolder(location.name));
  const others = unique([...files, ...(receipt?.records.keys() ?? [])]).filter(
    (file) => /^[^/]+\.md$/.test(file) && file !== PLAN_FILE && file !== LEDGER_FILE,
  );
  // Any other record may quote the plan or its sources.
  for (const file of others.filter((file) => !isPrivate(plan) || file === TICKETS_FILE).sort()) {
    const fields = peekRecord(anyRecordSchema.partial(), (await records.readText(tip, file)) ?? "");
    if (fields) lines.set(file, fields);
  }

  const landed = await new OldBindings(plan).fillLanded(tip, await records.readLanded(tip));
  for (const task of [...landed.values()].sort((a, b) => a.task.localeCompare(b.task, "en", { numeric: true }))) {
    lines.set(getTaskFile(task.task), shortenTaskRecord(task, isPrivate(plan)));
  }
  return {
    withheld: withheld.filter((path) => !isKeptPlan(path)),
    deliveries: [...(receipt?.deliveries ?? []), ...added],
    records: lines,
  };
}
