import * as z from "zod";
import { parseJsonAs, shortHash } from "../../lib/index.ts";
import { commitTree, editTree, type Oid, SharedRef } from "../../platform/git/index.ts";
import { hasProcessEnded, markThisProcess } from "../../platform/process/index.ts";
import type { Session } from "../../store/index.ts";

// A watch claims a pull request on the remote before it pays or replies, so that two clones never do both at once.

const CLAIM_REFS = "refs/landfall/claims/";
const CLAIM_FILE = "claim.json";
const RENEWAL_MS = 45_000;
/** A claim that has not been renewed for this long has lapsed. */
export const CLAIM_LIFE_MS = 180_000;

const holderSchema = z.object({
  /** A hash of the clone and the plan. Only one watch of these runs at a time. */
  owner: z.string(),
  process: z.object({ table: z.string(), pid: z.int().positive(), started: z.number() }),
  /** When the claim was last renewed, in epoch milliseconds. */
  at: z.number(),
});

type Holder = z.infer<typeof holderSchema>;

/** A claim is "refused" by a remote that takes no such ref. */
type Claim = { state: "held"; release(): Promise<void> } | { state: "taken" | "refused" };

/** A clock may be wrong either way, so a claim from far in the future has lapsed too. */
export const hasLapsed = (holder: Holder, ours: Holder): boolean =>
  holder.owner === ours.owner || Math.abs(ours.at - holder.at) > CLAIM_LIFE_MS || hasProcessEnded(holder.process);

/** Takes the claim with a compare-and-swap, unless a live watch has it, and renews it until it is released. */
export async function claimPullRequest(session: Session, remote: string): Promise<Claim> {
  const { repo, location } = session;
  const ref = new SharedRef(repo, remote, CLAIM_REFS + shortHash(location.parent));
  const found = await ref.fetch();
  const holder = found && parseJsonAs(holderSchema, (await repo.objects.readFile(found, CLAIM_FILE)) ?? "");
  if (holder && !hasLapsed(holder, describeHolder(session))) return { state: "taken" };

  const first = await commitClaim(session);
  if (await ref.swap(found, first)) return keepClaim(session, ref, first);
  // The answer to a push that went through may have been lost.
  const now = await ref.read();
  return now === first ? keepClaim(session, ref, first) : { state: now === found ? "refused" : "taken" };
}

/** A renewal or a release that fails is no error, since the claim then lapses. */
function keepClaim(session: Session, ref: SharedRef, first: Oid): Claim {
  let latest = Promise.resolve(first);
  const renew = async (from: Oid) => {
    const to = await commitClaim(session);
    return (await ref.swap(from, to)) ? to : from;
  };
  const timer = setInterval(() => {
    latest = latest.then((from) => renew(from).catch(() => from));
  }, RENEWAL_MS).unref();
  return {
    state: "held",
    async release() {
      clearInterval(timer);
      await ref.swap(await latest, undefined);
    },
  };
}

function describeHolder({ repo, location, system }: Session): Holder {
  const owner = shortHash([location.clone, repo.commonDir, location.name]);
  return { owner, process: markThisProcess(), at: system.now().getTime() };
}

async function commitClaim(session: Session): Promise<Oid> {
  const { repo } = session;
  const files = new Map([[CLAIM_FILE, JSON.stringify(describeHolder(session))]]);
  return commitTree(repo, { tree: await editTree(repo, await repo.objects.writeEmptyTree(), files), parents: [] });
}
