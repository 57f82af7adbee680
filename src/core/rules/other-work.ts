import { groupBy } from "../../lib/index.ts";
import { type Role, type SpendTotal, sumSpend, type TaskRecord } from "../records/index.ts";
import { listTaskRecords, type Snapshot } from "./snapshot.ts";
import { listAllTasks } from "./task-status.ts";

/** Work that is none of the plan's present tasks. With those, it accounts for all of the plan's spend. */
export interface OtherWork {
  /** The id of its record, or null for the plan's own. */
  id: string | null;
  kind: Role | "wave" | "change" | "sync" | "removed";
  title: string;
  state: "landed" | "skipped" | "unfinished" | null;
  spend: SpendTotal;
}

const PLAN_WORK: Record<Role, string> = {
  planner: "Planning",
  implementer: "Work on the whole branch",
  reviewer: "The whole-branch review",
  judge: "Judging the whole branch, and changes to the plan",
  author: "Writing documents and example requests",
};

const STATES: Partial<Record<TaskRecord["stage"], OtherWork["state"]>> = { complete: "landed", skipped: "skipped" };

export function listOtherWork(snapshot: Snapshot): OtherWork[] {
  const own = [...groupBy(snapshot.record?.turns ?? [], ({ role }) => role)].map(([role, turns]): OtherWork => {
    return { id: null, kind: role, title: PLAN_WORK[role], state: null, spend: sumSpend(turns) };
  });
  const listed = new Set(listAllTasks(snapshot).map(({ id }) => id));
  const rest = listTaskRecords(snapshot).flatMap(({ task, kind, title, stage, turns }): OtherWork[] => {
    const isRemoved = kind === "task" || kind === "ticked";
    if (listed.has(task) || (isRemoved && turns.length === 0)) return [];
    const state = STATES[stage] ?? "unfinished";
    return [{ id: task, kind: isRemoved ? "removed" : kind, title, state, spend: sumSpend(turns) }];
  });
  return [...own, ...rest];
}
