import { type ComponentChildren, createPortal } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { createSharedState } from "../shared-state.ts";
import { Notices } from "./notice.tsx";

const open = createSharedState<readonly string[]>([]);

/** All that is behind a dialog is out of reach, so the notices are shown in the one on top. */
export const PageNotices = () => (open.use().length === 0 ? <Notices /> : null);

interface Props {
  class: string;
  title: ComponentChildren;
  /** This is shown after the title. */
  badge?: ComponentChildren;
  onClose(): void;
  children: ComponentChildren;
}

/** A dialog that is open for as long as it is rendered. Escape and a click beside it ask to close it. */
export function Modal({ class: kind, title, badge, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    open.set([...open.get(), id]);
    return () => {
      open.set(open.get().filter((other) => other !== id));
      // The browser gives the focus back only when a dialog closes, and not when it is removed.
      queueMicrotask(() => opener instanceof HTMLElement && opener.focus({ preventScroll: true }));
    };
  }, []);
  const isOnTop = open.use().at(-1) === id;
  // In the body it takes no styles from the row or the header that its button is in.
  return createPortal(
    <dialog class={`modal ${kind}`} ref={dialog} tabIndex={-1} aria-labelledby={id} closedby="any" onClose={onClose}>
      <header>
        <h2 id={id}>{title}</h2>
        {badge}
        <button type="button" class="apart" aria-label="Close" onClick={() => dialog.current?.close()}>
          ✕
        </button>
      </header>
      {children}
      {isOnTop && <Notices />}
    </dialog>,
    document.body,
  );
}
