import { listIds } from "../../../lib/index.ts";
import type { TaskRow } from "../formats/landfall/task-table.ts";
import { createWarning, type PlanProblem } from "../model.ts";
import { type IdResolver, MARKDOWN_LINK } from "./ids.ts";

/** Matches an address, `owner/name#12`, `#12`, or a key such as `SHOP-12` or `GH-12`. */
export const TICKET_REFERENCE =
  /https?:[^\s,;<>]+|(?:\b[\w.-]{1,100}\/[\w.-]{1,100})?#\d+|\b[A-Z][A-Z\d_]{0,50}-\d+\b/gi;
const GITHUB_ISSUE = /^(?:GH-|#|(?:https?:.*\/)?([\w.-]+\/[\w.-]+)(?:#|\/issues\/))?(\d+)(?:[/?#].*)?$/i;
const JIRA_ADDRESS = /(?:\/browse\/|\/issues\/|selectedIssue=)([A-Z][A-Z\d_]*-\d+)/i;

/** Whether two spellings name one ticket. An issue's bare number stands for that number in any repository. */
export function isSameTicketKey(a: string, b: string): boolean {
  const [first, second] = [parseTicketKey(a), parseTicketKey(b)];
  return first.key === second.key && (!first.repo || !second.repo || first.repo === second.repo);
}

/** Whether the second spelling names a ticket of the same Jira project or GitHub repository as the first. */
export function isSameProject(known: string, other: string): boolean {
  const [first, second] = [parseTicketKey(known), parseTicketKey(other)];
  const getProject = (key: string) => key.replace(/\d+$/, "");
  return getProject(first.key) === getProject(second.key) && (!second.repo || first.repo === second.repo);
}

export function parseTicketKey(spelling: string) {
  const [, repo, number] = GITHUB_ISSUE.exec(spelling.toUpperCase()) ?? [];
  return { repo, key: number ?? (JIRA_ADDRESS.exec(spelling)?.[1] ?? spelling).toUpperCase() };
}

/**
 * Replaces each ticket in "Depends on" with the tasks that have that ticket. A reference that also reads as another
 * task's id keeps that meaning, so that creating tickets never changes the order of a plan.
 */
export function resolveTicketReferences(rows: readonly TaskRow[], tasks: IdResolver) {
  const problems: PlanProblem[] = [];
  const resolve = (row: TaskRow, reference: string) => {
    const owners = rows.filter(({ id, ticket }) => id !== row.id && ticket && isSameTicketKey(ticket, reference));
    const ids = listIds(owners).join(", ");
    const { found, unknown } = tasks(reference);
    const task = unknown.length === 0 ? found.find((id) => id !== row.id) : undefined;
    if (ids && task && task !== ids && reference.startsWith("#") && reference !== `#${task}`) {
      const message = `${reference} is read as task ${task}, though it is also the ticket of ${ids}. Write the task's id.`;
      problems.push(createWarning(row.line.number, message));
    }
    return ids && !task ? ids : reference;
  };
  const resolveCell = (row: TaskRow) =>
    row.dependsOn.replace(MARKDOWN_LINK, "$1").replace(TICKET_REFERENCE, (reference) => resolve(row, reference));
  return { rows: rows.map((row) => ({ ...row, dependsOn: resolveCell(row) })), problems };
}
