import { type BaseRecord, listOpenFindings } from "../../core/records/index.ts";
import {
  appendLog,
  applyTaskJudgement,
  applyTaskReview,
  chooseTier,
  findJudgementProblem,
  findReviewProblem,
  keepReview,
  listFindingsToJudge,
  listOpenReviewFindings,
  replySchemas,
  type TaskInProgress,
} from "../../core/rules/index.ts";
import { formatNow, type Session, saveTask } from "../../store/index.ts";
import { buildJudgeBrief } from "../briefs/judge.ts";
import { buildTaskReviewBrief, readUnreviewedChange } from "../briefs/reviewer.ts";
import { getTaskPolicy } from "../gates/table.ts";
import { getTierPolicy } from "../role-agents.ts";
import { applyTurn, createTaskAssignment, type TurnRunner } from "../turns.ts";
import { saveTurn } from "../work/late-spend.ts";

export async function reviewTask(session: Session, turns: TurnRunner, subject: TaskInProgress): Promise<void> {
  const { task, branch } = subject;
  const { record } = branch;
  const change = await readUnreviewedChange(session, subject);
  if (change.isAgain && change.files.length === 0 && change.conflicts.length === 0) {
    const kept = appendLog(record, "Nothing has changed since the last review.");
    return void (await saveTask(session, branch, keepReview(kept, getTaskPolicy(session.config))));
  }
  const prompt = await buildTaskReviewBrief(session, subject, change);
  const tier = chooseTier("reviewer", subject, getTierPolicy(session.config));
  await turns.take(
    { ...createTaskAssignment("reviewer", subject, prompt, listOpenReviewFindings(record)), tier },
    async (turn) => {
      const reviewed = applyTurn(record, turn, {
        reply: replySchemas.reviewer,
        problem: (reply) => findReviewProblem(record, reply),
        apply: (charged, reply) => applyTaskReview(charged, reply, getTaskPolicy(session.config)),
      });
      if (await saveTurn(session, branch, reviewed, turn.spend)) reportNewFindings(session, task.id, record, reviewed);
    },
  );
}

export function reportNewFindings(
  { system }: Session,
  task: string | undefined,
  before: BaseRecord,
  after: BaseRecord,
) {
  for (const { id, text, whyOpen } of listOpenFindings(after)) {
    const old = before.findings.find((finding) => finding.id === id);
    if (!old) system.report({ kind: "finding", task, text });
    else if (whyOpen && whyOpen !== old.whyOpen) {
      system.report({ kind: "notice", task, text: `${id} stays open: ${whyOpen}` });
    }
  }
}

export async function judgeTask(session: Session, turns: TurnRunner, subject: TaskInProgress): Promise<void> {
  const { snapshot, task, branch } = subject;
  const { record } = branch;
  const findings = listFindingsToJudge(record);
  const request = { task, record, findings, from: record.base, to: record.head };
  const prompt = await buildJudgeBrief(session, snapshot, request);
  await turns.take(createTaskAssignment("judge", subject, prompt, findings), (turn) => {
    const judged = applyTurn(record, turn, {
      reply: replySchemas.judge,
      problem: (reply) => findJudgementProblem(findings, reply),
      apply: (charged, reply) => applyTaskJudgement(charged, reply, formatNow(session), getTaskPolicy(session.config)),
    });
    return saveTurn(session, branch, judged, turn.spend);
  });
}
