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
