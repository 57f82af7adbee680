import { SUBJECTS } from "../../src/commands/ui/subjects.ts";
import { formatDollars } from "../format.ts";
import { DecisionForm, type FormProps, type Option } from "./form.tsx";

const DOLLARS = /^\$?(\d+(\.\d+)?)$/;

export const BUDGET_HINT = "Give dollars, such as 20 or 7.50.";

export function parseDollars(typed: string): number | undefined {
  const digits = DOLLARS.exec(typed.trim())?.[1];
  return digits === undefined ? undefined : Number(digits);
}

const SET: Option = {
  label: "Set the budget",
  effect: "It counts all that is spent already",
  decision(typed) {
    const usd = parseDollars(typed);
    return usd === undefined ? BUDGET_HINT : { choice: "budget", usd };
  },
};
const LIFT: Option = { label: "Lift it", effect: "No limit", decision: () => ({ choice: "budget", usd: null }) };

type Props = { budget: number | null; spent: number } & Pick<FormProps, "onSent" | "takesFocus">;

export const BudgetForm = ({ budget, spent, ...form }: Props) => (
  <>
    <p class="quiet">
      {formatDollars(spent)} is spent{budget === null ? ", and there is no budget" : ` of ${formatDollars(budget)}`}. No
      turn starts once the plan has cost its budget.
    </p>
    <DecisionForm
      subject={SUBJECTS.budget}
      field={{ label: "New budget, in dollars", draft: SUBJECTS.budget, isShort: true }}
      options={budget === null ? [SET] : [SET, LIFT]}
      {...form}
    />
  </>
);
