import { criteriaOf } from "../engine/rules/demands.ts";
import type { Standing } from "../engine/rules/standing.ts";
import { list, paragraphs } from "../markdown.ts";
import type { Plan, Task } from "../plan/model.ts";
import { openFindings } from "../records/casework.ts";
import type { TaskRecord } from "../records/task-record.ts";
import { count, oneLine, short, some } from "../text.ts";
import type { NewTicket } from "../trackers/tracker.ts";

export function newTicket(plan: Plan, task: Task): NewTicket {
  const criteria = criteriaOf(plan, task.criteria).map(({ id, text }) => `${id}: ${text}`);
  const text = paragraphs(
    `Task ${task.id} of \`${plan.path}\`. Where this ticket and that file differ, the file holds.`,
    list("**Criteria**", criteria),
    task.dependsOn.length > 0 && `Depends on ${task.dependsOn.join(", ")}.`,
    task.text !== task.title && task.text,
  );
  return { title: task.title, text };
}

export function workHistory(plan: Plan, record: TaskRecord, parent: string): string {
  const { task, generation, base, head, demands } = record;
  const covered = new Set(demands.criteria.flatMap(({ changes }) => changes));
  const changes = plan.changes.filter(({ fingerprint }) => covered.has(fingerprint));
  const commits = base === head ? "no change to the code" : `commits \`${short(base)}..${short(head)}\``;
  return paragraphs(
    `**${task} has landed${generation > 1 ? " again, after rework," : ""} on \`${parent}\`** (${commits}, ${count(record.round, "fix round")}).`,
    record.summary,
    list(
      "**Criteria and their tests**",
      record.proofs.map(({ id, tests }) => oneLine(`${id}: ${some(tests, 10)}`)),
    ),
    list(
      "**Changes covered**",
      changes.map(({ kind, text }) => `${kind}: ${text}`),
    ),
    list(
      "**Findings**",
      record.findings.map(({ id, state, text }) => oneLine(`${id} (${state}): ${text}`)),
    ),
    list(
      "**Rulings**",
      record.rulings.map(({ decision, why, costIfWrong }) =>
        oneLine(`${decision} (why: ${why}; if wrong: ${costIfWrong})`),
      ),
    ),
  );
}

export function heldNote({ task, reason, remedy }: Standing, record: TaskRecord | undefined): string {
  const isQuestion = remedy?.kind === "answer";
  const findings = record && !isQuestion ? openFindings(record) : [];
  return paragraphs(
    `**${task.id} is held until ${isQuestion ? "this question is answered" : "a person decides"}.**`,
    reason,
    list(
      "**Open findings**",
      findings.map(({ id, text }) => oneLine(`${id}: ${text}`)),
    ),
  );
}
