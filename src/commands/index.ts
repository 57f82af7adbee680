export { commitAnswer } from "./answer.ts";
export { type Approval, approveSpec } from "./approve.ts";
export { addToBacklog, type BacklogAddition, type BacklogFeature, listBacklog } from "./backlog.ts";
export { changeBudget } from "./budget.ts";
export { type ChangeSummary, changeBranch } from "./change.ts";
export { checkPlan } from "./check.ts";
export { cleanRepository } from "./clean/clean.ts";
export type { RunSummary } from "./common/drive.ts";
export { parsePlanAndTask } from "./common/find-plan.ts";
export type { Handover } from "./common/handover.ts";
export { type LogFile, readStepActivity } from "./common/log-files.ts";
export { buildPlanStatus, type PlanStatus } from "./common/plan-status.ts";
export { findSharedParent } from "./common/queue-note.ts";
export { type ContractResult, writeContract } from "./contract.ts";
export { doSentence } from "./do.ts";
export { type Diagnosis, diagnoseSetup } from "./doctor.ts";
export {
  type FollowupOptions,
  type FollowupOutcome,
  type FollowupPrompter,
  type FollowupProposal,
  routeFollowup,
} from "./followup.ts";
export { type InitResult, initConfig, proposeCommands, type ShownProposal } from "./init/init.ts";
export { followLogs, type LogSource } from "./log/follow.ts";
export { readFullLedger, readTaskLog, type TaskLog } from "./log/log.ts";
export { openWorktree } from "./open.ts";
export { type PlanSummary, readEveryStatus } from "./plans.ts";
export { type PublishOptions, type PublishResult, publishPlan } from "./publish.ts";
export { allowDroppingTests, resolveHold } from "./resolve.ts";
export type { QueuePreview, QueuePrompter } from "./run/confirm-queue.ts";
export type { RunPreview } from "./run/preview.ts";
export { type QueueOptions, type RunOptions, runPlans } from "./run/run.ts";
export type { PlanOutcome, QueueSummary } from "./run/summary.ts";
export { installSkills, type SkillHost, type SkillInstallation } from "./skills.ts";
export { type SpecOutcome, type SpecRequest, writeSpec } from "./spec.ts";
export { readPlanStatus, type StatusReport } from "./status.ts";
export { stopRun } from "./stop.ts";
export { syncParent } from "./sync/sync.ts";
export { tellTask } from "./tell.ts";
export { type TraceResult, traceCriteria } from "./trace.ts";
export { readOverview } from "./ui/overview.ts";
export { readPlanList } from "./ui/plan-list.ts";
export { type PlanReader, type PlanReading, toPlanArgument, withPlanReader } from "./ui/plan-reader.ts";
export { PullRequestReader } from "./ui/pull-requests.ts";
export { readPlanDecisions } from "./ui/rulings.ts";
export { readSpecView } from "./ui/spec.ts";
export { OutdatedDecisionError, requireStamp } from "./ui/stamps.ts";
export { SUBJECTS } from "./ui/subjects.ts";
export { readTaskDetail, readTaskDiff, readTaskTranscript } from "./ui/task.ts";
export { readTimeline } from "./ui/timeline.ts";
export { type WatchOptions, type WatchSummary, watchPullRequest } from "./watch/watch.ts";
export { runWorker, type WorkerOptions } from "./worker.ts";
