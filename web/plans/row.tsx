import type { ComponentChildren } from "preact";
import { nameTaskState } from "../../src/lib/format.ts";
import { type ListedPlan, useOutage } from "../api.ts";
import { RunButton } from "../controls/run.tsx";
import { PlanScope } from "../controls/scope.ts";
import { formatCount, formatDollars, formatMoment } from "../format.ts";
import { Badge } from "../parts.tsx";
import { linkToView } from "../route.ts";

type Label = [tone: string, name: string];

const STATES: Record<ListedPlan["state"], Label> = {
  running: ["started", "Running"],
  waiting: ["waiting", "Waiting"],
  held: ["held", "Needs you"],
  stopped: ["waiting", "Not running"],
  done: ["landed", "Ready to merge"],
  merged: ["landed", "Merged"],
  unreadable: ["red", "Unreadable"],
};

const PROGRESS = ["landed", "skipped", "started", "held", "stale", "ready", "waiting"] as const;

/** A row keeps its height whatever happens to its plan, so that the buttons below it stay where they are. */
export function PlanRow({ plan, children }: { plan: ListedPlan; children?: ComponentChildren }) {
  const { title, name, state, tasks, spend, unproven, inbox, pull, controls } = plan;
  const [tone, label] = describeState(plan, useOutage() !== undefined);
  const shares = PROGRESS.filter((kind) => tasks[kind] > 0);
  const facts = [
    plan.waitsFor !== null && `after ${plan.waitsFor}`,
    tasks.total === 0 ? "no tasks yet" : `${tasks.landed} of ${formatCount(tasks.total, "task")} landed`,
    tasks.skipped > 0 && `${tasks.skipped} skipped`,
    unproven > 0 && `${formatCount(unproven, "criterion", "criteria")} unproven`,
    spend.usd !== null &&
      formatDollars(spend.usd) + (spend.budget === null || spend.shared ? "" : ` of ${formatDollars(spend.budget)}`),
    spend.budget !== null && spend.shared && `shares ${formatDollars(spend.budget)}`,
    inbox.length > 0 && formatCount(inbox.length, "decision"),
  ];
  const details = facts.filter(Boolean).join(" · ");
  return (
    <li class="plan" aria-label={title}>
      {children}
      <a class="title one-line" href={linkToView("graph", plan.plan)} title={plan.plan}>
        {title} <span class="quiet">{name}</span>
      </a>
      <Badge tone={tone}>{label}</Badge>
      <div class="meter">
        {shares.map((kind) => (
          <span key={kind} data-tone={nameTaskState(kind, plan.running)} style={{ flexGrow: tasks[kind] }} />
        ))}
      </div>
      <p class="details quiet">
        <span class="one-line" title={details}>
          {details}
        </span>
        {pull && <PullRequest pull={pull} />}
      </p>
      {(controls.canStop || (state !== "merged" && state !== "done")) && (
        <PlanScope value={plan}>
          <RunButton title={title} controls={controls} />
        </PlanScope>
      )}
    </li>
  );
}

function describeState({ state, failure, controls }: ListedPlan, isStale: boolean): Label {
  if (isStale && controls.canStop) return ["waiting", "Unknown"];
  if (controls.isWatched && state !== "running" && state !== "held") return ["started", "Watching"];
  return failure ? ["red", failure.killed ? "Interrupted" : "Failed"] : STATES[state];
}

type Pull = NonNullable<ListedPlan["pull"]>;

function PullRequest({ pull }: { pull: Pull }) {
  const [tone, words] = describePull(pull);
  // The address is the forge's word, and only a web address may become a link.
  const href = /^https?:\/\//.test(pull.url) ? pull.url : undefined;
  return (
    <a
      class="pull"
      data-tone={tone}
      href={href}
      target="_blank"
      rel="noreferrer"
      title={`As of ${formatMoment(pull.at)}`}
    >
      #{pull.number} {words}
    </a>
  );
}

function describePull({ state, checks: { failed, pending, passed } }: Pull): Label {
  if (state !== "open") return [state === "merged" ? "stale" : "waiting", state];
  if (failed > 0) return ["red", `open, ${formatCount(failed, "check")} failed`];
  if (pending > 0) return ["held", "open, checks running"];
  return passed > 0 ? ["landed", "open, checks passed"] : ["started", "open"];
}
