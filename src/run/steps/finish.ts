import { findProofFaults, findRedFault, proveCriteria, respellFailures } from "../../core/evidence/index.ts";
import { ledgerLine, type PlanRecord } from "../../core/records/index.ts";
import {
  addGateTime,
  appendLog,
  applyJudgement,
  applyReviewReply,
  attributeFaults,
  beginTaskRecord,
  createExtraTask,
  deriveFinishStatus,
  deriveObligations,
  findJudgementProblem,
  findReviewProblem,
  formatFindings,
  holdRecord,
  listOpenReviewFindings,
  listOwnPaths,
  markReviewed,
  matchOwnBareTests,
  nameNextWave,
  type ReadySnapshot,
  raiseFindings,
  reopenReview,
  replySchemas,
  startFinish,
} from "../../core/rules/index.ts";
import { shortHash } from "../../lib/index.ts";
import { listFileDiffs } from "../../platform/git/index.ts";
import {
  commitTaskRecord,
  editParent,
  editPlanRecord,
  findReviewStart,
  findStartOfWork,
  formatNow,
  isReviewedAlready,
  type Session,
} from "../../store/index.ts";
import { buildJudgeBrief } from "../briefs/judge.ts";
import { buildBranchReviewBrief } from "../briefs/reviewer.ts";
import { reportFaults } from "../fault-output.ts";
import { testsGate } from "../gates/tests.ts";
import { startStopwatch } from "../stopwatch.ts";
import { createTestRequest, type Tester } from "../tester.ts";
import { applyTurn, createPlanAssignment, type TurnRunner } from "../turns.ts";
import { requireNoLeftoverBranch } from "./begin.ts";
import { reportNewFindings } from "./review.ts";

export async function testFreshWorktree(session: Session, tester: Tester, snapshot: ReadySnapshot): Promise<void> {
  const { plan, landed, code } = snapshot;
  const request = createTestRequest(snapshot, snapshot.tip, undefined);
  const readSeconds = startStopwatch(session.system);
  const run = await tester.testFresh(request);
  const seconds = readSeconds();

  const obligations = { ...deriveObligations(snapshot, undefined, landed), removed: [] };
  const scope = { id: plan.id, criteria: obligations.kept };
  const proofs = proveCriteria(scope, run.cases, matchOwnBareTests(landed.values()));
  const unproven = findProofFaults(obligations, proofs, run.cases, "").map(({ text }) => text);
  const fault =
    findRedFault(run, respellFailures(request.tolerated, run)) ??
    (unproven.length > 0 ? { text: unproven.join(" ") } : undefined);
  reportFaults(session, undefined, fault ? [fault] : []);

  const entry = fault ? `In a fresh worktree: ${fault.text}` : "The parent passes in a fresh worktree.";
  await editParent(session, async (now) => {
    const record = (await isReviewedAlready(session, now)) ? closeReviewUnasked(now) : now.record;
    const tested = { ...record, fresh: { code, failure: fault?.text }, ledger: run.flaky.map(ledgerLine.flaky) };
    const message = { type: "chore", subject: "Record the test in a fresh worktree" } as const;
    return { message, record: appendLog(addGateTime(tested, "fresh-test", seconds), entry) };
  });
}

function closeReviewUnasked(snapshot: ReadySnapshot): PlanRecord {
  const record = startFinish(snapshot);
  const entry = "The branch holds only the change that its task's reviewer has seen.";
  return appendLog({ ...record, finish: markReviewed(record.finish, snapshot) }, entry);
}

