import type { Overview, Status } from "./api.ts";
import { capitalize, FINAL, formatCost, formatCount, formatDuration, formatFooting } from "./format.ts";
import { Badge, TaskLink } from "./parts.tsx";
import { linkToTask } from "./route.ts";
import { Searchable } from "./search.tsx";
import { nameState } from "./states.ts";

/** A row is a task, or other work that the plan has paid for. */
interface Row {
  id: string | null;
  title: string;
  state: string | null;
  notes: string[];
  round?: number;
  spend: Status["tasks"][number]["spend"];
}

const ORIGINS: Partial<Record<Status["otherWork"][number]["kind"], string>> = {
  change: "a change to the finished work",
  sync: "takes in another branch",
  removed: "no longer in the plan",
};

function listRows(overview: Overview): Row[] {
  const { tasks, otherWork, criteria } = overview.status;
  const unproven = criteria.filter(({ leftUnproven }) => leftUnproven);
  const own = tasks.map((task) => {
    const left = unproven.filter((criterion) => criterion.task === task.id).map(({ id }) => id);
    const notes = [
      task.state === "landed" ? [] : task.reason,
      task.state === "started" && task.standsOn.length > 0 ? formatFooting(task.standsOn) : [],
      left.length > 0 ? `leaves ${left.join(", ")} unproven` : [],
    ];
    return { ...task, state: nameState(task, overview), notes: notes.flat() };
  });
  return [...own, ...otherWork.map((work) => ({ ...work, notes: [ORIGINS[work.kind] ?? []].flat() }))];
}

export function Tasks({ overview }: { overview: Overview }) {
  const { tasks, otherWork, spend } = overview.status;
  const total = (
    <tr class="total">
      <td />
      <td class="wide">In all</td>
      <td />
      <td />
      <Cost spend={spend} />
    </tr>
  );
  return (
    <Searchable
      summary={`${formatCount(tasks.length, "task")}, in the plan's order${otherWork.length > 0 ? ", and then the other work" : ""}`}
      columns={["Id", "Task", "State", "Round", "Agent time", "Cost"]}
      rows={listRows(overview)}
      total={spend.turns > 0 && total}
      listWords={({ id, title, state }) => [id, title, state]}
    >
      {({ id, title, state, notes, round = 0, spend }) => (
        <tr key={id ?? title}>
          <td>{id !== null && <TaskLink id={id} />}</td>
          <td class="wide">
            {id === null ? <a href={linkToTask(FINAL)}>{title}</a> : title}
            {notes.length > 0 && <p class="quiet">{capitalize(notes.join("; "))}</p>}
          </td>
          <td>{state && <Badge tone={state}>{state}</Badge>}</td>
          <td>{round > 0 && `fix round ${round}`}</td>
          <Cost spend={spend} />
        </tr>
      )}
    </Searchable>
  );
}

const Cost = ({ spend }: Pick<Row, "spend">) => (
  <>
    <td>{spend.turns > 0 && formatDuration(spend.seconds)}</td>
    <td>{spend.turns > 0 && formatCost(spend)}</td>
  </>
);
