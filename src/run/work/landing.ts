import { isDeepStrictEqual } from "node:util";
import { type Plan, stripStrongMark, tickPlan } from "../../core/plan/index.ts";
import { type PlanRecord, RECORDS_FOLDER, type TaskRecord } from "../../core/records/index.ts";
import {
  addGateTime,
  advanceBaseline,
  completeTaskRecord,
  extendReview,
  getCurrentFinish,
  isSettled,
  type ReadySnapshot,
  type Snapshot,
} from "../../core/rules/index.ts";
import { formatList, joinParagraphs, listIds, unique } from "../../lib/index.ts";
import { commitTree, digestTreeWithout, type Oid, type Repo, type TreeEdits } from "../../platform/git/index.ts";
import {
  buildRegisterEdits,
  type CommitMessage,
  listBranchUpdates,
  type ParentEdit,
  type Session,
  wordWorkMessage,
} from "../../store/index.ts";
import type { TestEvidence } from "../gates/evidence.ts";
import { listTaskStatuses } from "../gates/table.ts";
import { recordTestRun } from "../gates/tests.ts";
import { applyWork, hasSameCode } from "./merge.ts";

/** What the merge queue learnt of a batch, and how long it has been at work since the last landing. */
interface SuiteResult {
  evidence: TestEvidence;
  seconds: number;
}

/** Builds the one update of the refs that lands the tasks' code, records, ledger lines and ticks, and ends their branches. */
export async function buildLanding(
  session: Session,
  snapshot: ReadySnapshot,
  ids: readonly string[],
  { evidence, seconds }: SuiteResult,
): Promise<ParentEdit> {
  const branches = ids.flatMap((id) => snapshot.branches.get(id) ?? []);
  const records: TaskRecord[] = [];
  let head = snapshot.tip;
  for (const branch of branches) {
    const squashed = await squashWork(session, { ...snapshot, tip: head }, branch.record);
    const isLast = branch === branches.at(-1);
    records.push(isLast ? addGateTime(recordTestRun(squashed.record, evidence), "suite", seconds) : squashed.record);
    head = squashed.head;
  }
  const edit: ParentEdit = {
    message: { type: "chore", subject: `Record ${formatList(ids)} as complete` },
    work: { head, message: writeMergeMessage(snapshot.plan, records) },
    tasks: records.map((record) => completeTaskRecord(record, snapshot.landed.get(record.task))),
    moves: branches.flatMap(({ name, tip }) => listBranchUpdates(name, tip, undefined)),
  };
  const finish = await findExtendedReview(session, snapshot, records, head);
  if (records.every(({ kind }) => kind !== "sync")) {
    const files = await buildTickEdits(session, snapshot, ids);
    const record = updateBaseline(snapshot.record, evidence);
    return { ...edit, record: finish ? { ...(record ?? snapshot.record), finish } : record, files };
  }
  // A sync may bring a newer plan record, which must not be written over.
  const brought = await session.records.readPlanRecord(head);
  const record = brought && updateBaseline(brought, evidence);
  return { ...edit, record: brought && finish ? { ...(record ?? brought), finish } : record };
}

/** A change or a sync lands alone. The review of people's commits has not seen what came with them from the base. */
async function findExtendedReview(session: Session, snapshot: ReadySnapshot, [first]: TaskRecord[], tip: Oid) {
  const { repo } = session;
  const isAllAdded = first?.isAdded && (await hasSameCode(session, snapshot, first.base, snapshot.tip));
  if (!(first?.kind === "change" || isAllAdded) || first.reviewWaived) return undefined;
  // An answer or an approval since the last review has changed nothing that a reviewer is shown.
  const { reviewed } = getCurrentFinish(snapshot);
  const isOnlyPlanEdited =
    reviewed !== undefined &&
    (await repo.objects.has(reviewed)) &&
    (await hasSameCode(session, snapshot, reviewed, snapshot.tip));
  return extendReview(snapshot, { tip, code: await digestTreeWithout(repo, tip, [RECORDS_FOLDER]) }, isOnlyPlanEdited);
}