export async function reviewBranch(session: Session, turns: TurnRunner, snapshot: ReadySnapshot): Promise<void> {
  const { repo } = session;
  const role = "reviewer";
  const before = startFinish(snapshot);
  const { key, reviewed, reviewDue } = before.finish;
  const { from, isAgain } = await findReviewStart(session, snapshot, reviewed);
  const findings = listOpenReviewFindings(before);
  const subject = "Record the whole-branch review";
  const closeReview = (record: typeof before) =>
    record.finish.key === key ? { ...record, finish: markReviewed(record.finish, snapshot) } : record;

  const hasFixesToCheck = reviewDue && findings.length > 0;
  if (!hasFixesToCheck && (await listFileDiffs(repo, from, snapshot.tip, listOwnPaths(snapshot))).length === 0) {
    await editPlanRecord(session, subject, (now) =>
      appendLog(closeReview(startFinish(now)), "There is no change to review."),
    );
    return;
  }
  const prompt = await buildBranchReviewBrief(session, { ...snapshot, record: before }, from, isAgain);
  const turnKey = shortHash([role, snapshot.code, before.start, key, before.turns.length]);
  await turns.take({ ...createPlanAssignment(role, snapshot.tip, prompt, findings), key: turnKey }, async (turn) => {
    let after = before;
    await editPlanRecord(session, subject, (now) => {
      const record = startFinish(now);
      after = applyTurn({ ...record, finish: reopenReview(record.finish) }, turn, {
        reply: replySchemas[role],
        problem: (reply) => findReviewProblem(before, reply),
        apply: (charged, reply) => closeReview(applyReviewReply(charged, reply)),
      });
      return after;
    });
    reportNewFindings(session, undefined, before, after);
  });
}

/** Starts the one task that fixes what the whole-branch review and the fresh worktree found. */
export async function startFixWave(session: Session): Promise<void> {
  await editParent(session, async (snapshot) => {
    const status = deriveFinishStatus(snapshot);
    if (status.state !== "due" || !status.steps.includes("wave")) return undefined;
    const record = startFinish(snapshot);
    const task = createExtraTask(nameNextWave(snapshot), "Fix what the whole-branch review found");
    requireNoLeftoverBranch(session, snapshot, task.id);
    const red = attributeFaults(testsGate, record.fresh?.failure ? [{ text: record.fresh.failure }] : []);
    const note = "The failure showed in a fresh worktree, where only setup had run. It may not show in yours.";
    const begun = { ...beginTaskRecord(snapshot, task, "wave"), findings: listOpenReviewFindings(record) };
    const started = raiseFindings({ ...begun, notes: red.length > 0 ? [note] : [] }, red);
    const finish = { ...record.finish, wave: task.id, reviewDue: true };
    return {
      message: { type: "chore", subject: "Start the fix wave" },
      record: appendLog({ ...record, finish }, `${task.id} starts.`),
      moves: await commitTaskRecord(session, undefined, started),
    };
  });
}

/** Where the judge may not park, what is still open after the second review waits for a person. */
export async function holdBranch(session: Session): Promise<void> {
  await editPlanRecord(session, "Hold the whole branch", (now) => {
    const record = startFinish(now);
    return holdRecord(record, formatFindings(listOpenReviewFindings(record)));
  });
}

/** The judge parks, or holds the plan for, each finding that is still open after the second review. */
export async function judgeBranch(session: Session, turns: TurnRunner, snapshot: ReadySnapshot): Promise<void> {
  const role = "judge";
  const record = startFinish(snapshot);
  const findings = listOpenReviewFindings(record);
  const subject = "Record the rulings on the whole branch";
  const range = { from: await findStartOfWork(session, snapshot), to: snapshot.tip };
  const prompt = await buildJudgeBrief(session, snapshot, { task: undefined, record, findings, ...range });
  await turns.take(createPlanAssignment(role, snapshot.tip, prompt, findings), (turn) =>
    editPlanRecord(session, subject, (now) =>
      applyTurn(startFinish(now), turn, {
        reply: replySchemas[role],
        problem: (reply) => findJudgementProblem(findings, reply),
        apply: (charged, reply) => applyJudgement(charged, findings, reply, formatNow(session)),
      }),
    ),
  );
}
