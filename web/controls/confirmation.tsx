import { useEffect, useState } from "preact/hooks";
import type { PagePosts } from "../../src/server/protocol.ts";
import { type ApiError, post, type Result, refreshAll, useOutage } from "../api.ts";
import { Alert, Pending } from "../parts.tsx";
import { BUDGET_HINT, parseDollars } from "./budget.tsx";
import { Modal } from "./modal.tsx";
import { showReceipt } from "./notice.tsx";
import { useDraft } from "./scope.ts";

type Preview = PagePosts["preview"]["reply"];

/** Each preview starts a process, so one is asked for only when the typing pauses. */
const TYPING_MS = 400;

interface Props {
  plans: string[];
  /** Whether it opens with each plan built on the one before. */
  isOrdered?: boolean;
  title: string;
  onClose(): void;
}

/** Shows what `landfall run` would do, and starts exactly that. */
export function Confirmation({ plans, isOrdered = false, title, onClose }: Props) {
  const [typed, setTyped] = useDraft("the next run's budget");
  const [inOrder, setInOrder] = useState(isOrdered);
  const [refusal, setRefusal] = useState<{ error: ApiError; shown: string }>();
  const [isStarting, setStarting] = useState(false);
  const budget = typed.trim() === "none" ? null : parseDollars(typed);
  const request = budget === undefined && typed.trim() !== "" ? undefined : { plans, budget, inOrder };
  const { data: preview, error } = usePreview(request, refusal);
  const isBlocked = useOutage() !== undefined || isStarting || !preview;

  async function start() {
    if (isBlocked || !request) return;
    setStarting(true);
    const started = await post("start", { ...request, stamp: preview.stamp });
    await refreshAll();
    setStarting(false);
    if (started.error) return setRefusal({ error: started.error, shown: preview.text });
    setTyped("");
    onClose();
    showReceipt(started.data.receipt);
  }

  return (
    <Modal class="confirmation" title={title} onClose={onClose}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: The keyboard has to be able to scroll it. */}
      <section class="part stack" tabIndex={0} aria-label="What the run will do">
        <Alert error={refusal?.error} />
        {preview ? <PreviewText preview={preview} earlier={refusal?.shown} /> : <Pending error={error} />}
      </section>
      <footer aria-busy={isStarting}>
        <label>
          Budget in dollars
          <input
            inputMode="decimal"
            placeholder="as it is"
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </label>
        {plans.length > 1 && (
          <label>
            <input type="checkbox" checked={inOrder} onChange={(event) => setInOrder(event.currentTarget.checked)} />
            Build each on the one before
          </label>
        )}
        <button type="button" class="primary apart" aria-disabled={isBlocked} onClick={start}>
          Start the run
        </button>
      </footer>
    </Modal>
  );
}

/** Gives nothing until the preview of this very request has come. A new `refusal` has it read again. */
function usePreview(request: PagePosts["preview"]["body"] | undefined, refusal: unknown): Partial<Result<Preview>> {
  const key = JSON.stringify(request);
  const [last, setLast] = useState<{ key: string; refusal: unknown; result: Result<Preview> }>();
  useEffect(() => {
    if (!request) return;
    let isWanted = true;
    async function ask(body: NonNullable<typeof request>) {
      const result = await post("preview", body);
      if (isWanted) setLast({ key, refusal, result });
    }
    const timer = setTimeout(ask, last ? TYPING_MS : 0, request);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key, refusal]);
  if (!request) return { error: { cause: `${BUDGET_HINT} "none" lifts the budget.`, hint: "" } };
  return last?.key === key && last.refusal === refusal ? last.result : {};
}

/** The terminal's own words. A paragraph whose later lines are indented is a heading over a table. */
function PreviewText({ preview, earlier }: { preview: Preview; earlier: string | undefined }) {
  const known = new Set((earlier ?? preview.text).split("\n"));
  const renderLine = (line: string) => <p>{known.has(line) ? line.trim() : <mark>{line.trim()}</mark>}</p>;
  return (
    <>
      {preview.text.split("\n\n").map((paragraph) => {
        const [first = "", ...rest] = paragraph.split("\n");
        return rest[0]?.startsWith(" ") ? (
          <div key={paragraph} class="card">
            <h3>{first}</h3>
            <div class="columns">{rest.map(renderLine)}</div>
          </div>
        ) : (
          <div key={paragraph}>{[first, ...rest].map(renderLine)}</div>
        );
      })}
      {preview.needsSplit && <p>The tasks that the planner finds are built without another question.</p>}
    </>
  );
}
