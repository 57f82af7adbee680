import { groupBy, listIds, unique } from "../../lib/index.ts";
import type { CriterionState, Proof, TestCase } from "./model.ts";
import { createQualifierFinder, type Qualifier } from "./qualifiers.ts";
import { joinWordKeys, type NameWord, splitNameWords } from "./words.ts";

/** A spec's id, if it has one, and the criteria to look for. */
export interface CriteriaScope {
  id: string | undefined;
  criteria: string[];
}

const JOINERS = new Set(["", "-", "_", " ", "."]);
const LOWER_CASE = /^\p{Ll}/u;
const ONE_LETTER = /^[a-z]$/i;
const FOLDERS_OF_ABSOLUTE_PATH = /(?<!\S)(?:file:\/\/|[A-Za-z]:)?[\\/](?:[^\s\\/]{1,255}[\\/]){2,40}/g;
/** Where one test names a criterion twice, the clearer mention decides. */
const CLARITY: Record<Qualifier, number> = { none: 0, other: 1, own: 2 };

/** Returns one proof for each criterion, in order. A test that names no spec counts only if `ownsBare` accepts it. */
export function proveCriteria(scope: CriteriaScope, cases: TestCase[], ownsBare: (test: TestCase) => boolean): Proof[] {
  const readCitations = createCitationReader(scope);
  const citers = new Map(scope.criteria.map((id): [string, TestCase[]] => [id, []]));
  for (const test of cases) {
    for (const [id, qualifier] of readCitations(test.labels)) {
      if (qualifier === "own" || (qualifier === "none" && ownsBare(test))) citers.get(id)?.push(test);
    }
  }
  return scope.criteria.map((id) => {
    const tests = citers.get(id) ?? [];
    return { id, state: getCriterionState(tests), tests: unique(listIds(tests)) };
  });
}

function getCriterionState(tests: TestCase[]): CriterionState {
  if (tests.some((test) => test.state === "failed")) return "failing";
  if (tests.some((test) => test.state === "passed")) return "passing";
  return tests.length > 0 ? "skipped" : "missing";
}

/** Finds the tests that name a criterion without naming its spec. */
export function findBareCiters(scope: CriteriaScope, cases: TestCase[]): TestCase[] {
  const readCitations = createCitationReader(scope);
  return cases.filter((test) => [...readCitations(test.labels).values()].includes("none"));
}

/** The criteria that a test file's text names with this qualifier. */
export function findCriteriaInSource(scope: CriteriaScope, path: string, text: string, wanted: Qualifier): string[] {
  const citations = createCitationReader(scope)([text, path]);
  return [...citations].flatMap(([id, qualifier]) => (qualifier === wanted ? id : []));
}

/** The reader's cost grows with the length of a test's name, and not with the number of criteria. */
function createCitationReader(scope: CriteriaScope): (labels: string[]) => Map<string, Qualifier> {
  const idsByKey = groupBy(scope.criteria, (id) => joinWordKeys(splitNameWords(id)));
  const prefixes = new Set<string>();
  const dottedPrefixes = new Set<string>();
  let longest = 0;
  for (const id of scope.criteria) {
    const words = splitNameWords(id);
    if (words[0]) prefixes.add(words[0].key);
    if (words[0] && id.includes(".")) dottedPrefixes.add(words[0].key);
    longest = Math.max(longest, words.length);
  }
  const findQualifier = createQualifierFinder(scope.id, prefixes);

  const findIds = (words: NameWord[], start: number): string[] => {
    const isDotted = dottedPrefixes.has(words[start]?.key ?? "");
    for (let end = Math.min(start + longest, words.length); end > start; end--) {
      const candidate = words.slice(start, end);
      const ids = idsByKey.get(joinWordKeys(candidate));
      if (ids && isOneId(candidate) && !continuesId(words[end], words[end + 1], isDotted)) return ids;
    }
    return [];
  };

  // Most of a large suite's tests name no criterion, and splitting a name into words is slow.
  const anyStart = new RegExp(unique(scope.criteria.map(describeIdStart)).join("|"), "iu");
  const mayCite = (label: string) => anyStart.test(label.normalize("NFKC"));

  return (labels) => {
    const found = new Map<string, Qualifier>();
    if (scope.criteria.length === 0 || !labels.some(mayCite)) return found;
    // Folders above the project, such as a worktree's, may look like ids.
    const words = splitNameWords(`\n${labels.toReversed().join("\n")}`.replace(FOLDERS_OF_ABSOLUTE_PATH, ""));
    for (const [start, word] of words.entries()) {
      if (!prefixes.has(word.key)) continue;
      for (const id of findIds(words, start)) {
        const qualifier = findQualifier(words, start);
        const isInsideHash = word.gap === "" && LOWER_CASE.test(word.text) && qualifier !== "own";
        if (!isInsideHash && CLARITY[qualifier] >= CLARITY[found.get(id) ?? "none"]) found.set(id, qualifier);
      }
    }
    return found;
  };
}

/** A pattern for the start of an id, however a test's name spells it. */
function describeIdStart(id: string): string {
  const words = splitNameWords(id).slice(0, 2);
  return words.map(({ text, isNumber }) => (isNumber ? "\\d+" : text)).join(".?");
}

/** Whether the words form one id. `REQ-1 2 users` is not REQ-1.2, and `ac_3_a_title` is not AC-3a. */
function isOneId(words: NameWord[]): boolean {
  return words.every((word, index) => {
    const previous = words[index - 1];
    if (!previous) return true;
    if (previous.isNumber && ONE_LETTER.test(word.text)) return word.gap === "";
    return JOINERS.has(word.gap) && !(previous.isNumber && word.isNumber && word.gap === " ");
  });
}

/** Whether the next word makes the id longer, as in `REQ-1.2.1` after `REQ-1.2`, or `AC-3a` after `AC-3`. */
function continuesId(next: NameWord | undefined, afterNext: NameWord | undefined, isDotted: boolean): boolean {
  if (!next) return false;
  // An identifier spells a dot as an underscore. A longer number, as in `req_1_2_404`, is part of the description.
  if (next.isNumber) return next.gap === "." || (isDotted && next.gap === "_" && next.text.length <= 2);
  const isLoneLetter = ONE_LETTER.test(next.text) && afterNext?.gap !== "";
  return next.gap === "" && (LOWER_CASE.test(next.text) || isLoneLetter);
}
