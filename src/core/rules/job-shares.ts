import { needsJob, STEPS, type Step } from "./steps.ts";

/** A task keeps its job through its gates, so that its review need not wait for a whole turn of another task. */
const holdsJob = ({ kind, task }: Step) => Boolean(STEPS[kind].role) || task !== undefined;

/**
 * Keeps those of a plan's new steps that the queue has jobs for. `others` are the steps that other plans are taking,
 * and those that earlier plans are waiting to take.
 */
export function fitIntoJobs(wanted: readonly Step[], running: readonly Step[], others: readonly Step[], jobs: number) {
  if (jobs > 0 && !others.some(holdsJob)) return [...wanted];
  const steps = wanted.filter((step) => !needsJob(step));
  for (const step of wanted.filter(needsJob)) {
    // The plan itself has decided whether a task that is being proved leaves its job to a dependant.
    const own = [...running, ...steps].filter(({ kind }) => kind !== "prove");
    const taken = [...others, ...own].filter(step.kind === "begin" ? holdsJob : needsJob);
    if (taken.length < jobs) steps.push(step);
  }
  return steps;
}
