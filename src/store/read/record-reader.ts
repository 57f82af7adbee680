import {
  expandRecord,
  getLedgerPath,
  getPlanFolder,
  getPlanRecordPath,
  getReceiptPath,
  getTaskBranch,
  getTaskBranchPrefix,
  getTasksFolder,
  PLAN_FILE,
  type PlanRecord,
  parseReceipt,
  parseRecord,
  planRecordSchema,
  RECORDS_FOLDER,
  type Receipt,
  TASKS_FOLDER,
  type TaskRecord,
  TICKETS_FILE,
  taskRecordSchema,
  ticketsRecordSchema,
} from "../../core/records/index.ts";
import { AsyncCache } from "../../lib/index.ts";
import { decodeTreeName, type Oid, type Repo } from "../../platform/git/index.ts";

/** Reads one plan's records from any commit: each from its own file, or else from the plan's receipt. */
export class RecordReader {
  readonly #repo: Repo;
  readonly #name: string;
  /** Task records by blob. Every snapshot needs all of them, and a step changes only one. */
  readonly #tasks = new AsyncCache<TaskRecord>(5000);
  readonly #plans = new AsyncCache<PlanRecord>(8);
  readonly #receipts = new AsyncCache<Receipt>(8);
  readonly #deliveredTasks = new WeakMap<Receipt, TaskRecord[]>();

  constructor(repo: Repo, name: string) {
    this.#repo = repo;
    this.#name = name;
  }

  async readPlanRecord(commit: Oid): Promise<PlanRecord | undefined> {
    const id = await this.#findPlanBlob(commit);
    if (id === undefined) return undefined;
    const path = getPlanRecordPath(this.#name);
    return this.#plans.get(id, async () =>
      parseRecord(planRecordSchema, path, (await this.readText(commit, PLAN_FILE)) ?? ""),
    );
  }

  /** `file` is the record's path in the plan's folder. */
  async readText(commit: Oid, file: string): Promise<string | undefined> {
    const text = await this.#repo.objects.readFile(commit, `${getPlanFolder(this.#name)}/${file}`);
    const fields = text === undefined ? (await this.readReceipt(commit))?.records.get(file) : undefined;
    return fields ? expandRecord(fields) : text;
  }

  async readReceipt(commit: Oid): Promise<Receipt | undefined> {
    const path = getReceiptPath(this.#name);
    const { objects } = this.#repo;
    const id = (await objects.findEntry(commit, path))?.id;
    return id === undefined
      ? undefined
      : this.#receipts.get(id, async () => parseReceipt(path, await objects.readText(id)));
  }

  /** Reads the key of each task's ticket, where the plan itself cannot hold it. */
  async readTicketKeys(commit: Oid): Promise<Map<string, string>> {
    const text = await this.readText(commit, TICKETS_FILE);
    const path = `${getPlanFolder(this.#name)}/${TICKETS_FILE}`;
    const tickets = text === undefined ? [] : parseRecord(ticketsRecordSchema, path, text).tickets;
    return new Map(tickets.map(({ task, key }) => [task, key]));
  }

  async readLedger(commit: Oid): Promise<string[]> {
    return (await this.#repo.objects.readFile(commit, getLedgerPath(this.#name)))?.trimEnd().split(/\r?\n/) ?? [];
  }

  readRecordOfTask(commit: Oid, task: string): Promise<TaskRecord | undefined> {
    return this.readRecordOfBranch(commit, getTaskBranch(this.#name, task));
  }

  /** A task's branch and its record's file end in the same name. */
  async readRecordOfBranch(commit: Oid, branch: string): Promise<TaskRecord | undefined> {
    const file = `${branch.slice(getTaskBranchPrefix(this.#name).length)}.md`;
    const id = (await this.#repo.objects.findEntry(commit, `${getTasksFolder(this.#name)}/${file}`))?.id;
    const record = id === undefined ? undefined : await this.#parseTask(file, id);
    if (!record?.untracked?.tree || (await this.#repo.objects.has(record.untracked.tree))) return record;
    // A branch is published without the ignored files that its implementer wrote.
    return { ...record, untracked: { paths: record.untracked.paths } };
  }

  /** Reads the records of the tasks that have landed or were skipped, by task id. */
  async readLanded(commit: Oid): Promise<ReadonlyMap<string, TaskRecord>> {
    const files = [...(await this.#repo.objects.readFolder(commit, getTasksFolder(this.#name)))];
    const records = await Promise.all(
      files.filter(([file]) => file.endsWith(".md")).map(([file, { id }]) => this.#parseTask(decodeTreeName(file), id)),
    );
    // A task's branch that was merged by hand brings a record that never passed the gates.
    const settled = records.filter(({ stage }) => stage === "complete" || stage === "skipped");
    const landed = new Map(settled.map((record) => [record.task, record]));
    for (const record of await this.#readDeliveredTasks(commit)) {
      if (record.generation > (landed.get(record.task)?.generation ?? 0)) landed.set(record.task, record);
    }
    return landed;
  }

  /** Whether a commit has every task that `other` has, in the same generation or a later one. */
  async hasLandedAll(commit: Oid, other: Oid): Promise<boolean> {
    const [own, others] = await Promise.all([this.readLanded(commit), this.readLanded(other)]);
    return [...others.values()].every(({ task, generation }) => (own.get(task)?.generation ?? 0) >= generation);
  }

  /** Reads the records of the other plans that land on the same parent. */
  async readNeighbours(commit: Oid, parent: string): Promise<{ record: PlanRecord; landed: TaskRecord[] }[]> {
    const names = await this.#repo.objects.listNames(commit, RECORDS_FOLDER);
    const found = names
      .filter((name) => name !== this.#name)
      .map(async (name) => {
        const records = new RecordReader(this.#repo, name);
        const record = await records.readPlanRecord(commit);
        return record?.parent === parent ? [{ record, landed: [...(await records.readLanded(commit)).values()] }] : [];
      });
    return (await Promise.all(found)).flat();
  }

  async #findPlanBlob(commit: Oid): Promise<Oid | undefined> {
    const { objects } = this.#repo;
    const own = await objects.findEntry(commit, getPlanRecordPath(this.#name));
    return (own ?? (await objects.findEntry(commit, getReceiptPath(this.#name))))?.id;
  }

  async #readDeliveredTasks(commit: Oid): Promise<TaskRecord[]> {
    const receipt = await this.readReceipt(commit);
    if (!receipt) return [];
    const tasks =
      this.#deliveredTasks.get(receipt) ??
      [...receipt.records]
        .filter(([file]) => file.startsWith(`${TASKS_FOLDER}/`))
        .map(([, fields]) => parseRecord(taskRecordSchema, getReceiptPath(this.#name), expandRecord(fields)));
    this.#deliveredTasks.set(receipt, tasks);
    return tasks;
  }

  #parseTask(file: string, id: Oid): Promise<TaskRecord> {
    const path = `${getTasksFolder(this.#name)}/${file}`;
    return this.#tasks.get(id, async () => parseRecord(taskRecordSchema, path, await this.#repo.objects.readText(id)));
  }
}
