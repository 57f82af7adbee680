import { type Overview, type Status, useOutage } from "./api.ts";
import { FINAL, formatAmount, formatCount, formatDollars, formatDuration, formatMoment } from "./format.ts";
import { formatHeadline } from "./inbox/items.ts";
import { Command, Message, useNow } from "./parts.tsx";
import { linkToTask, linkToView } from "./route.ts";
import { nameState, SIGNS } from "./states.ts";

const MAX_HEADLINES = 2;

/** Shows how far the plan is, what it has cost, and whether a person is needed. */
export const Glance = ({ overview }: { overview: Overview }) => (
  <div class="glance">
    <Needed overview={overview} />
    <Progress overview={overview} />
    <Spend status={overview.status} />
    {overview.status.failure && <Failure {...overview.status.failure} />}
  </div>
);

/** `of` names the plan, where several are shown. */
export const Failure = ({ command, at, cause, next, killed, of }: NonNullable<Status["failure"]> & { of?: string }) => {
  const [headline = "", ...output] = cause.split("\n");
  return (
    <section class="card failure" data-tone={killed ? "interrupted" : "red"} aria-label={`The last ${command}`}>
      <h2>
        The last {command} {of && `of ${of} `}
        {killed ? "was last seen" : "failed"} on {formatMoment(at)}
      </h2>
      <h3>
        <Message text={headline} />
      </h3>
      {output.length > 0 && <pre>{output.join("\n")}</pre>}
      <p class="prose">
        <Message text={next} />
      </p>
    </section>
  );
};

function Needed({ overview }: { overview: Overview }) {
  const { inbox, start, merge, mergeNotes, wait } = overview;
  const now = useNow(wait !== null);
  const isStale = useOutage() !== undefined;
  if (inbox.length > 0) {
    return (
      <a class="card needed" data-tone="held" href={linkToView("inbox")}>
        <h2>Needs you</h2>
        <p class="figure" aria-live="polite">
          {formatCount(inbox.length, "decision")} <small>Open the inbox →</small>
        </p>
        {inbox.slice(0, MAX_HEADLINES).map((item) => (
          <p key={item.subject} class="one-line">
            {formatHeadline(item)}
          </p>
        ))}
      </a>
    );
  }
  const [figure, words] = isStale ? ["Unknown", "This page is out of date."] : describeIdleState(overview, now);
  const command = start ?? merge;
  return (
    <section class="card">
      <h2>Needs you</h2>
      <p class="figure" aria-live="polite">
        {figure}
      </p>
      {command ? <Command text={command} /> : <p class="quiet">{words}</p>}
      {mergeNotes.map((note) => (
        <p key={note} class="quiet">
          {note}
        </p>
      ))}
    </section>
  );
}

function describeIdleState({ status, wait, controls }: Overview, now: number): [figure: string, words: string] {
  const { running, done, merged, parent, deliverable, failure } = status;
  if (wait && wait.until > now) {
    return ["Nothing", `An agent is at a limit. The run goes on in ${formatDuration((wait.until - now) / 1000)}.`];
  }
  if (running !== null) return ["Nothing", "The run is going on by itself."];
  if (controls.isWatched && !done) return ["Nothing", "The watch goes on by itself."];
  if (failure && !failure.killed) return ["Fix what failed", ""];
  if (failure?.command === "watch") return ["Start the watch again", ""];
  if (!done) return [controls.isBegun ? "Continue the run" : "Start the run", ""];
  return merged
    ? ["Nothing", "Your branch has all that landed."]
    : ["Ready to merge", `${deliverable ?? parent} is reviewed and tested.`];
}

function Progress({ overview }: { overview: Overview }) {
  const { tasks, finish, criteria } = overview.status;
  const unproven = criteria.filter(({ leftUnproven }) => leftUnproven).length;
  const shares = Object.keys(SIGNS)
    .map((state) => ({ state, size: tasks.filter((task) => nameState(task, overview) === state).length }))
    .filter(({ size }) => size > 0);
  return (
    <section class="card">
      <h2>Progress</h2>
      <p class="figure">
        {tasks.filter(({ state }) => state === "landed").length}{" "}
        <small>of {formatCount(tasks.length, "task")} landed</small>
      </p>
      <div class="meter">
        {shares.map(({ state, size }) => (
          <span key={state} data-tone={state} style={{ flexGrow: size }} />
        ))}
      </div>
      <p class="legend">
        {shares.map(({ state, size }) => (
          <span key={state} data-tone={state}>
            {size} {state}
          </span>
        ))}
        {finish.state !== "waiting" && (
          <a href={linkToTask(FINAL)}>
            whole-branch review {finish.state === "due" && finish.reason ? "under way" : finish.state}
          </a>
        )}
      </p>
      {unproven > 0 && (
        <a class="unproven" href={linkToView("criteria")}>
          {formatCount(unproven, "criterion is", "criteria are")} left unproven
        </a>
      )}
    </section>
  );
}

function describeBudget({ spend: { budget, shared }, waitsFor }: Status): string {
  // A plan takes its queue's budget only when its turn comes.
  if (budget === null) return waitsFor === null ? "no budget set" : "";
  return `${shared ? `its queue: ${formatDollars(shared.usd)} ` : ""}of ${formatDollars(budget)}`;
}

/** A figure that no agent reported is shown as unknown, and not as zero. */
function Spend({ status }: { status: Status }) {
  const { usd, budget, turns, seconds, unpriced, inputTokens, outputTokens, overBudget, shared } = status.spend;
  const share = budget ? Math.min(1, (shared?.usd ?? usd ?? 0) / budget) : 1;
  return (
    <section class="card">
      <h2>Spend</h2>
      <p class="figure">
        {usd === null && turns > 0 ? "Unknown" : formatDollars(usd ?? 0)} <small>{describeBudget(status)}</small>
      </p>
      {budget !== null && (
        <div class="meter">
          <span data-tone={overBudget ? "red" : "spent"} style={{ flexGrow: share }} />
          <span data-tone="waiting" style={{ flexGrow: 1 - share }} />
        </div>
      )}
      <p class="quiet">
        {turns === 0 ? "No turn has been recorded yet." : `${formatCount(turns, "turn")} in ${formatDuration(seconds)}`}
        {usd !== null && unpriced > 0 && `, ${unpriced} of unknown cost`}
        {(inputTokens ?? outputTokens) !== null &&
          ` · ${formatAmount(inputTokens)} tokens in, ${formatAmount(outputTokens)} out`}
      </p>
    </section>
  );
}
