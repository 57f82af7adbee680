import type { TrackerComment } from "../../adapters/trackers/index.ts";
import {
  escapeComments,
  findNotes,
  formatHistoryLine,
  type HistoryChange,
  KEYWORDS,
  type Plan,
  type PlanFiles,
  readHistory,
  stripEmphasis,
  type Task,
} from "../../core/plan/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { toOneLine, truncate } from "../../lib/index.ts";
import { appendPlanNotes, listNoteEntries } from "./plan-notes.ts";

/** A comment on a task's ticket that says that criteria have changed, or that the code breaks them. */
export interface TicketSignal extends Pick<HistoryChange, "kind" | "text" | "criteria"> {
  comment: TrackerComment;
}

const ANNOUNCEMENT = new RegExp(
  String.raw`^(?:[📐🐞]\uFE0F? ?|(?=${KEYWORDS.changeAnnouncement}))(?:${KEYWORDS.changeAnnouncement}|update|defect)?[ :：–—-]*`,
  "iu",
);
/** "Update: AC-2 is going well" is only a status report, so this form counts only with its list of criteria. */
const AS_IN_HISTORY = new RegExp(`^(?:${KEYWORDS.update}|${KEYWORDS.defect}) ?[:：] ?(?=.*${KEYWORDS.affects})`, "i");
const DEFECT = new RegExp(`🐞|${KEYWORDS.defect}`, "i");
const AFFECTED = new RegExp(String.raw`${KEYWORDS.affects}[:：]?(?:[ ,~–]*(?:[A-Z]{1,8}-?)?\d[\d.]*)+`, "gi");
const COVERED = new RegExp(KEYWORDS.changesCovered);
const DATE = /^\d{4}-\d\d-\d\d/;
const DAY_MS = 86_400_000;
const MAX_TEXT_LENGTH = 2000;

/** Finds people's signals on the ticket that these tasks share. Landfall's own comments only repeat History. */
export function findTicketSignals(plan: Plan, tasks: readonly Task[], comments: readonly TrackerComment[]) {
  return comments.flatMap((comment, index) => {
    const signal = comment.marker === undefined ? parseSignal(plan, tasks, comment) : undefined;
    return signal && !comments.slice(index + 1).some((later) => coversSignal(plan, later, signal)) ? signal : [];
  });
}

export const isTicketSignal = (comment: TrackerComment): boolean => parseLead(comment).lead !== undefined;

function parseLead({ text }: TrackerComment) {
  const words = toPlainText(text.slice(0, 10 * MAX_TEXT_LENGTH)).replace(/^#+ /, "");
  return { words, lead: (ANNOUNCEMENT.exec(words) ?? AS_IN_HISTORY.exec(words))?.[0] };
}

function parseSignal(plan: Plan, tasks: readonly Task[], comment: TrackerComment): TicketSignal | undefined {
  const { words, lead } = parseLead(comment);
  if (lead === undefined) return undefined;
  const named = findNamedCriteria(plan, words);
  const text = truncate(words.slice(lead.length).replace(AFFECTED, "").replaceAll("()", "").trim(), MAX_TEXT_LENGTH);
  const criteria = named.length > 0 ? named : tasks.flatMap((task) => task.criteria);
  return { kind: DEFECT.test(lead) ? "defect" : "update", text, criteria, comment };
}

const toPlainText = (markdown: string) => escapeComments(toOneLine(stripEmphasis(markdown.normalize("NFC"))));

function findNamedCriteria(plan: Plan, words: string): string[] {
  const line = formatHistoryLine({ date: "2000-01-01", kind: "update", text: words, criteria: [] });
  return readHistory(findNotes(line), plan.criteria).changes[0]?.criteria ?? [];
}

/** A team that worked by hand lists the changes that it has covered in a later comment. */
function coversSignal(plan: Plan, { text, marker, outsider }: TrackerComment, signal: TicketSignal): boolean {
  const start = marker === undefined && !outsider ? text.search(COVERED) : -1;
  if (start < 0) return false;
  const named = findNamedCriteria(plan, toPlainText(text.slice(start)));
  return citesSignal(text.slice(start), signal) || signal.criteria.every((id) => named.includes(id));
}

const citesSignal = (text: string, { comment }: TicketSignal) => text.split(/[\s()<>]+/).includes(comment.url);

/** A signal is in History if a line cites its comment or says the same, even if that line names other criteria. */
export function isSignalInHistory(snapshot: Snapshot, signal: TicketSignal): boolean {
  const normalize = (text: string) =>
    text
      .replace(AFFECTED, "")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim();
  const words = normalize(signal.text);
  const day = signal.comment.created.slice(0, 10);
  const notes = listNoteEntries(snapshot).filter(({ kind }) => kind === "history");
  if (notes.some(({ text }) => citesSignal(text, signal))) return true;
  // The same defect can come back, so the same words on a later day are a new signal.
  const isNotEarlier = ({ line }: HistoryChange) => {
    const date = DATE.exec(notes.find((note) => note.line === line)?.text ?? "")?.[0];
    return !date || Date.parse(day) - Date.parse(date) <= DAY_MS;
  };
  return (
    words !== "" && snapshot.plan.changes.some((change) => normalize(change.text) === words && isNotEarlier(change))
  );
}

/** Returns the file that holds History, with a line added for each signal. */
export function appendSignalsToHistory(snapshot: Snapshot, signals: readonly TicketSignal[]): PlanFiles {
  const lines = signals.map(({ kind, text, criteria, comment: { created, url } }) =>
    formatHistoryLine({ date: created.slice(0, 10), kind, text: `${text} (from ${url})`.trim(), criteria }),
  );
  return appendPlanNotes(snapshot, "history", lines);
}

/** Returns the snapshot as it will be once the signals are recorded. */
export function previewSignals(snapshot: Snapshot, signals: readonly TicketSignal[]): Snapshot {
  if (signals.length === 0) return snapshot;
  const [history = ""] = appendSignalsToHistory(snapshot, signals).values();
  const { changes } = readHistory(findNotes(history), snapshot.plan.criteria);
  return { ...snapshot, plan: { ...snapshot.plan, changes } };
}
