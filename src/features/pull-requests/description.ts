import {
  formatBullets,
  formatCount,
  formatList,
  formatListSection,
  formatRulingAuthor,
  joinParagraphs,
  limitLines,
  listProofNotes,
  shortenOid,
  toOneLine,
  truncate,
} from "../../lib/index.ts";

/** The parts of a plan's status that its pull request describes. */
export interface DescribedStatus {
  plan: string;
  parent: string;
  ledger: string;
  done: boolean;
  /** The earlier plan's branch that the pull request goes into for now. */
  builtOn?: string | undefined;
  tasks: { id: string; title: string; state: string }[];
  criteria: {
    id: string;
    text: string;
    state: string;
    tests: string[];
    red: string | null;
    mutants: { caught: number; tried: number } | null;
  }[];
  questions: { id: string; text: string }[];
  /** The owner's answers that still hold. */
  answers: { id: string; criteria: string[]; answer: string | undefined }[];
  rulings: { task?: string | null; by: string; decision: string; why: string; costIfWrong: string }[];
  minorFindings: { task: string | null; text: string }[];
  knownFailures: string[];
  setAside: { why: string }[];
  redBase: string | null;
  flaky: string[];
}

/** A task's work that the pull request brings. */
export interface DescribedChange {
  id: string;
  title: string;
  commit: string;
  summary: string;
  reviewWaived: boolean;
  declaredChanges: { subject: string; why: string }[];
}

/** A point of a list, with the points below it. Its texts are plain. */
type Entry = [head: string, ...details: string[]];

