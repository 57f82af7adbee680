import * as z from "zod";
import { LandfallError, parseJsonAs, shortHash } from "../../lib/index.ts";
import { commitTree, editTree, LOCAL_REFS, type Oid, SharedRef } from "../../platform/git/index.ts";
import { hasProcessEnded, markThisProcess } from "../../platform/process/index.ts";
import { type Session, wordWorkMessage } from "../../store/index.ts";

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

interface Claim {
  release(): Promise<void>;
}

/** A clock may be wrong either way, so a claim from far in the future has lapsed too. */
export const hasLapsed = (holder: Holder, ours: Holder): boolean =>
  holder.owner === ours.owner || Math.abs(ours.at - holder.at) > CLAIM_LIFE_MS || hasProcessEnded(holder.process);

/**
 * Takes the claim and renews it until it is released. Returns undefined if a live watch has it. Throws if this clone
 * cannot push, since it could not deliver the work either.
 */
export async function claimPullRequest(session: Session, remote: string): Promise<Claim | undefined> {
  const { repo, location } = session;
  const ref = new SharedRef(repo, remote, CLAIM_REFS + shortHash(location.parent));
  const name = `${location.parent}.claim`;
  const branch = new SharedRef(repo, remote, LOCAL_REFS + name);
  // Some remotes take only branches, and only commits that are worded and signed as the repository's are.
  return takeClaim(session, ref, branch).catch(async () => {
    const found = await branch.fetch();
    if (found && !(await repo.objects.findEntry(found, CLAIM_FILE))) {
      const cause = `${name} on ${remote} is not a watch's claim, and the remote takes the claim nowhere else.`;
      throw new LandfallError("person", cause, "Give that branch another name.");
    }
    const { plan } = await session.readSnapshot();
    const message = await wordWorkMessage(session, plan, { type: "chore", subject: "Claim the pull request" });
    return takeClaim(session, branch, ref, message);
  });
}

/** Another clone may have its claim in the `other` place. Each writes before it reads, so one at least sees the other. */
async function takeClaim(session: Session, ref: SharedRef, other: SharedRef, message?: string) {
  const found = await ref.fetch();
  if (await isLive(session, found)) return undefined;
  const first = await commitClaim(session, found, message);
  try {
    await ref.swap(found, first);
  } catch (error) {
    // Another clone may have come first, or the answer to a push that went through may have been lost.
    const now = await ref.read();
    if (now === found) throw error;
    if (now !== first) return undefined;
  }

  const claim = keepClaim(session, ref, first, message);
  let isAlone = false;
  try {
    isAlone = !(await isLive(session, await other.fetch()));
    return isAlone ? claim : undefined;
  } finally {
    if (!isAlone) await claim.release();
  }
}

async function isLive(session: Session, claim: Oid | undefined): Promise<boolean> {
  const holder = claim && parseJsonAs(holderSchema, (await session.repo.objects.readFile(claim, CLAIM_FILE)) ?? "");
  return Boolean(holder && !hasLapsed(holder, describeHolder(session)));
}

/** A renewal or a release that fails is no error, since the claim then lapses. */
function keepClaim(session: Session, ref: SharedRef, first: Oid, message: string | undefined): Claim {
  let latest = Promise.resolve(first);
  const renew = async (from: Oid) => {
    const to = await commitClaim(session, from, message);
    await ref.swap(from, to);
    return to;
  };
  const timer = setInterval(() => {
    latest = latest.then((from) => renew(from).catch(() => from));
  }, RENEWAL_MS).unref();
  return {
    async release() {
      clearInterval(timer);
      await ref.swap(await latest, undefined).catch(() => {});
    },
  };
}

function describeHolder({ repo, location, system }: Session): Holder {
  const owner = shortHash([location.clone, repo.commonDir, location.name]);
  return { owner, process: markThisProcess(), at: system.now().getTime() };
}

/** The commit follows the last claim, since a remote may take only fast-forwards. */
async function commitClaim(session: Session, last: Oid | undefined, message: string | undefined): Promise<Oid> {
  const { repo } = session;
  const files = new Map([[CLAIM_FILE, JSON.stringify(describeHolder(session))]]);
  const tree = await editTree(repo, await repo.objects.writeEmptyTree(), files);
  return commitTree(repo, { tree, parents: last ? [last] : [], message });
}
