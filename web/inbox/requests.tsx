import { useLayoutEffect, useReducer, useRef } from "preact/hooks";
import type { InboxItem } from "../../src/commands/ui/inbox.ts";
import { PlanScope, type Scope, useDraft, useScope } from "../controls/scope.ts";
import { formatHeadline } from "./items.ts";
import { Request } from "./request.tsx";

interface Entry {
  scope: Scope;
  item: InboxItem;
  /** The plan's title, where the list has several plans. */
  source?: string;
}

/** A request that is gone is "blank" at its full height, and then "folded" to a line. */
type Row = Entry & { shape: "open" | "blank" | "folded" };

export function Requests({ items }: { items: InboxItem[] }) {
  const scope = useScope();
  return <RequestList entries={items.map((item) => ({ scope, item }))} />;
}

/**
 * Nothing in this list moves under the pointer. A new request goes to the end, and one that is settled keeps its room
 * until the pointer has left. It stays as a line for as long as it has the focus.
 */
export function RequestList({ entries }: { entries: Entry[] }) {
  const list = useRef<HTMLDivElement>(null);
  const { current: rows } = useRef(new Map<string, Row>());
  const [, renderAgain] = useReducer((count: number, _event: unknown) => count + 1, 0);

  const waiting = new Map(entries.map((entry) => [`${entry.scope.plan} ${entry.item.subject}`, entry]));
  const isPointedAt = list.current?.matches(":hover");
  const focused = document.activeElement?.closest<HTMLElement>(".slot")?.dataset.key;
  for (const [key, row] of rows) {
    if (waiting.has(key)) continue;
    if (isPointedAt) rows.set(key, { ...row, shape: row.shape === "folded" ? "folded" : "blank" });
    else if (key === focused) rows.set(key, { ...row, shape: "folded" });
    else rows.delete(key);
  }
  for (const [key, entry] of waiting) {
    // A folded line that grew again would push down what is after it.
    if (rows.get(key)?.shape === "folded" && isPointedAt) rows.delete(key);
    rows.set(key, { ...entry, shape: "open" });
  }

  return (
    <div class="stack requests" ref={list} onPointerLeave={renderAgain}>
      {[...rows].map(([key, row]) => (
        <PlanScope key={key} value={row.scope}>
          <Slot name={key} row={row} />
        </PlanScope>
      ))}
    </div>
  );
}

function Slot({ name, row: { item, source, shape } }: { name: string; row: Row }) {
  const slot = useRef<HTMLDivElement>(null);
  const [draft] = useDraft(item.subject);
  const isGone = shape !== "open";
  useLayoutEffect(() => {
    if (isGone && slot.current?.contains(document.activeElement)) slot.current.focus({ preventScroll: true });
  }, [isGone]);
  return (
    <div class="slot" data-key={name} data-shape={shape} tabIndex={-1} ref={slot}>
      <Request item={item} source={source} />
      {isGone && (
        <div class="gone">
          <p>
            ✓ No longer waits for you · <s>{formatHeadline(item)}</s>
          </p>
          {draft && <p>What you typed is kept in the inbox, under “Not sent”.</p>}
        </div>
      )}
    </div>
  );
}
