import { existsSync } from "node:fs";
import { join } from "node:path";
import { readDocument } from "../authoring/document.ts";
import { readAuthoring } from "../authoring/record.ts";
import { blockingItems, scoresOf } from "../authoring/scores.ts";
import { strictlyRead } from "../authoring/strict.ts";
import { isOpen } from "../engine/rules/demands.ts";
import { type PlanChoice, type Session, type System, today, typedPlan, withSession } from "../engine/session.ts";
import type { Snapshot } from "../engine/snapshot.ts";
import { editParent } from "../engine/write/parent.ts";
import { LandfallError } from "../errors.ts";
import { scanMarkdown } from "../plan/formats/markdown.ts";
import { statusOf, withField } from "../plan/front-matter.ts";
import type { Question } from "../plan/model.ts";
import { appendNotes } from "../plan/notes.ts";
import { readPlan } from "../plan/read.ts";
import { requireValid } from "../project/plan-files.ts";
import { featureEdits, featureOf } from "../register/index.ts";
import { type Place, placeOf } from "./place.ts";

export interface Approval extends Place {
  changed: boolean;
  /** The user's checkout has a copy of the spec. */
  hasCopy: boolean;
  open: Question[];
}

/** A person's approval. It is committed on the parent, and their own copy stays as it is. */
export function approve(system: System, choice: PlanChoice): Promise<Approval> {
  return withSession(system, choice, async (session) => {
    const { repo, location } = session;
    const first = await session.observe();
    // A refusal comes before a parent is cut for it.
    if (first.plan.draft) await approvedText(session, first);
    else requireValid(strictlyRead(first.plan, first.files));
    const changed =
      first.plan.draft &&
      (await editParent(session, async (snapshot) => {
        const { plan, tip } = snapshot;
        if (!plan.draft) return undefined;
        const feature = featureOf(snapshot);
        const register = feature ? await featureEdits(repo, tip, feature, plan.path, "tasked") : [];
        const files = new Map([[plan.path, await approvedText(session, snapshot)], ...register]);
        return { message: { type: "chore", subject: `Approve ${plan.title}` }, files };
      }));
    const open = first.plan.questions.filter(isOpen);
    const hasCopy = existsSync(join(repo.root, location.path));
    return { ...placeOf(session), changed, hasCopy, open };
  });
}

async function approvedText(session: Session, snapshot: Snapshot): Promise<string> {
  const { plan, files } = snapshot;
  const text = files.get(plan.path) ?? "";
  const again = `landfall spec ${typedPlan(session, session.system.cwd)}`;
  if ((await readAuthoring(session, snapshot)).due) {
    throw new LandfallError(
      "person",
      `${plan.path} is still being written or reviewed.`,
      `Finish that first: ${again}`,
    );
  }
  requireValid(strictlyRead(plan, files));

  const approved = statusOf(scanMarkdown(text).lines) === "draft" ? withField(text, "status", "approved") : text;
  if (readPlan(plan.path, new Map([...files, [plan.path, approved]])).draft) {
    const hint = plan.problems.find(({ line }) => line === 1)?.message ?? "Approve it with the tool that wrote it.";
    throw new LandfallError(
      "person",
      `${plan.path} is approved in its own tool's way, which Landfall leaves to you.`,
      hint,
    );
  }
  if (!readDocument(plan.path, text).strict) return approved;

  const score = scoresOf(text).at(-1);
  const blocking = score ? blockingItems(score) : [];
  if (blocking.length > 0) {
    const hint = `Answer its questions, add a source or edit it. Then have it scored again: ${again}`;
    throw new LandfallError(
      "person",
      `${plan.path} scored 0 in ${blocking.join(" and ")}, which blocks approval.`,
      hint,
    );
  }
  return appendNotes(approved, "history", [`- ${today(session.system)}: approved`]);
}
