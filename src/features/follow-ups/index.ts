export { FOLLOW_UP_ROUTES, type FollowUpRoute, type TriageReason, walkDecisionTree } from "./decision-tree.ts";
export { askAboutFeedback } from "./feedback.ts";
export {
  addNewTurns,
  commitSpend,
  type RecordedQuestion,
  recordDefect,
  recordRequirementQuestion,
  requireUsableRoute,
} from "./record.ts";
export { type FollowUpReport, findPendingDefect, findPendingQuestion } from "./report.ts";
export {
  chooseTechnicalSpecNaming,
  findTechnicalSpec,
  formatTechnicalRequest,
  nameTechnicalSpec,
  type TechnicalSpecNaming,
} from "./technical-spec.ts";
export { askTriageQuestions, findStartedFollowUp, formatSpecRequest } from "./triage.ts";
