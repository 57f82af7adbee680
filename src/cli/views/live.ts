import stringWidth from "string-width";
import type { PlanStatus } from "../../commands/index.ts";
import { formatCount, formatDollars, formatDuration, formatList, toOneLine, truncate } from "../../lib/index.ts";
import type { JournalEntry } from "../../run/index.ts";
import { formatTable, indentLines } from "./format.ts";
import { truncateToWidth } from "./width.ts";

type Tone = "bold" | "dim" | "green" | "yellow" | "red";

export interface StyledLine {
  text: string;
  tone?: Tone | undefined;
}

/** What the view shows of one plan, or of a whole queue. */
type LiveStatus = Pick<PlanStatus, "title" | "draft" | "tasks" | "questions"> & {
  spend: Pick<PlanStatus["spend"], "turns" | "usd" | "unpriced" | "budget" | "overBudget">;
};

/** All that the live view is made from. Times are in epoch milliseconds. */
interface LiveState {
  status: LiveStatus;
  /** The steps and waits that are under way. */
  events: readonly JournalEntry[];
  /** What each of those steps is doing now. */
  activity: WeakMap<JournalEntry, string | undefined>;
  began: number;
  now: number;
  stopping: boolean;
}

const BAR_COLUMNS = 20;

export const isInMergeQueue = ({ step }: JournalEntry): boolean => step === "suite" || step === "land";

/** In a queue, a task is named after its plan too. An event of the only plan as a whole has no label. */
const labelTask = ({ name, task }: Pick<JournalEntry, "name" | "task">): string | undefined =>
  [name, task].filter(Boolean).join(" ") || undefined;

/** Shows the plans of a queue as one. */
export function joinStatuses(plans: readonly { name: string; status: PlanStatus }[]): LiveStatus {
  const label = <T extends { id: string }>(name: string, items: T[]) =>
    items.map((item) => ({ ...item, id: labelTask({ name, task: item.id }) ?? "" }));
  const spends = plans.map(({ status }) => status.spend);
  const sum = (field: "turns" | "usd" | "unpriced") => spends.reduce((total, spend) => total + (spend[field] ?? 0), 0);
  return {
    title: `${plans.filter(({ status }) => status.done).length} of ${plans.length} plans`,
    draft: plans.some(({ status }) => status.draft),
    tasks: plans.flatMap(({ name, status }) => label(name, status.tasks)),
    questions: plans.flatMap(({ name, status }) => label(name, status.questions)),
    spend: {
      turns: sum("turns"),
      usd: spends.every(({ usd }) => usd === null) ? null : sum("usd"),
      unpriced: sum("unpriced"),
      budget: spends.find(({ shared }) => shared)?.budget ?? null,
      overBudget: spends.some(({ overBudget }) => overBudget),
    },
  };
}

/** Takes one more event into account, and returns the steps and waits that are still under way. */
export function updateActiveEvents(before: readonly JournalEntry[], event: JournalEntry): JournalEntry[] {
  const hasEnded = ({ kind, plan, task, step, until = 0 }: JournalEntry) =>
    kind === "waiting"
      ? until <= Date.parse(event.at)
      : event.kind === "over" && plan === event.plan && task === event.task && step === event.step;
  const kept = before.filter((entry) => !hasEnded(entry));
  return event.kind === "step" || event.kind === "waiting" ? [...kept, event] : kept;
}

/** Returns at most `rows` lines, none wider than `columns`. */
export function renderLiveView(state: LiveState, columns: number, rows: number): StyledLine[] {
  const steps = state.events.filter(({ kind }) => kind === "step");
  // Sorting by the plan's order lets a task keep its row from step to step.
  const findIndex = (entry: JournalEntry) => state.status.tasks.findIndex(({ id }) => id === labelTask(entry));
  const working = steps.filter((entry) => !isInMergeQueue(entry)).sort((a, b) => findIndex(a) - findIndex(b));
  const footer = [
    ...renderMergeQueue(steps, state.now),
    ...renderWaits(state),
    ...renderNeeds(state),
    renderSpend(state),
  ];
  const room = Math.max(1, rows - 1 - footer.length);
  const shown = working.length > room ? working.slice(0, room - 1) : working;
  const more = shown.length < working.length ? [`and ${working.length - shown.length} more at work`] : [];
  const body = indentLines([...renderSteps(state, shown, columns), ...more]).map((text) => ({ text }));
  return [renderProgress(state, columns), ...body, ...footer]
    .slice(0, Math.max(0, rows))
    .map((line) => ({ ...line, text: truncateToWidth(line.text, columns) }));
}

