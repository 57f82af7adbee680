import {
  appendToLedger,
  formatLedgerEntries,
  getLedgerPath,
  type PlanRecord,
  type TaskRecord,
} from "../../core/records/index.ts";
import { findTaskRecord } from "../../core/rules/index.ts";
import { addRecordedTicketKeys } from "../../features/tickets/index.ts";
import { nameTaskState } from "../../lib/index.ts";
import {
  findPlanStore,
  listFittingPlans,
  type PlanChoice,
  type PlanStore,
  type RepoLook,
  type System,
  searchPlans,
  withProject,
} from "../../store/index.ts";
import { keepPlanError, sortByName } from "../common/every-plan.ts";
import { describeEvidence, type TaskEvidence } from "../common/evidence.ts";
import { withPlanStore } from "../common/find-plan.ts";
import { findRecordId } from "../common/find-task.ts";
import { type LogFile, listLogFiles } from "../common/log-files.ts";
import { findLiveRun } from "../common/other-runs.ts";
import { readPlanActivity } from "../common/plan-activity.ts";
import { buildPlanStatus } from "../common/plan-status.ts";

export interface TaskLog {
  /** The heading names the task, and says where it stands. */
  heading: string;
  /** A task has no record until it starts. */
  record: TaskRecord | PlanRecord | undefined;
  evidence?: TaskEvidence;
  files: LogFile[];
}

/** Reads a plan's ledger. Where no plan is named and several fit, it reads the ledger of each. */
export function readFullLedger(system: System, choice: PlanChoice): Promise<string> {
  return withProject(system, async (project) => {
    const search = await searchPlans(project.repo);
    const open = (wanted: PlanChoice) => findPlanStore(project, wanted, search);
    const fitting = choice.plan === undefined ? await listFittingPlans(search) : [];
    if (fitting.length < 2) return readLedgerOf(await open(choice), search.look);

    const ledgers = sortByName(fitting).map(async ({ path }) => {
      const read = await keepPlanError(async () => readLedgerOf(await open({ plan: undefined, path }), search.look));
      return "value" in read ? read.value : appendToLedger(undefined, path, [`Cannot be read: ${read.error.message}`]);
    });
    return (await Promise.all(ledgers)).join("\n");
  });
}

/** Adds the lines of the tasks that are still in progress. */
async function readLedgerOf({ repo, location, readSnapshot }: PlanStore, look: RepoLook): Promise<string> {
  const { branches, tip } = await readSnapshot({ look });
  const pending = [...branches.values()].flatMap(({ record }) => formatLedgerEntries(record.task, record.ledger));
  const landed = await repo.objects.readFile(tip, getLedgerPath(location.name));
  return appendToLedger(landed, location.path, pending.length > 0 ? ["", "Not landed yet:", ...pending] : []);
}

export function readTaskLog(system: System, choice: PlanChoice, typed: string): Promise<TaskLog> {
  return withPlanStore(system, choice, async (store) => {
    const snapshot = await addRecordedTicketKeys(store, await store.readSnapshot());
    const id = findRecordId(snapshot, typed);
    const files = (await listLogFiles(store.location.home, id)).filter(({ bytes }) => bytes > 0);
    if (id === undefined) {
      return { heading: `${snapshot.plan.title}: the plan's own record`, record: snapshot.record, files };
    }
    const record = findTaskRecord(snapshot, id);
    const activity = await readPlanActivity(store, await findLiveRun(store));
    const { tasks, otherWork } = buildPlanStatus(snapshot, store, system.cwd, activity);
    const status = tasks.find((task) => task.id === id);
    const state = status ? nameTaskState(status.state, activity.pid) : otherWork.find((work) => work.id === id)?.state;
    const reason = status && status.reason !== record?.held ? ` (${status.reason})` : "";
    const heading = `${id} ${status?.title ?? record?.title}: ${state ?? "landed"}${reason}`;
    return { heading, record, evidence: describeEvidence(snapshot, id), files };
  });
}
