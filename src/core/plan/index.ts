export { type Binding, readBinding } from "./binding.ts";
export {
  advanceFeature,
  cleanFeatureText,
  FEATURES_FOLDER,
  type Feature,
  type FeatureStage,
  findFeatureSlug,
  formatNewFeature,
  getFeaturePath,
  isSlug,
  rankFeatureStatus,
  readFeature,
  slugifyFeature,
} from "./feature.ts";
export { fingerprintText, normalizeWords } from "./fingerprint.ts";
export { describeDueSplit } from "./formats/freeform/format.ts";
export { buildSplit, findSplitProblems, type SplitSubject } from "./formats/freeform/split.ts";
export { readCriterionPrefix } from "./formats/landfall/criteria.ts";
export { findTaskSection } from "./formats/landfall/format.ts";
export { findTaskTables, identifyColumns, readTaskRows } from "./formats/landfall/task-table.ts";
export { type TicketKeys, writeTicketKeys } from "./formats/landfall/ticket-keys.ts";
export { formatSentencePlan } from "./formats/sentence.ts";
export {
  getSuperpowersLedgerPath,
  readSuperpowersLedger,
  type SuperpowersProgress,
} from "./formats/superpowers-ledger.ts";
export { findCriteriaOwners, measureChains, sortByDependencies } from "./graph/order.ts";
export { applyPlannerTable, findPlannerTableProblems, needsPlannerTable } from "./graph/planner-table.ts";
export {
  describePlanPath,
  formatPlanHeading,
  formatPlanProblem,
  getOutsidePath,
  getSentencePath,
  isKeptPlan,
  isOutsidePlan,
  splitKeptPath,
} from "./kept-paths.ts";
export { chooseVocabulary, KEYWORDS, LANGUAGES, type Vocabulary } from "./keywords.ts";
export {
  applyEdits,
  collapseWhitespace,
  isSameText,
  normalizeLineEnds,
  restoreLineEnds,
  type TextEdit,
  untick,
} from "./markdown/edits.ts";
export { findField, setField } from "./markdown/front-matter.ts";
export { escapeComments, normalizeTitle, stripEmphasis } from "./markdown/inline.ts";
export { getEntryLines, getSectionLines, joinEntryText, takeLinesWhile } from "./markdown/outline.ts";
export { getLineEnd, isBlank, joinLines, type Line, measureIndent, scanMarkdown } from "./markdown/scan.ts";
export { isDelimiterRow, isTableRow, type MarkdownTable, splitCells } from "./markdown/tables.ts";
export type { MergeInputs } from "./merge/lines.ts";
export { mergeCopies, mergeParents } from "./merge/merge.ts";
export { alignQuestions, applyRenumbering, type Renumbering, renumberQuestions, replaceIds } from "./merge/renumber.ts";
export {
  type BegunPlan,
  type Criterion,
  createError,
  formatRanges,
  type HistoryChange,
  type Plan,
  type PlanFiles,
  type PlannerTable,
  type PlanProblem,
  type PlanSplit,
  type Question,
  type Task,
} from "./model.ts";
export { findDecliningOption } from "./notes/declining.ts";
export { formatHistoryLine, listRetiredIds, readHistory } from "./notes/history.ts";
export { appendNotes, blankOutNotes, findNotes } from "./notes/notes.ts";
export { buildAnswerEdits, formatQuestionLine, parseQuestions } from "./notes/question-line.ts";
export {
  addQuestions,
  answerQuestion,
  findOverruledQuestionId,
  getNotesPath,
  nextQuestionId,
  supersedeAnswer,
  wasOverruled,
} from "./notes/questions.ts";
export { listSiblingGlobs, MAX_PLAN_BYTES, readPlan, readPlanBody, tickPlan } from "./read.ts";
export { createIdResolver, normalizeId } from "./references/ids.ts";
export { findReferencedTasks, formsCycleAcrossStories, getReferenceKey } from "./references/other-stories.ts";
export {
  normalizeSourceId,
  type Quotation,
  REPOSITORY_SOURCE_PREFIX,
  readSourceCitations,
  stripSourceCitations,
} from "./references/quotations.ts";
export { isSameTicketKey, parseTicketKey } from "./references/tickets.ts";
export { needsStrongModel, stripStrongMark } from "./strong-mark.ts";
