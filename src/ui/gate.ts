import type { Gate } from "../actions/gate.ts";
import type { TaskState } from "../engine/rules/standing.ts";
import { count, oneLine, some } from "../text.ts";
import { block, dollars, page, table } from "./format.ts";

export function showGate(gate: Gate): string {
  const inState = (...states: TaskState[]) => gate.tasks.filter(({ state }) => states.includes(state));
  const rows = (...states: TaskState[]) =>
    table(
      inState(...states).map(({ task, state, reason }) => [
        task.id,
        state === "ready" ? task.title : `${task.title} (${reason})`,
      ]),
    );
  const settled = inState("landed", "skipped").map(({ task }) => task.id);
  return page(
    [oneLine(`${gate.title} (${gate.plan})`), `Parent: ${gate.parent}, ${gate.origin}`].join("\n"),
    block("Done already, by the records in git", settled.length > 0 ? [oneLine(some(settled, 30))] : []),
    block("Continues, from the record on its branch", rows("started")),
    block("Is redone", rows("stale")),
    block("Starts", rows("ready", "waiting")),
    block("Stays held", rows("held")),
    block("Agents", agents(gate)),
    block(gate.detected ? "Commands (detected; `landfall init` writes them down)" : "Commands", commands(gate)),
    block("Notes", gate.notes.map(oneLine)),
    [
      gate.workers
        ? `Turns and tests go to workers through Temporal at ${gate.workers.temporal}. Code and briefs are pushed to ${gate.workers.remote} for them, under refs/landfall/.`
        : `Up to ${count(gate.worktrees, "worktree")} in ${gate.home}.`,
      ...(gate.budget === undefined
        ? []
        : [
            `No turn starts once ${dollars(gate.budget)} is spent. A turn whose agent reports no cost counts as nothing.`,
          ]),
      `Finished tasks merge into ${gate.parent} by themselves. Your checkout is not touched, and no branch is pushed.`,
    ].join("\n"),
  );
}

function agents({ roles, confinement }: Gate): string[] {
  const rows = roles.map(({ role, agent, model, payer }) => [
    role,
    `${agent}, ${model ?? "its default model"}, paid by: ${payer}`,
  ]);
  return table([...rows, ...(confinement ? [["limits", confinement]] : [])]);
}

function commands({ commands }: Gate): string[] {
  if (!commands)
    return ["There is no test runner yet. The first task sets one up, and the commands are detected from its tree."];
  return table([
    ...(commands.setup ? [["setup", commands.setup]] : []),
    ...Object.entries(commands.checks),
    ["test", commands.test],
    ...(commands.reports.length > 0 ? [["report", commands.reports.join(", ")]] : []),
  ]);
}