/** GitHub takes 65,536 characters, the fewest of the forges. The rest is for escapes, and for what people add. */
const MAX_LENGTH = 48_000;
const MAX_LINE_LENGTH = 600;
const MAX_TESTS = 10;
const MAX_LISTED = 20;
const MARKUP = /[\\`*_[\]<>|~&]|^[#+-]|(?<=^\d+)[.)]/g;
/** Code is inert, unless an address before it takes its backtick, or it holds one of the adapter's hidden marks. */
const CODE_SPAN = /(?<=(?:^|\s)[("']?)`(?:(?!<!--)[^`])+`(?!`)/;
const CODE_OR_MARKUP = new RegExp(`(${CODE_SPAN.source})|${MARKUP.source}`, "g");

/** Mentions and references to issues are disarmed later, by the forge's adapter. */
const escapeMarkdown = (text: string) =>
  truncate(toOneLine(text), MAX_LINE_LENGTH).replace(CODE_OR_MARKUP, (found, code) => code ?? `\\${found}`);

/** Without `changes`, the pull request shows only the plan. */
export function formatPullRequestBody(status: DescribedStatus, changes: DescribedChange[] | undefined): string {
  const toCheck = listToCheck(status, changes ?? []);
  const sections = fitSections([
    ["What changed", (changes ?? []).map(describeChange)],
    ["Criteria and their proofs", status.criteria.map((criterion) => describeCriterion(criterion, status))],
    ["Rulings", status.rulings.map(describeRuling)],
    ["For you to check", toCheck],
  ]);
  const lead = [
    describeProgress(status),
    status.builtOn
      ? `It is built on ${escapeMarkdown(status.builtOn)}. Merge that first, and this only once its base has changed.`
      : [],
    changes ? [] : "This shows the plan for review. Its code will come in a pull request of its own.",
    toCheck.length > 0 ? `The last section lists ${formatCount(toCheck.length, "thing")} for you to check.` : [],
  ];
  const ledger = `The whole record is ${escapeMarkdown(status.ledger)}, on the branch ${escapeMarkdown(status.parent)}.`;
  return joinParagraphs(
    lead.flat().join(" "),
    ...sections,
    `${ledger} Landfall rewrites the text above as the work goes on.`,
  );
}

function describeProgress({ plan, tasks, done }: DescribedStatus): string {
  if (tasks.length === 0) return `${escapeMarkdown(plan)} has not been split into tasks yet.`;
  const landed = tasks.filter(({ state }) => state === "landed").length;
  const end = done ? "The whole-branch review is closed." : "The run is not finished.";
  return `Landed: ${landed} of ${formatCount(tasks.length, "task")} of ${escapeMarkdown(plan)}. ${end}`;
}

const describeChange = ({ id, title, commit, summary }: DescribedChange): Entry => [
  `${id}: ${title} (${shortenOid(commit)})`,
  summary,
];

/** The tests prove a criterion as its answers have amended it, which its own words may not show. */
function describeCriterion(criterion: DescribedStatus["criteria"][number], { answers }: DescribedStatus): Entry {
  const { id, text, state, tests } = criterion;
  const notes = [state, ...(state === "proven" ? listProofNotes(criterion) : [])];
  const amendments = answers
    .filter(({ criteria }) => criteria.includes(id))
    .map(({ id, answer }) => `The owner's answer to ${id}, which outranks these words: ${answer}`);
  return [`${id} (${notes.join("; ")}): ${text}`, ...amendments, ...limitLines(tests, MAX_TESTS)];
}

const describeRuling = ({ task, by, decision, why, costIfWrong }: DescribedStatus["rulings"][number]): Entry => [
  `${task ?? "Plan"}, by ${formatRulingAuthor(by)}: ${decision}`,
  why && `Why: ${why}`,
  costIfWrong && `If wrong: ${costIfWrong}`,
];

/** Lists what no test or review has settled, the weightiest first. */
function listToCheck(status: DescribedStatus, changes: DescribedChange[]): Entry[] {
  const { tasks, criteria, questions, minorFindings, knownFailures, setAside, redBase, flaky } = status;
  const manual = criteria.filter(({ state }) => state === "manual");
  const unproven = criteria.filter(({ state }) => state === "unproven").map(({ id }) => id);
  const neverRed = criteria.filter(({ red }) => red === "red not shown" || red === "passed before").map(({ id }) => id);
  const unlanded = tasks
    .filter(({ state }) => state !== "landed")
    .map(({ id, title, state }) => `${id} (${state}): ${title}`);
  const unreviewed = changes.filter(({ reviewWaived }) => reviewWaived).map(({ id }) => id);
  const declared = changes.flatMap(({ declaredChanges }) =>
    declaredChanges.map(({ subject, why }) => `${subject}: ${why}`),
  );
  const minor = minorFindings.map(({ task, text }) => `${task ?? "Plan"}: ${text}`);

  const inLine = (lead: string, items: string[]): Entry[] =>
    items.length > 0 ? [[`${lead}: ${formatList(items, MAX_LISTED)}`]] : [];
  const below = (lead: string, items: string[]): Entry[] =>
    items.length > 0 ? [[`${lead} (${items.length})`, ...limitLines(items, MAX_LISTED)]] : [];
  return [
    ...manual.map(({ id, text }): Entry => [`By hand, ${id}: ${text}`]),
    ...questions.map(({ id, text }): Entry => [`Open question ${id}: ${text}`]),
    ...below("Not landed", unlanded),
    ...inLine("No test proves", unproven),
    ...inLine("Passing, but not seen to fail first", neverRed),
    ...inLine("Accepted by a person in place of a review", unreviewed),
    ...below("Existing tests and rules that were changed on purpose", declared),
    ...inLine("The base is red", redBase ? [redBase] : []),
    ...below("Failing since before the plan", knownFailures),
    ...below(
      "Checks that were broken before the plan, and were set aside",
      setAside.map(({ why }) => why),
    ),
    ...below("Flaky tests", flaky),
    ...below("Minor findings, left as they are", minor),
  ];
}

/** Every section gets a share of the room, and a short one leaves the rest of its share to the longer ones. */
function fitSections(sections: [title: string, entries: Entry[]][]): string[] {
  const fitted = sections.map(([title, entries]) => ({ title, entries, lines: entries.map(formatEntry) }));
  let room = MAX_LENGTH;
  for (const [index, section] of fitted.toSorted((a, b) => measure(a.lines) - measure(b.lines)).entries()) {
    const share = room / (fitted.length - index);
    if (measure(section.lines) > share) section.lines = shortenEntries(section.entries, share);
    room -= measure(section.lines);
  }
  return fitted.map(({ title, lines }) => formatListSection(title, lines));
}

/** The details go first, and then the last entries. */
function shortenEntries(entries: Entry[], room: number): string[] {
  const heads = entries.map(([head]) => escapeMarkdown(head));
  let used = 0;
  const fitting = heads.filter((head) => {
    used += measure([head]);
    return used <= room;
  });
  return limitLines(heads, fitting.length, ", which `landfall status` and the record have");
}

/** Escapes and line ends count twice, as they do in the adapter's own measure. */
const measure = (lines: string[]) => JSON.stringify(formatBullets(lines)).length;

const formatEntry = ([head, ...details]: Entry) =>
  `${escapeMarkdown(head)}\n${formatBullets(details.filter(Boolean).map(escapeMarkdown))}`.trimEnd();
