import { cleanFeatureText } from "../core/plan/index.ts";
import { LandfallError } from "../lib/index.ts";
import type { System } from "../store/index.ts";
import type { RunSummary } from "./common/drive.ts";
import type { RunPrompter } from "./run/confirm.ts";
import { type RunOptions, runPlan } from "./run/run.ts";

export type DoOptions = Pick<RunOptions, "parent" | "budget" | "dryRun">;

/** A brief quotes no more of a task than this. */
const MAX_CHARACTERS = 100_000;

/** Runs a text as a plan of one task. The same text again continues that plan. */
export async function doSentence(
  system: System,
  typed: string,
  options: DoOptions,
  prompter: RunPrompter,
): Promise<RunSummary | undefined> {
  const sentence = cleanFeatureText(typed);
  if (!/[\p{L}\p{N}]/u.test(sentence)) {
    throw new LandfallError("input", "The text has no words.", 'Say what to change: landfall do "Round halves up"');
  }
  if (sentence.length > MAX_CHARACTERS) {
    const cause = `The text has ${sentence.length} characters, and the limit is ${MAX_CHARACTERS}.`;
    throw new LandfallError("input", cause, "Save it in a file, and give that to `landfall run`.");
  }
  return runPlan(system, { ...options, plan: undefined, sentence }, prompter);
}
