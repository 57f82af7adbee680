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
import { isAncestor, type Oid, updateRefs } from "../../platform/git/index.ts";
import { commitTaskRecord, editParent, formatNow, type Session, saveTask } from "../../store/index.ts";
import { getTaskPolicy } from "../gates/table.ts";
import { applyTurn } from "../turns.ts";
import { commitCapturedWork } from "./capture.ts";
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
  const saved = hasAsked || (await saveTask(session, branch, record));
  if (!saved && record.head !== branch.record.head) await setAside(session, branch, record);
  if (turn.work?.ownCommit) await requireNotOnParent(session, snapshot, record.task, turn.work.ownCommit);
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
