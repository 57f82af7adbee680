import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type ApiError, useOutage } from "./api.ts";
import { useScope } from "./controls/scope.ts";
import { linkToTask } from "./route.ts";

type Children = { children: ComponentChildren };

/** `tone` is a state, whose colour the style sheet knows. */
export const Badge = ({ tone, children }: { tone: string } & Children) => (
  <span class="badge" data-tone={tone}>
    {children}
  </span>
);

export const TaskLink = ({ id }: { id: string }) => (
  <a class="id" href={linkToTask(id, useScope().plan)}>
    {id}
  </a>
);

export const TaskLinks = ({ ids }: { ids: readonly string[] }) => (
  <>{ids.map((id, i) => [i > 0 && ", ", <TaskLink key={id} id={id} />])}</>
);

export const Empty = ({ children }: Children) => <p class="empty">{children}</p>;

/** Landfall's messages put commands in backticks. */
export const Message = ({ text }: { text: string }) => (
  <>{text.split("`").map((part, i) => (i % 2 === 1 ? <code key={part}>{part}</code> : part))}</>
);

export const Alert = ({ error }: { error: ApiError | undefined }) =>
  error ? (
    <p class="alert" role="alert">
      <Message text={`${error.cause} ${error.hint}`} />
    </p>
  ) : null;

/** Stands in for data that has not come yet. */
export const Pending = ({ error }: { error: ApiError | undefined }) =>
  error ? <Alert error={error} /> : <Empty>Reading…</Empty>;

export function Command({ text }: { text: string }) {
  const [isCopied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(true));
  return (
    <div class="command">
      <code>{text}</code>
      <button type="button" onClick={copy} onBlur={() => setCopied(false)}>
        {isCopied ? "Copied" : "Copy"}
      </button>
    </div>
  );
}

export const Table = ({ columns, children }: { columns: string[] } & Children) => (
  <div class="sideways">
    <table>
      <thead>
        <tr>
          {columns.map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  </div>
);

/** Returns the time, and renders again each second for as long as `isTicking`. It stands still while the page is out of date. */
export function useNow(isTicking: boolean): number {
  const outage = useOutage();
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = isTicking ? setInterval(() => setTick(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [isTicking]);
  return outage?.since ?? Date.now();
}
