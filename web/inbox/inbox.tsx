import type { Overview, Status } from "../api.ts";
import { Empty } from "../parts.tsx";
import { Requests } from "./requests.tsx";
import { Unsent } from "./unsent.tsx";

export const Inbox = ({ overview: { inbox, status } }: { overview: Overview }) => (
  <div class="stack column">
    <Requests items={inbox} />
    {inbox.length === 0 && <Empty>No decision waits for you.</Empty>}
    <Unsent plan={status.plan} inbox={inbox} />
    <LooseEnds status={status} />
  </div>
);

/** Lists what Landfall cannot settle by itself, although it holds no task. */
function LooseEnds({ status: { criteria, knownFailures, setAside, flaky } }: { status: Status }) {
  const lines = (chosen: Status["criteria"]) => chosen.map(({ id, text }) => `${id}: ${text}`);
  const lists = Object.entries({
    "For you to check by hand": lines(criteria.filter(({ state }) => state === "manual")),
    "Passing, but not seen to fail first": lines(
      criteria.filter(({ red }) => red === "red not shown" || red === "passed before"),
    ),
    "Failing since before the plan, and tolerated": knownFailures,
    "Checks that were broken before the plan, and are set aside": setAside.map(({ why }) => why),
    "Flaky: failed, and passed on the repeat": flaky,
  });
  return (
    <>
      {lists
        .filter(([, entries]) => entries.length > 0)
        .map(([heading, entries]) => (
          <section key={heading} class="card">
            <h2>{heading}</h2>
            <ul>
              {entries.map((entry) => (
                <li key={entry}>{entry}</li>
              ))}
            </ul>
          </section>
        ))}
    </>
  );
}
