import type { Task } from "../plan/index.ts";
import type { Role } from "../records/index.ts";
import type { Batch } from "./merge-queue.ts";

interface StepInfo {
  /** Whether the step works on one task, on a batch of the merge queue, or on the whole plan. */
  scope: "task" | "batch" | "plan";
  /** What users are told while the step runs. A quick step has no label. */
  label?: string;
  /** The role that takes a turn in the step. */
  role?: Role;
  /** The step takes no turn but starts work that needs one, so a spent budget stops it too. */
  leadsToTurn?: true;
  /** Nothing else starts until the step has committed its whole result. */
  exclusive?: true;
}

/** Every step that `decide` can choose, in the order in which a run usually meets them. */
const TABLE = {
  take: { scope: "plan" },
  baseline: { scope: "plan", label: "testing the base", exclusive: true },
  budget: { scope: "plan" },
  split: { scope: "plan", label: "splitting the plan into tasks", role: "planner", exclusive: true },
  plan: { scope: "plan", label: "planning", role: "planner", exclusive: true },
  impact: { scope: "plan", label: "judging what the change to the plan reopens", role: "judge" },
  begin: { scope: "task", leadsToTurn: true },
  adopt: { scope: "task", label: "taking in the commits on its branch" },
  amend: { scope: "task", label: "taking in the change to the plan" },
  steer: { scope: "task", label: "taking in the advice" },
  restack: { scope: "task", label: "moving onto its dependencies' new work" },
  implement: { scope: "task", label: "implementing", role: "implementer" },
  verify: { scope: "task", label: "testing" },
  prove: { scope: "task", label: "trying its tests" },
  review: { scope: "task", label: "reviewing", role: "reviewer" },
  judge: { scope: "task", label: "judging", role: "judge" },
  suite: { scope: "batch", label: "running the whole suite" },
  "send-back": { scope: "task" },
  land: { scope: "batch", label: "landing" },
  requests: { scope: "plan", label: "writing example requests", role: "author" },
  "fresh-test": { scope: "plan", label: "testing in a fresh worktree" },
  "branch-review": { scope: "plan", label: "reviewing the whole branch", role: "reviewer" },
  wave: { scope: "plan", leadsToTurn: true },
  "branch-judge": { scope: "plan", label: "judging the whole branch", role: "judge" },
  "branch-hold": { scope: "plan" },
} satisfies Record<string, StepInfo>;

export type StepKind = keyof typeof TABLE;
type StepOf<Scope> = { [Kind in StepKind]: (typeof TABLE)[Kind]["scope"] extends Scope ? Kind : never }[StepKind];
export type TaskStep = StepOf<"task">;
export type PlanStep = StepOf<"plan">;

export type Step =
  | { kind: PlanStep; task?: undefined; batch?: undefined }
  | { kind: TaskStep; task: Task; batch?: undefined }
  | { kind: StepOf<"batch">; task?: undefined; batch: Batch };

export const STEPS: Record<StepKind, StepInfo> = TABLE;

export const isPaidStep = (kind: StepKind): boolean => Boolean(STEPS[kind].role ?? STEPS[kind].leadsToTurn);

export const needsJob = ({ kind }: Step): boolean => kind === "begin" || Boolean(STEPS[kind].role);
