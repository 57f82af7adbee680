import { type Delivery, RECORDS_FOLDER } from "../../core/records/index.ts";
import { nameSyncTask, type Snapshot } from "../../core/rules/index.ts";
import { LandfallError, shortenOid } from "../../lib/index.ts";
import {
  applyChange,
  commitTree,
  isAncestor,
  LOCAL_REFS,
  listPresentParents,
  type Oid,
  type Repo,
  shortenRef,
} from "../../platform/git/index.ts";
import type { LocatedPlan } from "../read/locate.ts";
import { digestDeliveredTree, listDeliveries } from "../read/receipts.ts";
import { openCommitScreen, type Session } from "../session.ts";
import { updateBranches } from "../write/branches.ts";
import { wordCommitMessage } from "../write/commit-messages.ts";
import { withReadySnapshot } from "../write/parent.ts";
import { type DeliverableHead, listBaseTips, listHeads } from "./heads.ts";

/** A deliverable that has work which the parent lacks. */
export interface AddedCommits {
  name: string;
  commit: Oid;
  head: DeliverableHead;
}

/** Finds the deliverable, local or fetched, if it has work that the parent lacks, such as a person's commit. */
export async function findAddedCommits(store: LocatedPlan, snapshot: Snapshot): Promise<AddedCommits | undefined> {
  for (const head of await listHeads(store, snapshot)) {
    // Once the base has merged the plan, only what people have committed since a delivery can be missing.
    if (snapshot.parent === "uncut" && !(head.last && head.isEdited)) continue;
    if (await hasAddedWork(store, head, snapshot))
      return { name: shortenRef(head.ref.name), commit: head.ref.tip, head };
  }
  return undefined;
}

export async function hasAddedWork(store: LocatedPlan, head: DeliverableHead, { tip, landed }: Snapshot) {
  const { repo } = store;
  const { ref, last, isEdited } = head;
  // A person who skips the sync has decided against these commits.
  if (landed.get(nameSyncTask(ref.tip))?.stage === "skipped") return false;
  // Another clone may have published its deliverable without its parent.
  if (!isEdited && last && (await repo.objects.has(last.from))) return false;
  if (await isAncestor(repo, ref.tip, tip)) return false;
  return (await findSquashedCommit(store, head, tip)) !== ref.tip;
}

/** The deliverable only grows, so no later commit can take a secret out of it. People's commits are each searched. */
export async function requireFitHistory(
  session: Session,
  { tip, record }: Snapshot,
  head: DeliverableHead,
): Promise<void> {
  const { name, tip: newest } = head.ref;
  const delivered = await findLastDelivered(session, head);
  if (delivered === newest) return;
  const known = [tip, ...(delivered ? [delivered] : []), ...(await listBaseTips(session, record?.start))];
  const unfit = await (await openCommitScreen(session)).checkHistory([newest, "--not", ...known]);
  if (!unfit) return;
  const { commit, path, kind, what } = unfit;
  const added = kind === "secret" ? "a secret to" : "the very large file";
  const replace =
    " If it was pushed, replace the secret. If it is none, list it under `secrets.allow` in landfall.yaml.";
  throw new LandfallError(
    "person",
    `Commit ${shortenOid(commit)} of ${shortenRef(name)} adds ${added} ${path} (${what}), so nothing is built on it.`,
    `Take it out of that branch's history with \`git rebase -i\`, here and on the remote.${kind === "secret" ? replace : ""}`,
  );
}

/** Finds the commit of the last delivery, unless people have rewritten it. */
async function findLastDelivered(store: LocatedPlan, { ref, last }: DeliverableHead): Promise<Oid | undefined> {
  const first = last && (await listSinceDelivery(store, ref.tip, last)).at(-1);
  return first && (await digestDeliveredTree(store.repo, first)) === last.tree ? first : undefined;
}

/**
 * Makes the parent descend from the deliverable's commits that the base has squashed, and changes no file. A merge of
 * the deliverable then brings only what came later.
 */
export function joinSquashedCommits(session: Session, head: DeliverableHead): Promise<void> {
  const { repo, location } = session;
  return withReadySnapshot(session, async ({ tip, plan }) => {
    const squashed = await findSquashedCommit(session, head, tip);
    if (!squashed || (await isAncestor(repo, squashed, tip))) return true;
    const subject = "Join the merged work to its commits";
    const to = await commitTree(repo, {
      tree: await repo.objects.resolveTree(tip),
      parents: [tip, squashed],
      message: await wordCommitMessage(session, plan, { type: "chore", subject }),
    });
    return updateBranches(session, [{ ref: LOCAL_REFS + location.parent, from: tip, to }], subject);
  });
}

/**
 * After a squash the parent is cut anew, and has the deliverable's files without its commits. This finds the newest of
 * those commits whose work `tip` has.
 */
async function findSquashedCommit(store: LocatedPlan, { ref, last, isEdited }: DeliverableHead, tip: Oid) {
  const { repo, location } = store;
  if (!last || (await isAncestor(repo, last.from, tip))) return undefined;
  if (!(await listDeliveries(repo, tip, location.parent)).some(({ from }) => from === last.from)) return undefined;
  if (!isEdited) return ref.tip;

  const commits = await listSinceDelivery(store, ref.tip, last);
  const base = commits.pop() ?? ref.tip;
  // The base may have changed the same lines since, so the commit that brought the delivery is asked too.
  const squashes = await repo.gitLines([
    "log",
    "--first-parent",
    "--format=%H",
    `-S${last.from}`,
    tip,
    "--",
    RECORDS_FOLDER,
  ]);
  for (const head of commits) if (await hasChange(repo, [tip, ...squashes], { base, head })) return head;
  return base;
}

/** Whether the first of the holders has copies of a change's commits, or any of them has its effect. */
async function hasChange(repo: Repo, holders: [Oid, ...Oid[]], change: { base: Oid; head: Oid }): Promise<boolean> {
  const copies = await repo.gitLines(["cherry", holders[0], change.head, change.base]);
  if (copies.every((line) => line.startsWith("-"))) return true;
  for (const holder of holders) {
    if ((await applyChange(repo, change, holder)).tree === (await repo.objects.resolveTree(holder))) return true;
  }
  return false;
}

/** Lists the first parents from `tip` back to the commit that brought a delivery, newest first. */
async function listSinceDelivery({ repo, location }: LocatedPlan, tip: Oid, { from }: Delivery): Promise<Oid[]> {
  const commits: Oid[] = [];
  let commit: Oid | undefined = tip;
  while (commit && (await listDeliveries(repo, commit, location.parent)).at(-1)?.from === from) {
    commits.push(commit);
    [commit] = await listPresentParents(repo, commit);
  }
  return commits;
}
