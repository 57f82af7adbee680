import { useState } from "preact/hooks";
import { type Detail, type Overview, useRead } from "../api.ts";
import { Modal } from "../controls/modal.tsx";
import { FINAL } from "../format.ts";
import { Badge, Pending } from "../parts.tsx";
import { closeTask, replaceRoute } from "../route.ts";
import { Rulings } from "../rulings.tsx";
import { nameState } from "../states.ts";
import { Diff } from "./diff.tsx";
import { Findings } from "./findings.tsx";
import { EarlierWork } from "./proofs.tsx";
import { Spend } from "./spend.tsx";
import { Steering } from "./steering.tsx";
import { Summary } from "./summary.tsx";
import { Transcript } from "./transcript.tsx";

const PARTS = ["Summary", "Diff", "Findings", "Rulings", "Transcript", "Spend"] as const;

/** Shows one task over the view that it was opened from. Escape closes the drawer. */
export function Drawer({ id, overview }: { id: string; overview: Overview }) {
  const [part, setPart] = useState<(typeof PARTS)[number]>("Summary");
  const { data: detail, error } = useRead("task", { task: id });
  const task = overview.status.tasks.find((candidate) => candidate.id === id);
  const owner = !task && id === FINAL ? null : id;
  const rulings = overview.status.rulings.filter((ruling) => ruling.task === owner);
  const counts: Record<string, number | undefined> = {
    Findings: detail?.findings.length,
    Rulings: rulings.length,
  };

  const content = (known: Detail) =>
    ({
      Summary: <Summary id={id} task={task} detail={known} overview={overview} />,
      Diff: (
        <div class="stack">
          <EarlierWork id={id} detail={known} status={overview.status} />
          <Diff id={id} status={overview.status} />
        </div>
      ),
      Findings: <Findings detail={known} />,
      Rulings: <Rulings rulings={rulings} status={overview.status} isOwn />,
      Transcript: <Transcript id={id} files={known.files} />,
      Spend: <Spend detail={known} />,
    })[part];

  const title = (
    <>
      <span class="id">{id}</span> {task?.title ?? detail?.title}
    </>
  );
  return (
    <Modal
      class="drawer"
      title={title}
      badge={task && <Badge tone={nameState(task, overview)}>{nameState(task, overview)}</Badge>}
      onClose={closeTask}
    >
      <nav class="tabs" aria-label="Parts of the task">
        {PARTS.map((name) => (
          <button key={name} type="button" aria-current={name === part} onClick={() => setPart(name)}>
            {name}
            {counts[name] ? <Badge tone="waiting">{counts[name]}</Badge> : null}
          </button>
        ))}
      </nav>
      {/* biome-ignore lint/a11y: The clicks are those of its links, which the keyboard makes too. */}
      <div class="part" key={`${id} ${part}`} onClick={followInPlace}>
        {detail ? content(detail) : <Pending error={error} />}
      </div>
      <Steering key={id} id={id} overview={overview} />
    </Modal>
  );
}

/** A link out of a task takes its place in the history, so that Back does not reopen it. */
function followInPlace(event: MouseEvent): void {
  const link = event.target instanceof Element && event.target.closest('a[href^="#"]')?.getAttribute("href");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  replaceRoute(link);
}
