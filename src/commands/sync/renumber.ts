import {
  applyRenumbering,
  type Plan,
  type Renumbering,
  readPlan,
  renumberQuestions,
  replaceIds,
} from "../../core/plan/index.ts";
import { formatRecord, type TaskRecord } from "../../core/records/index.ts";
import { appendLog, type ReadySnapshot } from "../../core/rules/index.ts";
import {
  AUTHORING_FILE,
  type AuthoringRecord,
  digestAnswer,
  getAuthoringRecordPath,
  type RecordedSource,
  readAuthoringRecord,
} from "../../features/authoring/index.ts";
import { LandfallError } from "../../lib/index.ts";
import { type Oid, REMOTE_REFS, type RefUpdate } from "../../platform/git/index.ts";
import { adoptIntoRecord } from "../../run/index.ts";
import {
  commitTaskRecord,
  editParent,
  type Fork,
  findFork,
  findPlanStore,
  listPlansOnParent,
  type ParentEdit,
  readFileVersions,
  type Session,
} from "../../store/index.ts";
import { saveKilledTurns } from "../common/killed-turns.ts";
import { requireNoOtherRun } from "../common/preflight.ts";

/**
 * Two clones may give the same id to different questions or sources. Ours get new ids in a commit before the merge,
 * because everything that refers to them is in this clone. This is done for every plan on the parent.
 */
export async function renumberClashes(session: Session, tip: Oid, theirs: Oid): Promise<void> {
  const fork = await findFork(session, tip, theirs);
  for (const { name, path } of await listPlansOnParent(session, tip)) {
    if ((await findClashes(session, fork, name, path)).size === 0) continue;
    const planSession =
      name === session.location.name ? session : { ...session, ...(await findPlanStore(session, { plan: name })) };
    await requireNoOtherRun(planSession);
    await saveKilledTurns(planSession);
    let notice = "";
    await editParent(planSession, async (snapshot) => {
      const edit = await buildRenumberEdit(planSession, snapshot, { ...fork, ours: snapshot.tip });
      notice = edit?.record?.ledger.join(" ") ?? "";
      return edit;
    });
    session.system.report({ kind: "notice", text: notice });
  }
}

async function findClashes(session: Session, fork: Fork, name: string, path: string): Promise<Renumbering> {
  const versions = await readFileVersions(session.repo, fork, name, path);
  if (!versions) return new Map();
  const store = { ...session, location: { ...session.location, name } };
  const readAt = (tip: Oid) => readAuthoringRecord(store, { tip });
  const [base, ours, theirs] = await Promise.all([readAt(fork.base), readAt(fork.ours), readAt(fork.theirs)]);
  return new Map([...renumberQuestions(versions), ...renumberSources(base, ours, theirs)]);
}

/** A source that both clones have added takes the other clone's id. A source that only shares an id gets a free id. */
function renumberSources(base: AuthoringRecord, ours: AuthoringRecord, theirs: AuthoringRecord): Renumbering {
  const isNew = ({ id }: RecordedSource) => !base.sources.some((old) => old.id === id);
  const theirNew = theirs.sources.filter(isNew);
  const ids = new Map<string, string>();
  let highest = Math.max(ours.highest.S, theirs.highest.S);
  for (const { id, address } of ours.sources.filter(isNew)) {
    const twin = theirNew.find((other) => other.address === address);
    const next = twin?.id ?? (theirNew.some((other) => other.id === id) ? `S${++highest}` : id);
    if (next !== id) ids.set(id, next);
  }
  return ids;
}

async function buildRenumberEdit(session: Session, snapshot: ReadySnapshot, fork: Fork) {
  const { repo, location } = session;
  const { name, path } = location;
  const { plan, record } = snapshot;
  const ids = await findClashes(session, fork, name, path);
  if (ids.size === 0) return undefined;
  const base = (await repo.objects.readFile(fork.base, path)) ?? "";
  const { text, mentions } = applyRenumbering(snapshot.files.get(path) ?? "", base, ids);
  const files = new Map([[path, text]]);
  const names = new Map([...ids, ...pairDigests(plan, readPlan(path, new Map([...snapshot.files, ...files]), record))]);

  if (await session.records.readText(snapshot.tip, AUTHORING_FILE)) {
    const authoring = renameInAuthoring(await readAuthoringRecord(session, snapshot), names);
    files.set(getAuthoringRecordPath(name), formatRecord(authoring));
  }
  const changes = [...ids].map(([from, to]) => `${from} is now ${to}`).join(", ");
  const check = mentions.length > 0 ? [`Check whether line ${mentions.join(", ")} of ${path} means the old id.`] : [];
  const ledger = [`${changes}, to agree with another clone.`, ...check];
  return {
    message: { type: "chore", subject: `Renumber ${[...ids.keys()].join(", ")}` },
    files,
    record: { ...record, answers: replaceNames(record.answers, names), ledger },
    tasks: [...snapshot.landed.values()].flatMap((task) => renameInTask(task, names, changes) ?? []),
    moves: await renameInBranches(session, snapshot, names, changes),
  } satisfies ParentEdit;
}

/** Records refer to answers and lines of History by digests, which change with the ids. */
function pairDigests(before: Plan, after: Plan): [string, string][] {
  const listDigests = ({ changes, questions }: Plan) => [
    ...changes.map(({ fingerprint }) => fingerprint),
    ...questions.map(digestAnswer),
  ];
  const now = listDigests(after);
  return listDigests(before).map((digest, index) => [digest, now[index] ?? digest]);
}

/** Replaces every key and string in the value that is one of the old names. */
function replaceNames<T>(value: T, names: Renumbering): T {
  const rename = (literal: string) => JSON.stringify(names.get(JSON.parse(literal)) ?? JSON.parse(literal));
  return JSON.parse(JSON.stringify(value).replace(/"(?:[^"\\]|\\.)*"/g, rename));
}

function renameInAuthoring(record: AuthoringRecord, names: Renumbering): AuthoringRecord {
  const { sources, answers, highest, untold } = record;
  const next = replaceNames({ sources, answers }, names);
  return {
    ...record,
    ...next,
    highest: { ...highest, S: Math.max(highest.S, ...next.sources.map(({ id }) => Number(id.slice(1)))) },
    untold: untold.map((change) => ({ ...change, text: replaceIds(change.text, names) })),
  };
}

/** Returns undefined for a record that refers to none of the old names. */
function renameInTask(record: TaskRecord, names: Renumbering, changes: string): TaskRecord | undefined {
  const references = { requirements: record.requirements, questions: record.questions };
  const next = replaceNames(references, names);
  if (JSON.stringify(next) === JSON.stringify(references)) return undefined;
  const notes = record.notes.length > 0 ? [...record.notes, `${changes}.`] : [];
  return appendLog({ ...record, ...next, notes }, `${changes}.`);
}

async function renameInBranches(session: Session, snapshot: ReadySnapshot, names: Renumbering, changes: string) {
  const moves: RefUpdate[] = [];
  for (const branch of snapshot.branches.values()) {
    const record = renameInTask(branch.record, names, changes);
    // A branch that was fetched as it is refers to the other clone's ids.
    if (!record || snapshot.refs.some(({ name, tip }) => name.startsWith(REMOTE_REFS) && tip === branch.tip)) continue;
    if (branch.obstacle) throw new LandfallError("person", branch.obstacle.cause, branch.obstacle.hint);
    const current = branch.edited ? await adoptIntoRecord(session, snapshot, { ...branch, record }) : record;
    moves.push(...(await commitTaskRecord(session, branch, current)));
  }
  return moves;
}
