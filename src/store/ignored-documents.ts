import { isKeptPlan, isOutsidePlan, splitKeptPath } from "../core/plan/index.ts";
import { getDeliverableBranch } from "../core/records/index.ts";
import type { Snapshot } from "../core/rules/index.ts";
import { formatList, LandfallError, unique } from "../lib/index.ts";
import { filterIgnored, listRefs, type Oid, REMOTE_REFS, type Repo } from "../platform/git/index.ts";
import { listPlansInCommit } from "./read/known-plans.ts";
import type { PlanStore } from "./read/plan-store.ts";
import type { Session } from "./session.ts";

/** Lists the plans and documents that the parent holds or is about to hold, although the user's git ignores them. */
export async function listIgnoredDocuments(store: PlanStore, snapshot: Snapshot): Promise<string[]> {
  const { repo, records, location } = store;
  const neighbours = await records.readNeighbours(snapshot.tip, location.parent);
  const copies = [snapshot, ...neighbours].flatMap(({ record }) => record?.copies ?? []);
  const ignored = await selectIgnoredDocuments(
    repo,
    unique([...snapshot.files.keys(), ...copies.map(({ path }) => path)]),
  );
  // The branch that is checked out may lack the rule, so what was ignored once stays so until the user commits it.
  const { commit } = location.head;
  for (const { path } of copies.filter((copy) => copy.ignored)) {
    if (!commit || !(await repo.objects.findEntry(commit, path))) ignored.push(path);
  }
  return unique(ignored);
}

/** A plan from outside the repository is as private as one that git ignores. */
export async function selectIgnoredDocuments(repo: Repo, paths: string[]): Promise<string[]> {
  const inCheckout = paths.filter((path) => !isKeptPlan(path));
  return [...paths.filter(isOutsidePlan), ...(await filterIgnored(repo, repo.root, inCheckout))];
}

function nameDocuments(paths: string[]): string {
  const names = paths.map((path) =>
    isOutsidePlan(path) ? `${splitKeptPath(path).rest} (outside the repository)` : path,
  );
  return `Git ${paths.some(isOutsidePlan) ? "does not track" : "ignores"} ${formatList(names)}`;
}

export const describeIgnoredDocuments = (paths: string[], parent: string): string =>
  `${nameDocuments(paths)}, which is kept on ${parent} all the same, and left out of ${getDeliverableBranch(parent)}. ` +
  "Landfall does not push it unless landfall.yaml says `pushIgnored: true`.";

/** Refuses to push an ignored document, unless a branch of the remote has it. `theirs` is the remote's parent. */
export async function requirePushAllowed(
  session: Session,
  snapshot: Snapshot,
  remote: string,
  theirs: Oid | undefined,
): Promise<void> {
  if (session.config.pushIgnored) return;
  const { repo } = session;
  const own = await listIgnoredDocuments(session, snapshot);
  // An outside plan that was merged into the base comes along with every parent that is cut from there.
  const merged = (await listPlansInCommit(repo, snapshot.tip)).map(({ path }) => path).filter(isOutsidePlan);
  const fetched = await listRefs(repo, `${REMOTE_REFS}${remote}/`);
  const tips = unique([theirs ?? [], fetched.map(({ tip }) => tip)].flat());
  const unshared: string[] = [];
  for (const path of unique([...own, ...merged])) {
    const entries = await Promise.all(tips.map((tip) => repo.objects.findEntry(tip, path)));
    // A plan whose deliverable was merged has left only its receipt.
    const isHere = own.includes(path) || (await repo.objects.findEntry(snapshot.tip, path));
    if (isHere && !entries.some(Boolean)) unshared.push(path);
  }
  if (unshared.length === 0) return;
  throw new LandfallError(
    "person",
    `${nameDocuments(unshared)}, which would reach ${remote} with ${session.location.parent}, so nothing was pushed.`,
    "If it may be shared, put `pushIgnored: true` in landfall.yaml.",
  );
}

/** Every job that a worker is given carries the parent's files. */
export async function requireWorkerPushAllowed(session: Session, snapshot: Snapshot): Promise<void> {
  const remote = session.config.workers?.remote;
  if (remote === undefined) return;
  const theirs = snapshot.refs.find(({ name }) => name === `${REMOTE_REFS}${remote}/${session.location.parent}`);
  await requirePushAllowed(session, snapshot, remote, theirs?.tip);
}
