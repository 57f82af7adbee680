import { readAuthoring } from "../authoring/record.ts";
import { type PlanChoice, type System, today, typedPlan, withSession } from "../engine/session.ts";
import type { Snapshot } from "../engine/snapshot.ts";
import { editParent } from "../engine/write/parent.ts";
import { answerQuestion } from "../plan/questions.ts";

export function answer(system: System, choice: PlanChoice, question: string, text: string): Promise<string> {
  return withSession(system, choice, async (session) => {
    const answered = ({ plan, files }: Snapshot) => answerQuestion(plan, files, question, text, today(system));
    // A wrong id is refused before a parent is cut for it.
    const before = await session.observe();
    answered(before);
    await editParent(session, (snapshot) => ({
      message: { type: "chore", subject: `Answer ${question}` },
      files: answered(snapshot),
    }));
    const hasSources = (await readAuthoring(session, before)).sources.length > 0;
    const next = !before.plan.draft ? "run" : hasSources ? "spec" : "approve";
    return `${question} is answered on ${session.location.parent}. Continue with: landfall ${next} ${typedPlan(session, system.cwd)}`;
  });
}
