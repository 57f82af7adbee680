import { formatReceipt, getDeliverableBranch, getReceiptPath } from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { LandfallError, quoteForShell, shortenOid } from "../../lib/index.ts";
import {
  commitOverlay,
  editTree,
  findLocalBranch,
  findMergeBase,
  isAncestor,
  LOCAL_REFS,
  type Oid,
  shortenRef,
  type TreeEntry,
} from "../../platform/git/index.ts";
import { listEarlierDeliveries } from "../read/earlier-plans.ts";
import { formatPlanArgument } from "../read/locate.ts";
import { digestDeliveredTree, digestWork } from "../read/receipts.ts";
import type { Session } from "../session.ts";
import { updateBranches } from "../write/branches.ts";
import { hasAddedWork, requireFitHistory } from "./added.ts";
import { DeliveryDraft } from "./draft.ts";
import { type DeliverableHead, listBaseTips, listHeads } from "./heads.ts";
import { listParentChanges } from "./history.ts";
import { readCommitStyle } from "./messages.ts";
import { buildReceipt, type DeliveredPlan, listPrivatePaths, readDeliveredPlans } from "./plans.ts";
import { findTestedCommit } from "./tested.ts";

/**
 * Brings the local deliverable up to date with the parent's tested code, and returns its tip. It goes on from its
 * fetched copy, and only ever adds to that. There is none until a task has landed, or once the base has merged the plan.
 * People's commits on it have to be on the parent first. Until then this throws, or with `waits` delivers nothing.
 */
export async function deliver(session: Session, { waits = false } = {}): Promise<Oid | undefined> {
  const branch = getDeliverableBranch(session.location.parent);
  for (;;) {
    const snapshot = await session.readSnapshot();
    if (snapshot.parent === "uncut") return undefined;
    const heads = await listHeads(session, snapshot);
    if (heads.length === 0 && !hasDeliverableWork(snapshot)) return undefined;
    for (const head of heads) {
      await requireFitHistory(session, snapshot, head);
      if (!(await hasAddedWork(session, head, snapshot))) continue;
      if (waits) return undefined;
      throw explainAddedWork(session, shortenRef(head.ref.name));
    }

    const from = findLocalBranch(snapshot.refs, branch)?.tip;
    const to = await buildDelivery(session, snapshot, heads);
    if (to === from) return to;
    if (!(await updateBranches(session, [{ ref: LOCAL_REFS + branch, from, to }], "deliver"))) continue;
    if (from && to && heads[0]?.ref.tip !== from && !(await isAncestor(session.repo, from, to))) {
      const text = `${branch} now follows its fetched copy, which has the same work in other commits. It was at ${shortenOid(from)}.`;
      session.system.report({ kind: "notice", text });
    }
    return to;
  }
}

function explainAddedWork(session: Session, branch: string): LandfallError {
  const sync = `landfall sync ${formatPlanArgument(session, session.system.cwd)} ${quoteForShell(branch)}`;
  return new LandfallError(
    "person",
    `${branch} has commits that ${session.location.parent} lacks.`,
    `Take them in: ${sync}`,
  );
}

async function buildDelivery(
  session: Session,
  { tip, record }: Pick<Snapshot, "tip" | "record">,
  heads: DeliverableHead[],
): Promise<Oid | undefined> {
  const { repo, location } = session;
  const [first, ...others] = heads;
  const work = first?.last?.from === tip ? first.last.work : await digestWork(repo, tip, location.parent);
  const isCurrent = first && others.length === 0 && first.last?.work === work;
  if (isCurrent && !(record?.buildsOn && (await lacksBaseCommits(session, first, tip)))) return first.ref.tip;

  const earlier = await listEarlierDeliveries(repo, tip, record);
  const bases = [...(await listBaseTips(session, record?.start)), ...earlier.map(({ commit }) => commit)];
  const [shared, ownCommits] = await Promise.all([
    bases.length > 0 ? findMergeBase(repo, tip, ...bases) : undefined,
    repo.gitLines(["rev-list", tip, "--not", ...bases, "--"]),
  ]);
  const [plans, style] = await Promise.all([
    readDeliveredPlans(
      session,
      tip,
      shared,
      heads.map(({ ref }) => ref.tip),
    ),
    readCommitStyle(repo, shared),
  ]);
  const lead = plans.find((plan) => plan.location.name === location.name);
  if (!lead) return first?.ref.tip;

  const unmerged = new Set(ownCommits);
  const history = { repo, tip, plans, heads, unmerged, shared };
  const tested = await findTestedCommit(history);
  if (tested !== tip) return tested ? buildDelivery(session, { tip: tested, record }, heads) : first?.ref.tip;

  const draft = new DeliveryDraft({ session, style, lead, plans, heads, unmerged, earlier });
  for (const change of await listParentChanges(history)) await draft.add(change);

  // Whatever the commits so far have left out is in the last one, so the tip always has the parent's code and plans.
  const bare = await commitOverlay(repo, tip, new Map(listPrivatePaths(plans).map((path) => [path, undefined])));
  const previous = [...plans.map(({ receipt }) => receipt?.deliveries.at(-1)), ...heads.map(({ last }) => last)];
  const number = 1 + Math.max(0, ...previous.map((each) => each?.delivery ?? 0));
  const delivery = { delivery: number, from: tip, work, tree: await digestDeliveredTree(repo, bare) };

  const receipts = new Map<string, string | TreeEntry | undefined>();
  for (const plan of plans) {
    const path = getReceiptPath(plan.location.name);
    // A plan that has nothing new keeps its receipt as it is.
    const added = plan === lead || draft.tasks.some((task) => task.plan === plan) ? [delivery] : [];
    const isInBase = shared && added.length === 0 && (await isMergedElsewhere(plan, location.parent, tip, shared));
    receipts.set(
      path,
      isInBase ? await repo.objects.findEntry(shared, path) : formatReceipt(await buildReceipt(plan, tip, added)),
    );
  }
  const tree = await editTree(repo, await repo.objects.resolveTree(bare), receipts);
  await draft.finish(tree);
  return draft.tip;
}

/** Taking in an earlier plan's squash changes no code, but the deliverable merges cleanly only if it has that commit. */
async function lacksBaseCommits(session: Session, { ref }: DeliverableHead, tip: Oid): Promise<boolean> {
  const bases = await listBaseTips(session, undefined);
  const shared = bases.length > 0 && (await findMergeBase(session.repo, tip, ...bases));
  return Boolean(shared && !(await isAncestor(session.repo, shared, ref.tip)));
}

/** A skip brings no code, so it waits for a task that does, unless no task is left. */
function hasDeliverableWork({ plan, landed }: Snapshot): boolean {
  const isOver = landed.size > 0 && plan.tasks.every(({ id }) => landed.has(id));
  return isOver || [...landed.values()].some(({ stage }) => stage !== "skipped");
}

/** A sync may have brought another parent's plan. Once that plan is merged, its receipt in the base is left as it is. */
async function isMergedElsewhere({ record, records }: DeliveredPlan, parent: string, tip: Oid, shared: Oid) {
  if (record.parent === parent || !(await records.readReceipt(shared))) return false;
  return records.hasLandedAll(shared, tip);
}
