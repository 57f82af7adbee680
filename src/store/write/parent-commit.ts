import {
  appendToLedger,
  formatLedgerEntries,
  formatRecord,
  getLedgerPath,
  getPlanRecordPath,
  getTaskRecordPath,
  type PlanRecord,
  RECORDS_FOLDER,
  type TaskRecord,
} from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import {
  commitTree,
  editTree,
  findLocalBranch,
  isUnder,
  LOCAL_REFS,
  MODE,
  type Oid,
  type RefUpdate,
  type Repo,
  type TreeEdits,
} from "../../platform/git/index.ts";
import { loadSecrets, maskRecord, type Session } from "../session.ts";
import { updateBranches } from "./branches.ts";
import { type CommitMessage, wordCommitMessage } from "./commit-messages.ts";
import { formatEdits } from "./formatting.ts";

/** Everything that one commit on the parent changes. Each record's pending lines go to the ledger with it. */
export interface ParentEdit {
  message: CommitMessage;
  record?: PlanRecord;
  tasks?: TaskRecord[];
  files?: TreeEdits;
  /** Makes the commit a merge of this work. The work's history must already contain the parent's tip. */
  work?: { head: Oid; message: CommitMessage };
  /** Other refs to update or pin in the same transaction as the parent. */
  moves?: RefUpdate[];
}

/** Returns false if a ref is no longer where the snapshot saw it. */
export async function commitToParent(session: Session, snapshot: Snapshot, unmasked: ParentEdit): Promise<boolean> {
  const { repo, location } = session;
  const edit = await maskEdit(session, snapshot, unmasked);
  const { name, parent } = location;
  const { record, tasks = [], work } = edit;
  const onto = work?.head ?? snapshot.tip;
  const { tree } = await repo.objects.readCommit(onto);

  // A landing only ticks boxes, which changes no layout.
  const edits = new Map(edit.files && !work ? await formatEdits(session, snapshot, edit.files) : edit.files);
  if (record) edits.set(getPlanRecordPath(name), formatRecord({ ...record, ledger: [] }));
  for (const task of tasks) edits.set(getTaskRecordPath(name, task.task), formatRecord({ ...task, ledger: [] }));
  const lines = [
    ...formatLedgerEntries(undefined, record?.ledger ?? []),
    ...tasks.flatMap(({ task, ledger }) => formatLedgerEntries(task, ledger)),
  ];
  const ledger = await repo.objects.readFile(onto, getLedgerPath(name));
  if (lines.length > 0 || !ledger) edits.set(getLedgerPath(name), appendToLedger(ledger, location.path, lines));

  const isRoot = snapshot.parent === "uncut" && !location.head.commit;
  const message = await wordCommitMessage(session, snapshot.plan, edit.message);
  const edited = await editProjectTree(repo, tree, edits);
  let to = await commitTree(repo, { tree: edited, parents: isRoot ? [] : [onto], message });
  if (work) {
    // The merge adds nothing to its second parent, so a rebase, which drops merges, keeps the records.
    const mergeMessage = await wordCommitMessage(session, snapshot.plan, work.message);
    to = await commitTree(repo, { tree: edited, parents: [snapshot.tip, to], message: mergeMessage });
  }
  const from = findLocalBranch(snapshot.refs, parent)?.tip;
  return updateBranches(session, [{ ref: LOCAL_REFS + parent, from, to }, ...(edit.moves ?? [])], edit.message.subject);
}

/** A person's note or answer may hold a secret too, and so may text from a ticket or a source. */
async function maskEdit(session: Session, { tip }: Snapshot, edit: ParentEdit): Promise<ParentEdit> {
  const secrets = await loadSecrets(session);
  const { message, record, tasks = [], work } = edit;
  const files = new Map(edit.files);
  for (const [path, text] of files) {
    if (typeof text !== "string") continue;
    files.set(path, await secrets.maskFile(path, text, (await session.repo.objects.readFile(tip, path)) ?? ""));
  }
  return {
    ...edit,
    files,
    message: await secrets.mask(message),
    record: record && (await maskRecord(session, record)),
    tasks: await Promise.all(tasks.map((task) => maskRecord(session, task))),
    work: work && { ...work, message: await secrets.mask(work.message) },
  };
}

/** Like `editTree`, but a project file passes through git's filters, as in `git add`. Records are stored unchanged. */
export async function editProjectTree(repo: Repo, tree: Oid, edits: TreeEdits): Promise<Oid> {
  const filtered = new Map(edits);
  for (const [path, input] of edits) {
    if (typeof input !== "string" || isUnder(path, [RECORDS_FOLDER])) continue;
    const id = await repo.git(["hash-object", "-w", "--stdin", `--path=${path}`], { input });
    filtered.set(path, { mode: MODE.file, id });
  }
  return editTree(repo, tree, filtered);
}
