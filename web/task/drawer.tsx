import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Detail, type Overview, useRead } from "../api.ts";
import { Badge, Pending } from "../parts.tsx";
import { goTo, type View } from "../route.ts";
import { Rulings } from "../rulings.tsx";
import { nameState } from "../states.ts";
import { Diff } from "./diff.tsx";
import { Findings } from "./findings.tsx";
import { Spend } from "./spend.tsx";
import { Summary } from "./summary.tsx";
import { Transcript } from "./transcript.tsx";

const PARTS = ["Summary", "Diff", "Findings", "Rulings", "Transcript", "Spend"] as const;

/** Shows one task over the view that it was opened from. Escape closes the drawer. */
export function Drawer({ id, view, overview }: { id: string; view: View; overview: Overview }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [part, setPart] = useState<(typeof PARTS)[number]>("Summary");
  const { data: detail, error } = useRead("task", { task: id });
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const task = overview.status.tasks.find((candidate) => candidate.id === id);
  const counts: Record<string, number | undefined> = {
    Findings: detail?.findings.length,
    Rulings: detail?.rulings.length,
  };

  const content = (known: Detail) =>
    ({
      Summary: <Summary id={id} task={task} detail={known} overview={overview} />,
      Diff: <Diff id={id} />,
      Findings: <Findings detail={known} />,
      Rulings: <Rulings rulings={known.rulings} />,
      Transcript: <Transcript id={id} files={known.files} />,
      Spend: <Spend detail={known} />,
    })[part];

  return (
    <dialog class="drawer" ref={dialog} aria-labelledby="task-title" closedby="any" onClose={() => goTo(view)}>
      <header>
        <h2 id="task-title">
          <span class="id">{id}</span> {task?.title ?? detail?.title}
        </h2>
        {task && <Badge tone={nameState(task, overview)}>{nameState(task, overview)}</Badge>}
        <button type="button" class="apart" aria-label="Close" onClick={() => dialog.current?.close()}>
          ✕
        </button>
      </header>
      <nav class="tabs" aria-label="Parts of the task">
        {PARTS.map((name) => (
          <button key={name} type="button" aria-current={name === part} onClick={() => setPart(name)}>
            {name}
            {counts[name] ? <Badge tone="waiting">{counts[name]}</Badge> : null}
          </button>
        ))}
      </nav>
      <div class="part" key={`${id} ${part}`}>
        {detail ? content(detail) : <Pending error={error} />}
      </div>
    </dialog>
  );
}
