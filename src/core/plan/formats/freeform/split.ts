import { listIds, toOneLine, truncate, unique } from "../../../../lib/index.ts";
import { findCycle } from "../../graph/order.ts";
import { scanMarkdown } from "../../markdown/scan.ts";
import type { LineRange, Plan, PlanSplit, SplitTask } from "../../model.ts";
import { hasWords } from "./parts.ts";

/** What the planner says about a document. A task that it does not name stays as it is. */
interface SplitProposal {
  tasks: (Omit<SplitTask, "lines" | "reopened"> & { lines: number[][] })[];
  reopen: { id: string; why: string }[];
  drop: string[];
}

/** A document, with its plan as the earlier split reads it. */
export interface SplitSubject {
  document: string;
  plan: Plan;
  earlier: PlanSplit | undefined;
}

const ID = /^[\p{L}\p{N}](?:[\p{L}\p{N}._-]{0,38}[\p{L}\p{N}])?$/u;
/** Landfall gives these names to the whole-branch review and to tasks of its own. */
const RESERVED_ID = /^(?:final|fix-\d+|sync-\w+)$/i;
const LONGEST_TITLE = 120;
const LONGEST_REASON = 1000;

export function buildSplit({ document, plan, earlier }: SplitSubject, proposal: SplitProposal): PlanSplit {
  const findEarlier = (id: string) => earlier?.tasks.find((task) => task.id === id);
  const named = new Set([...listIds(proposal.tasks), ...proposal.drop]);
  const kept = plan.tasks
    .filter(({ id }) => !named.has(id))
    .map(({ ranges = [], dependsOn, ...task }) => {
      return { ...task, lines: ranges, dependsOn: dependsOn.filter((id) => !proposal.drop.includes(id)) };
    });
  const tasks = [...kept, ...proposal.tasks].map(({ id, title, lines, dependsOn, done, manual, strong }): SplitTask => {
    const reasons = proposal.reopen.filter((entry) => entry.id === id).map(({ why }) => truncate(why, LONGEST_REASON));
    // Leaving out `done` must not have a finished step built again.
    const wasDone = plan.tasks.some((task) => task.id === id && task.done);
    return {
      id,
      title: truncate(toOneLine(title), LONGEST_TITLE),
      lines: lines.map(([first = 0, last = first]): LineRange => [first, last]),
      dependsOn: unique(dependsOn),
      done: (done || wasDone) && reasons.length === 0,
      manual,
      ...(strong && { strong }),
      reopened: [...(findEarlier(id)?.reopened ?? []), ...reasons],
    };
  });
  const getStart = ({ lines }: SplitTask) => lines[0]?.[0] ?? 0;
  return { document, tasks: tasks.toSorted((a, b) => getStart(a) - getStart(b)) };
}

/** Lists what is wrong with a proposal, in words for the planner that made it. */
export function findSplitProblems(subject: SplitSubject, proposal: SplitProposal): string[] {
  const { tasks } = buildSplit(subject, proposal);
  if (tasks.length === 0) return ["There is no task. Give at least one, even if it is done already."];
  const { lines } = scanMarkdown(subject.document);
  const ranges = proposal.tasks.flatMap(({ id, lines: own }) => {
    const faults = own.flatMap((range, index) => describeRangeFault(range, own[index - 1], lines.length) ?? []);
    const isEmpty = !own.some(([first = 0, last]) => lines.slice(first - 1, last).some(hasWords));
    if (faults.length === 0 && isEmpty) return `Task ${id} has no line with any text.`;
    return faults.map((fault) => `In task ${id}, the range ${fault}.`);
  });
  return [...findIdProblems(subject, proposal, tasks), ...(ranges.length > 0 ? ranges : findOverlaps(tasks))];
}

function describeRangeFault(range: number[], previous: number[] | undefined, length: number): string | undefined {
  const [first = 0, last = 0] = range;
  const shown = JSON.stringify(range);
  if (range.length !== 2 || !range.every(Number.isInteger)) return `${shown} is not two whole numbers, [first, last]`;
  if (first > last) return `${shown} ends before it starts`;
  if (first < 1 || last > length) return `${shown} is outside the document, which has lines 1 to ${length}`;
  return first <= (previous?.[1] ?? 0) ? `${shown} does not come after the range before it` : undefined;
}

function findOverlaps(tasks: SplitTask[]): string[] {
  const ranges = tasks.flatMap(({ id, lines }) => lines.map(([first, last]) => ({ id, first, last })));
  return ranges
    .sort((a, b) => a.first - b.first)
    .flatMap(({ id, first }, index) => {
      const above = ranges[index - 1];
      const rule = "A line belongs to one task at most.";
      return above && above.last >= first ? `Tasks ${above.id} and ${id} overlap at line ${first}. ${rule}` : [];
    });
}

function findIdProblems({ earlier }: SplitSubject, { reopen, drop }: SplitProposal, tasks: SplitTask[]): string[] {
  const ids = listIds(tasks);
  // Some file systems take two names that differ only in case for one.
  const folded = ids.map((id) => id.toLowerCase());
  const repeated = ids.filter((_, index) => folded.indexOf(folded[index] ?? "") !== index);
  const unknown = [
    ...[...tasks.flatMap(({ dependsOn }) => dependsOn), ...listIds(reopen)].filter((id) => !ids.includes(id)),
    ...drop.filter((id) => !earlier?.tasks.some((task) => task.id === id)),
  ];
  const cycle = repeated.length > 0 ? [] : findCycle(tasks);
  return [
    ...ids.filter((id) => !ID.test(id) || RESERVED_ID.test(id)).map((id) => `"${id}" cannot be an id. Use a number.`),
    ...unique(repeated).map((id) => `The id ${id} is repeated.`),
    ...unique(unknown).map((id) => `There is no task ${id}.`),
    ...(cycle.length > 0 ? [`The dependencies form a cycle: ${cycle.join(" → ")}.`] : []),
  ];
}
