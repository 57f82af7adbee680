export { addAdvice, isAdvice, listUntakenRulings } from "./advice.ts";
export {
  type AnswerFacts,
  describeOutdatedAnswer,
  listCurrentAnswers,
  listOutdatedAnswers,
  listRecordedAnswers,
  markOldAnswers,
  recordAnswer,
} from "./answers.ts";
export { advanceBaseline, listFailedChecks } from "./baseline.ts";
export { type Budget, isSameBudget } from "./budget.ts";
export { type CommitStyle, type CommitType, detectCommitStyle, formatSubject } from "./commit-style.ts";
export { decide, hasWorkLeft, isDone, type RunSettings, selectTasks } from "./decide.ts";
export { isSettled } from "./dependencies.ts";
export { type Estimate, estimateRun, findLastTurnTime, type PastPlan } from "./estimate.ts";
export {
  assessExistingWork,
  chooseOwnCriteria,
  describeExistingWork,
  type ExistingWork,
  isAllExisting,
  isUnstarted,
  takeOverExistingWork,
  type WorkTrace,
} from "./existing-work.ts";
export {
  applyChangeReply,
  beginChangeRecord,
  deriveFeedbackOutcome,
  type FeedbackOutcome,
  type FeedbackRequest,
  findDuplicateChange,
  findResponseProblem,
  isAnsweredBy,
  isSameFeedback,
  listTakenFeedback,
  type TakenFeedback,
} from "./feedback.ts";
export {
  attributeFaults,
  closeFindings,
  formatFindings,
  isFromReview,
  listOpenReviewFindings,
  REVIEW,
  raiseFindings,
} from "./findings.ts";
export {
  deriveFinishStatus,
  extendReview,
  FINAL,
  findSoleReviewedTask,
  getCurrentFinish,
  hasUnreviewedChange,
  listTasksDueForRequests,
  markAsHttpWork,
  markRequestsWritten,
  markReviewed,
  nameNextWave,
  reopenReview,
  startFinish,
} from "./finish.ts";
export { type GateRule, hasPassed, hasResult, listDueGates, markChecked, recordGateResult } from "./gates.ts";
export { applyVerdict, findImpactProblem, readVerdicts, summarizeVerdicts } from "./impact.ts";
export { fitIntoJobs } from "./job-shares.ts";
export { type Batch, createBatch, listBatchTasks, type TestedBatch, updateBatch } from "./merge-queue.ts";
export {
  deriveObligations,
  getTestPrefix,
  listProvenCriteria,
  listUncoveredChanges,
  matchOwnBareTests,
} from "./obligations.ts";
export { listOtherWork } from "./other-work.ts";
export { listStandingRulings } from "./overruling.ts";
export { listCarriedFiles, listOwnPaths, listProtectedPaths } from "./protected-paths.ts";
export {
  addFailedTry,
  addGateTime,
  addRulings,
  addSpend,
  appendLog,
  holdRecord,
  MAX_TRIES,
  releaseHold,
} from "./record-updates.ts";
export {
  changeReplySchema,
  type ImpactReply,
  impactReplySchema,
  type Replies,
  replySchemas,
  type SplitReply,
  splitReplySchema,
  toStrictJsonSchema,
} from "./replies.ts";
export {
  concernsTask,
  findCriteria,
  fingerprintCriterion,
  fingerprintTask,
  hasAnswer,
  isOpenQuestion,
  isOutdated,
  listRemovedProofs,
  listTaskQuestions,
  readRequirements,
  stripAffects,
} from "./requirements.ts";
export {
  acceptTask,
  applyFinishResolution,
  completeByHand,
  hasNote,
  isAccepted,
  isPlainRetry,
  type Resolution,
  reopenParkedFindings,
  retryTask,
  skipTask,
} from "./resolutions.ts";
export { applyJudgement, applyReviewReply, findJudgementProblem, findReviewProblem } from "./reviews.ts";
export { listFindingsToJudge, type TaskPolicy, withdrawRound } from "./rounds.ts";
export {
  type DivergedParent,
  findTaskRecord,
  isOverBudget,
  isReady,
  listBudgetTurns,
  listPlanTurns,
  listRecords,
  listTaskRecords,
  type PlanSource,
  type ReadySnapshot,
  type Remedy,
  type ResolveChoice,
  type Snapshot,
  sumPlanSpend,
  type TaskBranch,
  type TaskInProgress,
  type UnmetDependency,
} from "./snapshot.ts";
export { breakDownSpend } from "./spend-breakdown.ts";
export { type PlanStep, STEPS, type Step, type StepKind, type TaskStep } from "./steps.ts";
export { isOvertaken } from "./stopping.ts";
export { formatWholeSummary } from "./summaries.ts";
export {
  createExtraTask,
  deriveTaskStatuses,
  deriveTickedStatus,
  listAllTasks,
  nameSyncTask,
  type StatusFacts,
  type TaskStatus,
} from "./task-status.ts";
export { chooseTier, ECONOMY_ROLES, findConversation } from "./tiers.ts";
export {
  addAskedQuestions,
  amendTaskRecord,
  applyAdoption,
  applyFailedMerge,
  applyImplementerReply,
  applyTaskJudgement,
  applyTaskReview,
  applyVerification,
  beginTaskRecord,
  completeTaskRecord,
  createTaskRecord,
  keepReview,
  listLandedWork,
  listWorkParents,
  requireWholeSuite,
  settleTaskRecord,
  setWork,
  steerTaskRecord,
} from "./transitions.ts";
export { chooseTurnCap } from "./turn-caps.ts";
