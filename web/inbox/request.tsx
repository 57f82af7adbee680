import type { InboxItem } from "../../src/commands/ui/inbox.ts";
import { BudgetForm } from "../controls/budget.tsx";
import { DecisionForm, type Option } from "../controls/form.tsx";
import { useScope } from "../controls/scope.ts";
import { Tests } from "../criteria.tsx";
import { capitalize, formatList } from "../format.ts";
import { Message, TaskLinks } from "../parts.tsx";
import { linkToTask, linkToView } from "../route.ts";
import { formatHeadline } from "./items.ts";

type Props<Kind = InboxItem["kind"]> = { item: InboxItem & { kind: Kind } };

const NOTE = "A note (optional)";
const RESOLUTIONS = {
  retry: { label: "Retry", effect: "Sends it back, with your note" },
  accept: { label: "Accept", effect: "Overrides the findings" },
  skip: { label: "Skip", effect: "Its dependants go on without it" },
};
const AS_IT_IS = { label: "Accept", effect: "Takes the work as it is, if its tests pass" };
const BY_HAND = { label: "Mark as done", effect: "You have done it yourself" };

/** Shows one thing that waits for a person, with the means to settle it. */
export const Request = ({ item, source }: Props & { source: string | undefined }) => (
  <article class="card request" data-tone="held" aria-label={formatHeadline(item)}>
    {source && <Source title={source} />}
    <h3>{formatHeadline(item)}</h3>
    {item.kind === "draft" && <Draft item={item} />}
    {item.kind === "question" && <Question item={item} />}
    {item.kind === "held" && <Held item={item} />}
    {item.kind === "removed" && <Removed item={item} />}
    {item.kind === "budget" && <BudgetForm budget={item.budget} spent={item.spent} />}
  </article>
);

const Source = ({ title }: { title: string }) => (
  <a class="source one-line" href={linkToView("graph", useScope().plan)}>
    {title}
  </a>
);

function Draft({ item: { subject } }: Props<"draft">) {
  const option: Option = { label: "Approve", effect: "Lets it be built", decision: () => ({ choice: "approve" }) };
  return (
    <>
      <p>
        <a href={linkToView("spec", useScope().plan)}>Read the spec</a> first. Nothing is built until you approve it.
      </p>
      <DecisionForm subject={subject} options={[option]} />
    </>
  );
}

function Question({ item: { id, subject, isStructural, criteria, holds } }: Props<"question">) {
  const decision: Option["decision"] = (text) => ({ choice: "answer", question: id, text });
  return (
    <>
      <p class="quiet">
        {criteria.length > 0 && `About ${formatList(criteria)}. `}
        {isStructural && "Nothing new starts or lands until it is answered. "}
        {holds.length > 0 && [
          holds.length > 1 ? "It holds tasks " : "It holds task ",
          <TaskLinks key="holds" ids={holds} />,
          ".",
        ]}
      </p>
      <DecisionForm
        subject={subject}
        field={{ label: "Your answer", draft: subject }}
        options={[{ label: "Answer", effect: "Goes into the spec", decision }]}
      />
    </>
  );
}

function Held({ item: { id, subject, reasons, choices, isManual, hasFindings, hint } }: Props<"held">) {
  const accept = hasFindings ? RESOLUTIONS.accept : AS_IT_IS;
  const words = { ...RESOLUTIONS, accept: isManual ? BY_HAND : accept };
  const options = choices.map(
    (choice): Option => ({
      ...words[choice],
      decision: (note) => ({ choice, task: id, note }),
    }),
  );
  return (
    <>
      {reasons.map((reason) => (
        <p key={reason} class="prose">
          {capitalize(reason)}
        </p>
      ))}
      <a class="to-task" href={linkToTask(id, useScope().plan)}>
        {isManual ? "See what the plan asks for" : "See its diff, findings and transcript"}
      </a>
      {hint ? (
        <p>
          <Message text={hint} />
        </p>
      ) : (
        <DecisionForm subject={subject} field={{ label: NOTE, draft: subject }} options={options} />
      )}
    </>
  );
}

function Removed({ item: { id, subject, tests } }: Props<"removed">) {
  const decision: Option["decision"] = (note) => ({ choice: "drop-tests", criterion: id, note });
  const option = { label: "Let its tests go", effect: "A task, or you, may then delete them", decision };
  return (
    <>
      <Tests tests={tests} />
      <DecisionForm subject={subject} field={{ label: NOTE, draft: subject }} options={[option]} />
    </>
  );
}
