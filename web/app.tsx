import type { FunctionComponent } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Overview, useRead } from "./api.ts";
import { Criteria } from "./criteria.tsx";
import { capitalize } from "./format.ts";
import { Glance } from "./glance.tsx";
import { Graph } from "./graph/graph.tsx";
import { Inbox } from "./inbox/inbox.tsx";
import { Alert, Badge, Pending } from "./parts.tsx";
import { useRoute, useViewKeys, VIEWS, type View } from "./route.ts";
import { PlanRulings } from "./rulings.tsx";
import { Spec } from "./spec/spec.tsx";
import { Drawer } from "./task/drawer.tsx";
import { Tasks } from "./tasks.tsx";
import { Timeline } from "./timeline/timeline.tsx";
import { Working } from "./working.tsx";

const COMPONENTS: Record<View, FunctionComponent<{ overview: Overview }>> = {
  graph: Graph,
  inbox: Inbox,
  tasks: Tasks,
  timeline: Timeline,
  criteria: Criteria,
  rulings: PlanRulings,
  spec: Spec,
};

export function App() {
  const { data: overview, error } = useRead("overview");
  const { view, task } = useRoute();
  useViewKeys();
  useEffect(() => {
    const waiting = overview?.inbox.length ? `(${overview.inbox.length}) ` : "";
    if (overview) document.title = `${waiting}${overview.status.title} · Landfall`;
  }, [overview]);
  if (!overview) return <Pending error={error} />;

  const Shown = COMPONENTS[view];
  return (
    <div class="page" data-stale={error !== undefined}>
      <Masthead overview={overview} isStale={error !== undefined} />
      <Alert error={error} />
      <Glance overview={overview} />
      <nav class="tabs" aria-label="Views">
        {VIEWS.map((name, i) => (
          <a key={name} href={`#${name}`} aria-current={name === view && "page"} aria-keyshortcuts={String(i + 1)}>
            {capitalize(name)}
            {name === "inbox" && overview.inbox.length > 0 && <Badge tone="held">{overview.inbox.length}</Badge>}
          </a>
        ))}
      </nav>
      <main class="stack">
        {/* This list's height keeps changing, so it is never shown above a button that decides something. */}
        {view === "graph" && !error && <Working overview={overview} />}
        <Shown overview={overview} />
      </main>
      {task !== null && <Drawer id={task} view={view} overview={overview} />}
    </div>
  );
}

function Masthead({ overview: { status }, isStale }: { overview: Overview; isStale: boolean }) {
  const [tone, state] = isStale ? ["red", "Out of date"] : describeRunState(status);
  return (
    <header class="masthead">
      <img src="/icon.svg" alt="Landfall" width="36" height="36" />
      <div>
        <h1>{status.title}</h1>
        <p class="quiet one-line">
          {status.plan} → {status.parent}
        </p>
      </div>
      <Badge tone={tone}>{state}</Badge>
      <ThemeSwitch />
    </header>
  );
}

function describeRunState({
  running,
  done,
  merged,
  draft,
  failure,
  tasks,
}: Overview["status"]): [tone: string, state: string] {
  if (running !== null) return ["started", "Running"];
  const skipped = tasks.filter(({ state }) => state === "skipped").length;
  if (done) return ["landed", `${merged ? "Merged" : "Done"}${skipped > 0 ? `, ${skipped} skipped` : ""}`];
  if (failure) return failure.killed ? ["interrupted", "Interrupted"] : ["red", "Failed"];
  return ["waiting", draft ? "Draft" : "Not running"];
}

/** The page follows the system's theme until this button is pressed. */
function ThemeSwitch() {
  const [theme, setTheme] = useState(() => localStorage.getItem("theme"));
  useEffect(() => {
    if (theme === null) return;
    document.documentElement.dataset.theme = theme;
    localStorage.setItem("theme", theme);
  }, [theme]);
  const isDark = () => (theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
  const label = "Switch between light and dark";
  return (
    <button type="button" aria-label={label} title={label} onClick={() => setTheme(isDark() ? "light" : "dark")}>
      ◐
    </button>
  );
}
