import { expect, test } from "vitest";
import { commitTree } from "../../../src/platform/git/commits.ts";
import { diffTrees, findFilesGainingMarkers } from "../../../src/platform/git/diffs.ts";
import { applyChange, mergeTrees } from "../../../src/platform/git/merge.ts";
import { updateRefs } from "../../../src/platform/git/refs.ts";
import { digestTreeWithout, editTree, findFiles } from "../../../src/platform/git/trees.ts";
import { World } from "../../support/world.ts";
import { openRepo } from "./kit.ts";

async function opened(files) {
  const w = new World({ files });
  const repo = await openRepo(w);
  const head = w.git("rev-parse", "HEAD");
  const edit = async (edits, from = head) => {
    const tree = await editTree(repo, (await repo.objects.readCommit(from)).tree, new Map(Object.entries(edits)));
    return commitTree(repo, { tree, parents: [from], message: "Edit" });
  };
  return { w, repo, head, edit };
}

test("edits and differences agree with git, where files become folders and names are not ASCII", async () => {
  const { w, repo, head, edit } = await opened({
    "a/b/c": "1",
    "a/only": "2",
    file: "3",
    "big.txt": "x".repeat(300_000),
  });
  const commit = await edit({
    "a/b/c": undefined,
    "file/inside": "4",
    "새 폴더/글": "5",
    "big.txt": "y".repeat(300_000),
  });

  const byGit = w.git("diff-tree", "-r", "-z", "--name-only", head, commit).split("\0").filter(Boolean);
  expect((await diffTrees(repo, head, commit)).map(({ path }) => path).sort()).toEqual(byGit.sort());
  expect(w.git("ls-tree", "--name-only", `${commit}:a`)).toBe("only");
  expect(await repo.objects.readFile(commit, "big.txt")).toHaveLength(300_000);
  expect([w.git("fsck", "--strict", "--no-dangling"), w.git("log", "-1", "--format=%an %s", commit)]).toEqual([
    "",
    "Tester Edit",
  ]);
});

test("a digest ignores the given paths", async () => {
  const { repo, head, edit } = await opened({});
  const digest = async (commit) => digestTreeWithout(repo, await commit, ["notes/plan.md"]);
  expect(await digest(edit({ "notes/plan.md": "x" }))).toBe(await digest(head));
  expect(await digest(edit({ "notes/other.md": "x" }))).not.toBe(await digest(head));
});

test("a tree is written in git's order", async () => {
  const { w, edit } = await opened({ "b/x": "" });
  const commit = await edit({ "b.c": "é\n", b0: "", a: "", "b-/y": "" });
  expect(w.git("rev-parse", `${commit}^{tree}`)).toBe(w.sh(`git ls-tree ${commit} | git mktree`));
});

test("only conflict markers that a change adds count", async () => {
  const marked = `${"<".repeat(7)} ours\n`;
  const { repo, head, edit } = await opened({ fixture: marked });
  const commit = await edit({ fixture: `${marked}more\n`, "README.md": "Heading\n=======\n", code: marked });
  expect(await findFilesGainingMarkers(repo, head, commit)).toEqual(["code"]);
});

test("markers count in every file that git takes for text", async () => {
  const marked = `${"<".repeat(7)} ours\n`;
  const { repo, head, edit } = await opened({});
  const commit = await edit({ binary: `\0\n${marked}`, text: `${marked}${"x".repeat(8000)}\0` });
  expect(await findFilesGainingMarkers(repo, head, commit)).toEqual(["text"]);
});

test("refs move together or not at all", async () => {
  const { w, repo, head, edit } = await opened({});
  const next = await edit({ a: "" });
  const create = { ref: "refs/heads/new", from: undefined, to: next };
  expect(await updateRefs(repo, [create, { ref: "refs/heads/main", from: next, to: head }], "test")).toBe(false);
  expect(w.git("branch", "--list", "new")).toBe("");
});

test("another git's lock is waited out", async () => {
  const { w, repo, head } = await opened({});
  const create = { ref: "refs/heads/new", from: undefined, to: head };
  w.write({ ".git/refs/heads/new.lock": "" });
  setTimeout(() => w.write({ ".git/refs/heads/new.lock": null }), 200);
  expect(await updateRefs(repo, [create], "test")).toBe(true);
});

test.each([
  ["other files", { "a/new": "1", file: "2" }, { "a/other": "3", "b/deep/file": "4" }],
  ["the same file", { file: "1" }, { file: "2" }],
  ["a file where the other makes a folder", { b: "1" }, { "b/deep/file": "2" }],
  ["a folder where the other makes a file", { "b/deep/file": "1" }, { b: "2" }],
  ["a new file in a folder that the other renames", { "a/new": "1" }, { "a/only": undefined, "c/only": "only" }],
])("a change is applied as git merges it, with %s", async (_, own, others) => {
  const { repo, head: base, edit } = await opened({ "a/only": "only", file: "file" });
  const [head, onto] = [await edit(own), await edit(others)];

  const [applied, merged] = [await applyChange(repo, { base, head }, onto), await mergeTrees(repo, head, onto)];
  expect(applied.conflicts).toHaveLength(merged.conflicts.length);
  if (merged.conflicts.length === 0) expect(applied.tree).toBe(merged.tree);
});

test("a glob finds its files, also where it starts at the root", async () => {
  const { repo, head } = await opened({ "tasks-1.md": "", "plans/a.md": "", "plans/old/b.md": "" });
  expect(await findFiles(repo, head, ["tasks-*.md", "{plans,specs}/*.md"])).toEqual(["tasks-1.md", "plans/a.md"]);
  expect(await findFiles(repo, head, ["plans/**/b.md", "plans/a.md"])).toEqual(["plans/old/b.md", "plans/a.md"]);
});
