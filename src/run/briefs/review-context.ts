import type { BaseRecord, Finding, Ruling, TaskRecord } from "../../core/records/index.ts";
import {
  hasNote,
  hasPassed,
  isFromReview,
  isPlainRetry,
  listStandingRulings,
  type Snapshot,
} from "../../core/rules/index.ts";
import {
  formatList,
  formatSection,
  formatTitledList,
  joinParagraphs,
  limitLines,
  toOneLine,
  truncate,
  unique,
} from "../../lib/index.ts";
import type { Session } from "../../store/index.ts";
import { droppedChecksGate } from "../gates/dropped-checks.ts";
import { earlierRulesGate } from "../gates/earlier-rules.ts";
import { earlierTestsGate } from "../gates/earlier-tests.ts";
import { testsGate } from "../gates/tests.ts";

const MAX_RULINGS = 60;
const MAX_DEMANDS = 20;
const MAX_ENTRY_CHARACTERS = 600;

type NamedRecord = Pick<BaseRecord, "rulings"> & { task?: string };

/** Bounds a list in a brief, both in its length and in the length of each entry. */
export const boundEntries = (entries: readonly string[], most: number): string[] =>
  limitLines(
    entries.map((entry) => truncate(entry, MAX_ENTRY_CHARACTERS)),
    most,
  );

/** A person's note is part of their ruling. An agent's reasons are left out, so that they cannot persuade. */
export function describeRulings(records: readonly (NamedRecord | undefined)[], advice: Ruling[] = []): string {
  const all = [...records.flatMap((record) => record?.rulings ?? []), ...advice];
  const list = (author: Ruling["by"], lead: string) => {
    const entries = records.flatMap(({ task, rulings } = { rulings: [] }) =>
      listStandingRulings(rulings, all)
        .filter((ruling) => ruling.by === author && !isPlainRetry(ruling))
        .map((ruling) => toOneLine(`${task ? `${task}: ` : ""}${formatRuling(ruling)}`)),
    );
    return formatTitledList(lead, boundEntries(unique(entries), MAX_RULINGS));
  };
  return formatSection(
    "Rulings to check",
    list("person", "By the plan's owner. Check that the code follows them:"),
    list("planner", "By the planner, for every task. Check that the code follows them, and that the plan allows them:"),
    list(
      "implementer",
      "By the implementer. They are claims: check that the code does this, and that the plan allows it. A later one may replace an earlier one:",
    ),
  );
}

const formatRuling = (ruling: Ruling) =>
  ruling.by === "person" && hasNote(ruling) ? `${ruling.decision}. Their note: ${ruling.why}` : ruling.decision;

export const isChangeOfBehaviour = ({ gate }: Finding): boolean =>
  [earlierTestsGate, earlierRulesGate, droppedChecksGate].some(({ name }) => name === gate);

/** A ruling let these through. Neither its reason nor the implementer's is given, so that they cannot persuade. */
export function describeChangesOfBehaviour({ findings }: TaskRecord): string {
  const allowed = findings.filter((finding) => finding.state === "parked" && isChangeOfBehaviour(finding));
  return formatSection(
    "Changes to what was proven",
    formatTitledList(
      "Each is claimed to be meant. Check that the task calls for it, and that the new tests and rules hold the new behaviour as firmly:",
      allowed.map(({ text }) => text.split("\n", 1).join("")),
    ),
  );
}

/** Lists what Landfall itself required of the tasks, which the plan does not mention. */
export async function describeDemands({ repo, records }: Session, tasks: readonly TaskRecord[]): Promise<string> {
  const demands = tasks.map(async ({ task, base, findings }) => {
    // A landing clears the mark of a red base, so it is read where the task began.
    const plan = (await repo.objects.has(base)) ? await records.readPlanRecord(base) : undefined;
    const broken = plan?.baseline?.broken;
    // Listed as a demand, a change of behaviour would read as if Landfall had asked for it.
    const fromGates = findings.filter(
      (finding) => !isFromReview(finding) && !isChangeOfBehaviour(finding) && finding.state === "addressed",
    );
    return [
      ...(broken ? [`${task} had to fix a base that was red before it began: ${broken}`] : []),
      ...fromGates.map(({ gate, text }) => `${task} was sent back by the ${gate} gate: ${text}`),
    ];
  });
  return formatSection(
    "What Landfall demanded",
    formatTitledList(
      "A change to the code or the configuration that one of these needed is in scope, though the plan does not ask " +
        "for it. Judge how it was made: Landfall never asks for a check or a test to be weakened.",
      boundEntries(unique((await Promise.all(demands)).flat().map(toOneLine)), MAX_DEMANDS),
    ),
  );
}

/** Says only what has run on this very code. Which checks a project has is not on record, so none is vouched for. */
export async function describeTestResult({ records }: Session, snapshot: Snapshot, record: TaskRecord) {
  if (!hasPassed(record, testsGate)) return "The tests have not passed on this code yet.";
  // What another task has fixed since this one began is still broken in this work.
  const baselines = [snapshot.record, await records.readPlanRecord(record.base)].flatMap(
    (plan) => plan?.baseline ?? [],
  );
  const tolerated = unique(baselines.flatMap(({ knownFailures }) => knownFailures));
  const setAside = unique(baselines.flatMap(({ setAside }) => setAside.map(({ name }) => name)));
  const ran = record.ownTestsOnly ? "The test files that this change adds or edits ran" : "The test command ran";
  return joinParagraphs(
    tolerated.length > 0
      ? `${ran} on this code. These failed before the plan, and may still fail: ${formatList(tolerated, 20)}. No other test failed.`
      : `${ran} on this code, and passed.`,
    record.ownTestsOnly && "No other test has passed on it yet. The whole suite has to before the change lands.",
    setAside.length > 0 && `These checks are broken on the base, and were set aside: ${formatList(setAside, 20)}.`,
    record.flaky.length > 0 && `These failed, and passed only when repeated: ${formatList(record.flaky, 20)}.`,
    "Do not assume that a build, a type check or a linter has run.",
  );
}
