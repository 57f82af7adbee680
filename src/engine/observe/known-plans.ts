import * as z from "zod";
import { isAncestor } from "../../git/commits.ts";
import { MODE, nameToText, type Oid } from "../../git/objects.ts";
import { branchOf, findBranch, LOCAL, listRefs, REMOTE, type Ref } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { Memo } from "../../memo.ts";
import { peekRecord } from "../../records/file.ts";
import { isBranchOf, planFolder, planRecordPath, RECORDS } from "../../records/paths.ts";

export interface Head {
  /** Undefined in a repository without commits. */
  commit: Oid | undefined;
  /** Undefined when detached. */
  branch: string | undefined;
}

/** A plan that has been run in this repository. */
export interface KnownPlan {
  name: string;
  path: string;
  parent: string;
  /** Undefined when the parent is gone and only HEAD's tree has the records. */
  ref: Ref | undefined;
}

const identity = z.object({ plan: z.string(), parent: z.string() });

/** A branch is a parent when a plan record in its tree says so, which finds one chosen with `--parent` too. */
export async function knownPlans(repo: Repo, head: Head, listed?: Ref[]): Promise<KnownPlan[]> {
  const refs = listed ?? (await listRefs(repo, LOCAL, REMOTE));
  const identities = new Memo<z.infer<typeof identity> | undefined>(1000);
  const plansIn = async (commit: Oid, ref: Ref | undefined): Promise<KnownPlan[]> => {
    const folders = [...(await repo.objects.folder(commit, RECORDS))].filter(([, { mode }]) => mode === MODE.folder);
    const found = folders.map(async ([bytes]) => {
      const name = nameToText(bytes);
      const file = await repo.objects.entry(commit, planRecordPath(name));
      const record =
        file && (await identities.get(file.id, async () => peekRecord(identity, await repo.objects.text(file.id))));
      return record ? [{ name, path: record.plan, parent: record.parent, ref }] : [];
    });
    return (await Promise.all(found)).flat();
  };

  const onBranches = (await Promise.all(refs.map((ref) => plansIn(ref.tip, ref)))).flat();
  const parents = onBranches.filter(
    ({ parent, ref }) => ref && branchOf(ref.name) === parent && ref === findBranch(refs, parent),
  );
  const inHead = head.commit ? await plansIn(head.commit, undefined) : [];
  return [...parents, ...inHead.filter(({ name }) => !parents.some((plan) => plan.name === name))];
}

/** Whether the user's branch has all of the parent's work, by a merge or by a squash. */
export async function isMerged(repo: Repo, { name, parent, ref }: KnownPlan, head: Head): Promise<boolean> {
  if (!ref) return true;
  if (!head.commit || head.branch === undefined || isBranchOf({ name, parent }, head.branch)) return false;
  if (!(await repo.objects.entry(head.commit, planRecordPath(name)))) return false;
  if (await isAncestor(repo, ref.tip, head.commit)) return true;

  // A squash leaves only the files. They vouch for the tip only if the tip is the commit that wrote them.
  const recordsAt = async (commit: Oid | undefined) =>
    commit && (await repo.objects.entry(commit, planFolder(name)))?.id;
  const [previous] = (await repo.objects.commit(ref.tip)).parents;
  const records = await recordsAt(ref.tip);
  return records === (await recordsAt(head.commit)) && records !== (await recordsAt(previous));
}
