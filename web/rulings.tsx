import { useState } from "preact/hooks";
import { SUBJECTS } from "../src/commands/ui/subjects.ts";
import { isOverruled, quoteOverruled } from "../src/core/rules/overruling.ts";
import type { PageReplies } from "../src/server/protocol.ts";
import { type Overview, type Status, useRead } from "./api.ts";
import { adviseTask, findAdvisee, listRivalRulings } from "./controls/advice.ts";
import { FoldedForm, type Option } from "./controls/form.tsx";
import { FINAL, formatDay, formatMoment, formatRulingAuthor } from "./format.ts";
import { Badge, Empty, Pending, TaskLink } from "./parts.tsx";
import { useStableOrder } from "./steady.tsx";

type Ruling = Status["rulings"][number];
type Decided = PageReplies["decided"];

const MAX_MINOR_FINDINGS = 50;

export function PlanRulings({ overview: { status } }: { overview: Overview }) {
  const { data, error } = useRead("decided");
  if (!data) return <Pending error={error} />;
  return (
    <div class="column stack">
      <Rulings rulings={status.rulings} status={status} decided={data} />
      <MinorFindings findings={status.minorFindings} />
    </div>
  );
}

function MinorFindings({ findings }: { findings: Overview["status"]["minorFindings"] }) {
  if (findings.length === 0) return null;
  const rest = findings.length - MAX_MINOR_FINDINGS;
  return (
    <section class="stack">
      <h2>Minor findings</h2>
      {findings.slice(0, MAX_MINOR_FINDINGS).map(({ task, id, text }) => (
        <article key={`${task} ${id}`} class="card">
          <p class="quiet">
            {task ? <TaskLink id={task} /> : "The whole plan"} · {id}
          </p>
          <p class="prose">{text}</p>
        </article>
      ))}
      {rest > 0 && <Empty>And {rest} more, under each task's findings.</Empty>}
    </section>
  );
}

interface Props {
  rulings: Ruling[];
  status: Status;
  decided?: Decided;
  /** The rulings are all of the task that is open. */
  isOwn?: boolean;
}

/** Lists the newest first, as they were when the view was opened. One that is made meanwhile goes to the end. */
export function Rulings({ rulings, status, decided, isOwn = false }: Props) {
  const { answers = [], approvals = [] } = decided ?? {};
  // Only the day of an answer or an approval is known, and most come before that day's work.
  const entries = [
    ...answers.map((answer) => ({ key: answer.id, at: answer.day ?? "", card: <Answer {...answer} /> })),
    ...approvals.map((approval, i) => ({
      key: `approval ${i}`,
      at: approval.day ?? "",
      card: <Approval {...approval} />,
    })),
    ...rulings.map((ruling) => {
      return { key: nameRuling(ruling), at: ruling.at, card: <RulingCard {...{ ruling, status, isOwn }} /> };
    }),
  ];
  const ordered = useStableOrder(entries.sort((a, b) => a.at.localeCompare(b.at)).reverse());
  if (ordered.length === 0) return <Empty>No ruling has been made.</Empty>;
  return (
    <div class="stack">
      {ordered.map(({ key, card }) => (
        <article key={key} class="card ruling" tabIndex={-1}>
          {card}
        </article>
      ))}
    </div>
  );
}

const nameRuling = ({ task, at, decision, why }: Ruling) => JSON.stringify([task, at, decision, why]);

const nameOverruling = ({ task, decision, why }: Ruling) =>
  `overruling “${decision}: ${why}”${task ? ` in ${task}` : ""}`;

function RulingCard({ ruling, status, isOwn }: { ruling: Ruling; status: Status; isOwn: boolean }) {
  const { task, decision, why, costIfWrong, by, at } = ruling;
  return (
    <>
      <p class="quiet">
        {task && !isOwn && [<TaskLink key={task} id={task} />, " · "]}
        By {formatRulingAuthor(by)} · {formatMoment(at)}{" "}
        {isOverruled(ruling, listRivalRulings(ruling, status)) && <Badge tone="held">overruled</Badge>}
      </p>
      <h3>{decision}</h3>
      <dl class="facts">
        <dt>Why</dt>
        <dd>{why}</dd>
        <dt>If wrong</dt>
        <dd>{costIfWrong}</dd>
      </dl>
      <Overrule ruling={ruling} status={status} />
    </>
  );
}

/** A ruling on the whole plan has no implementer of its own, so the person chooses who is told. */
function Overrule({ ruling, status }: { ruling: Ruling; status: Status }) {
  const own = findAdvisee(status, ruling.task);
  const [chosen, setChosen] = useState<string>();
  const advisee = chosen ?? own ?? (status.tasks.find(({ state }) => state !== "landed") ?? status.tasks[0])?.id;
  if (advisee === undefined) return null;
  const word = (typed: string) => `${quoteOverruled(ruling)}\nInstead: ${typed}`;
  return (
    <FoldedForm
      label="Overrule"
      subject={SUBJECTS.task(advisee)}
      field={{ label: "What to do instead", draft: nameOverruling(ruling) }}
      options={[adviseTask(status, advisee, "Send", word)]}
    >
      {own !== ruling.task && (
        <label>
          Who has to follow it
          <select value={advisee} onChange={(event) => setChosen(event.currentTarget.value)}>
            {own === FINAL && <option value={FINAL}>The whole branch</option>}
            {status.tasks.map(({ id, title }) => (
              <option key={id} value={id}>
                {id} {title}
              </option>
            ))}
          </select>
        </label>
      )}
    </FoldedForm>
  );
}

function Answer({ id, question, answer, day }: Decided["answers"][number]) {
  const decision: Option["decision"] = (text) => ({ choice: "answer", question: id, text });
  return (
    <>
      <p class="quiet">Answered{day && ` · ${formatDay(day)}`}</p>
      <h3>
        {id}: {question}
      </h3>
      <p class="prose">{answer}</p>
      <FoldedForm
        label="Answer again"
        subject={SUBJECTS.question(id)}
        field={{ label: "Your new answer", draft: SUBJECTS.question(id) }}
        options={[{ label: "Replace the answer", effect: "Reopens the work that followed the old one", decision }]}
      />
    </>
  );
}

const Approval = ({ by, day }: Decided["approvals"][number]) => (
  <>
    <p class="quiet">
      By {by}
      {day && ` · ${formatDay(day)}`}
    </p>
    <h3>The spec is approved</h3>
  </>
);
