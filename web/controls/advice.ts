import type { Status } from "../api.ts";
import { FINAL, isSettled } from "../format.ts";
import type { Option } from "./form.tsx";

/** Finds who can still be told about a task's work. A fix wave or a sync that has landed is the whole branch's. */
export function findAdvisee({ tasks, needsSplit }: Status, id: string | null): string | undefined {
  if (tasks.some((task) => task.id === id)) return id ?? undefined;
  return !needsSplit && tasks.every(isSettled) ? FINAL : undefined;
}

/** An option that sends a task back with advice, whatever its state. `word` puts what was typed into its context. */
export function adviseTask(status: Status, id: string, label: string, word: (typed: string) => string): Option {
  const state = status.tasks.find((task) => task.id === id)?.state;
  const name = state ? `task ${id}` : "the whole branch";
  const isDone = state === undefined || state === "landed" || state === "skipped";
  const isUnstarted = state === "ready" || state === "waiting";
  return {
    label,
    effect: isDone ? `Reopens ${name}` : `Reaches ${name} ${isUnstarted ? "when it starts" : "even during a turn"}`,
    decision(typed) {
      if (typed.trim() === "") return "Say what to do differently.";
      const text = word(typed.trim());
      return state === "skipped" ? { choice: "retry", task: id, note: text } : { choice: "tell", task: id, text };
    },
  };
}

/** Lists the rulings that may overrule this one. Two tasks can have rulings in the same words, such as "Skip it". */
export function listRivalRulings({ task }: Status["rulings"][number], { rulings, tasks }: Status): Status["rulings"] {
  return tasks.some(({ id }) => id === task) ? rulings.filter((other) => other.task === task) : rulings;
}
