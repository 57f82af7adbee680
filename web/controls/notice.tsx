import { useLayoutEffect } from "preact/hooks";
import type { InboxItem } from "../../src/commands/ui/inbox.ts";
import { type ApiError, useOutage } from "../api.ts";
import { Message } from "../parts.tsx";
import { createSharedState } from "../shared-state.ts";

/** What came of the last use of a control. It floats over the page, since the control may be gone by then. */
interface Notice {
  text: string;
  isRefusal?: boolean;
  /** What the person had typed. */
  typed?: string;
  about?: { plan: string; subject: string };
}

/** A receipt says what happens next, which does not stay true. */
const RECEIPT_MS = 20_000;

const notice = createSharedState<Notice | undefined>(undefined);

export const clearNotice = (): void => notice.set(undefined);

addEventListener("hashchange", clearNotice);

export function showReceipt(text: string, about?: Notice["about"]): void {
  const receipt = { text, ...(about && { about }) };
  notice.set(receipt);
  setTimeout(() => notice.get() === receipt && clearNotice(), RECEIPT_MS);
}

export function showRefusal({ cause, hint, isOutdated }: ApiError, typed = ""): void {
  notice.set({ text: `${cause} ${hint}`, isRefusal: true, typed: isOutdated ? typed : "" });
}

/** Takes a receipt away once its task is held again. */
export function useFreshReceipt(plans: readonly { plan: string; inbox: InboxItem[] }[]): void {
  const about = notice.use()?.about;
  const inbox = plans.find(({ plan }) => plan === about?.plan)?.inbox ?? [];
  const isHeld = inbox.some((item) => item.subject === about?.subject && item.kind === "held" && !item.hint);
  useLayoutEffect(() => {
    if (isHeld) clearNotice();
  }, [isHeld, about]);
}

export function Notices() {
  const [shown, outage] = [notice.use(), useOutage()];
  const card = shown && (
    <div class="notice" data-tone={shown.isRefusal ? "red" : "landed"}>
      <p>
        <Message text={shown.text} />
        {shown.typed && <q>{shown.typed}</q>}
      </p>
      <button type="button" class="plain" aria-label="Dismiss" onClick={clearNotice}>
        ✕
      </button>
    </div>
  );
  return (
    <div class="notices">
      <div role="status">{!shown?.isRefusal && card}</div>
      <div role="alert">
        {shown?.isRefusal && card}
        {outage && (
          <p class="notice" data-tone="red">
            <span>
              <b>Out of date since {new Date(outage.since).toLocaleTimeString("en-GB")}.</b>{" "}
              <Message text={`${outage.cause} ${outage.hint}`} />
            </span>
          </p>
        )}
      </div>
    </div>
  );
}
