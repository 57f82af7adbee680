import { STEPS } from "../src/core/rules/steps.ts";
import type { Overview, Task } from "./api.ts";
import { FINAL, formatDuration, formatFooting, formatList } from "./format.ts";
import { Badge, useNow } from "./parts.tsx";
import { linkToTask } from "./route.ts";

/** Shows a line for each step under way, and for a wait on a usage limit. */
export function Working({ overview: { working, wait, status } }: { overview: Overview }) {
  const now = useNow(status.running !== null);
  const isWaiting = wait !== null && wait.until > now;
  // Sorting by the plan's order keeps a task's steps together, and in their place.
  const findIndex = (wanted: string | null) => status.tasks.findIndex(({ id }) => id === wanted);
  if (working.length === 0 && !isWaiting) return null;
  return (
    <section class="card working" aria-label="Happening now">
      {isWaiting && (
        <p>
          <Badge tone="held">{formatDuration((wait.until - now) / 1000)} to wait</Badge> {wait.text}
        </p>
      )}
      {working
        .toSorted((a, b) => findIndex(a.task) - findIndex(b.task))
        .map(({ task, batch, step, text, start, activity }) => (
          <a key={`${task} ${step} ${start}`} href={linkToTask(task ?? FINAL)}>
            <span class="one-line">
              <span class="id">{batch ? formatList(batch, 4) : task}</span>{" "}
              {batch ? "in one batch" : <Title task={status.tasks[findIndex(task)]} />}
            </span>
            <Badge tone={step}>{batch ? STEPS[step].label : text}</Badge>
            <code class="one-line quiet">{activity}</code>
            <span class="quiet elapsed">{formatDuration(Math.max(0, now - start) / 1000)}</span>
          </a>
        ))}
    </section>
  );
}

const Title = ({ task }: { task: Task | undefined }) => (
  <>
    {task?.title ?? "The whole plan"}
    {task && task.standsOn.length > 0 && <span class="quiet"> · {formatFooting(task.standsOn)}</span>}
  </>
);
