import type { Overview } from "./api.ts";
import { Badge, useNow } from "./parts.tsx";
import { taskLink } from "./route.ts";
import { duration, FINAL } from "./words.ts";

/** A line for each step under way, and for a wait on a usage limit. */
export function Working({ overview: { working, wait, status } }: { overview: Overview }) {
  const now = useNow(status.running !== null);
  const isWaiting = wait !== null && wait.until > now;
  if (working.length === 0 && !isWaiting) return null;
  return (
    <section class="card working" aria-label="Happening now">
      {isWaiting && (
        <p>
          <Badge tone="held">{duration((wait.until - now) / 1000)} to wait</Badge> {wait.text}
        </p>
      )}
      {working.map(({ task, step, text, start, activity }) => (
        <a key={`${task} ${step}`} href={taskLink(task ?? FINAL)}>
          <span class="one-line">
            <span class="id">{task}</span> {status.tasks.find(({ id }) => id === task)?.title ?? "The whole plan"}
          </span>
          <Badge tone={step}>{text}</Badge>
          <code class="one-line quiet">{activity}</code>
          <span class="quiet elapsed">{duration(Math.max(0, now - start) / 1000)}</span>
        </a>
      ))}
    </section>
  );
}
