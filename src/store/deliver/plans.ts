import { getApiFolder } from "../../core/openapi/index.ts";
import { isKeptPlan, type Plan, splitKeptPath } from "../../core/plan/index.ts";
import {
  anyRecordSchema,
  type Delivery,
  getPlanFolder,
  getTaskFile,
  LEDGER_FILE,
  listAllCopies,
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

/** Any of a plan's documents may be the one that words its criteria. */
export const isPrivate = ({ withheld }: DeliveredPlan): boolean => withheld.length > 0;

/** Lists the paths that never come from the parent. */
export const listPrivatePaths = (plans: DeliveredPlan[]): string[] =>
  plans.flatMap(({ location, withheld }) => [getPlanFolder(location.name), ...withheld]);

/** Lists the paths that are no part of the code. */
export const listPlanPaths = (plans: DeliveredPlan[]): string[] => [
  ...plans.flatMap(({ documents }) => documents),
  ...listPrivatePaths(plans),
];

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

  // A checkout may lack the rule that ignores a document, so what was ignored once stays so until the base has it.
  const earlier = plans.flatMap(({ receipt, record }) => [
    ...(receipt?.withheld ?? []),
    ...listAllCopies(record).flatMap(({ path, ignored }) => (ignored ? path : [])),
  ]);
  const withheld: string[] = [];
  for (const path of unique([
    ...earlier,
    ...(await filterIgnored(repo, repo.root, plans.flatMap(listCheckoutPaths))),
  ])) {
    if (!shared || !(await findId(store, shared, path))) withheld.push(path);
  }
  return plans.map((plan) => {
    const kept = isKeptPlan(plan.record.plan) ? [splitKeptPath(plan.record.plan).folder] : [];
    const documents = plan.documents.filter((path) => !isKeptPlan(path) && !withheld.includes(path));
    return {
      ...plan,
      documents: [...documents, getApiFolder(plan.location.name)],
      withheld: [...kept, ...listCheckoutPaths(plan).filter((path) => withheld.includes(path))],
    };
  });
}

/** A document that the plan no longer names stays on the parent, so the records are read too. */
const listCheckoutPaths = ({ documents, record, receipt }: DeliveredPlan) =>
  unique([...documents, ...listAllCopies(record).map(({ path }) => path), ...(receipt?.withheld ?? [])]).filter(
    (path) => !isKeptPlan(path),
  );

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
