import { isSameText, normalizeLineEnds } from "../../core/plan/index.ts";
import {
  getCopyPath,
  ledgerLine,
  type PlanRecord,
  planRecordSchema,
  RECORD_FORMAT,
  type TaskRecord,
} from "../../core/records/index.ts";
import { createTaskRecord, deriveTickedStatus, listRecordedAnswers, type Snapshot } from "../../core/rules/index.ts";
import { describeLeak } from "../../execution/index.ts";
import { formatList, LandfallError, unique } from "../../lib/index.ts";
import {
  findLocalBranch,
  LOCAL_REFS,
  MODE,
  type RefUpdate,
  type TreeEntry,
  toBranchName,
} from "../../platform/git/index.ts";
import { describeIgnoredDocuments, requireWorkerPushAllowed, selectIgnoredDocuments } from "../ignored-documents.ts";
import { digestCopy } from "../read/copies.ts";
import { readHandRunProgress } from "../read/hand-run.ts";
import type { LocatedPlan } from "../read/locate.ts";
import { toRecordedFolder } from "../read/project-folder.ts";
import { loadSecrets, type Session } from "../session.ts";
import { listBranchUpdates, updateBranches } from "./branches.ts";
import { commitToParent } from "./parent-commit.ts";

/** Takes in fetched branches, or else the user's edits to the plan. Cuts the parent if there is none. */
export async function takeInChanges(session: Session, snapshot: Snapshot): Promise<boolean> {
  const fetched = listFetchedUpdates(session, snapshot);
  if (fetched.length > 0) return updateBranches(session, fetched, "adopt from the remote");

  const { repo, location } = session;
  const { plan, tip, untaken } = snapshot;
  if (snapshot.parent === "uncut" && location.cutRefusal) throw location.cutRefusal;
  await requireNoSecret(session, snapshot);
  // A document that is added during a run would be pushed with the next worker's job.
  if (snapshot.record?.baseline) await requireWorkerPushAllowed(session, snapshot);
  const byHand = snapshot.record ? undefined : await readHandRunProgress(repo, plan, tip);
  const added = [...untaken.keys()].filter((path) => !snapshot.record?.copies.some((copy) => copy.path === path));
  const ignored = added.length > 0 ? await selectIgnoredDocuments(repo, added) : [];
  const { copies, files } = await takeCopies(session, snapshot, ignored);
  const isStart = snapshot.parent === "uncut" || !snapshot.record;
  const start = {
    parent: location.parent,
    base: location.base,
    start: snapshot.parent === "uncut" && !location.head.commit ? undefined : tip,
    buildsOn: location.buildsOn,
    baseline: undefined,
  };
  const record: PlanRecord = {
    ...(snapshot.record ??
      planRecordSchema.parse({ format: RECORD_FORMAT, plan: plan.path, ...start, unfinished: byHand?.unfinished })),
    ...(isStart ? start : {}),
    id: plan.id,
    folder: toRecordedFolder(location.folder),
    reader: plan.format,
    copies,
    answers: listRecordedAnswers(snapshot),
    source: snapshot.source,
    clone: location.clone,
  };
  const name = plan.title || location.name;
  const later = untaken.size > 0 ? `Update ${formatList([...untaken.keys()], 1)}` : `Continue ${name}`;
  const subject = isStart ? `Start ${name}` : later;
  const tasks = [...(byHand?.complete ?? []), ...recordTickedTasks(snapshot), ...(snapshot.lateSpend ?? [])];
  const message = { type: "chore", subject } as const;
  const isTaken = await commitToParent(session, snapshot, { message, record, files, tasks });
  if (isTaken && ignored.length > 0) {
    session.system.report({ kind: "notice", text: describeIgnoredDocuments(ignored, location.parent) });
  }
  return isTaken;
}

/** A plan with a secret is refused and not masked, because Landfall does not rewrite the user's text. */
async function requireNoSecret(session: Session, { untaken, tip }: Snapshot): Promise<void> {
  const secrets = await loadSecrets(session);
  for (const [path, text] of untaken) {
    const [leak] = await secrets.findInFile(path, text, (await session.repo.objects.readFile(tip, path)) ?? "");
    if (!leak) continue;
    const line = text.slice(0, text.indexOf(leak.value)).split("\n").length;
    throw new LandfallError(
      "input",
      `${path}:${line} holds a secret, ${describeLeak(leak)}, and would be committed on the parent.`,
      "Take it out, and name the variable instead. If it is no secret, list it under `secrets.allow` in landfall.yaml.",
    );
  }
}

function listFetchedUpdates({ location }: LocatedPlan, snapshot: Snapshot): RefUpdate[] {
  const { parent, tip, branches, obsoleteBranches = [], refs } = snapshot;
  const findLocalTip = (branch: string) => findLocalBranch(refs, branch)?.tip;
  const fetched = [...branches.values()].filter(({ local }) => !local);
  const updates = fetched.flatMap((branch) => listBranchUpdates(branch.name, findLocalTip(branch.name), branch.tip));
  // If another clone has begun to rework the task, the obsolete branch is replaced and not deleted.
  const gone = obsoleteBranches.filter(({ name }) => !updates.some(({ ref }) => ref === name));
  const deletions = gone.flatMap((ref) => listBranchUpdates(toBranchName(ref.name), ref.tip, undefined));
  const ofParent = { ref: LOCAL_REFS + location.parent, from: findLocalTip(location.parent), to: tip };
  return [...(parent === "remote" ? [ofParent] : []), ...updates, ...deletions];
}

/** A task that is already ticked in the plan gets a record too, so that a later change to its text is noticed. */
export function recordTickedTasks({ plan, landed, branches, tip }: Snapshot): TaskRecord[] {
  return plan.tasks
    .filter(({ id, done }) => done && !landed.has(id) && !branches.has(id))
    .map((task) => ({
      ...createTaskRecord(plan, task, "ticked", tip),
      stage: "complete",
      ledger: [ledgerLine.completeByHand(deriveTickedStatus(task).reason)],
    }));
}

/** Returns the record's new list of copies, and the edits that put the user's copies on the parent. */
async function takeCopies({ repo, location }: LocatedPlan, snapshot: Snapshot, ignored: string[]) {
  const copies = new Map(snapshot.record?.copies.map((copy) => [copy.path, copy]));
  const files = new Map<string, string | TreeEntry | undefined>();

  for (const [path, mine] of snapshot.untaken) {
    const merged = snapshot.files.get(path) ?? mine;
    const theirs = await repo.objects.readFile(snapshot.tip, path);
    const isUnchanged = theirs !== undefined && isSameText(theirs, merged);
    if (!isUnchanged) files.set(path, merged);

    // The next merge starts from this copy, so some commit has to hold the blob. Usually the plan's own file does.
    const blob = await repo.objects.write("blob", normalizeLineEnds(mine));
    const isHeldAlready = (isUnchanged ? theirs : merged) === normalizeLineEnds(mine);
    files.set(getCopyPath(location.name, path), isHeldAlready ? undefined : { mode: MODE.file, id: blob });

    const previous = copies.get(path);
    const replaced =
      previous && (await repo.objects.has(previous.blob)) ? await repo.objects.readText(previous.blob) : theirs;
    const older = unique([...(previous?.older ?? []), ...(replaced === undefined ? [] : [digestCopy(replaced)])]);
    const isIgnored = previous?.ignored || ignored.includes(path);
    copies.set(path, {
      path,
      blob,
      older: older.filter((digest) => digest !== digestCopy(mine)),
      ...(isIgnored && { ignored: true }),
    });
  }
  return { copies: [...copies.values()], files };
}
