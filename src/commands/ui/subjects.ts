// The browser uses this file too, so it imports nothing.

/** Names the thing that a decision is about, within one plan. */
export const SUBJECTS = {
  spec: "spec",
  budget: "budget",
  run: "run",
  task: (id: string) => `task ${id}`,
  question: (id: string) => `question ${id}`,
  criterion: (id: string) => `criterion ${id}`,
};

type Decided =
  { choice: "approve" | "budget" | "stop" } | { task: string } | { question: string } | { criterion: string };

export function findSubject(decision: Decided): string {
  if ("task" in decision) return SUBJECTS.task(decision.task);
  if ("question" in decision) return SUBJECTS.question(decision.question);
  if ("criterion" in decision) return SUBJECTS.criterion(decision.criterion);
  return { approve: SUBJECTS.spec, budget: SUBJECTS.budget, stop: SUBJECTS.run }[decision.choice];
}
