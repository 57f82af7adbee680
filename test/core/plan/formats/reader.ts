import { READERS } from "../../../../src/core/plan/formats/detect.ts";
import type { Task } from "../../../../src/core/plan/model.ts";

/** Reads a plan with the first format that fits, whether or not that format is sure of it. */
export function read(path: string, text: string, siblings: Record<string, string> = {}) {
  const files = new Map([[path, text], ...Object.entries(siblings)]);
  const format = READERS.find((candidate) => candidate.fits(path, text));
  if (!format) throw new Error(`No format fits ${path}`);
  const reading = format.read(path, files);
  const tasks: Task[] = reading.tasks.map((task) => ({ ...task, criteria: [] }));
  const each = <T>(pick: (task: Task) => T) => Object.fromEntries(tasks.map((task) => [task.id, pick(task)]));
  const tickTasks = (landed: Task[]) => Object.fromEntries(format.tick(path, files, landed));
  return {
    ...reading,
    tasks,
    each,
    format: format.name,
    siblings: format.siblings(path, text),
    items: each((task) => task.items.map((item) => item.id)),
    said: reading.problems.map(({ line, message }) => `${line}: ${message}`).join("\n"),
    tick: (...ids: string[]) => tickTasks(tasks.filter((task) => ids.includes(task.id))),
    tickTasks,
  };
}

export const lines = (...parts: string[]) => `${parts.join("\n")}\n`;
