import { cleanFeatureText } from "../core/plan/index.ts";
import type { System } from "../store/index.ts";
import type { RunSummary } from "./common/drive.ts";
import { requireUsableText, type TextRules } from "./common/typed-text.ts";
import type { RunPrompter } from "./run/confirm.ts";
import { type RunOptions, runPlan } from "./run/run.ts";

export type DoOptions = Pick<RunOptions, "parent" | "budget" | "dryRun">;

const SENTENCE: TextRules = {
  name: "text",
  // A brief quotes no more of a task than this.
  maxCharacters: 100_000,
  needsWords: true,
  ifEmpty: 'Say what to change: landfall do "Round halves up"',
  ifTooLong: "Save it in a file, and give that to `landfall run`.",
};

/** Runs a text as a plan of one task. The same text again continues that plan. */
export async function doSentence(
  system: System,
  typed: string,
  options: DoOptions,
  prompter: RunPrompter,
): Promise<RunSummary | undefined> {
  const sentence = requireUsableText(cleanFeatureText(typed), SENTENCE);
  return runPlan(system, { ...options, plan: undefined, sentence }, prompter);
}
