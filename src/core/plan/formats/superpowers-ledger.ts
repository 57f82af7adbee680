import { posix } from "node:path";
import { listIds, unique } from "../../../lib/index.ts";
import { collapseWhitespace } from "../markdown/edits.ts";
import type { Plan } from "../model.ts";

/** One task's progress, according to the ledger of a Superpowers run that a person started. */
export interface SuperpowersProgress {
  /** The task's id in the plan. */
  task: string;
  complete: boolean;
  /** The commits that the completion or the latest round names, oldest first. They may not exist in the repository. */
  commits: string[];
  /** The latest fix round, or 0. */
  round: number;
  /** The findings that are still open. */
  open: string[];
  parked: { finding: string; why: string }[];
  deferred: string[];
  rulings: { decision: string; why: string; costIfWrong: string }[];
}

/** In "Task 2 (T1): words", the ledger counts the task as 2 and the plan calls it T1. */
interface LedgerLine {
  id: string;
  alias: string | undefined;
  words: string;
}

const NO_PROGRESS = { complete: false, commits: [], round: 0, open: [], parked: [], deferred: [], rulings: [] };

const IDENTITY = /^[#\s]*SDD ledger\b[\s\p{Pd}:：]*(?:plan\s?[:：])?(.*)$/iu;
const UNWRAPPED_LINE_END = /\n(?![ \t]{1,8}(?!Task )[^\s*-])/;
const ABSOLUTE = /^(?:[A-Za-z]:|~)?\//;
const NOTE_AFTER_PATH = /(?<=\.md)\s[(—–].*$/;
const BULLET = /^(?:[-*+•]|#{1,6}) (?:\[[ x]\] )?/;
const GLUED_ENTRY = /(?<=[.)])(?=Task [\w.-]{1,20}(?: \([\w.-]{1,20}\))?[:：])/;
const ENTRY = /^\**Task ([\w.-]{1,20})(?: \(([^()]{1,80})\))?\**[:：]\**\s*(.*)$/i;
const COMPLETE = /^[*✅ ]*completed?\b(?!\s+steps?\b)/i;
const ROUND = /^fix round (\d+)(?:\/\d+)?(.*)$/i;
const OPEN = /\b(\d+) (?:still )?open\b(.*)$/i;
const AFTER_FINDINGS = /[;,] commits? [0-9a-f]{7}/;
const DEFERRED = /^minors?\s?(?:\([^()]*\))?\s?[:：—–-](.*)$/i;
const PARKED = /^parked\b[\s:：—–-]*(.*)$/i;
/** A ruling that belongs to no task may name a stage instead, as in "Pre-flight: Ruling: ...". */
const RULING = /^(?:[\p{L} -]{1,24}[:：] )?ruling\s?[:：](.*)$/iu;
const RULING_LABEL = /[—–;-] ruling\s?[:：]/i;
const DASH = / (?:[—–]|--) /;
const PART_LABEL = /^(?:why|reason|(?:cost )?if wrong|cost)\s?[:：]/i;
const COMMIT = /(?<![\w-])[0-9a-f]{7,40}(?![\w-])/g;
const NAMED_COMMITS = /\bcommits?:? ((?:[0-9a-f]{7,40}\b[.,+–^\s]{0,4})+)/;
const RANGE = /\b[0-9a-f]{7,40}\^?\.{2,3}[0-9a-f]{7,40}\b/;
const BRACKETS = /\(([^()]*)/;

/** Where Superpowers keeps this plan's ledger, from the repository's root. */
export function getSuperpowersLedgerPath(planPath: string): string {
  return `.superpowers/sdd/${posix.basename(planPath, ".md")}/progress.md`;
}

/** Reads each task's progress, in the plan's order. Returns undefined if the ledger is for another plan. */
export function readSuperpowersLedger(text: string, plan: Plan): SuperpowersProgress[] | undefined {
  const [identity = "", ...rest] = text.trim().split(/\r?\n/);
  if (!namesPlan(identity, plan.path)) return undefined;
  const ids = listIds(plan.tasks);
  const lines = parseLedgerLines(rest, ids[0] ?? "");
  const aliases = new Map(lines.flatMap(({ id, alias }) => (alias && ids.includes(alias) ? [[id, alias]] : [])));
  return ids.flatMap((task) => {
    const own = lines.filter(({ id }) => (aliases.get(id) ?? id) === task);
    const entry: SuperpowersProgress = { task, ...NO_PROGRESS };
    return own.length > 0 ? [own.reduce((progress, { words }) => applyLedgerLine(progress, words), entry)] : [];
  });
}

function namesPlan(identity: string, planPath: string): boolean {
  const written = IDENTITY.exec(identity)?.[1] ?? "";
  const named = written.replaceAll("`", "").replaceAll("\\", "/").replace(NOTE_AFTER_PATH, "").trim();
  return ABSOLUTE.test(named) ? named.endsWith(`/${planPath}`) : named.replace(/^\.\//, "") === planPath;
}

/** A ruling that names no task goes with the task before it, or else with the first. */
function parseLedgerLines(lines: string[], firstTask: string): LedgerLine[] {
  const unwrapped = lines.join("\n").split(UNWRAPPED_LINE_END).map(collapseWhitespace);
  const entries: LedgerLine[] = [];
  for (const line of unwrapped.flatMap((text) => text.replace(BULLET, "").split(GLUED_ENTRY))) {
    const [, id, alias, words = ""] = ENTRY.exec(line) ?? [];
    if (id) entries.push({ id, alias, words });
    else if (RULING.test(line)) entries.push({ id: entries.at(-1)?.id ?? firstTask, alias: undefined, words: line });
  }
  return entries;
}

function applyLedgerLine(entry: SuperpowersProgress, words: string): SuperpowersProgress {
  if (COMPLETE.test(words)) return { ...entry, complete: true, commits: findCommitIds(words), open: [] };
  const [, round, outcome = ""] = ROUND.exec(words) ?? [];
  if (round) return entry.complete ? entry : applyFixRound(entry, Number(round), outcome);
  const deferred = DEFERRED.exec(words)?.[1];
  if (deferred) return { ...entry, deferred: [...entry.deferred, deferred.trim()] };
  const parked = PARKED.exec(words)?.[1];
  if (parked) return applyParkedFinding(entry, parked);
  const ruling = RULING.exec(words)?.[1];
  if (!ruling) return entry;
  const parts = ruling.split(DASH).map((part) => part.trim().replace(PART_LABEL, "").trim());
  const [decision = "", why = "", ...cost] = parts;
  return { ...entry, rulings: [...entry.rulings, { decision, why, costIfWrong: cost.join(" — ") }] };
}

/** A round that was only dispatched reports nothing, so what was open stays open. */
function applyFixRound(entry: SuperpowersProgress, round: number, outcome: string): SuperpowersProgress {
  const named = findCommitIds(outcome);
  const commits = named.length > 0 ? named : entry.commits;
  const [, count, rest = ""] = OPEN.exec(outcome) ?? [];
  return { ...entry, round, commits, open: count ? parseOpenFindings(Number(count), rest) : entry.open };
}

function parseOpenFindings(count: number, rest: string): string[] {
  if (count === 0) return [];
  const [listed = ""] = rest.replace(/\)$/, "").split(AFTER_FINDINGS);
  const words = listed.replace(/^[\s:：—–-]+/, "").trim();
  if (words === "") return [`${count} open after the last fix round, which the ledger does not describe`];
  const findings = words.split("; ");
  return findings.length === count ? findings : [words];
}

function applyParkedFinding(entry: SuperpowersProgress, words: string): SuperpowersProgress {
  const [finding = "", why = ""] = words.split(RULING_LABEL).map((part) => part.trim());
  return { ...entry, open: entry.open.filter((open) => open !== finding), parked: [...entry.parked, { finding, why }] };
}

/** Free text may mention unrelated commits, so only one place counts: after "commits", in brackets, or in a range. */
function findCommitIds(words: string): string[] {
  const places = [NAMED_COMMITS.exec(words)?.[1], BRACKETS.exec(words)?.[1], RANGE.exec(words)?.[0]];
  return unique(places.map((place) => place?.match(COMMIT)).find(Boolean) ?? []);
}
