import { type Overview, useOutage, useRead } from "../api.ts";
import { FINAL, formatDuration, formatList, formatMoment } from "../format.ts";
import { Empty, Pending } from "../parts.tsx";
import { linkToTask } from "../route.ts";
import { arrangeLanes, type Interruption, listInterruptions, type Span } from "./lanes.ts";
import { createScale, type Stretch } from "./scale.ts";

const LEGEND = { implement: "implement", verify: "test", review: "review", judge: "judge", land: "land" };

const formatPercent = (share: number) => `${(share * 100).toFixed(2)}%`;
const formatLength = ({ start, end }: Stretch) => formatDuration((end - start) / 1000);

export function Timeline({ overview: { status } }: { overview: Overview }) {
  const { data: spans, error } = useRead("timeline");
  const isStale = useOutage() !== undefined;
  if (!spans) return <Pending error={error} />;
  if (!spans[0])
    return <Empty>{status.failure ? "The run ended before its first step." : "No step has been taken yet."}</Empty>;

  const { at, pauses, ticks } = createScale(spans);
  const interruptions = listInterruptions(spans);
  // A short gap is not shortened, but after an interruption it is marked all the same.
  const gaps = interruptions.flatMap(({ start, end }) => (end === null ? [] : { start, end }));
  const idle = [...pauses, ...gaps.filter((gap) => !pauses.some(({ end }) => end === gap.end))];
  const across = ({ start, end }: Stretch) =>
    `left:${formatPercent(at(start))};width:${formatPercent(at(end) - at(start))}`;
  const titles = new Map([...status.otherWork, ...status.tasks].map(({ id, title }) => [id, title]));
  const timeStyle = ticks.some((tick) => tick % 60_000 !== 0) ? "medium" : "short";

  const renderSpan = (span: Span) => (
    <span
      key={`${span.step} ${span.start}`}
      class={span.cut ? "cut" : span.isLive && !isStale ? "live" : undefined}
      role="img"
      title={`${span.text}, ${span.cut ? "interrupted after " : ""}${formatLength(span)}, from ${formatMoment(span.start)}`}
      data-tone={span.step}
      style={across(span)}
    />
  );
  return (
    <section class="card flush">
      <div class="toolbar">
        <p>Since {formatMoment(spans[0].start)}</p>
        <p class="legend apart">
          {Object.entries(LEGEND).map(([step, name]) => (
            <span key={step} data-tone={step}>
              {name}
            </span>
          ))}
          {spans.some(({ cut }) => cut) && <span data-tone="interrupted">interrupted</span>}
          {idle.length > 0 && <span data-tone="pause">nothing ran{pauses.length > 0 && " (shortened)"}</span>}
        </p>
      </div>
      <div class="timeline">
        <div class="axis" aria-hidden="true">
          {ticks.map((tick) => (
            <span key={tick} class="tick" style={{ left: formatPercent(at(tick)) }}>
              {new Date(tick).toLocaleTimeString("en-GB", { timeStyle })}
            </span>
          ))}
          {idle.map((pause) => (
            <span key={pause.start} class="pause" style={across(pause)} />
          ))}
        </div>
        {arrangeLanes(spans).map(({ task, rows }) => (
          <a key={task} class="lane" href={linkToTask(task ?? FINAL)} style={{ "--rows": rows.length }}>
            <span class="one-line">
              <span class="id">{task}</span> {task === null ? "The whole plan" : titles.get(task)}
            </span>
            {rows.map((row) => (
              <span key={row[0]?.start} class="track">
                {row.map(renderSpan)}
              </span>
            ))}
          </a>
        ))}
      </div>
      {interruptions.length > 0 && (
        <dl class="facts footnote interruptions">
          {interruptions.map((interruption) => [
            <dt key="when">{formatMoment(interruption.start)}</dt>,
            <dd key="what">{describeInterruption(interruption, status.running !== null)}</dd>,
          ])}
        </dl>
      )}
    </section>
  );
}

function describeInterruption({ start, end, spans }: Interruption, isRunning: boolean): string {
  const how = spans.some(({ cut }) => cut === "killed") ? "killed" : "stopped";
  const steps = spans.map((span) =>
    span.task === null ? `${span.text} (${formatLength(span)})` : `${span.task} (${span.text}, ${formatLength(span)})`,
  );
  const since = isRunning ? "" : " Nothing has run since.";
  const gap = end === null ? since : ` Then nothing ran for ${formatLength({ start, end })}.`;
  return `The run was ${how} during ${formatList(steps, 6)}.${gap}`;
}
