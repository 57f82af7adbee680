import type { PlanRecord } from "../../core/records/index.ts";
import { isReady, type ReadySnapshot, type Snapshot } from "../../core/rules/index.ts";
import { LandfallError, quoteForShell, shortenOid } from "../../lib/index.ts";
import { findLocalBranch, isAncestor, type Oid } from "../../platform/git/index.ts";
import type { LocatedPlan } from "../read/locate.ts";
import type { Session } from "../session.ts";
import { commitToParent, type ParentEdit } from "./parent-commit.ts";
import { takeInChanges } from "./take-in.ts";

const MOST_ATTEMPTS = 50;

type FromSnapshot<T> = (snapshot: ReadySnapshot) => T | Promise<T>;

/**
 * Cuts the parent if need be, takes in the user's edits, and calls `write` with a fresh snapshot. If `write` returns
 * false, because a ref has moved meanwhile, all of this is repeated.
 */
export function withReadySnapshot(session: Session, write: FromSnapshot<boolean>): Promise<void> {
  return session.parentMutex(async () => {
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      const snapshot = await session.readSnapshot();
      const written = session.refs.lastParentTip;
      if (written) await requireDescendant(session, written, snapshot);
      session.precondition?.(snapshot);
      if (!isReady(snapshot)) await takeInChanges(session, snapshot);
      else if (await write(snapshot)) return;
    }
    const hint = "Stop whatever else writes to it, and try again.";
    throw new LandfallError("environment", `${session.location.parent} keeps moving.`, hint);
  });
}

/** The parent may be rebased between runs, but during a run the parent may only grow. */
export async function requireDescendant({ repo, location }: LocatedPlan, earlier: Oid, now: Snapshot): Promise<void> {
  const isThere = now.parent !== "uncut" && findLocalBranch(now.refs, location.parent);
  if (isThere && (await isAncestor(repo, earlier, now.tip))) return;
  throw new LandfallError(
    "person",
    `${location.parent} was rewritten or deleted during the run.`,
    `If you meant that, run the same command again. If not: git branch -f ${quoteForShell(location.parent)} ${shortenOid(earlier)}`,
  );
}

export const prepareParent = (session: Session): Promise<void> => withReadySnapshot(session, async () => true);

/** Returns false if `build` found nothing to commit. */
export async function editParent(session: Session, build: FromSnapshot<ParentEdit | undefined>): Promise<boolean> {
  let edit: ParentEdit | undefined;
  await withReadySnapshot(session, async (snapshot) => {
    edit = await build(snapshot);
    return !edit || commitToParent(session, snapshot, edit);
  });
  return edit !== undefined;
}

export function editPlanRecord(
  session: Session,
  subject: string,
  edit: (snapshot: ReadySnapshot) => PlanRecord,
): Promise<boolean> {
  return editParent(session, (snapshot) => ({ message: { type: "chore", subject }, record: edit(snapshot) }));
}
