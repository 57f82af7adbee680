export { type AskAgent, withAskAgent } from "./ask-agent.ts";
export { areChecksDetected, explainChainedLinter, findBaseObstacle, suggestPlanner } from "./base-diagnosis.ts";
export {
  createTextBudget,
  describeAnswers,
  describeBindingText,
  describeCriteriaWithTests,
  formatCriterion,
  quoteStart,
} from "./briefs/sections.ts";
export { type Controller, type ControllerSetup, withController } from "./controller.ts";
export { GATES, getTaskPolicy, listTaskStatuses } from "./gates/table.ts";
export { Journal, type JournalEntry, readJournal, readPulses } from "./journal.ts";
export { runLoop } from "./loop.ts";
export { Queue, type Seat } from "./queue.ts";
export { createRoleAgents, RUN_ROLES } from "./role-agents.ts";
export { isSpanOf, readSpans, type Span } from "./spans.ts";
export { adoptIntoRecord } from "./steps/adopt.ts";
export { digestCommands } from "./steps/baseline.ts";
export { requireNoLeftoverBranch } from "./steps/begin.ts";
export { setBudget } from "./steps/budget.ts";
export { startChange } from "./steps/change.ts";
export { createTestRequest } from "./tester.ts";
export { addLeftTurns } from "./work/late-spend.ts";
export { catchUpWithParent, hasSameCode, mergeWithParent } from "./work/merge.ts";
export { rescueInterruptedTurns } from "./work/rescue.ts";
export { withQueueWorkspace, withWorkspace } from "./workspace.ts";
