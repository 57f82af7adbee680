import {
  allowDroppingTests,
  approveSpec,
  changeBudget,
  commitAnswer,
  type PlanReader,
  type PlanReading,
  requireStamp,
  resolveHold,
  SUBJECTS,
  stopRun,
  tellTask,
  toPlanArgument,
} from "../commands/index.ts";
import type { ParsedDecision } from "./protocol.ts";

/** Runs the command of the decision's name, unless its subject has changed since it was shown. Returns what that says. */
export async function applyDecision(reader: PlanReader, decision: ParsedDecision): Promise<string> {
  const { system } = reader.project;
  const reading = await reader.read(decision.plan);
  function precondition(snapshot: PlanReading["snapshot"]) {
    if (decision.stamp !== undefined) requireStamp({ ...reading, snapshot }, findSubject(decision), decision.stamp);
  }
  // Checking at once gives the better refusal, and covers `stop`, which writes nothing.
  precondition(reading.snapshot);
  const plan = { plan: toPlanArgument(reading.store), precondition };
  switch (decision.choice) {
    case "approve":
      return `The spec is approved by ${(await approveSpec(system, plan)).by}.`;
    case "answer":
      return commitAnswer(system, plan, decision.question, decision.text);
    case "tell":
      return tellTask(system, plan, decision.task, decision.text);
    case "drop-tests":
      return allowDroppingTests(system, plan, [decision.criterion], decision.note);
    case "budget":
      return changeBudget(system, plan, decision.usd);
    case "stop":
      return stopRun(system, plan.plan);
    default:
      return resolveHold(system, plan, decision.task, { choice: decision.choice, note: decision.note });
  }
}

function findSubject(decision: ParsedDecision): string {
  if ("task" in decision) return SUBJECTS.task(decision.task);
  if ("question" in decision) return SUBJECTS.question(decision.question);
  if ("criterion" in decision) return SUBJECTS.criterion(decision.criterion);
  return { approve: SUBJECTS.spec, budget: SUBJECTS.budget, stop: SUBJECTS.run }[decision.choice];
}
