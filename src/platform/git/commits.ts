import { unique } from "../../lib/index.ts";
import type { Oid } from "./objects.ts";
import type { Repo } from "./repo.ts";
import { editTree, type TreeEdits } from "./trees.ts";

const TIMESTAMP = /\d+(?= [+-]\d{4}$)/;
const YES = /^(true|yes|on|1)$/i;

interface NewCommit {
  tree: Oid;
  parents: readonly Oid[];
  /** A commit that is made only to be tested has no message, and is never signed. */
  message?: string;
  /** As a commit has it: the name, the address and the time. By default it is the user, now. */
  author?: string;
}

export async function commitTree(repo: Repo, { tree, parents, message, author }: NewCommit): Promise<Oid> {
  const { settings, author: user, committer } = await repo.getIdentity();
  const input = `${(message ?? "Candidate").replaceAll("\0", "").trimEnd()}\n`;
  const distinct = unique(parents);
  if (message !== undefined && YES.test(repo.getSetting("commit.gpgSign") ?? "")) {
    const args = ["commit-tree", "-S", tree, ...distinct.flatMap((id) => ["-p", id])];
    const [, name = "", email = "", date] = /^(.*?) ?<(.*)> (.*)$/.exec(author ?? "") ?? [];
    const env = date ? { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` } : undefined;
    return repo.git(args, { input, env, globalOptions: settings });
  }
  // The object is written directly, since a process for each of a task's ten commits would dominate the overhead.
  const stampNow = (ident: string) => ident.replace(TIMESTAMP, String(Math.floor(Date.now() / 1000)));
  const people = { author: author ?? stampNow(user), committer: stampNow(committer) };
  return writeCommit(repo, { tree, parents: distinct, ...people, message: input });
}

function writeCommit(repo: Repo, commit: Required<NewCommit> & { committer: string }): Promise<Oid> {
  const { tree, parents, author, committer, message } = commit;
  const headers = [
    `tree ${tree}`,
    ...parents.map((id) => `parent ${id}`),
    `author ${author}`,
    `committer ${committer}`,
  ];
  return repo.objects.write("commit", `${headers.join("\n")}\n\n${message}`);
}

/** Returns a commit with some files replaced, to be tested. No ref holds it, so a run that is killed makes it again. */
export async function commitOverlay(repo: Repo, head: Oid, edits: TreeEdits): Promise<Oid> {
  const present = await repo.objects.resolveTree(head);
  const tree = await editTree(repo, present, edits);
  return tree === present ? head : commitTree(repo, { tree, parents: [head] });
}

/** Writes a commit that differs from another only in its tree. No ref holds it, and it is never signed. */
export async function replaceTree(repo: Repo, commit: Oid, tree: Oid): Promise<Oid> {
  const [{ author = "", message }, parents] = await Promise.all([
    readAuthorship(repo, commit),
    listPresentParents(repo, commit),
  ]);
  return writeCommit(repo, { tree, parents, author, committer: author, message });
}

export async function resolveCommit(repo: Repo, revision: string): Promise<Oid | undefined> {
  const { stdout } = await repo.tryGit(["rev-parse", "-q", "--verify", "--end-of-options", `${revision}^{commit}`]);
  return stdout.trim() || undefined;
}

export async function createEmptyCommit(repo: Repo): Promise<Oid> {
  return commitTree(repo, { tree: await repo.objects.writeEmptyTree(), parents: [] });
}

export function readCommitMessage(repo: Repo, commit: Oid): Promise<string> {
  return repo.git(["log", "-1", "--no-show-signature", "--format=%B", commit, "--"]);
}

/** Reads who wrote a commit and what they said, as `commitTree` takes them. */
export async function readAuthorship(repo: Repo, commit: Oid): Promise<{ author?: string; message: string }> {
  const [headers = "", ...paragraphs] = (await repo.objects.readText(commit)).split("\n\n");
  return { author: /^author (.*)$/m.exec(headers)?.[1], message: paragraphs.join("\n\n") };
}

/** Leaves out the parents that a shallow clone lacks. */
export async function listPresentParents({ objects }: Repo, commit: Oid): Promise<Oid[]> {
  const { parents } = await objects.readCommit(commit);
  const isPresent = await Promise.all(parents.map((parent) => objects.has(parent)));
  return parents.filter((_, index) => isPresent[index]);
}

/** A commit counts as its own ancestor. */
export async function isAncestor(repo: Repo, ancestor: Oid, commit: Oid): Promise<boolean> {
  return ancestor === commit || (await repo.tryGit(["merge-base", "--is-ancestor", ancestor, commit])).code === 0;
}

/** The newest commit that `commit` shares with any of the others. */
export async function findMergeBase(repo: Repo, commit: Oid, ...others: Oid[]): Promise<Oid | undefined> {
  return (await repo.tryGit(["merge-base", commit, ...others])).stdout.trim() || undefined;
}

export async function countCommitsAhead(repo: Repo, commit: Oid, of: Oid): Promise<number> {
  return Number(await repo.git(["rev-list", "--count", `${of}..${commit}`]));
}
