import {
  applyPlannerTable,
  type BegunPlan,
  type Binding,
  type Plan,
  type PlanFiles,
  readBinding,
  readPlan,
  untick,
} from "../../core/plan/index.ts";
import { getPlanFolder, getTaskRecordPath, getTasksFolder, type TaskRecord } from "../../core/records/index.ts";
import { fingerprintTask, readRequirements, type Snapshot, type TaskBranch } from "../../core/rules/index.ts";
import { AsyncCache, shortHash } from "../../lib/index.ts";
import { listCommits, type Oid, type Repo, toLiteralPathspec } from "../../platform/git/index.ts";
import { readPlanFilesAt } from "./copies.ts";
import type { LocatedPlan } from "./locate.ts";
import { RecordReader } from "./record-reader.ts";

/** Every landing ticks the plan, so a long history holds few versions once the ticks are ignored. */
const versions = new AsyncCache<{ plan: Plan; files: PlanFiles }>(16);

const BEGUN_IN_FORMAT_1: BegunPlan = { reader: undefined };

/** Reads the plan as a commit has it. The state of the checkboxes may be another commit's. */
export async function readPlanAt({ repo, location }: LocatedPlan, commit: Oid, begun?: BegunPlan) {
  const files = await readPlanFilesAt(repo, commit, location.path);
  if (files.size === 0) return undefined;
  const record = begun ?? (await new RecordReader(repo, location.name).readPlanRecord(commit));
  const unticked = [...files].map(([path, text]) => [path, untick(text)]);
  const key = shortHash([unticked, record && [record.reader, record.split]]);
  return versions.get(key, async () => ({ plan: readPlan(location.path, files, record), files }));
}

/** Reads the plan's versions, newest first. A squash or a shallow clone may have lost some. */
async function* readPlanVersions(store: LocatedPlan, tip: Oid, files: string[]) {
  const paths = [getPlanFolder(store.location.name), ...files];
  for (const commit of await listCommits(store.repo, tip, paths, "--full-history")) {
    const version = await readPlanAt(store, commit);
    if (version) yield version;
  }
}

/** Finds the binding text that has this fingerprint. */
export async function findBinding(
  store: LocatedPlan,
  tip: Oid,
  files: string[],
  wanted: string,
): Promise<Binding | undefined> {
  for await (const version of readPlanVersions(store, tip, files)) {
    if (version.plan.binding === wanted) return readBinding(version.plan, version.files);
  }
  return undefined;
}

/** Finds the text of a task that has this fingerprint. */
export async function findTaskText(store: LocatedPlan, { tip, files, record }: Snapshot, id: string, wanted: string) {
  for await (const { plan } of readPlanVersions(store, tip, [...files.keys()])) {
    // The planner may have joined other tasks to this one.
    const { tasks } = record?.table ? applyPlannerTable(plan, record.table) : plan;
    const task = tasks.find((candidate) => candidate.id === id);
    if (task && fingerprintTask(task) === wanted) return task.text;
  }
  return undefined;
}

/** Finds in history the binding text and answers that a task was built for, which a format 1 record does not say. */
export class OldBindings {
  readonly #store: LocatedPlan;
  readonly #filled = new WeakMap<TaskRecord, TaskRecord>();

  constructor(store: LocatedPlan) {
    this.#store = store;
  }

  /** A landed task was built for the plan in the commit that wrote its record. */
  async fillLanded(tip: Oid, landed: ReadonlyMap<string, TaskRecord>): Promise<ReadonlyMap<string, TaskRecord>> {
    const { repo, location } = this.#store;
    const old = [...landed.values()].filter(({ requirements }) => requirements.binding === undefined);
    if (old.length === 0) return landed;
    const unread = old.filter((record) => !this.#filled.has(record));
    const writers = unread.length > 0 ? await findLastWriters(repo, tip, getTasksFolder(location.name)) : undefined;
    for (const record of unread) await this.#fill(record, writers?.get(getTaskRecordPath(location.name, record.task)));
    return new Map([...landed].map(([id, record]) => [id, this.#filled.get(record) ?? record]));
  }

  /** A task in progress was briefed on the plan in its base. */
  async fillBranches(branches: ReadonlyMap<string, TaskBranch>): Promise<ReadonlyMap<string, TaskBranch>> {
    for (const { record } of branches.values()) {
      if (record.requirements.binding === undefined && !this.#filled.has(record)) await this.#fill(record, record.base);
    }
    const fill = (branch: TaskBranch) => ({ ...branch, record: this.#filled.get(branch.record) ?? branch.record });
    return new Map([...branches].map(([id, branch]) => [id, fill(branch)]));
  }

  async #fill(record: TaskRecord, commit: Oid | undefined): Promise<void> {
    const isHere = commit !== undefined && (await this.#store.repo.objects.has(commit));
    const plan = isHere ? (await readPlanAt(this.#store, commit, BEGUN_IN_FORMAT_1))?.plan : undefined;
    const task = plan?.tasks.find(({ id }) => id === record.task);
    const hasLanded = plan && task && record.stage === "complete";
    const answers =
      record.requirements.answers ?? (hasLanded ? readRequirements(plan, task, record).answers : undefined);
    this.#filled.set(record, { ...record, requirements: { ...record.requirements, binding: plan?.binding, answers } });
  }
}

/** Maps each file in a folder to the newest commit that changed the file. */
async function findLastWriters(repo: Repo, tip: Oid, folder: string): Promise<Map<string, Oid>> {
  const options = ["-z", "--format=%H", "--name-only", "--root", "--no-renames", "--no-show-signature", "--no-follow"];
  const writers = new Map<string, Oid>();
  let commit = tip;
  for (const field of await repo.gitFields(["log", ...options, tip, "--", toLiteralPathspec(folder)])) {
    const name = field.trim();
    if (!name.startsWith(`${folder}/`)) commit = name;
    else if (!writers.has(name)) writers.set(name, commit);
  }
  return writers;
}
