import { activityOf } from "../agents/activity.ts";
import { FULL_MARKS, scoresOf, trendOf, verdictOf } from "../authoring/scores.ts";
import { readJournal } from "../engine/journal.ts";
import { isSettled, standings } from "../engine/rules/standing.ts";
import { chainLengths } from "../plan/graph.ts";
import type { Task } from "../plan/model.ts";
import { groupBy, plainText } from "../plan/text.ts";
import { logFolder } from "../workspace/workshop.ts";
import { logFiles } from "./log-files.ts";
import { inboxOf, runCommand } from "./page-inbox.ts";
import type { Sight } from "./page-lookout.ts";
import { type Span, spansOf } from "./page-timeline.ts";
import { statusOf } from "./status.ts";

/** The status, with what is happening now and what waits for a person. */
export async function overviewOf(sight: Sight) {
  const { snapshot, site, cwd, run } = sight;
  const status = { ...statusOf(snapshot, site, cwd), running: run?.pid ?? null };
  const all = standings(snapshot);
  const left = all.filter((standing) => !isSettled(standing));
  return {
    status,
    inbox: inboxOf(status, snapshot, all),
    /** The command that would get work going, where only that is missing. */
    start: run || status.draft || status.spend.overBudget ? undefined : runCommand(status),
    criticalPath: longestChain((left.length > 0 ? left : all).map(({ task }) => task)),
    ...(await happening(sight)),
  };
}

/** The chain that the scheduler serves first. One task alone is no chain. */
export function longestChain(tasks: readonly Pick<Task, "id" | "dependsOn">[]): string[] {
  const lengths = chainLengths(tasks);
  const byLength = groupBy(tasks, ({ id }) => lengths.get(id));
  const chain: string[] = [];
  for (let length = byLength.size; length > 0; length--) {
    const last = chain.at(-1);
    const next = byLength.get(length)?.find(({ dependsOn }) => last === undefined || dependsOn.includes(last));
    if (next) chain.push(next.id);
  }
  return chain.length > 1 ? chain : [];
}

async function happening({ site, run }: Sight) {
  if (!run) return { working: [], wait: null };
  const { home } = site.location;
  const journal = await readJournal(home);
  const steps = spansOf(journal, run.since).filter(({ end }) => end === null);
  const wait = journal.findLast(({ kind, at }) => kind === "waiting" && Date.parse(at) >= run.since);
  return {
    working: await Promise.all(steps.map(async (step) => ({ ...step, activity: await activityDuring(home, step) }))),
    wait: wait?.until === undefined ? null : { text: wait.text, until: wait.until },
  };
}

async function activityDuring(home: string, { task, start }: Span): Promise<string | undefined> {
  const files = await logFiles(logFolder(home, task ?? undefined), start);
  const newest = files.findLast(({ extension }) => extension === "out" || extension === "log");
  return newest && (newest.extension === "log" ? `running ${newest.what}` : activityOf(newest.path));
}

/** The plan's files as the run reads them, the plan's own first. */
export function specOf({ snapshot: { plan, files } }: Sight) {
  const texts = [...files].map(([path, saved]) => ({ path, text: plainText(saved) }));
  const scores = scoresOf(files.get(plan.path) ?? "");
  return {
    files: texts.toSorted((a, b) => Number(b.path === plan.path) - Number(a.path === plan.path)),
    scores: scores.map((score, i) => ({ ...score, trend: trendOf(score, scores[i - 1]), verdict: verdictOf(score) })),
    fullMarks: FULL_MARKS,
  };
}
