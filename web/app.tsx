import type { FunctionComponent } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { type Overview, useOutage, useRead } from "./api.ts";
import { PageNotices } from "./controls/modal.tsx";
import { useFreshReceipt } from "./controls/notice.tsx";
import { BudgetButton, RunButton } from "./controls/run.tsx";
import { PlanScope } from "./controls/scope.ts";
import { Criteria } from "./criteria.tsx";
import { capitalize } from "./format.ts";
import { Glance } from "./glance.tsx";
import { Graph } from "./graph/graph.tsx";
import { Inbox } from "./inbox/inbox.tsx";
import { Masthead, useTitle } from "./masthead.tsx";
import { Badge, Pending } from "./parts.tsx";
import { Plans } from "./plans/plans.tsx";
import { ALL_PLANS, linkToView, useRoute, useViewKeys, VIEWS, type View } from "./route.ts";
import { PlanRulings } from "./rulings.tsx";
import { Spec } from "./spec/spec.tsx";
import { SteadyTop } from "./steady.tsx";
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
  const { view, plan, task } = useRoute();
  useViewKeys();
  const isStale = useOutage() !== undefined;
  useLayoutEffect(() => void document.body.toggleAttribute("data-stale", isStale), [isStale]);
  return (
    <div class="page">
      {view === "plans" ? <Plans /> : <Plan key={plan} view={view} task={task} />}
      {view === "plans" && task !== null && <TaskOverPlans id={task} />}
      <PageNotices />
    </div>
  );
}

/** While the page is out of date, nobody knows what is under way. */
function withoutActivity(overview: Overview): Overview {
  const { status } = overview;
  const reason = "it was started when the page last heard";
  const tasks = status.tasks.map((task) => (task.state === "started" ? { ...task, reason } : task));
  const finish = status.finish.state === "due" ? { ...status.finish, reason: "" } : status.finish;
  return { ...overview, working: [], wait: null, status: { ...status, tasks, finish, working: [] } };
}

function useOverview() {
  const { data, error } = useRead("overview");
  const isStale = useOutage() !== undefined;
  const overview = useMemo(() => (data && isStale ? withoutActivity(data) : data), [data, isStale]);
  const scope = useMemo(() => ({ plan: data?.status.plan ?? "", stamps: data?.stamps ?? {} }), [data]);
  return { overview, scope, error };
}

function TaskOverPlans({ id }: { id: string }) {
  const { overview, scope } = useOverview();
  return <PlanScope value={scope}>{overview && <Drawer id={id} overview={overview} />}</PlanScope>;
}

function Plan({ view, task }: { view: View; task: string | null }) {
  const { overview, scope, error } = useOverview();
  const inbox = overview?.inbox ?? [];
  useTitle(overview?.status.title, inbox.length);
  useFreshReceipt([{ plan: scope.plan, inbox }]);
  if (!overview) {
    return (
      <div class="pending">
        <Pending error={error} />
        {error && <a href={ALL_PLANS}>All plans</a>}
      </div>
    );
  }

  const Shown = COMPONENTS[view];
  return (
    <PlanScope value={scope}>
      <SteadyTop view={view}>
        <PlanMasthead overview={overview} />
        <Glance overview={overview} />
      </SteadyTop>
      <nav class="tabs" aria-label="Views">
        {VIEWS.map((name, i) => (
          <a
            key={name}
            href={linkToView(name)}
            aria-current={name === view && "page"}
            aria-keyshortcuts={String(i + 1)}
          >
            {capitalize(name)}
            {name === "inbox" && inbox.length > 0 && <Badge tone="held">{inbox.length}</Badge>}
          </a>
        ))}
      </nav>
      <main class="stack" tabIndex={-1}>
        {/* This list's height keeps changing, so it is never shown above a button that decides something. */}
        {view === "graph" && <Working overview={overview} />}
        <Shown overview={overview} />
      </main>
      {task !== null && <Drawer id={task} overview={overview} />}
    </PlanScope>
  );
}

function PlanMasthead({ overview }: { overview: Overview }) {
  const { status, controls } = overview;
  const { title, plan, parent, spend, done } = status;
  const details = (
    <>
      <a href={ALL_PLANS} aria-keyshortcuts="0">
        All plans
      </a>{" "}
      / {plan} → {parent}
    </>
  );
  return (
    <Masthead title={title} details={details} state={describeRunState(overview)}>
      <RunButton title={title} controls={controls} isPrimary />
      {(!done || controls.isWatched) && (
        <BudgetButton budget={spend.budget} spent={spend.shared?.usd ?? spend.usd ?? 0} />
      )}
    </Masthead>
  );
}

function describeRunState({ status, controls }: Overview): [tone: string, state: string] {
  const { running, waitsFor, done, merged, draft, failure, tasks } = status;
  if (waitsFor !== null) return ["waiting", `Waits for ${waitsFor}`];
  if (running !== null) return ["started", "Running"];
  if (controls.isWatched) return ["started", "Watching"];
  if (failure) return failure.killed ? ["interrupted", "Interrupted"] : ["red", "Failed"];
  const skipped = tasks.filter(({ state }) => state === "skipped").length;
  if (done) return ["landed", `${merged ? "Merged" : "Done"}${skipped > 0 ? `, ${skipped} skipped` : ""}`];
  return ["waiting", draft ? "Draft" : "Not running"];
}
