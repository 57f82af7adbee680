import { getDeliverableBranch, getTaskBranchPrefix, type OtherPlan, type Spend } from "../../core/records/index.ts";
import type { Budget } from "../../core/rules/index.ts";
import {
  LOCAL_REFS,
  listRefs,
  type Oid,
  REMOTE_REFS,
  type Ref,
  RepoCache,
  toBranchName,
} from "../../platform/git/index.ts";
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

/** Reads what the other plans under one budget have spent. */
export class SharedBudget {
  readonly #store: LocatedPlan;

  constructor(store: LocatedPlan) {
    this.#store = store;
  }

  async listTurns(plans: readonly OtherPlan[], listed?: Ref[]): Promise<Spend[]> {
    const branches = plans.flatMap(({ name, parent }) => [
      parent,
      getDeliverableBranch(parent),
      `${getTaskBranchPrefix(name)}*`,
    ]);
    const patterns = branches.flatMap((branch) => [LOCAL_REFS + branch, `${REMOTE_REFS}*/${branch}`]);
    const refs = listed ?? (await listRefs(this.#store.repo, ...patterns));
    return (await Promise.all(plans.map((plan) => this.#listPlanTurns(plan, refs)))).flat();
  }

  /** Turns are only ever added to a record, so its longest copy is its newest. A merged plan's is in the base. */
  async #listPlanTurns({ name, parent }: OtherPlan, refs: Ref[]): Promise<Spend[]> {
    const { repo, location } = this.#store;
    const records = await readers.get(repo, [name], async () => new RecordReader(repo, name));
    const longest = new Map<string | undefined, Spend[]>();
    const note = (task: string | undefined, turns: Spend[] = []) =>
      longest.set(task, turns.length > (longest.get(task)?.length ?? 0) ? turns : (longest.get(task) ?? []));
    const readTree = async (commit: Oid) => {
      note(undefined, (await records.readPlanRecord(commit))?.turns);
      for (const { task, turns } of (await records.readLanded(commit)).values()) note(task, turns);
    };

    await readTree(location.origin);
    const prefix = getTaskBranchPrefix(name);
    for (const ref of refs) {
      const branch = toBranchName(ref.name);
      if (branch === parent || branch === getDeliverableBranch(parent)) await readTree(ref.tip);
      const record =
        branch.startsWith(prefix) && (await records.readTaskRecord(ref.tip, `${branch.slice(prefix.length)}.md`));
      if (record) note(record.task, record.turns);
    }
    return [...longest.values()].flat();
  }
}
