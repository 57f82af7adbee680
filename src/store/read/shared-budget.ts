import { getDeliverableBranch, getTaskBranchPrefix, type OtherPlan, type Spend } from "../../core/records/index.ts";
import type { Budget } from "../../core/rules/index.ts";
import { listLocalAndFetched, type Oid, type Ref, RepoCache, toBranchName } from "../../platform/git/index.ts";
import type { KnownPlan } from "./known-plans.ts";
import type { LocatedPlan } from "./locate.ts";
import { RecordReader } from "./record-reader.ts";

/** A reader remembers the records that it has parsed, and each plan of a queue reads those of all the others. */
const readers = new RepoCache<RecordReader>(200);

/** Finds the budget that another plan says it shares with this one. */
export function findOfferedBudget(known: readonly KnownPlan[], name: string): Budget | undefined {
  const sharer = known.find(({ budgetWith }) => budgetWith?.some((other) => other.name === name));
  if (!sharer?.budgetWith) return undefined;
  const others = sharer.budgetWith.filter((other) => other.name !== name);
  return { budget: sharer.budget, budgetWith: [{ name: sharer.name, parent: sharer.parent }, ...others] };
}

/** Lists the turns of the other plans under one budget. */
export async function listSharersTurns(
  store: LocatedPlan,
  plans: readonly OtherPlan[],
  listed?: Ref[],
): Promise<Spend[]> {
  const branches = plans.flatMap(({ name, parent }) => [
    parent,
    getDeliverableBranch(parent),
    `${getTaskBranchPrefix(name)}*`,
  ]);
  const refs = listed ?? (await listLocalAndFetched(store.repo, branches));
  return (await Promise.all(plans.map((plan) => listTurnsOf(store, plan, refs)))).flat();
}

/** Turns are only ever added to a record, so its longest copy is its newest. A merged plan's is in the base. */
async function listTurnsOf(
  { repo, location }: LocatedPlan,
  { name, parent }: OtherPlan,
  refs: Ref[],
): Promise<Spend[]> {
  const records = await readers.get(repo, [name], async () => new RecordReader(repo, name));
  const longest = new Map<string | undefined, Spend[]>();
  const note = (task: string | undefined, turns: Spend[] = []) => {
    if (turns.length > (longest.get(task)?.length ?? 0)) longest.set(task, turns);
  };
  const readTree = async (commit: Oid) => {
    note(undefined, (await records.readPlanRecord(commit))?.turns);
    for (const { task, turns } of (await records.readLanded(commit)).values()) note(task, turns);
  };

  await readTree(location.origin);
  for (const ref of refs) {
    const branch = toBranchName(ref.name);
    if (branch === parent || branch === getDeliverableBranch(parent)) await readTree(ref.tip);
    const record = branch.startsWith(getTaskBranchPrefix(name)) && (await records.readRecordOfBranch(ref.tip, branch));
    if (record) note(record.task, record.turns);
  }
  return [...longest.values()].flat();
}
