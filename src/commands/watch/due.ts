import { hasWorkLeft, nameSyncTask } from "../../core/rules/index.ts";
import { createConflictEntry, gatherFeedbackHistory } from "../../features/pull-requests/index.ts";
import { findAddedCommits, type Session } from "../../store/index.ts";
import { prepareRun } from "../common/drive.ts";
import { listDueReplies } from "./send.ts";
import type { Survey } from "./survey.ts";

/** Whether a poll may pay for a turn or post a reply. One that will do neither needs no claim, and so pushes nothing. */
export async function isAnythingDue(session: Session, survey: Survey): Promise<boolean> {
  const { snapshot, comments, checks } = survey;
  const isSyncing = [...snapshot.branches.values()].some(({ record }) => record.kind === "sync");
  if (comments.toAnswer.length > 0 || checks.some(({ verdict }) => verdict === "fix")) return true;
  if (!isSyncing && (snapshot.diverged || hasNewConflict(survey))) return true;
  const added = await findAddedCommits(session, snapshot);
  if (added && !snapshot.branches.has(nameSyncTask(added.commit))) return true;
  if (listDueReplies(session, survey, snapshot, new Map()).length > 0) return true;
  return hasWorkLeft(snapshot, [], (await prepareRun(session, snapshot, {})).settings);
}

export function hasNewConflict({ pull, written, snapshot, conflict }: Survey): boolean {
  const key = conflict && createConflictEntry(pull, conflict).key;
  return key !== undefined && !gatherFeedbackHistory(pull, written, snapshot).taken.some((entry) => entry.key === key);
}
