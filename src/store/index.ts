export { type AddedCommits, findAddedCommits, joinSquashedCommits, requireFitHistory } from "./deliver/added.ts";
export { deliver } from "./deliver/deliver.ts";
export { graftOnDeliveries } from "./deliver/graft.ts";
export { type DeliverableHead, isDeliverableCurrent, listBaseTips } from "./deliver/heads.ts";
export { isDeliverableMerged, listOnlyCopies } from "./deliver/leftovers.ts";
export { readCommitStyle } from "./deliver/messages.ts";
export { findTaskCommits } from "./deliver/task-commits.ts";
export {
  describeIgnoredDocuments,
  listIgnoredDocuments,
  requirePushAllowed,
  requireWorkerPushAllowed,
} from "./ignored-documents.ts";
export { findPlanStore, findProjectFolder, type PlanChoice, type Project, withProject } from "./project.ts";
export { findBinding, findTaskText } from "./read/bindings.ts";
export type { RepoLook } from "./read/checkout-reader.ts";
export { digestCopy } from "./read/copies.ts";
export { hasPlanWork, listEarlierDeliverables, listEarlierDeliveries } from "./read/earlier-plans.ts";
export { findExistingWork } from "./read/existing-work.ts";
export { type NotedFailure, readFailureNote, removeFailureNote, writeFailureNote } from "./read/failures.ts";
export { readHandRunProgress } from "./read/hand-run.ts";
export { readUserFiles } from "./read/kept-plans.ts";
export { type KnownPlan, listKnownPlans } from "./read/known-plans.ts";
export {
  derivePlanName,
  formatPathArgument,
  formatPlanArgument,
} from "./read/locate.ts";
export { isQueuePool, listHeldLocks, listLockNames, locateLock, locateWatchLock, nameQueuePool } from "./read/locks.ts";
export { isPlanMerged } from "./read/merged-plans.ts";
export { findUnmetDependencies } from "./read/other-stories.ts";
export { readPastPlans } from "./read/past-plans.ts";
export {
  type BranchVersion,
  explainDivergence,
  findCheckoutObstacle,
  findObsoleteBranches,
  listNewerTasks,
  supersedes,
} from "./read/plan-branches.ts";
export {
  describeHowToApprove,
  findPlanFile,
  readPlanFiles,
  requireApprovedPlan,
  requireValidPlan,
} from "./read/plan-files.ts";
export {
  explainNoPlans,
  type ListedPlan,
  listEveryPlan,
  listFittingPlans,
  type PlanSearch,
  searchPlans,
} from "./read/plan-search.ts";
export type { PlanStore } from "./read/plan-store.ts";
export { toRecordedFolder } from "./read/project-folder.ts";
export { type QueueNote, readQueueNote, removeQueueNote, writeQueueNote } from "./read/queues.ts";
export { isCutAfterMerge, isDeliveredTo } from "./read/receipts.ts";
export { RecordReader } from "./read/record-reader.ts";
export { findReviewStart, findStartOfWork, isReviewedAlready } from "./read/review-range.ts";
export { buildFeatureEdits, buildRegisterEdits, findFeature, MAX_FEATURE_BYTES, readArtifacts } from "./register.ts";
export { diagnoseDamage } from "./repair.ts";
export { loadSecrets, openCommitScreen, openSession, type Session, withSession } from "./session.ts";
export { type Fork, findFork, readFileVersions } from "./sync/fork.ts";
export { listPlansOnParent, mergeOwnFiles } from "./sync/own-files.ts";
export { formatNow, formatToday, type RunEvent, type System } from "./system.ts";
export {
  commitTaskRecord,
  listBranchUpdates,
  pinBranch,
  saveTask,
  TaskObstructed,
  updateBranches,
} from "./write/branches.ts";
export { type CommitMessage, wordCommitMessage, wordWorkMessage } from "./write/commit-messages.ts";
export { cutParentFrom } from "./write/cut.ts";
export { formatEdits, formatProjectFile } from "./write/formatting.ts";
export { editParent, editPlanRecord, prepareParent, requireDescendant, withReadySnapshot } from "./write/parent.ts";
export { commitToParent, editProjectTree, type ParentEdit } from "./write/parent-commit.ts";
export { recordTickedTasks, takeInChanges } from "./write/take-in.ts";
