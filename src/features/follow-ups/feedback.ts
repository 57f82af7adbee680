import { nextQuestionId } from "../../core/plan/index.ts";
import { deriveFeedbackOutcome, listTakenFeedback, type Snapshot } from "../../core/rules/index.ts";
import { listIds, toOneLine } from "../../lib/index.ts";
import { editParent, type Session } from "../../store/index.ts";
import { appendRequirementQuestion } from "./report.ts";

const findUnasked = (snapshot: Snapshot) =>
  listTakenFeedback(snapshot).find(
    (entry) => entry.pull !== undefined && !entry.question && deriveFeedbackOutcome(entry).kind === "spec",
  );

/**
 * Asks the plan's owner about each comment that would change what the plan defines, as for a new requirement. The
 * question and the note that it was asked are one commit.
 */
export async function askAboutFeedback(session: Session): Promise<void> {
  if (!findUnasked(await session.readSnapshot())) return;
  await editParent(session, (snapshot) => {
    const entry = findUnasked(snapshot);
    if (!entry) return undefined;
    const { plan } = snapshot;
    const { key, record, about, answer } = entry;
    const question = nextQuestionId(plan.questions);
    const criteria = listIds(plan.criteria).filter((id) => entry.criteria?.includes(id));
    const feedback = record.feedback.map((other) => (other.key === key ? { ...other, question } : other));
    return {
      message: { type: "chore", subject: `Ask ${question} about a review comment` },
      files: appendRequirementQuestion(snapshot, { text: toOneLine(`${about} ${answer}`), criteria }),
      tasks: [{ ...record, feedback }],
    };
  });
  await askAboutFeedback(session);
}
