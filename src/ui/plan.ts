import type { Trace } from "../actions/trace.ts";
import type { Plan } from "../plan/model.ts";
import { count, oneLine, some } from "../text.ts";
import { block, page, table } from "./format.ts";

export function showPlan({ title, path, format, tasks, criteria, problems, ordering, draft }: Plan): string {
  const rows = tasks.map(({ id, title, dependsOn, criteria, done, manual }) => {
    const notes = [
      done && "done",
      manual && "for a person",
      dependsOn.length > 0 && `after ${dependsOn.join(", ")}`,
      criteria.length > 0 && `proves ${some(criteria, 8)}`,
    ].filter(Boolean);
    return [id, notes.length > 0 ? `${title} (${notes.join("; ")})` : title];
  });
  const facts = [
    `${format} format`,
    count(tasks.length, "task"),
    count(criteria.length, "criterion", "criteria"),
    ...(draft ? ["a draft"] : []),
  ];
  return page(
    [oneLine(`${title} (${path})`), facts.join(", ")].join("\n"),
    block(
      ordering === "document" ? "Tasks, in the plan's order until a run's planner infers their dependencies" : "Tasks",
      table(rows),
    ),
    problems.map(({ line, severity, message }) => oneLine(`${path}:${line}: ${severity}: ${message}`)).join("\n"),
  );
}

export function planJson({ format, id, title, draft, tasks, criteria, questions, problems }: Plan) {
  const brief = tasks.map(({ id, title, dependsOn, criteria, files, items, done, manual }) => ({
    ...{ id, title, dependsOn, criteria, files, done, manual },
    items: items.map((item) => ({ id: item.id, done: item.done })),
  }));
  return { format, id: id ?? null, title, draft, tasks: brief, criteria, questions, problems };
}

export function showTrace({ criteria, broken }: Trace): string {
  const rows = criteria.map(({ id, state, manual, tests, text }) => [
    id,
    manual && state === "missing" ? "manual" : state,
    tests.length > 0 ? some(tests, 3) : `(${text})`,
  ]);
  const automated = criteria.filter(({ manual }) => !manual);
  const passing = automated.filter(({ state }) => state === "passing");
  return page(
    table(rows).join("\n"),
    broken !== null && oneLine(broken),
    `${passing.length} of ${count(automated.length, "criterion", "criteria")} passing.`,
  );
}
