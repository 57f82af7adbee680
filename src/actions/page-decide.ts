import { z } from "zod";
import type { PlanChoice, System } from "../engine/session.ts";
import { answer } from "./answer.ts";
import { approve } from "./approve.ts";
import { dropTests, resolve } from "./resolve.ts";

const note = z
  .string()
  .optional()
  .transform((text) => text?.trim() || undefined);

export const decisionShape = z.discriminatedUnion("choice", [
  z.object({ choice: z.literal("approve") }),
  z.object({
    choice: z.literal("answer"),
    question: z.string(),
    text: z.string().trim().min(1, "The answer is empty."),
  }),
  z.object({ choice: z.enum(["accept", "retry", "skip"]), task: z.string(), note }),
  z.object({ choice: z.literal("drop-tests"), criterion: z.string(), note }),
]);

export type Decision = z.input<typeof decisionShape>;

/** Each decision is the command of the same name, and returns what that would print. */
export function decide(system: System, plan: PlanChoice, decision: z.output<typeof decisionShape>): Promise<string> {
  if (decision.choice === "approve") return approve(system, plan);
  if (decision.choice === "answer") return answer(system, plan, decision.question, decision.text);
  if (decision.choice === "drop-tests") return dropTests(system, plan, [decision.criterion], decision.note);
  return resolve(system, plan, decision.task, { choice: decision.choice, note: decision.note });
}
