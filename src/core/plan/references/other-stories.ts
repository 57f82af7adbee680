import { listIds, unique } from "../../../lib/index.ts";
import { KEYWORDS } from "../keywords.ts";
import { stripEmphasis } from "../markdown/inline.ts";
import type { Plan, Task } from "../model.ts";
import { createIdResolver, type IdResolver, normalizeId } from "./ids.ts";
import { isSameProject, isSameTicketKey, TICKET_REFERENCE } from "./tickets.ts";

/** The names of a spec's own story, tasks and tickets, which tell them from another story's. */
export interface OwnNames {
  tasks: IdResolver;
  /** The spec's id and the key of its story. */
  story: string[];
  tickets: string[];
}

const KEY = String.raw`[A-Z][A-Z\d_]+-\d+`;
const TASK = String.raw`(?!${KEY})[A-Z]{0,8}-?\d(?:[\w.]*\w)?`;
/** Matches `SHOP-2/T3`, `SHOP-2 T3` and `SHOP-2's T3`. A story with no key needs a slash or a colon: `billing/T3`. */
const QUALIFIED = String.raw`(?<![\w/.-])(?:(${KEY})(?: ?[/:#] ?|${KEYWORDS.possessive}? )|([A-Z][\w-]+)[/:] ?)(${TASK}(?: ?[~–] ?${TASK})?)`;
const REMARK = String.raw`(?<=\S ?)\([^()]*\)`;
const OUTSIDE = new RegExp(`${REMARK}|${QUALIFIED}|${TICKET_REFERENCE.source}`, "gi");
const CONJUNCTION = new RegExp(String.raw`(?<=^|[\s,])${KEYWORDS.and}(?=[\s,]|$)`, "gi");

/**
 * Takes the references to other stories out of a "Depends on" cell: a story's task, a whole story, or another story's
 * ticket. A key of a project that the spec does not use stays in the cell, to be reported as an unknown task.
 */
export function splitOutsideReferences(cell: string, own: OwnNames): { rest: string; outside: string[] } {
  const outside: string[] = [];
  const isOwnStory = (name: string) => own.story.some((key) => isSameTicketKey(key, name));
  const isOwnTask = (name: string) => own.tasks(name).unknown.length === 0;
  // `T9/T1` is a list with a wrong id in it.
  const isLikeOwnTask = (name: string) => isOwnTask(name) || /^[A-Z]{1,2}\d+$|^[A-Z]-\d+$/i.test(name);
  const take = (reference: string) => {
    outside.push(reference);
    return ",";
  };
  const rest = stripEmphasis(cell).replace(OUTSIDE, (match, key?: string, slug?: string, task?: string) => {
    const story = key ?? slug;
    if (story && task && isOwnStory(story)) return task;
    if (story && task) return isLikeOwnTask(story) ? match : take(`${story}/${task}`);
    if (match.startsWith("(") || isOwnStory(match) || isOwnTask(match)) return match;
    return [...own.story, ...own.tickets].some((known) => isSameProject(known, match)) ? take(match) : match;
  });
  return { rest: outside.length > 0 ? rest.replace(CONJUNCTION, ",") : rest, outside: unique(outside) };
}

const STORY_AND_TASK = /^([\w-]+)\/([^/#]+)$/;

/** The story or the ticket that a reference starts with. */
export const getReferenceKey = (reference: string): string => STORY_AND_TASK.exec(reference)?.[1] ?? reference;

/** Returns the tasks that a reference names in this spec. A reference to another spec or an unknown task names none. */
export function findReferencedTasks(plan: Plan, reference: string): Task[] {
  const key = getReferenceKey(reference);
  const names = [plan.id, plan.story];
  const isStory = names.some((name) => name && (isSameTicketKey(name, key) || normalizeId(name) === normalizeId(key)));
  if (key === reference) {
    return isStory ? plan.tasks : plan.tasks.filter(({ id, ticket }) => isSameTicketKey(ticket ?? id, key));
  }
  const { found, unknown } = createIdResolver(listIds(plan.tasks))(reference.slice(key.length + 1));
  return isStory && unknown.length === 0 ? plan.tasks.filter(({ id }) => found.includes(id)) : [];
}

/** Whether the referenced tasks depend, through any of `plans`, on the task of `own` that makes the reference. */
export function formsCycleAcrossStories(reference: string, own: Plan, plans: readonly Plan[]): boolean {
  const reached = new Map<Task, Plan>();
  const follow = (name: string, from: Plan) => {
    const plan = plans.find((other) => other.path !== from.path && findReferencedTasks(other, name).length > 0);
    if (plan) for (const task of findReferencedTasks(plan, name)) reached.set(task, plan);
  };
  follow(reference, own);
  // A map's iterator also visits the entries that are added meanwhile.
  for (const [task, plan] of reached) {
    if (plan === own && task.outside?.includes(reference)) return true;
    for (const needed of plan.tasks.filter(({ id }) => task.dependsOn.includes(id))) reached.set(needed, plan);
    for (const name of task.outside ?? []) follow(name, plan);
  }
  return false;
}
