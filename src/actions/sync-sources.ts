import type { Site } from "../engine/observe/observer.ts";
import type { Snapshot } from "../engine/snapshot.ts";
import { countAhead } from "../git/commits.ts";
import { branchOf, LOCAL, listRefs, REMOTE, shortName } from "../git/refs.ts";
import { quote } from "../process/shell.ts";

/** What has commits that the parent lacks: its own copy on a remote, HEAD, and the branch that HEAD follows. */
export async function newerWork({ repo, location }: Site, { parent, refs, tip }: Snapshot) {
  if (parent === "uncut") return [];
  const { head } = location;
  const upstream = refs.find(({ name }) => name === `${LOCAL}${head.branch}`)?.target;
  const remotes = refs.filter(({ name }) => name.startsWith(REMOTE) && branchOf(name) === location.parent);
  const sources = [
    ...remotes.map((ref) => ({ name: shortName(ref.name), commit: ref.tip })),
    ...(head.commit ? [{ name: head.branch ?? "HEAD", commit: head.commit }] : []),
    ...(upstream ? await listRefs(repo, upstream) : [])
      .filter((ref) => ref.tip !== head.commit)
      .map((ref) => ({ name: shortName(ref.name), commit: ref.tip })),
  ];
  const counted = sources.map(async ({ name, commit }) => ({
    name: quote(name),
    commit,
    commits: await countAhead(repo, commit, tip),
  }));
  return (await Promise.all(counted)).filter(({ commits }) => commits > 0);
}
