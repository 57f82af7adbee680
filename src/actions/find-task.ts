import type { Standing } from "../engine/rules/standing.ts";
import { LandfallError } from "../errors.ts";
import { some } from "../text.ts";

export function findTask(all: readonly Standing[], typed: string): Standing {
  const found =
    all.find(({ task }) => task.id === typed) ?? all.find(({ task }) => task.id.toLowerCase() === typed.toLowerCase());
  if (found) return found;
  throw new LandfallError(
    "input",
    `There is no task ${typed}.`,
    `The tasks are ${some(
      all.map(({ task }) => task.id),
      20,
    )}.`,
  );
}