async function buildTickEdits({ repo }: Session, snapshot: ReadySnapshot, ids: readonly string[]): Promise<TreeEdits> {
  const { plan, files } = snapshot;
  const tasks = plan.tasks.filter(({ id }) => ids.includes(id));
  const isLast = listTaskStatuses(snapshot).every((status) => ids.includes(status.task.id) || isSettled(status));
  return new Map([...tickPlan(plan, files, tasks), ...(await buildRegisterEdits(repo, snapshot, isLast))]);
}

function updateBaseline(record: PlanRecord, { run }: TestEvidence): PlanRecord | undefined {
  const baseline = record.baseline && advanceBaseline(record.baseline, run);
  return isDeepStrictEqual(baseline, record.baseline) ? undefined : { ...record, baseline };
}

/** Only the batch as a whole was tested, so it is one merge. */
function writeMergeMessage(plan: Plan, records: TaskRecord[]): CommitMessage {
  const messages = records.map((record) => writeLandingMessage(plan, record));
  const [only, ...others] = messages;
  if (only && others.length === 0) return only;
  const ids = records.map(({ task }) => task);
  const parts = records.map(({ task, title, summary }) =>
    joinParagraphs(`${task}: ${stripStrongMark(title)}`, summary.trim()),
  );
  const body = joinParagraphs(...parts, listTrailers(plan, records));
  return {
    type: messages.every(({ type }) => type === "fix") ? "fix" : "feat",
    subject: `Land ${formatList(ids)}`,
    body,
  };
}

function listTrailers(plan: Plan, records: TaskRecord[]): string {
  const criteria = records.flatMap(({ requirements }) => listIds(requirements.criteria)).join(", ");
  const tasks = records.map(({ task }) => `Task: ${task}`);
  return [`Plan: ${plan.path}`, ...tasks, ...(criteria ? [`Criteria: ${criteria}`] : [])].join("\n");
}

function writeLandingMessage(plan: Plan, record: TaskRecord): CommitMessage {
  const { kind, title, summary, generation } = record;
  const change = kind === "wave" || kind === "change" || generation > 1 ? "fix" : "feat";
  const body = joinParagraphs(summary.trim(), listTrailers(plan, [record]));
  return { type: kind === "sync" ? "chore" : change, subject: stripStrongMark(title), body };
}

/**
 * Makes the work one commit on the parent's tip, with the tree of its merge. Whatever a fix round took out of the work,
 * such as a key that a reviewer noticed, is then in no commit that lands.
 */
async function squashWork(session: Session, snapshot: Snapshot, record: TaskRecord) {
  const { repo } = session;
  const { plan, tip } = snapshot;
  const isSync = record.kind === "sync";
  // A sync stays a merge, so that git knows what has been taken in.
  const parents = isSync ? [record.synced ?? record.head, tip] : [tip];
  const landAs = (head: Oid, squashed: Oid[]) => ({
    head,
    record: { ...record, ...(isSync ? {} : { base: tip, head }), squashed },
  });
  if (record.head === record.base) return landAs(tip, []);
  const { tree } = await applyWork(session, snapshot, record);
  const own = await repo.objects.readCommit(record.head);
  const isInShape = parents.includes(record.head) || isDeepStrictEqual(own.parents, parents);
  if (record.base === tip && own.tree === tree && isInShape) return landAs(record.head, []);

  const commits = await listCommits(repo, [record.head, "--not", record.base, ...parents]);
  const { author } = await repo.getIdentity();
  const others = unique(commits.map(({ by }) => by)).filter((name) => !author.startsWith(name));
  const body = others.map((name) => `Co-authored-by: ${name}`).join("\n");
  const message = await wordWorkMessage(session, plan, { ...writeLandingMessage(plan, record), body });
  return landAs(await commitTree(repo, { tree, parents, message }), listIds(commits));
}

async function listCommits(repo: Repo, revisions: string[]): Promise<{ id: Oid; by: string }[]> {
  const log = await repo.git(["log", "--no-show-signature", "--format=%H %an <%ae>", ...revisions, "--"]);
  return [...log.matchAll(/^(\w+) (.*)$/gm)].map(([, id = "", by = ""]) => ({ id, by }));
}
