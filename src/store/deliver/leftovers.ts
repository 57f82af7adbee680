import { describePlanPath, isKeptPlan, isOutsidePlan, isSameText, untick } from "../../core/plan/index.ts";
import { isAncestor, isUnder, mergeTrees, type Oid, type Ref, type Repo } from "../../platform/git/index.ts";
import { readPlanFilesAt } from "../read/copies.ts";
import { readUserFiles, recallOriginal } from "../read/kept-plans.ts";
import type { KnownPlan } from "../read/known-plans.ts";
import { findMergedInto } from "../read/merged-plans.ts";
import { listDeliveries, listWithheldPaths } from "../read/receipts.ts";
import { readHead } from "./heads.ts";

// These functions say what would be lost with the branches of a plan that its base has merged.

export async function isDeliverableMerged(repo: Repo, plan: KnownPlan, ref: Ref): Promise<boolean> {
  const { last, isEdited } = await readHead(repo, ref, plan.parent);
  for (const { tip } of plan.base.refs) {
    if (last && !isEdited) {
      const isReceived = (await listDeliveries(repo, tip, plan.parent)).some(({ from }) => from === last.from);
      if (isReceived || (plan.ref && (await isAncestor(repo, last.from, plan.ref.tip)))) return true;
    }
    if (await isAncestor(repo, ref.tip, tip)) return true;
    // A squash has people's changes without their commits.
    if ((await mergeTrees(repo, tip, ref.tip)).tree === (await repo.objects.resolveTree(tip))) return true;
  }
  return false;
}

/** Lists the undelivered documents to which the parent has added more than ticks, such as an answer. */
export async function listOnlyCopies(repo: Repo, plan: KnownPlan, parent: Oid): Promise<string[]> {
  const base = await findMergedInto(repo, plan);
  const withheld = base ? await listWithheldPaths(repo, base.tip, plan.name) : [];
  if (withheld.length === 0 || (isKeptPlan(plan.path) && !isOutsidePlan(plan.path))) return [];
  const users = await readUserFiles(repo.root, recallOriginal(repo, plan));
  return [...(await readPlanFilesAt(repo, parent, plan.path))]
    .filter(([path, text]) => isUnder(path, withheld) && !isSameText(untick(text), untick(users.get(path) ?? "")))
    .map(([path]) => describePlanPath(path));
}
