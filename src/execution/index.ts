export type {
  CapturedWork,
  ChosenTests,
  Executor,
  OpenTurn,
  RoleAgent,
  RoleAgents,
  TestJob,
  TurnJob,
  TurnResult,
  WorkStart,
} from "./executor.ts";
export { captureWork } from "./local/capture.ts";
export { isFixture, isManifest } from "./local/file-kinds.ts";
export { copyIncludedFiles, listIncludedFiles } from "./local/included.ts";
export { buildTurnContext, createLocalExecutor, rescueTurn } from "./local/local-executor.ts";
export { locateBackgroundLog, locateLogs, nameNewLog, retainLogs } from "./local/logs.ts";
export { findRoleModels } from "./local/models.ts";
export {
  describeUnsavedWork,
  detachOpenWorktree,
  findOpeningCheckout,
  findUserIgnoredFiles,
  locateOpenWorktrees,
  noteCheckout,
} from "./local/open-worktrees.ts";
export { findClaimedWorktrees, lendPool, locatePool, ReservedSlot, WorktreePool } from "./local/pool.ts";
export { findRepoHome, listOwnWorktrees } from "./local/relocation.ts";
export { RepoGuard } from "./local/repo-guard.ts";
export { findReports, readReports } from "./local/reports.ts";
export { runHook } from "./local/run-in-slot.ts";
export { listSetUpPools, listSetUpWorktrees, tearDown, tearDownPool } from "./local/setup/teardown.ts";
export { hasHook, isInstalledBySetup } from "./local/setup-note.ts";
export { Slot } from "./local/slot.ts";
export { runTestJob } from "./local/test-job.ts";
export { NO_RUNNER, runTestsInSlot } from "./local/test-run.ts";
export { TestSlots } from "./local/test-slots.ts";
export { type LeftTurn, readLeftTurns } from "./local/turn-notes.ts";
export { findView } from "./local/views.ts";
export { addStopSignal, MessageWorktree, prepareSlot, resetSlot, type Workspace } from "./local/workspace.ts";
export { cleanWork, maskExecutor, maskTurn } from "./masked-executor.ts";
export { PassedRuns } from "./passed-runs.ts";
export { type BlockedContent, CommitScreen, LARGEST_FILE_BYTES } from "./secrets/commit-screen.ts";
export { mapTexts, replaceSecrets } from "./secrets/replace.ts";
export { describeLeak, MASK, Secrets } from "./secrets/secrets.ts";
export { findSecretsInCode, looksRandom } from "./secrets/values.ts";
export { startPauseWatchdog } from "./temporal/pause-watchdog.ts";
export { deriveQueueName } from "./temporal/queue-name.ts";
export { requireTemporalSdk } from "./temporal/sdk.ts";
export { withWorkers } from "./temporal/temporal-executor.ts";
export { ensureClone, locateWorkerTestSlots, refreshClone, serveJobs } from "./temporal/worker.ts";
