import { useState } from "preact/hooks";
import { type ListedPlan, useOutage, useRead } from "../api.ts";
import { Confirmation } from "../controls/confirmation.tsx";
import { useFreshReceipt } from "../controls/notice.tsx";
import { formatCount, formatDollars } from "../format.ts";
import { Failure } from "../glance.tsx";
import { RequestList } from "../inbox/requests.tsx";
import { Unsent } from "../inbox/unsent.tsx";
import { Masthead, useTitle } from "../masthead.tsx";
import { Badge, Empty, Message, Pending } from "../parts.tsx";
import { useStableOrder } from "../steady.tsx";
import { PlanRow } from "./row.tsx";

/** Shows every plan of the repository, beside all that waits for a person. */
export function Plans() {
  const { data, error } = useRead("plans");
  const plans = data?.plans ?? [];
  const entries = plans.flatMap((plan) => plan.inbox.map((item) => ({ scope: plan, item, source: plan.title })));
  useTitle(data && "All plans", entries.length);
  useFreshReceipt(plans);
  if (!data) return <Pending error={error} />;

  const { repository, unreadable, forgeError } = data;
  const running = plans.filter(({ controls }) => controls.canStop).length;
  const failed = plans.filter(({ failure }) => failure);
  const merged = plans.filter(({ state }) => state === "merged");
  return (
    <>
      <Masthead
        title="All plans"
        details={repository}
        state={running > 0 ? ["started", `${running} running`] : ["waiting", "Not running"]}
      />
      <main class="plans" tabIndex={-1}>
        <section class="stack" aria-label="Plans">
          <OpenPlans plans={plans.filter(({ state }) => state !== "merged")} />
          {unreadable.map(({ plan, cause, hint }) => (
            <p key={plan} class="alert">
              <b>{plan} cannot be read.</b> <Message text={`${cause} ${hint}`} />
            </p>
          ))}
          {forgeError && (
            <p class="quiet">
              Pull requests are not up to date. <Message text={`${forgeError.cause} ${forgeError.hint}`} />
            </p>
          )}
          {merged.length > 0 && (
            <details>
              <summary>{formatCount(merged.length, "merged plan")}</summary>
              <ul class="card flush plan-list">
                {merged.map((plan) => (
                  <PlanRow key={plan.plan} plan={plan} />
                ))}
              </ul>
            </details>
          )}
        </section>
        <section class="stack" aria-label="Inbox">
          <div class="heading">
            <h2>Needs you</h2>
            {entries.length > 0 && <Badge tone="held">{entries.length}</Badge>}
          </div>
          <RequestList entries={entries} />
          {failed.map(({ plan, title, failure }) => failure && <Failure key={plan} {...failure} of={title} />)}
          {entries.length + failed.length === 0 && <Empty>No decision waits for you.</Empty>}
          {plans.map(({ plan, title, inbox }) => (
            <Unsent key={plan} plan={plan} inbox={inbox} source={title} />
          ))}
        </section>
      </main>
    </>
  );
}

function OpenPlans({ plans }: { plans: ListedPlan[] }) {
  /** The plans are kept in the order in which they were ticked, which is the order of the run. */
  const [ticked, setTicked] = useState<string[]>([]);
  const [starting, setStarting] = useState<string[]>();
  const chosen = ticked.filter((path) => plans.some(({ plan, controls }) => plan === path && controls.canStart));
  const isBlocked = useOutage() !== undefined || chosen.length === 0;
  const toggle = (path: string) =>
    setTicked(chosen.includes(path) ? chosen.filter((other) => other !== path) : [...chosen, path]);
  const rows = useStableOrder(plans.map((plan) => ({ key: plan.plan, plan })));
  const spent = plans.reduce((sum, { spend }) => sum + (spend.usd ?? 0), 0);
  return (
    <>
      <div class="heading">
        <h2>
          {formatCount(plans.length, "plan")}
          {spent > 0 && ` · ${formatDollars(spent)} spent`}
        </h2>
        {plans.length > 1 && (
          <button
            type="button"
            class="apart"
            aria-disabled={isBlocked}
            onClick={() => isBlocked || setStarting(chosen)}
          >
            Run the ticked plans
          </button>
        )}
      </div>
      {plans.length === 0 ? (
        <Empty>
          <Message text="No plan is under way. To start one from here: `landfall ui docs/spec.md`" />
        </Empty>
      ) : (
        <ul class="card flush plan-list">
          {rows.map(({ key, plan }) => (
            <PlanRow key={key} plan={plan}>
              {plans.length > 1 && (
                <input
                  type="checkbox"
                  aria-label={`Tick ${plan.title}`}
                  disabled={!plan.controls.canStart}
                  checked={chosen.includes(plan.plan)}
                  onChange={() => toggle(plan.plan)}
                />
              )}
            </PlanRow>
          ))}
        </ul>
      )}
      {starting && (
        <Confirmation
          plans={starting}
          title={`Run ${formatCount(starting.length, "plan")}`}
          onClose={() => setStarting(undefined)}
        />
      )}
    </>
  );
}
