import { getDeliverableBranch, ledgerLine, RECORDS_FOLDER, type TaskRecord } from "../../core/records/index.ts";
import { findDuplicateChange, isAnsweredBy, settleTaskRecord } from "../../core/rules/index.ts";
import { shortenOid } from "../../lib/index.ts";
import { digestTreeWithout, findMergeBase, LOCAL_REFS, type Oid, resolveCommit } from "../../platform/git/index.ts";
import { editParent, findAddedCommits, listBranchUpdates, type Session, updateBranches } from "../../store/index.ts";

// Two clones may take up the same feedback, when one is killed or both look at once. The first to push wins, and the
// other's work is kept under a ref of its own.

const setAside = (commit: Oid) => ({
  ref: `refs/landfall/aside/${shortenOid(commit)}`,
  from: "any" as const,
  to: commit,
});

/** Moves the parent to the remote's, if all that it has of its own is a change that the remote has made too. */
export async function yieldToFetchedParent(session: Session): Promise<void> {
  const { repo, records, location, system } = session;
  const snapshot = await session.readSnapshot();
  const { diverged, tip, landed } = snapshot;
  const shared = diverged && (await findMergeBase(repo, tip, diverged.tip));
  if (!shared) return;
  const [earlier, theirs] = [await records.readLanded(shared), await records.readLanded(diverged.tip)];
  const isNew = ({ task, generation }: TaskRecord) => generation > (earlier.get(task)?.generation ?? 0);
  const [own, ...others] = [...landed.values()].filter(isNew);
  if (!own || others.length > 0 || !isAnsweredBy(own, [...theirs.values()])) return;
  const digest = (commit: Oid) => digestTreeWithout(repo, commit, [RECORDS_FOLDER]);
  if ((await digest(own.base)) !== (await digest(shared)) || (await digest(own.head)) !== (await digest(tip))) return;

  if (await findAddedCommits(session, snapshot)) return;

  // The local deliverable has only the same change, and is made again from the remote's.
  const ref = LOCAL_REFS + getDeliverableBranch(location.parent);
  const delivered = await resolveCommit(repo, ref);
  const moves = [{ ref: LOCAL_REFS + location.parent, from: tip, to: diverged.tip }, setAside(tip)];
  const removal = delivered ? [{ ref, from: delivered, to: undefined }, setAside(delivered)] : [];
  if (!(await updateBranches(session, [...moves, ...removal], "yield to the fetched parent"))) return;
  const text = `Another clone has answered the same feedback. This one's work is kept at ${setAside(tip).ref}.`;
  system.report({ kind: "notice", task: own.task, text });
}

/** Ends each change in progress that has feedback which another task has answered. The rest of its feedback is free again. */
export async function dropDuplicateTasks(session: Session): Promise<void> {
  while (findDuplicateChange(await session.readSnapshot())) {
    await editParent(session, (snapshot) => {
      const branch = findDuplicateChange(snapshot);
      if (!branch) return undefined;
      const { name, tip, record } = branch;
      return {
        message: { type: "chore", subject: `Drop ${record.task}` },
        tasks: [settleTaskRecord({ ...record, feedback: [] }, "skipped", ledgerLine.duplicate)],
        moves: [...listBranchUpdates(name, tip, undefined), setAside(tip)],
      };
    });
  }
}
