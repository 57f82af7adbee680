import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Overview, Task } from "../api.ts";
import { formatCount, formatList, isSettled } from "../format.ts";
import { linkToTask } from "../route.ts";
import { listTaskSteps, nameState, SIGNS } from "../states.ts";
import { BOX, findNeighbour, layOut, type Point } from "./layout.ts";

const ARROWS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
const ZOOM_STEP = 1.3;
const LEGIBLE_ZOOM = 0.7;
const MIN_ZOOM = 0.02;

export function Graph({ overview }: { overview: Overview }) {
  const { status, criticalPath } = overview;
  const { tasks } = status;
  const shape = JSON.stringify(tasks.map(({ id, dependsOn }) => ({ id, dependsOn })));
  const { width, height, places, edges } = useMemo(() => layOut(JSON.parse(shape)), [shape]);
  const busiest = ["started", "held", "ready"].flatMap((wanted) => tasks.find(({ state }) => state === wanted) ?? []);
  const [chosen, setChosen] = useState((busiest[0] ?? tasks[0])?.id ?? "");
  const { frame, zoom, zoomTo } = useZoom(width, places.get(chosen));
  const tabStop = places.has(chosen) ? chosen : tasks[0]?.id;
  const footings = new Map(tasks.map(({ id, standsOn }) => [id, standsOn]));
  const critical = new Map(criticalPath.map((id, i) => [id, criticalPath[i + 1]]));

  function move(event: KeyboardEvent) {
    const direction = ARROWS[event.key];
    if (!direction || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = findNeighbour(places, chosen, direction);
    if (next) frame.current?.querySelector<HTMLElement>(`[data-id="${CSS.escape(next)}"]`)?.focus();
  }

  function classifyEdge(from: string, to: string) {
    if (footings.get(to)?.includes(from)) return "ahead";
    return critical.get(from) === to ? "critical" : "plain";
  }
  const drawPath = (kind: string) =>
    edges.flatMap(({ from, to, path }) => (classifyEdge(from, to) === kind ? path : [])).join("");
  if (tasks.length === 0) return <p class="card quiet">The planner splits this plan into tasks when a run starts.</p>;
  return (
    <section class="card flush">
      <div class="toolbar">
        {criticalPath.length > 0 && (
          <p class="critical-key one-line">
            Critical path, {formatCount(criticalPath.length, "task")}
            {tasks.every(isSettled) ? "" : " left"}: <span class="quiet">{formatList(criticalPath, 8)}</span>
          </p>
        )}
        {tasks.some(({ standsOn }) => standsOn.length > 0) && <p class="ahead-key one-line">Started ahead</p>}
        <button type="button" class="apart" aria-label="Zoom out" onClick={() => zoomTo(zoom / ZOOM_STEP)}>
          −
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => zoomTo(zoom * ZOOM_STEP)}>
          +
        </button>
        <button type="button" onClick={() => zoomTo(Math.min(1, (frame.current?.clientWidth ?? width) / width))}>
          Fit
        </button>
      </div>
      <div class="graph" ref={frame}>
        <div class="extent" style={{ width: `${width * zoom}px`, height: `${height * zoom}px` }}>
          <div class="canvas" style={{ scale: String(zoom) }}>
            <svg width={width} height={height} aria-hidden="true">
              {["plain", "critical", "ahead"].map((kind) => (
                <path key={kind} class={kind} d={drawPath(kind)} />
              ))}
            </svg>
            {tasks.map((task) => (
              <a
                key={task.id}
                class={critical.has(task.id) ? "box critical" : "box"}
                href={linkToTask(task.id)}
                title={`${task.title}\n${task.reason}`}
                tabIndex={task.id === tabStop ? 0 : -1}
                data-id={task.id}
                data-tone={nameState(task, overview)}
                style={positionBox(places.get(task.id))}
                onFocus={() => setChosen(task.id)}
                onKeyDown={move}
              >
                <Label task={task} overview={overview} />
              </a>
            ))}
          </div>
        </div>
      </div>
    </section>
  );
}

const positionBox = ({ x, y }: Point = { x: 0, y: 0 }) =>
  `left:${x - BOX.width / 2}px;top:${y - BOX.height / 2}px;width:${BOX.width}px;height:${BOX.height}px`;

/** A box has little room, so these steps get a shorter name. */
const SHORT_NAMES: Record<string, string> = {
  suite: "suite",
  land: "landing",
  restack: "moving",
  amend: "amending",
  adopt: "adopting",
  steer: "steering",
};

function Label({ task, overview }: { task: Task; overview: Overview }) {
  const state = nameState(task, overview);
  const doing = listTaskSteps(overview.status, task.id).map(({ step, text }) => SHORT_NAMES[step] ?? text);
  return (
    <>
      <span class="id one-line">{task.id}</span>
      <span class="state one-line">
        <span aria-hidden="true">{SIGNS[state]}</span> {[...new Set(doing)].join(" + ") || state}
      </span>
      <span class="title one-line">{task.title}</span>
      {task.standsOn.length > 0 && <span class="footing one-line">ahead, on {formatList(task.standsOn, 2)}</span>}
    </>
  );
}

/** The graph starts centred on `start`, and fitted to the frame if it stays legible. Zooming keeps the middle still. */
function useZoom(width: number, start: Point | undefined) {
  const frame = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<{ zoom: number; middle: Point | undefined }>();
  const zoom = view?.zoom ?? 1;

  useLayoutEffect(() => {
    if (!frame.current) return;
    const { clientWidth, clientHeight } = frame.current;
    if (!view) setView({ zoom: Math.max(LEGIBLE_ZOOM, Math.min(1, clientWidth / width)), middle: start });
    if (view?.middle) {
      frame.current.scrollTo(view.middle.x * zoom - clientWidth / 2, view.middle.y * zoom - clientHeight / 2);
    }
  }, [view]);

  function zoomTo(wanted: number) {
    if (!frame.current) return;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = frame.current;
    const middle = { x: (scrollLeft + clientWidth / 2) / zoom, y: (scrollTop + clientHeight / 2) / zoom };
    setView({ zoom: Math.max(MIN_ZOOM, Math.min(2, wanted)), middle });
  }
  return { frame, zoom, zoomTo };
}
