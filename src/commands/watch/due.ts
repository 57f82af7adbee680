import { hasWorkLeft, nameSyncTask, type Snapshot } from "../../core/rules/index.ts";
import { createBaseEntry, gatherFeedbackHistory } from "../../features/pull-requests/index.ts";
import { findAddedCommits, type Session } from "../../store/index.ts";
import { prepareRun } from "../common/drive.ts";
import { listDueReplies } from "./send.ts";
import type { Survey } from "./survey.ts";

/** Whether a poll may pay for a turn or post a reply. One that will do neither needs no claim, and so pushes nothing. */
export async function isAnythingDue(session: Session, survey: Survey): Promise<boolean> {
  const { snapshot, comments, checks } = survey;
  if (comments.toAnswer.length > 0 || checks.some(({ verdict }) => verdict === "fix")) return true;
  if (!isSyncing(snapshot) && (snapshot.diverged || mustMergeBase(survey))) return true;
  const added = await findAddedCommits(session, snapshot);
  if (added && !snapshot.branches.has(nameSyncTask(added.commit))) return true;
  if (listDueReplies(session, survey, snapshot, new Map()).length > 0) return true;
  return hasWorkLeft(snapshot, [], (await prepareRun(session, snapshot, {})).settings);
}

/** One merge is settled before the next begins, so a base that keeps moving is not paid for at each commit. */
export const isSyncing = ({ branches }: Snapshot): boolean =>
  [...branches.values()].some(({ record }) => record.kind === "sync");

/** Each tip of the base is taken up once, even if a person then skips its merge. */
export function mustMergeBase({ pull, written, snapshot, dueBase }: Survey): boolean {
  if (!dueBase) return false;
  const { key } = createBaseEntry(pull, dueBase);
  return !gatherFeedbackHistory(pull, written, snapshot).taken.some((entry) => entry.key === key);
}
