import { useState } from "preact/hooks";
import { SUBJECTS } from "../../src/commands/ui/subjects.ts";
import { type Overview, useOutage } from "../api.ts";
import { BudgetForm } from "./budget.tsx";
import { Confirmation } from "./confirmation.tsx";
import { DecisionForm, type Option } from "./form.tsx";
import { Modal } from "./modal.tsx";
import { useScope } from "./scope.ts";

const STOP: Omit<Option, "label"> = { effect: "Its work is saved", decision: () => ({ choice: "stop" }) };

interface Props {
  title: string;
  controls: Overview["controls"];
  isPrimary?: boolean;
}

/** Starts, continues or stops a plan's run. It may change its meaning at any moment, so it only ever opens a dialog. */
export function RunButton({ title, controls: { canStop, canStart, isBegun, isWatched, queue }, isPrimary }: Props) {
  const { plan } = useScope();
  const [dialog, setDialog] = useState<"Start" | "Continue" | "Stop">();
  const isBlocked = useOutage() !== undefined || !(canStop || canStart);
  const begin = isBegun ? "Continue" : "Start";
  const verb = canStop ? "Stop" : begin;
  const close = () => setDialog(undefined);
  return (
    <>
      <button
        type="button"
        class={isPrimary && canStart ? "run primary" : "run"}
        aria-disabled={isBlocked}
        title={canStop || canStart ? undefined : "A run would find nothing that it can do"}
        onClick={() => isBlocked || setDialog(verb)}
      >
        {verb}
      </button>
      {dialog === "Stop" && (
        <Modal class="small" title={`Stop ${title}`} onClose={close}>
          <div class="part stack">
            <p class="quiet">
              Turns in progress are interrupted, and keep their files. A run of several plans stops for them all.
            </p>
            <DecisionForm
              subject={SUBJECTS.run}
              options={[{ ...STOP, label: `Stop the ${isWatched ? "watch" : "run"}` }]}
              onSent={close}
            />
          </div>
        </Modal>
      )}
      {dialog && dialog !== "Stop" && (
        <Confirmation
          plans={queue?.plans ?? [plan]}
          isOrdered={queue?.inOrder ?? false}
          title={`${dialog} ${title}`}
          onClose={close}
        />
      )}
    </>
  );
}

export function BudgetButton(spend: { budget: number | null; spent: number }) {
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        Budget
      </button>
      {isOpen && (
        <Modal class="small" title="Budget" onClose={close}>
          <div class="part stack">
            <BudgetForm {...spend} takesFocus onSent={close} />
          </div>
        </Modal>
      )}
    </>
  );
}
