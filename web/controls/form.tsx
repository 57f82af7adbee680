import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { SUBJECTS } from "../../src/commands/ui/subjects.ts";
import type { PageDecision } from "../../src/server/protocol.ts";
import { post, refreshAll, useOutage } from "../api.ts";
import { clearNotice, showReceipt, showRefusal } from "./notice.tsx";
import { useDraft, useScope, useSeenStamp } from "./scope.ts";

export interface Option {
  label: string;
  /** What the option leads to. This is shown beside its button. */
  effect: string;
  /** A string says what is wrong with the text. */
  decision(text: string): PageDecision | string;
}

export interface FormProps {
  /** What the options decide on. */
  subject: string;
  /** The text box, if there is one. Boxes with the same `draft` hold the same text. */
  field?: { label: string; draft: string; isShort?: boolean };
  /** The first option is the default, which Ctrl+Enter chooses. */
  options: Option[];
  takesFocus?: boolean | "if it was lost";
  onSent?(): void;
  /** Further fields. */
  children?: ComponentChildren;
}

/** Every decision goes through this form, which keeps what is typed, sends the stamp, and gives the receipt. */
export function DecisionForm({ subject, field, options, takesFocus, onSent, children }: FormProps) {
  const { plan } = useScope();
  const [stamp, specStamp] = [useSeenStamp(subject), useSeenStamp(SUBJECTS.spec)];
  const [text, setText] = useDraft(field?.draft ?? "");
  const [isSending, setSending] = useState(false);
  const isBlocked = useOutage() !== undefined || isSending;
  const form = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const isLost = document.activeElement === document.body;
    // A dialog around the form opens after this effect, and would take the focus away again.
    if (takesFocus === true || (takesFocus && isLost))
      queueMicrotask(() => form.current?.querySelector<HTMLElement>("textarea, input")?.focus());
  }, []);

  async function choose(option: Option) {
    if (isBlocked) return;
    const decision = option.decision(text);
    if (typeof decision === "string") return showRefusal({ cause: decision, hint: "" });
    clearNotice();
    setSending(true);
    const keepFocus = rememberPlace(form.current);
    const seen = field && text === "" ? stamp.now : stamp.seen;
    const { data, error } = await post("decisions", { ...decision, plan, stamp: seen });
    if (!error || error.isOutdated) stamp.forget();
    // An answer edits the spec, which is no surprise to the one who gave it.
    if (!error && decision.choice === "answer") specStamp.forget();
    if (!error) setText("");
    await refreshAll();
    setSending(false);
    if (error) showRefusal(error, text);
    else {
      showReceipt(data.receipt, { plan, subject });
      onSent?.();
    }
    setTimeout(keepFocus);
  }

  function press({ key, ctrlKey, metaKey, isComposing }: KeyboardEvent) {
    const isSubmit = key === "Enter" && (ctrlKey || metaKey || field?.isShort) && !isComposing;
    if (isSubmit && options[0]) choose(options[0]);
  }

  const box = {
    value: text,
    readOnly: isSending,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => {
      if (text === "") stamp.keep();
      setText(currentTarget.value);
    },
    onKeyDown: press,
  };
  return (
    <div class="decision" aria-busy={isSending} ref={form}>
      {field && (
        // biome-ignore lint/a11y/noLabelWithoutControl: Either branch is a control.
        <label>
          {field.label}
          {field.isShort ? <input inputMode="decimal" {...box} /> : <textarea rows={2} {...box} />}
        </label>
      )}
      {children}
      <div class="options">
        {options.map((option, i) => (
          <div key={option.label}>
            {/* A button that is disabled outright would drop the focus. */}
            <button
              type="button"
              class={i === 0 ? "primary" : ""}
              aria-disabled={isBlocked}
              onClick={() => choose(option)}
            >
              {option.label}
            </button>
            <small class="quiet">{option.effect}</small>
          </div>
        ))}
      </div>
    </div>
  );
}

/** A decision may take its own form away. The returned function then gives the focus to what was around the form. */
function rememberPlace(form: HTMLElement | null): () => void {
  const around: HTMLElement[] = [];
  for (let part = form; part; part = part.parentElement) if (part.hasAttribute("tabindex")) around.push(part);
  return () => {
    if (document.activeElement !== document.body) return;
    around.find(({ isConnected }) => isConnected)?.focus({ preventScroll: true });
  };
}

/** A button that opens a form. The form starts open if something has been typed in it. */
export function FoldedForm({ label, ...form }: { label: string } & FormProps) {
  const [draft] = useDraft(form.field?.draft ?? "");
  const [opened, setOpened] = useState<"by hand" | "by draft" | undefined>(draft ? "by draft" : undefined);
  const button = useRef<HTMLButtonElement>(null);
  function fold() {
    setOpened(undefined);
    button.current?.focus();
  }
  return (
    <div class="folded">
      <button type="button" ref={button} aria-expanded={!!opened} onClick={opened ? fold : () => setOpened("by hand")}>
        {label}
      </button>
      {opened && <DecisionForm {...form} takesFocus={opened === "by hand"} onSent={fold} />}
    </div>
  );
}
