import { getPlanFolder, PLAN_FILE, RECORDS_FOLDER } from "../../core/records/index.ts";
import {
  editTree,
  type Oid,
  type Repo,
  RepoCache,
  readEntries,
  replaceTree,
  type TreeEdits,
} from "../../platform/git/index.ts";

// A worktree is never given a commit's records, which a formatter would check and an agent could read. It is given a
// view: the same commit without them.

/** An agent may have to read a plan that is kept among the records. A check may not. */
export type Viewer = "agent" | "check";

const views = new RepoCache<Oid>(200);

/** Returns the commit itself if it has nothing to hide. A commit always has the same view, on any machine. */
export async function findView(repo: Repo, commit: Oid, viewer: Viewer): Promise<Oid> {
  const hidden = await listHiddenFolders(repo, commit, viewer);
  if (hidden.length === 0) return commit;
  return views.get(repo, [commit, ...hidden], async () => {
    const { tree } = await repo.objects.readCommit(commit);
    return replaceTree(repo, commit, await editTree(repo, tree, new Map(hidden.map((path) => [path, undefined]))));
  });
}

/** Returns the edits that put back what the commit's view hides. */
export async function listHiddenEntries(repo: Repo, commit: Oid, viewer: Viewer): Promise<TreeEdits> {
  return readEntries(repo, commit, await listHiddenFolders(repo, commit, viewer));
}

/** A merged plan's receipt stays, since the project's own branches have it too. */
async function listHiddenFolders({ objects }: Repo, commit: Oid, viewer: Viewer): Promise<string[]> {
  const found = (await objects.listNames(commit, RECORDS_FOLDER)).map(async (name) => {
    const folder = getPlanFolder(name);
    const isHidden = name.startsWith("_")
      ? viewer === "check"
      : (await objects.readFolder(commit, folder)).has(PLAN_FILE);
    return isHidden ? [folder] : [];
  });
  return (await Promise.all(found)).flat();
}
