import type { Snapshot } from "../../core/rules/index.ts";
import { quoteForShell } from "../../lib/index.ts";
import {
  countCommitsAhead,
  findFetchedBranch,
  LOCAL_REFS,
  listRefs,
  REMOTE_REFS,
  shortenRef,
} from "../../platform/git/index.ts";
import { listEarlierDeliverables, type PlanStore } from "../../store/index.ts";

/**
 * Lists the branches that have commits which the parent lacks. Only the fetched parent, the deliverables that the plan
 * is built on, the base and the fetched base count, because any other branch may hold work that must not be released with this plan.
 */
export async function listNewerWork(
  { repo, location: { base } }: PlanStore,
  { parent, diverged, tip, record }: Snapshot,
) {
  const refs = base && parent !== "uncut" ? await listRefs(repo, LOCAL_REFS + base, `${REMOTE_REFS}*/${base}`) : [];
  const [local, fetched] = [refs.find(({ name }) => name === LOCAL_REFS + base), base && findFetchedBranch(refs, base)];
  const earlier = parent === "uncut" ? [] : await listEarlierDeliverables(repo, record);
  const sources = [diverged, ...earlier, local, fetched && fetched.tip !== local?.tip ? fetched : undefined];
  const counted = sources
    .flatMap((source) => source ?? [])
    .map(async ({ name, tip: commit }) => ({
      name: quoteForShell(shortenRef(name)),
      commit,
      commits: await countCommitsAhead(repo, commit, tip),
    }));
  return (await Promise.all(counted)).filter(({ commits }) => commits > 0);
}
