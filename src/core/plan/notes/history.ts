import { listIds } from "../../../lib/index.ts";
import { fingerprintText, normalizeWords } from "../fingerprint.ts";
import { KEYWORDS } from "../keywords.ts";
import { stripEmphasis } from "../markdown/inline.ts";
import { type Criterion, createWarning, type HistoryChange, type PlanProblem } from "../model.ts";
import { createIdResolver, type IdResolver, normalizeId, type ResolvedIds } from "../references/ids.ts";
import { CHANGE_START, findStrayBullets, type PlanNote, type PlanNotes } from "./notes.ts";

const DEFECT = new RegExp(`^${KEYWORDS.defect}$`, "i");
const AFFECTS = new RegExp(`${KEYWORDS.looseAffects} ?[:：]?([^()]*)`, "gi");
const SENTENCE_END = /\.(?:\s|$)/;
const ID_OR_RANGE = /\b[A-Z]{1,8}-?\d[\d.]*(?: ?[~–] ?(?:[A-Z]{1,8}-?)?\d[\d.]*)?/gi;
const LEADING_SEPARATOR = /^[\s:：–—-]+/;
const MEANT_TO_AFFECT_NOTHING = new RegExp(
  String.raw`^Q\d+ (?:answered|superseded)|${KEYWORDS.affects}[:：]? (?:${KEYWORDS.nothing}|-)`,
  "i",
);
/** Matches a line of History that only records an event, such as an approval, and reopens nothing. */
const REMARK = new RegExp(String.raw`^[^\p{L}]*${KEYWORDS.historyRemark}`, "iu");
const RETIRES = /\(retires ([^()]*)\)/g;
const NOT_UNDERSTOOD =
  'This line of History is not understood, so it reopens nothing. Write "- 2027-01-09: defect: what is wrong (affects AC-2)", or the same with "update".';

export function readHistory(notes: PlanNotes, criteria: readonly Criterion[]) {
  const resolve = createIdResolver(listIds(criteria));
  const retired = new Set(listRetiredIds(notes).map(normalizeId));
  const changes: HistoryChange[] = [];
  const problems: PlanProblem[] = [];
  const warn = (line: number, message: string) => problems.push(createWarning(line, message));
  for (const { number } of findStrayBullets(notes, "history")) warn(number, NOT_UNDERSTOOD);
  for (const [key, { text: written, line }] of indexHistory(notes.entries)) {
    const plain = stripEmphasis(written).normalize("NFC");
    const [start, word] = CHANGE_START.exec(plain) ?? [];
    if (!start || !word) {
      const namesCriteria = [...plain.matchAll(AFFECTS)].some(([, list = ""]) => /\d/.test(list));
      if (!REMARK.test(plain) || namesCriteria) warn(line, NOT_UNDERSTOOD);
      continue;
    }
    const text = plain.slice(start.length).replace(LEADING_SEPARATOR, "");
    const { found, unknown: absent } = findAffectedCriteria(text, resolve);
    const unknown = absent.filter((id) => !retired.has(normalizeId(id)));
    const kind = DEFECT.test(word) ? "defect" : "update";
    changes.push({ kind, text, criteria: found, fingerprint: fingerprintText(key), line });
    if (unknown.length > 0) {
      warn(line, `History names ${unknown.join(", ")}, which is no criterion of this plan.`);
    } else if (found.length + absent.length === 0 && !MEANT_TO_AFFECT_NOTHING.test(text)) {
      warn(line, `This ${kind} names no criterion, so it reopens nothing. Add "(affects AC-n)".`);
    }
  }
  return { changes, problems };
}

/** The criteria and tasks that History says were taken out. Older lines may still name them. */
export function listRetiredIds({ entries }: PlanNotes): string[] {
  const lists = entries.flatMap(({ kind, text }) => (kind === "history" ? [...text.matchAll(RETIRES)] : []));
  return lists.flatMap(([, list = ""]) => list.split(",").map((id) => id.trim()));
}

/** Keys each line of History by its words and a repeat count, because the same defect can come back. */
export function indexHistory(notes: readonly PlanNote[]): Map<string, PlanNote> {
  const repeats = new Map<string, number>();
  const toKey = (note: PlanNote) => {
    const words = normalizeWords(note.text);
    repeats.set(words, (repeats.get(words) ?? 0) + 1);
    return `${words} #${repeats.get(words)}`;
  };
  return new Map(notes.filter(({ kind }) => kind === "history").map((note) => [toKey(note), note]));
}

export function formatHistoryLine(change: Omit<HistoryChange, "fingerprint" | "line"> & { date: string }): string {
  const affects = change.criteria.length > 0 ? ` (affects ${change.criteria.join(", ")})` : "";
  return `- ${change.date}: ${change.kind}: ${change.text}${affects}`;
}

/** A line with no "affects" list reopens every criterion that it mentions, since a miss is worse than rework. */
function findAffectedCriteria(text: string, resolve: IdResolver): ResolvedIds {
  const lists = [...text.matchAll(AFFECTS)].map(([, list = ""]) => resolve(list.split(SENTENCE_END)[0] ?? ""));
  const listed = lists.findLast(({ found, unknown }) => found.length > 0 || unknown.some((name) => /\d/.test(name)));
  return listed ?? { found: resolve((text.match(ID_OR_RANGE) ?? []).join(", ")).found, unknown: [] };
}
