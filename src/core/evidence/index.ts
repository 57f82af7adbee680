export { listUnreportedFiles, requireChosenResults } from "./chosen-files.ts";
export { gainsFocus, isOnlyExtended, isStillTest, listInsertions, selectRewrittenTests } from "./earlier/additions.ts";
export {
  type BrokenTest,
  describeBrokenTests,
  findBrokenTests,
  findRuleLapses,
  getHome,
  selectMissing,
} from "./earlier/comparison.ts";
export { splitByDeclaration } from "./earlier/declarations.ts";
export { hasInlineTests, restoreInlineTests } from "./earlier/inline-tests.ts";
export { findRenames, followMove, followNames, pairMovedFiles, type Renames } from "./earlier/renames.ts";
export { holdsRules, isPipeline, mayBeScript, restoreRules } from "./earlier/rule-files.ts";
export { type FileEdit, listLines, listWords } from "./earlier/source-text.ts";
export {
  findDeletedProofFaults,
  findIdleProofFaults,
  findOtherPlanFaults,
  findProofFaults,
  findRedFault,
  findSkippedTestFaults,
  getSourceName,
  type Obligations,
} from "./faults.ts";
export {
  findGeneratedKind,
  type GeneratedKind,
  isProgram,
  LINGUIST_ATTRIBUTES,
  SAMPLE_LENGTH,
} from "./generated-files.ts";
export type { Proof, TestCase } from "./model.ts";
export { isCaughtByAssertion, judgeMutant, keepPassing, limitHollowTime, limitMutantTime } from "./mutants.ts";
export {
  findChainedLinter,
  findObstacle,
  findSetupObstacle,
  findSignInFailures,
  type Obstacle,
} from "./obstacles.ts";
export { type CriteriaScope, findBareCiters, findCriteriaInSource, proveCriteria } from "./proofs.ts";
export { matchRecordedIds } from "./recorded-ids.ts";
export { findRedFirstFaults, judgeRed, type TestGroup } from "./red.ts";
export { diagnoseReports, SUREFIRE_FIX } from "./report-diagnosis.ts";
export { parseGoEvent, readGoReport } from "./reports/go.ts";
export { formatOwnReport, readJsonReport } from "./reports/json.ts";
export { isLibtestReport, readLibtestReport } from "./reports/libtest.ts";
export { createReportReader, MAX_REPORT_BYTES, mergeCases } from "./reports/read.ts";
export type { ReportedTest } from "./reports/reported-test.ts";
export { shareCase } from "./shared-cases.ts";
export { isSuiteFile, isTestFile, matchReportedSuites, SCRIPT_FILE } from "./test-files.ts";
export {
  combineRepeatedRuns,
  describeExitMismatch,
  ENDINGS,
  type FailedCommand,
  hasCollapsed,
  hasHung,
  isRed,
  joinCauses,
  listFailures,
  listOrigins,
  listPassed,
  setChecksAside,
  type TestRun,
} from "./test-run.ts";
export {
  ANOTHER_STEP,
  findHiddenFault,
  findTradedFailureFaults,
  followMovedFailures,
  listOtherCauses,
  respellFailures,
} from "./tolerance.ts";
export { isToolConfig } from "./tool-config.ts";
export { isWatching } from "./watch-mode.ts";
export { buildIdPattern, joinWordKeys, splitNameWords } from "./words.ts";
export { findWrittenFileFaults, mayBeSnapshot } from "./written-files.ts";
