import type { Detail, Overview, Task } from "../api.ts";
import { capitalize } from "../format.ts";
import { Requests } from "../inbox/requests.tsx";
import { Markdown } from "../markdown.tsx";
import { TaskLinks } from "../parts.tsx";
import { EarlierWork, MutantList, Proofs } from "./proofs.tsx";

interface Props {
  id: string;
  /** There is no task for the whole branch, or for a fix wave that has landed. */
  task: Task | undefined;
  detail: Detail;
  overview: Overview;
}

export function Summary({ id, task, detail, overview: { status, inbox } }: Props) {
  const requests = inbox.filter((item) =>
    item.kind === "question" ? item.holds.includes(id) : item.kind === "held" && item.id === id,
  );
  const dependants = status.tasks.filter(({ dependsOn }) => dependsOn.includes(id)).map((other) => other.id);
  const criteria = status.criteria.filter((criterion) => criterion.task === id);
  const facts = Object.entries({
    Now: requests.length === 0 && capitalize(task?.reason ?? (detail.attempts === null ? status.finish.reason : "")),
    "Started ahead on": task?.standsOn.length ? <TaskLinks ids={task.standsOn} /> : undefined,
    "Depends on": task?.dependsOn.length ? <TaskLinks ids={task.dependsOn} /> : undefined,
    "Needed by": dependants.length > 0 && <TaskLinks ids={dependants} />,
    Summary: detail.summary,
  }).filter(([, value]) => value);

  return (
    <div class="stack">
      <Requests items={requests} />
      <dl class="facts">{facts.map(([name, value]) => [<dt key="name">{name}</dt>, <dd key="value">{value}</dd>])}</dl>
      <Proofs criteria={criteria} proofs={detail.proofs} />
      <MutantList mutants={detail.mutants} />
      <EarlierWork id={id} detail={detail} status={status} />
      {detail.log && (
        <details open>
          <summary>What happened</summary>
          <ol class="log">{detail.log.trimEnd().split("\n").map(renderLogEntry)}</ol>
        </details>
      )}
      {detail.text && (
        <details open={!detail.log}>
          <summary>What the plan says</summary>
          <Markdown text={detail.text} />
        </details>
      )}
    </div>
  );
}

const renderLogEntry = (line: string) => <li>{line.replace(/^- /, "")}</li>;
