export { AsyncCache } from "./async-cache.ts";
export { groupBy, listIds, subtractIds, unique } from "./collections.ts";
export { hasErrorCode, ignoreMissingFile } from "./errno.ts";
export { type ErrorKind, ignoreExpectedFailure, LandfallError, tryOrUndefined, UnsavedWorkError } from "./errors.ts";
export {
  formatDollars,
  formatDuration,
  formatFooting,
  formatMutantCount,
  formatRulingAuthor,
  listProofNotes,
  nameTaskState,
} from "./format.ts";
export { lenientArraySchema, lenientTextSchema, parseJson, parseJsonAs } from "./json.ts";
export {
  formatBullets,
  formatCodeBlock,
  formatListSection,
  formatSection,
  formatTitledList,
  joinParagraphs,
  type MarkdownPart,
} from "./markdown.ts";
export { memoize } from "./memoize.ts";
export { SharedWork } from "./shared-work.ts";
export { quoteForShell, toShellArgv } from "./shell.ts";
export {
  escapeRegExp,
  formatCount,
  formatList,
  limitLines,
  shortenOid,
  shortHash,
  spellOutInvisible,
  stripControls,
  toOneLine,
  toWords,
  truncate,
  wrapWords,
} from "./text.ts";
