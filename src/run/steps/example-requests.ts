import { posix } from "node:path";
import {
  findRequestProblems,
  getApiFolder,
  HTTP_FILE_MARKER,
  mergeRequests,
  type RequestsReply,
  requestsReplySchema,
} from "../../core/openapi/index.ts";
import type { PlanRecord, TaskRecord } from "../../core/records/index.ts";
import {
  addRulings,
  appendLog,
  listTasksDueForRequests,
  MAX_TRIES,
  markRequestsWritten,
  type ReadySnapshot,
} from "../../core/rules/index.ts";
import { formatCodeBlock, formatCount, formatList, formatSection, shortHash, unique } from "../../lib/index.ts";
import { readFilesMatching, type TreeEdits } from "../../platform/git/index.ts";
import { editParent, formatNow, type Session } from "../../store/index.ts";
import {
  assembleBrief,
  describeBindingText,
  describeCriteriaWithTests,
  describeLastFailure,
} from "../briefs/sections.ts";
import { type Assignment, applyTurn, type TurnRunner } from "../turns.ts";

const DUTY = "requests";

/**
 * Adds the requests of the tasks that have just landed to the `.http` files. The files are a convenience, so a failure
 * to write them holds nothing.
 */
export async function writeExampleRequests(session: Session, turns: TurnRunner, snapshot: ReadySnapshot) {
  const tasks = listTasksDueForRequests(snapshot);
  const names = formatList(tasks.map(({ task }) => task));
  const key = shortHash([DUTY, snapshot.code, names, snapshot.record.turns.length]);
  const prompt = await buildRequestsBrief(session, snapshot, tasks);
  const assignment: Assignment = {
    role: "author",
    duty: DUTY,
    key,
    commit: snapshot.tip,
    prompt,
    reply: requestsReplySchema,
  };

  await turns.take(assignment, async (turn) => {
    const offered = requestsReplySchema.safeParse(turn.ending.kind === "answered" && turn.ending.reply).data;
    const tests = await readNamedTests(session, snapshot, offered);
    await editParent(session, async (now) => {
      const existing = await readHttpFiles(session, now);
      const facts = {
        criteria: listProvenIds(snapshot.landed.values()),
        files: tests,
        handWritten: existing.handWritten,
      };
      let files: TreeEdits | undefined;
      const record = applyTurn<RequestsReply, PlanRecord>(resetUsedTries(now.record), turn, {
        reply: requestsReplySchema,
        problem: (reply) => findRequestProblems(reply, facts).join("\n") || undefined,
        apply(charged, reply) {
          const changed = listChangedFiles(session, now, tasks, existing.ours, reply);
          files = changed;
          const entry = `Changed ${formatCount(changed.size, ".http file")} for ${names}.`;
          return appendLog(markRequestsWritten(charged, tasks), entry);
        },
      });
      const isHopeless = record.failures.length >= MAX_TRIES;
      const subject = files ? `Write example HTTP requests for ${names}` : "Record a try at example requests";
      const kept = isHopeless ? giveUp(session, { ...record, held: now.record.held }, tasks) : record;
      return { message: { type: "chore", subject }, record: kept, files };
    });
  });
}

/** The tries that a held whole-branch review has used up do not count against this step. */
const resetUsedTries = (record: PlanRecord) =>
  record.failures.length < MAX_TRIES ? record : { ...record, failures: [] };

const listProvenIds = (tasks: Iterable<TaskRecord>) => [...tasks].flatMap(({ proofs }) => proofs.map(({ id }) => id));

async function buildRequestsBrief(session: Session, snapshot: ReadySnapshot, tasks: readonly TaskRecord[]) {
  const { ours } = await readHttpFiles(session, snapshot);
  const files = [...ours].map(([name, text]) => `${name}\n\n${formatCodeBlock(text, "http")}`);
  const due = listProvenIds(tasks);
  const plan = { ...snapshot.plan, criteria: snapshot.plan.criteria.filter(({ id }) => due.includes(id)) };
  return assembleBrief(
    session,
    DUTY,
    `Example requests for ${tasks.map(({ task }) => task).join(", ")} of ${plan.path}`,
    describeCriteriaWithTests({ ...snapshot, plan }),
    await describeBindingText(session, snapshot),
    formatSection("The files so far", ...files),
    describeLastFailure(resetUsedTries(snapshot.record)),
  );
}

/** Reads the `.http` files by name, and tells Landfall's from the hand-written ones. */
async function readHttpFiles({ repo, location }: Session, { tip }: ReadySnapshot) {
  const texts = await readFilesMatching(repo, tip, `${getApiFolder(location.name)}/*.http`);
  const all = [...texts].map(([path, text]) => [posix.basename(path), text] as const);
  const ours = new Map(all.filter(([, text]) => text.startsWith(HTTP_FILE_MARKER)));
  return { ours, handWritten: all.map(([name]) => name).filter((name) => !ours.has(name)) };
}

async function readNamedTests({ repo }: Session, { tip }: ReadySnapshot, reply: RequestsReply | undefined) {
  const named = reply?.controllers.flatMap(({ requests }) => requests.flatMap(({ tests }) => tests));
  const texts = unique(named ?? []).map(async (path) => [path, await repo.objects.readFile(tip, path)] as const);
  return new Map(await Promise.all(texts));
}

/** An earlier request goes when its criterion was built again, is in the reply, or has left the plan. */
function listChangedFiles(
  { location }: Session,
  { plan }: ReadySnapshot,
  tasks: readonly TaskRecord[],
  earlier: ReadonlyMap<string, string>,
  reply: RequestsReply,
) {
  const answered = reply.controllers.flatMap(({ requests }) => requests.map(({ criterion }) => criterion));
  const replaced = new Set([...listProvenIds(tasks), ...answered]);
  const isKept = (criterion: string) => !replaced.has(criterion) && plan.criteria.some(({ id }) => id === criterion);
  const changed = mergeRequests(location.path, earlier, reply, isKept);
  return new Map([...changed].map(([name, text]) => [`${getApiFolder(location.name)}/${name}`, text]));
}

function giveUp(session: Session, record: PlanRecord, tasks: readonly TaskRecord[]): PlanRecord {
  const decision = `Go on without new example HTTP requests for ${formatList(tasks.map(({ task }) => task))}`;
  const why = `The author failed ${MAX_TRIES} times: ${record.failures.at(-1)}`;
  const ruling = { decision, why, costIfWrong: "Someone writes or updates the .http files by hand." };
  return addRulings(markRequestsWritten(record, tasks), "landfall", formatNow(session), [ruling]);
}
