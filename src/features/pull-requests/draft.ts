import type { NewPullRequest } from "../../adapters/forges/index.ts";
import { getDeliverableBranch } from "../../core/records/index.ts";
import { formatSubject, formatWholeSummary, listCurrentAnswers, type Snapshot } from "../../core/rules/index.ts";
import { type Oid, REMOTE_REFS, resolveCommit } from "../../platform/git/index.ts";
import { findTaskCommits, loadSecrets, readCommitStyle, type Session } from "../../store/index.ts";
import { type DescribedChange, type DescribedStatus, formatPullRequestBody } from "./description.ts";
import { listEarlierBranches } from "./stacking.ts";

const MAX_SUBJECT_LENGTH = 100;

interface PullRequestRoute {
  remote: string;
  base: string;
  /** The deliverable's tip. Until a task has landed there is none, and the parent shows the plan for review. */
  delivered: Oid | undefined;
}

export async function draftPullRequest(
  session: Session,
  snapshot: Snapshot,
  status: Omit<DescribedStatus, "answers">,
  { remote, base, delivered }: PullRequestRoute,
): Promise<NewPullRequest> {
  const { repo, location } = session;
  const baseTip = await resolveCommit(repo, `${REMOTE_REFS}${remote}/${base}`);
  const changes = delivered ? await listChanges(session, snapshot, delivered, baseTip) : undefined;
  const secrets = await loadSecrets(session);
  const answers = listCurrentAnswers(snapshot).map(({ id, criteria, answer }) => ({ id, criteria, answer }));
  const builtOn = listEarlierBranches(snapshot).find((branch) => branch === base);
  return {
    branch: delivered ? getDeliverableBranch(location.parent) : location.parent,
    base,
    title: await secrets.mask(await wordTitle(session, snapshot, baseTip, delivered ? "feat" : "docs")),
    text: formatPullRequestBody(await secrets.mask({ ...status, answers, builtOn }), await secrets.mask(changes)),
    isDraft: !status.done,
  };
}

/** A squash makes the title a commit's subject, so it takes the prefix that the repository's subjects have. */
async function wordTitle(session: Session, { plan }: Snapshot, baseTip: Oid | undefined, type: "feat" | "docs") {
  const { repo, location } = session;
  const style = await readCommitStyle(repo, baseTip);
  if (style.prefix === "none" || style.prefix === "area") {
    return [plan.id, plan.title].filter(Boolean).join(": ") || location.name;
  }
  return formatSubject(
    style,
    { type, words: plan.title || location.name, key: plan.id, paths: [] },
    MAX_SUBJECT_LENGTH,
  );
}

/** Lists the plan's landed tasks and then the later work in its order, without what the base has already. */
async function listChanges(session: Session, { plan, landed }: Snapshot, delivered: Oid, baseTip: Oid | undefined) {
  const changes: DescribedChange[] = [];
  const commits = await findTaskCommits(session, { landed }, delivered);
  const merged = baseTip ? await session.records.readLanded(baseTip) : undefined;
  const byStart = [...landed.values()].sort((a, b) => (a.turns[0]?.at ?? "").localeCompare(b.turns[0]?.at ?? ""));
  for (const id of new Set([...plan.tasks.map(({ id }) => id), ...byStart.map(({ task }) => task)])) {
    const record = landed.get(id);
    const commit = commits.get(id);
    if (!record || !commit || record.generation === merged?.get(id)?.generation) continue;
    const { title, reviewWaived = false, declaredChanges } = record;
    changes.push({ id, title, commit, summary: formatWholeSummary(record), reviewWaived, declaredChanges });
  }
  return changes;
}