function renderProgress({ status, began, now, stopping }: LiveState, columns: number): StyledLine {
  if (stopping) return { text: "Stopping, and saving the work. Ctrl-C again leaves at once.", tone: "yellow" };
  const { tasks } = status;
  const settled = tasks.filter(({ state }) => state === "landed" || state === "skipped");
  const width = Math.min(BAR_COLUMNS, Math.floor(columns / 4));
  const bar = "█".repeat(Math.floor((width * settled.length) / Math.max(1, tasks.length))).padEnd(width, "░");
  const skipped = settled.filter(({ state }) => state === "skipped").length;
  const count = `${settled.length - skipped}/${tasks.length} done${skipped > 0 ? `, ${skipped} skipped` : ""}`;
  const facts = `${bar} ${count}  ${formatDuration((now - began) / 1000)}  `;
  return { text: facts + truncateToWidth(toOneLine(status.title), columns - stringWidth(facts)), tone: "bold" };
}

const formatElapsed = ({ at }: JournalEntry, now: number) => formatDuration(Math.max(0, now - Date.parse(at)) / 1000);

function renderSteps({ status, activity, now }: LiveState, steps: readonly JournalEntry[], columns: number): string[] {
  const rows = steps.map((entry) => {
    const task = status.tasks.find(({ id }) => id === labelTask(entry));
    const verb = entry.step === "implement" ? "fixing" : entry.text;
    const doing = task?.round ? `${verb}, round ${task.round}` : entry.text;
    const name = task
      ? [truncateToWidth(entry.task ?? "", columns / 6), truncateToWidth(toOneLine(task.title), columns / 5)]
      : [entry.task ?? "Plan", ""];
    const plan = entry.name === undefined ? [] : [truncateToWidth(entry.name, columns / 6)];
    return [...plan, ...name, doing, formatElapsed(entry, now), activity.get(entry) ?? ""];
  });
  return formatTable(rows);
}

function renderMergeQueue(steps: readonly JournalEntry[], now: number): StyledLine[] {
  return steps.filter(isInMergeQueue).map((entry) => ({
    text: toOneLine(`Merge queue: ${labelTask(entry)} ${entry.text} (${formatElapsed(entry, now)})`),
    tone: "green",
  }));
}

function renderWaits({ events, now }: LiveState): StyledLine[] {
  return events.flatMap(({ until = 0, text }) => {
    if (until <= now) return [];
    return { text: toOneLine(`Resuming in ${formatDuration((until - now) / 1000)}: ${text}`), tone: "yellow" };
  });
}

function renderNeeds({ status }: LiveState): StyledLine[] {
  const held = status.tasks.filter(({ state }) => state === "held").map(({ id }) => id);
  const questions = status.questions.map(({ id }) => id);
  const matters = [
    status.draft && "a draft waits for approval",
    held.length > 0 && `${formatList(held, 3)} held`,
    questions.length > 0 && `${formatList(questions, 3)} open`,
    status.spend.overBudget && "the budget is spent",
  ].filter(Boolean);
  if (matters.length === 0) return [];
  return [{ text: toOneLine(`Needs you: ${matters.join("; ")}. See \`landfall status\`.`), tone: "yellow" }];
}

function renderSpend({ status }: LiveState): StyledLine {
  const { turns, usd, unpriced, budget } = status.spend;
  const cost = turns > 0 && usd === null ? "an unknown amount" : formatDollars(usd ?? 0);
  const limit = budget === null ? "" : ` of ${formatDollars(budget)}`;
  const unknown = usd !== null && unpriced > 0 ? `, ${unpriced} of unknown cost` : "";
  return { text: `Spent ${cost}${limit} in ${formatCount(turns, "agent turn")}${unknown}`, tone: "dim" };
}

const STYLES: Partial<Record<JournalEntry["kind"], { label?: string; tone?: Tone }>> = {
  finding: { label: "found: " },
  landed: { label: "landed: ", tone: "green" },
  held: { label: "held: ", tone: "red" },
  waiting: { tone: "yellow" },
};

export function renderEvent({ at, kind, name, task, text }: JournalEntry): StyledLine {
  const { label = "", tone } = STYLES[kind] ?? {};
  const what = toOneLine(`${name ? `[${name}]` : ""} ${task ?? ""} ${label}${truncate(text, 600)}`);
  return { text: `${new Date(at).toTimeString().slice(0, 8)}  ${what}`, tone };
}
