export { digestAnswer, listReversedAnswers, listUnmergedAnswers } from "./answers.ts";
export { describeSources } from "./briefs/sources.ts";
export { addStrictProblems } from "./checks/strict.ts";
export { readAuthoringState } from "./context.ts";
export { reportUncollectedReplies } from "./discussion.ts";
export { parseSpecDocument } from "./document.ts";
export { toInlineText } from "./edit/lines.ts";
export { runAuthoringSteps, workAroundOutage } from "./loop.ts";
export { type SpecOptions, withAuthoringContext } from "./open-context.ts";
export {
  AUTHORING_FILE,
  type AuthoringRecord,
  getAuthoringRecordPath,
  type RecordedSource,
  readAuthoringRecord,
} from "./record.ts";
export {
  FULL_MARKS,
  formatScoreTrend,
  formatScoreVerdict,
  listBlockingItems,
  parseSpecScores,
  type SpecScore,
} from "./scores.ts";
export type { SpecSource } from "./sources.ts";
export { notifyTicketsOfChanges, postOpenQuestions } from "./steps/notify.ts";
export { recordSources } from "./steps/record-sources.ts";
