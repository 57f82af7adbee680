import { cleanFeatureText, describePlanPath } from "../core/plan/index.ts";
import {
  deriveFeedbackOutcome,
  type FeedbackOutcome,
  hasWorkLeft,
  isSettled,
  listTakenFeedback,
  type Snapshot,
} from "../core/rules/index.ts";
import { formatCodeBlock, joinParagraphs, LandfallError, quoteForShell, shortHash } from "../lib/index.ts";
import { hasSameCode, listTaskStatuses, startChange } from "../run/index.ts";
import { type Session, type System, withSession } from "../store/index.ts";
import { driveAndNotify, prepareRun, type RunSummary, summarizeRun } from "./common/drive.ts";
import { getPlanNames } from "./common/find-plan.ts";
import { requireNoOtherRun } from "./common/preflight.ts";
import { requireUsableText, type TextRules } from "./common/typed-text.ts";
import { confirmRun, type RunPrompter, requireRunnablePlan } from "./run/confirm.ts";
import { requireNothingDoneElsewhere } from "./run/diverged.ts";
import type { RunOptions } from "./run/run.ts";
import { takeInAddedCommits } from "./sync/sync.ts";

export type ChangeOptions = Pick<RunOptions, "plan" | "parent" | "budget" | "dryRun">;

export interface ChangeSummary extends RunSummary {
  change: FeedbackOutcome & { task: string; title: string; next: string | undefined };
}

const CHANGE: TextRules = {
  name: "text",
  maxCharacters: 20_000,
  needsWords: true,
  ifEmpty: 'Say what to change: landfall change "Move roundPrice to money.ts"',
  ifTooLong: "Add it to the plan as a task, or ask for it in parts.",
};

/** Has one implementer turn and one review change a finished branch. The same text again continues that change. */
export async function changeBranch(
  system: System,
  typed: string,
  options: ChangeOptions,
  prompter: RunPrompter,
): Promise<ChangeSummary | undefined> {
  const text = requireUsableText(cleanFeatureText(typed), CHANGE);
  return withSession(system, options, async (session) => {
    const began = system.now();
    if (!options.dryRun) await requireNoOtherRun(session);
    const before = await session.readSnapshot();
    await requireRunnablePlan(session, before);
    requireFinishedTasks(session, before);
    await requireNothingDoneElsewhere(session, before, undefined);
    const setup = await prepareRun(session, before, options);
    const key = await chooseKey(session, before, text);
    const isNew = findChange(before, key) === undefined;
    if (isNew || options.dryRun || hasWorkLeft(before, [], setup.settings)) {
      const extras = { dryRun: options.dryRun, feedback: isNew ? [text] : [] };
      if (!(await confirmRun(session, before, setup, prompter, extras))) return undefined;
      await takeInAddedCommits(session);
      await startChange(session, text, [
        { key, text: joinParagraphs("The plan's owner asks:", formatCodeBlock(text)) },
      ]);
      await driveAndNotify(session, setup);
    }

    const summary = await summarizeRun(session, undefined, began);
    const taken = findChange(await session.readSnapshot(), key);
    if (!taken) throw new LandfallError("person", "The change was skipped.", "The same command starts it again.");
    const outcome = deriveFeedbackOutcome(taken);
    const followup = `landfall followup ${getPlanNames(session).typed} ${quoteForShell(text)}`;
    const { task, title } = taken.record;
    const change = { ...outcome, task, title, next: outcome.kind === "spec" ? followup : undefined };
    const isDeclined = ["spec", "disagreement", "partial"].includes(outcome.kind);
    return { ...summary, succeeded: summary.succeeded && !isDeclined, change };
  });
}

const findChange = (snapshot: Snapshot, key: string) =>
  listTakenFeedback(snapshot).find((taken) => taken.key === key && taken.record.stage !== "skipped");

/** The same text is the same change while that is unfinished, or while the code is as that change left it. */
async function chooseKey(session: Session, snapshot: Snapshot, text: string): Promise<string> {
  const getKey = (repeats: number) => `typed-${shortHash(text)}${repeats > 0 ? `-${repeats}` : ""}`;
  let count = 0;
  while (findChange(snapshot, getKey(count))) count++;
  const last = count > 0 && findChange(snapshot, getKey(count - 1));
  if (!last) return getKey(count);
  const { stage, head } = last.record;
  if (stage !== "complete") return last.key;
  const isCurrent =
    (await session.repo.objects.has(head)) && (await hasSameCode(session, snapshot, head, snapshot.tip));
  return isCurrent ? last.key : getKey(count);
}

function requireFinishedTasks(session: Session, snapshot: Snapshot): void {
  const name = describePlanPath(session.location.path);
  const run = `landfall run ${getPlanNames(session).typed}`;
  if (snapshot.parent === "uncut") {
    const hint = `To change merged code, use \`landfall do\`. To build the plan: ${run}`;
    throw new LandfallError("input", `${name} has no unmerged branch to change.`, hint);
  }
  const { plan } = snapshot;
  const unfinished = listTaskStatuses(snapshot).find(
    (status) => plan.tasks.includes(status.task) && !isSettled(status),
  );
  if (!unfinished && !plan.needsSplit) return;
  const why = unfinished ? `${unfinished.task.id} is ${unfinished.state}` : "it has yet to be run as it now reads";
  throw new LandfallError("input", `${name} is not finished: ${why}.`, `Finish it first: ${run}`);
}
