import { commitTree, mergeTrees } from "../../git/commits.ts";
import type { Oid } from "../../git/objects.ts";
import { editTree, entriesOf, isUnder } from "../../git/trees.ts";
import { mergeLedgers } from "../../records/ledger.ts";
import { ledgerPath } from "../../records/paths.ts";
import type { TaskRecord } from "../../records/task-record.ts";
import { ownPaths } from "../protected.ts";
import type { Session } from "../session.ts";
import type { Snapshot } from "../snapshot.ts";
import { messageForWork } from "../write/messages.ts";

export interface Merged {
  /** Has both the work and the parent's tip in its history, and markers where there are conflicts. */
  commit: Oid;
  conflicts: string[];
  /** The plan's files that both sides changed, as they can in a sync. The parent's stand. */
  overruled: string[];
}

export async function mergeWith(
  session: Session,
  snapshot: Snapshot,
  { task, head, base }: TaskRecord,
): Promise<Merged> {
  const { repo, location } = session;
  const { tip, plan, files } = snapshot;
  if (head === base) return { commit: tip, conflicts: [], overruled: [] };

  const merge = await mergeTrees(repo, head, tip);
  const own = merge.conflicts.filter((path) => isUnder(path, ownPaths(snapshot)));
  const edits = new Map(await entriesOf(repo, tip, own));
  const ledger = ledgerPath(location.name);
  if (own.includes(ledger)) {
    const [ours = "", theirs = ""] = await Promise.all([tip, head].map((commit) => repo.objects.file(commit, ledger)));
    edits.set(ledger, mergeLedgers(ours, theirs));
  }
  const tree = await editTree(repo, merge.tree, edits);
  const isAhead = base === tip && tree === (await repo.objects.commit(head)).tree;
  const message = () => messageForWork(session, plan, { type: "chore", subject: `Merge the parent into ${task}` });
  return {
    commit: isAhead ? head : await commitTree(repo, { tree, parents: [head, tip], message: await message() }),
    conflicts: merge.conflicts.filter((path) => !own.includes(path)),
    overruled: own.filter((path) => files.has(path)),
  };
}
