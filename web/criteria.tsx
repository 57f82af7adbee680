import type { Overview, Status } from "./api.ts";
import { formatCount, formatMutantCount } from "./format.ts";
import { Badge, Empty, TaskLink } from "./parts.tsx";
import { Searchable } from "./search.tsx";

type Criterion = Status["criteria"][number];

const TONES: Record<string, string> = { proven: "landed", manual: "held", unproven: "waiting" };

const RED = {
  "red shown": {
    tone: "landed",
    meaning: "One of its tests ran and failed without the task's code, and all pass with it.",
  },
  "red not shown": { tone: "held", meaning: "Its tests pass, but none was seen to fail without the task's code." },
  "passed before": { tone: "held", meaning: "Its tests pass without the task's code too." },
  preserved: { tone: "waiting", meaning: "It describes what must stay as it is, so its tests pass before and after." },
  "proven earlier": { tone: "waiting", meaning: "Earlier work proved it, and its tests still pass." },
} satisfies Record<NonNullable<Criterion["red"]>, object>;

export const RedProof = ({ red }: Pick<Criterion, "red">) =>
  red && (
    <span title={RED[red].meaning}>
      <Badge tone={RED[red].tone}>{red}</Badge>
    </span>
  );

const MUTANTS =
  "Small faults were put into the task's lines, one at a time. This counts those that the criterion's own tests noticed.";

export const Mutants = ({ mutants }: Pick<Criterion, "mutants">) =>
  mutants && (
    <span title={MUTANTS}>
      <Badge tone={mutants.caught === mutants.tried ? "landed" : "waiting"}>{formatMutantCount(mutants)}</Badge>
    </span>
  );

export const Tests = ({ tests }: Pick<Criterion, "tests">) => (
  <ul class="tests">
    {tests.map((test) => (
      <li key={test}>{test}</li>
    ))}
  </ul>
);

export function Criteria({ overview: { status } }: { overview: Overview }) {
  const { criteria } = status;
  if (criteria.length === 0) return <Empty>This plan has no criteria.</Empty>;
  const proven = criteria.filter(({ state }) => state === "proven").length;
  const skipped = new Set(status.tasks.flatMap(({ id, state }) => (state === "skipped" ? id : [])));
  const red = criteria.filter(({ red }) => red === "red shown").length;
  return (
    <>
      <Searchable
        summary={`${proven} of ${formatCount(criteria.length, "criterion", "criteria")} proven, ${red} seen to fail first`}
        columns={["Id", "Criterion and its tests", "Task", "State", "Proof"]}
        rows={criteria}
        listWords={({ mutants, ...rest }) => [...Object.values(rest), mutants && formatMutantCount(mutants)]}
      >
        {({ id, text, task, state, tests, red, mutants }) => (
          <tr key={id}>
            <td class="id">{id}</td>
            <td class="wide">
              {text}
              <Tests tests={tests} />
            </td>
            <td>{task !== null && <TaskLink id={task} />}</td>
            <td>
              <Badge tone={TONES[state] ?? "waiting"}>{state}</Badge>
            </td>
            <td>
              <RedProof red={red} /> <Mutants mutants={mutants} />
              {state === "unproven" && skipped.has(task ?? "") && <span class="quiet">its task was skipped</span>}
            </td>
          </tr>
        )}
      </Searchable>
      <dl class="facts footnote">
        {Object.entries(RED)
          .filter(([name]) => criteria.some(({ red }) => red === name))
          .map(([name, { meaning }]) => [<dt key="name">{name}</dt>, <dd key="meaning">{meaning}</dd>])}
        {criteria.some(({ mutants }) => mutants) && [<dt key="name">mutants</dt>, <dd key="meaning">{MUTANTS}</dd>]}
      </dl>
    </>
  );
}
