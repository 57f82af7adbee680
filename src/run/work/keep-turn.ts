import { addQuestions } from "../../core/plan/index.ts";
import type { TaskRecord } from "../../core/records/index.ts";
import {
  addAskedQuestions,
  applyChangeReply,
  applyImplementerReply,
  changeReplySchema,
  findResponseProblem,
  listProtectedPaths,
  type Replies,
  type Snapshot,
  type TaskBranch,
} from "../../core/rules/index.ts";
import type { TurnResult } from "../../execution/index.ts";
import { LandfallError, quoteForShell, shortenOid } from "../../lib/index.ts";
import { applyChange, commitTree, isAncestor, type Oid, updateRefs } from "../../platform/git/index.ts";
import { commitTaskRecord, editParent, formatNow, type Session } from "../../store/index.ts";
import { getTaskPolicy } from "../gates/table.ts";
import { applyTurn } from "../turns.ts";
import { commitCapturedWork } from "./capture.ts";
import { findWritableBranch, isRecorded, saveTurn } from "./late-spend.ts";
import { maskRejectedKeys } from "./rejected-keys.ts";

type Questions = Replies["implementer"]["questions"];

/** Says which commit an implementer's turn starts from, and what it may not change. */
export function getTurnStart(snapshot: Snapshot, { tip, record }: TaskBranch) {
  return { key: tip, commit: record.head, protectedPaths: listProtectedPaths(snapshot) };
}

/** Commits an implementer's turn. Its files are kept however the turn ended. */
export async function keepTurn(session: Session, snapshot: Snapshot, branch: TaskBranch, turn: TurnResult) {
  const worked = turn.work ? await commitCapturedWork(session, snapshot, branch.record, turn.work) : branch.record;
  let questions: Questions = [];
  const continued: TaskRecord = { ...worked, conversation: turn.conversation ?? worked.conversation };
  const answered = applyTurn(continued, turn, {
    // This schema only adds fields with defaults, so it reads the reply of any task.
    reply: changeReplySchema,
    problem: (reply) =>
      reply.status === "question" && reply.questions.length === 0
        ? 'The status is "question", but none is asked.'
        : findResponseProblem(reply),
    apply: (charged, reply) => {
      questions = reply.questions;
      const apply = charged.kind === "change" ? applyChangeReply : applyImplementerReply;
      return apply(charged, reply, formatNow(session), getTaskPolicy(session.config));
    },
  });
  const record = await maskRejectedKeys(session, branch.record, answered);
  // A task that has been skipped meanwhile asks nothing, and its branch still takes the work.
  const hasAsked = questions.length > 0 && (await askQuestions(session, branch, record, questions));
  const saved = hasAsked || (await saveTurn(session, branch, record, turn.spend));
  if (!saved && record.head !== branch.record.head) await setAside(session, branch, record);
  if (turn.work?.ownCommit) await requireNotOnParent(session, snapshot, record.task, turn.work.ownCommit);
}

/** Commits a turn that a killed run has left. `start` is the branch as the turn found it, and a decision may have moved it. */
export async function keepLeftTurn(session: Session, snapshot: Snapshot, start: TaskBranch, turn: TurnResult) {
  const { repo } = session;
  const { task, head, turns } = start.record;
  const branch = await findWritableBranch(session, snapshot, task);
  if (branch?.tip === start.tip) return keepTurn(session, snapshot, branch, turn);
  if (isRecorded(snapshot, task, turn.spend)) return;

  // The reply answers an earlier brief, so only the files count.
  const cut: TurnResult = { ...turn, ending: { kind: "interrupted" } };
  if (turn.work && branch?.record.stage === "implement" && branch.record.turns.length === turns.length) {
    const change = { base: head, head: await commitTree(repo, { tree: turn.work.tree, parents: [head] }) };
    const { tree, conflicts } = await applyChange(repo, change, branch.record.head);
    if (conflicts.length === 0) return keepTurn(session, snapshot, branch, { ...cut, work: { ...turn.work, tree } });
  }
  // The branch is no longer at `start`, so this sets the files aside.
  return keepTurn(session, snapshot, start, cut);
}

/** Someone else moved the branch first. Without a ref, git would collect the turn's work as garbage. */
async function setAside({ repo, system }: Session, branch: TaskBranch, { task, head }: TaskRecord): Promise<void> {
  const ref = `refs/landfall/aside/${shortenOid(head)}`;
  await updateRefs(repo, [{ ref, from: "any", to: head }], "set aside");
  const text = `${branch.name} was moved before the implementer's work was committed. See it with \`git diff ${shortenOid(branch.record.head)} ${ref}\`.`;
  system.report({ kind: "notice", task, text });
}

/** A person may add to the parent, but an implementer's own commit is there only if it bypassed the gates. */
async function requireNotOnParent(session: Session, before: Snapshot, task: string, commit: Oid): Promise<void> {
  const { repo, location } = session;
  const { tip } = await session.readSnapshot();
  if (!(await isAncestor(repo, commit, tip)) || (await isAncestor(repo, commit, before.tip))) return;
  const parent = quoteForShell(location.parent);
  const cause = `${task}'s implementer put its own commit ${shortenOid(commit)} on ${location.parent}, untested and unreviewed.`;
  const hint = `Find where the parent was before that with \`git reflog ${parent}\`, and put it back with \`git branch -f\`.`;
  throw new LandfallError("person", cause, hint);
}

/** The questions reach the plan in the same update as the work reaches the task's branch. */
function askQuestions(session: Session, branch: TaskBranch, record: TaskRecord, questions: Questions) {
  return editParent(session, async ({ plan, files, branches }) => {
    if (branches.get(record.task)?.tip !== branch.tip) return undefined;
    const asked = questions.map((question) => ({ ...question, task: record.task }));
    const added = addQuestions(plan, files, asked);
    return {
      message: { type: "chore", subject: `Ask ${added.ids.join(", ")} about ${record.task}` },
      files: added.files,
      moves: await commitTaskRecord(session, branch, addAskedQuestions(record, added.ids)),
    };
  });
}
