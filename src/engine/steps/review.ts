import type { Task } from "../../plan/model.ts";
import { type Casework, openFindings } from "../../records/casework.ts";
import { judgePrompt } from "../briefs/judge.ts";
import { taskReviewPrompt } from "../briefs/reviewer.ts";
import { taskHeader } from "../briefs/sections.ts";
import type { Controller } from "../controller.ts";
import { replies } from "../replies.ts";
import { judgementProblem, openReviewFindings, reviewProblem, withJudgement } from "../rules/casework.ts";
import { docketOf, route } from "../rules/route.ts";
import { afterReview } from "../rules/transitions.ts";
import { timestamp } from "../session.ts";
import type { Branch, Snapshot } from "../snapshot.ts";
import { afterTurn, takeTurn } from "../turns.ts";
import { saveTask } from "../write/publish.ts";

export async function review(controller: Controller, snapshot: Snapshot, task: Task, branch: Branch): Promise<void> {
  const { record, tip } = branch;
  const role = "reviewer";
  const prompt = await taskReviewPrompt(controller, snapshot, task, record);
  const brief = {
    role,
    key: tip,
    task: taskHeader(snapshot.plan, task),
    findings: openReviewFindings(record),
    prompt,
  } as const;
  await takeTurn(controller, { ...brief, commit: record.head, reply: replies[role] }, async (turn) => {
    const reviewed = afterTurn(record, turn, {
      reply: replies[role],
      problem: (reply) => reviewProblem(record, reply),
      apply: (charged, reply) => afterReview(charged, reply, controller.config.review),
    });
    await saveTask(controller, branch, reviewed);
    reportNewFindings(controller, task.id, record, reviewed);
  });
}

export function reportNewFindings(
  { system }: Controller,
  task: string | undefined,
  before: Casework,
  after: Casework,
): void {
  for (const { id, text } of openFindings(after)) {
    if (!before.findings.some((old) => old.id === id)) system.report({ kind: "finding", task, text });
  }
}

export async function judge(controller: Controller, snapshot: Snapshot, task: Task, branch: Branch): Promise<void> {
  const { record, tip } = branch;
  const role = "judge";
  const docket = docketOf(record);
  const prompt = await judgePrompt(controller, snapshot, { task, record, docket, from: record.base, to: record.head });
  const brief = { role, key: tip, task: taskHeader(snapshot.plan, task), findings: docket, prompt } as const;
  await takeTurn(controller, { ...brief, commit: record.head, reply: replies[role] }, (turn) => {
    const judged = afterTurn(record, turn, {
      reply: replies[role],
      problem: (reply) => judgementProblem(docket, reply),
      apply: (charged, reply) => {
        const ruled = withJudgement(charged, docket, reply, timestamp(controller));
        return ruled.held === undefined ? route(ruled, controller.config.review) : ruled;
      },
    });
    return saveTask(controller, branch, judged);
  });
}
