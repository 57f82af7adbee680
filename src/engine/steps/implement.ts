import { short } from "../../git/commits.ts";
import type { Task } from "../../plan/model.ts";
import { addQuestions } from "../../plan/questions.ts";
import { quote } from "../../process/shell.ts";
import { openFindings } from "../../records/casework.ts";
import type { TaskRecord } from "../../records/task-record.ts";
import type { Slot } from "../../workspace/slot.ts";
import { prepare } from "../../workspace/workshop.ts";
import { implementerPrompt } from "../briefs/implementer.ts";
import { taskHeader } from "../briefs/sections.ts";
import type { Controller } from "../controller.ts";
import { protectedPaths } from "../protected.ts";
import type { Replies } from "../replies.ts";
import { isEscalated } from "../rules/route.ts";
import { afterAsking, afterImplement } from "../rules/transitions.ts";
import { timestamp } from "../session.ts";
import type { Branch, Snapshot } from "../snapshot.ts";
import { afterTurn, forgetTurn, recallTurn, type Taken, takeTurn } from "../turns.ts";
import { editParent } from "../write/parent.ts";
import { recordMoves, saveTask } from "../write/publish.ts";
import { withFilesOf } from "./work.ts";

type Questions = Replies["implementer"]["questions"];

export function implement(controller: Controller, snapshot: Snapshot, task: Task, branch: Branch): Promise<void> {
  const { workshop, config } = controller;
  const { record, tip } = branch;
  return workshop.pool.use(task.id, async (lease) => {
    // A setup that fails here may be what the implementer has to mend, so the turn goes ahead.
    const { commands, setupFailure } = await prepare(workshop, lease, record.head, task.id);
    const testScript = commands && quote(await workshop.testSlots.script(commands.test));
    const own = commands ? [testScript, commands.test, commands.setup, ...Object.values(commands.checks)] : [];
    const strong = isEscalated(record, config.review);
    const brief = {
      role: "implementer" as const,
      key: tip,
      task: taskHeader(snapshot.plan, task),
      findings: openFindings(record),
      prompt: await implementerPrompt(controller, snapshot, task, record, { commands, setupFailure, testScript }),
      allowed: [...own.flatMap((command) => command ?? []), ...config.allow],
      protectedPaths: protectedPaths(snapshot),
      conversation: strong ? undefined : record.conversation,
      strong,
    };
    await forgetTurn(controller, tip);
    await lease.slot.claim({ task: task.id, tip });
    await takeTurn(controller, lease, brief, (turn) => keepTurn(controller, snapshot, branch, lease.slot, turn));
  });
}

/** Commits what the last controller's implementers left in their worktrees. */
export async function rescue(controller: Controller): Promise<void> {
  for (const slot of await controller.workshop.pool.claimed()) {
    const claim = await slot.readClaim();
    const snapshot = await controller.observe();
    const branch = claim && snapshot.branches.get(claim.task);
    if (branch && branch.tip === claim.tip && (await slot.exists())) {
      if (branch.obstacle) continue;
      const spend = { role: "implementer" as const, seconds: 0, usd: null, inputTokens: null, outputTokens: null };
      await keepTurn(controller, snapshot, branch, slot, (await recallTurn(controller, claim.tip)) ?? { spend });
      controller.system.report({
        kind: "notice",
        task: claim.task,
        text: "Kept the files of the turn that was interrupted.",
      });
    }
    await slot.unclaim();
    if (claim) await forgetTurn(controller, claim.tip);
  }
}

/** The files are kept however the turn ended. */
async function keepTurn(
  controller: Controller,
  snapshot: Snapshot,
  branch: Branch,
  slot: Slot,
  turn: Taken,
): Promise<void> {
  const worked = await withFilesOf(controller, snapshot, branch.record, slot);
  let questions: Questions = [];
  const continued: TaskRecord = { ...worked, conversation: turn.conversation ?? worked.conversation };
  const record = afterTurn(continued, turn, {
    role: "implementer",
    problem: (reply) =>
      reply.status === "question" && reply.questions.length === 0
        ? 'The status is "question", but none is asked.'
        : undefined,
    apply: (charged, reply) => {
      questions = reply.questions;
      return afterImplement(charged, reply, timestamp(controller));
    },
  });
  const saved =
    questions.length > 0
      ? await ask(controller, branch, record, questions)
      : await saveTask(controller, branch, record);
  if (!saved) {
    const text = `${branch.name} moved during the implementer's turn, whose work is left in commit ${short(record.head)}.`;
    controller.system.report({ kind: "notice", task: record.task, text });
  }
  await slot.unclaim();
}

/** The questions reach the plan in the same update as the work reaches the task's branch. */
function ask(controller: Controller, branch: Branch, record: TaskRecord, questions: Questions): Promise<boolean> {
  return editParent(controller, async ({ plan, files, branches }) => {
    if (branches.get(record.task)?.tip !== branch.tip) return undefined;
    const added = addQuestions(
      plan,
      files,
      questions.map((question) => ({ ...question, task: record.task })),
    );
    return {
      message: { type: "chore", subject: `Ask ${added.ids.join(", ")} about ${record.task}` },
      files: added.files,
      moves: await recordMoves(controller, branch, afterAsking(record, added.ids)),
    };
  });
}
