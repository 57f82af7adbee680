import { SUBJECTS } from "../../src/commands/ui/subjects.ts";
import type { Overview } from "../api.ts";
import { adviseTask, findAdvisee } from "../controls/advice.ts";
import { FoldedForm, type Option } from "../controls/form.tsx";
import { FINAL, isSettled } from "../format.ts";

/** Offers what a person can do about a task that does not wait for their decision. */
export function Steering({ id, overview: { status, inbox } }: { id: string; overview: Overview }) {
  const task = status.tasks.find((candidate) => candidate.id === id);
  const subject = SUBJECTS.task(id);
  const isAsked = inbox.some((item) => item.subject === subject && item.kind === "held" && !item.hint);
  if (isAsked || !(task || (id === FINAL && findAdvisee(status, id)))) return null;

  const tell = adviseTask(status, id, "Tell", (typed) => typed);
  const skip: Option = {
    label: "Skip",
    effect: "Its dependants go on without it",
    decision: (note) => ({ choice: "skip", task: id, note }),
  };
  const reopen: Option = {
    label: "Reopen",
    effect: task?.state === "landed" ? "With no note, this overrules all that was parked" : "The next run takes it up",
    decision: (note) => ({ choice: "retry", task: id, note }),
  };
  const isDone = task ? isSettled(task) : status.finish.state === "closed";
  const open = task ? { label: "Tell or skip it", options: [tell, skip] } : { label: "Tell it", options: [tell] };
  return (
    <footer>
      <FoldedForm
        subject={subject}
        {...(isDone ? { label: "Send it back", options: [reopen] } : open)}
        field={{ label: isDone ? "What to do differently" : "Your advice, or why you skip it", draft: subject }}
      />
    </footer>
  );
}
