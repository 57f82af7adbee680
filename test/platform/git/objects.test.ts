import { chmodSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { commitTree, editTree, readCommitMessage } from "../../../src/platform/git/index.ts";
import { World } from "../../support/world.ts";
import { openRepo } from "./kit.ts";

const locate = (w, id) => join(w.root, ".git/objects", id.slice(0, 2), id.slice(2));

test.each(["sha1", "sha256"])("git reads what is written to a %s repository", async (format) => {
  const w = new World();
  w.sh(`rm -rf .git && git init -q --object-format=${format}`);
  const repo = await openRepo(w);
  const edits = new Map([
    ["docs/가/a.md", "안녕\n"],
    ["docs/b.md", "안녕\n"],
    ["empty", ""],
  ]);
  const tree = await editTree(repo, await repo.objects.writeEmptyTree(), edits);
  const commit = await commitTree(repo, { tree, parents: [], message: "첫 커밋" });
  w.git("update-ref", "refs/heads/written", commit);
  expect(w.git("show", "written:docs/가/a.md")).toBe("안녕");
  expect(w.git("log", "--format=%s", "written")).toBe("첫 커밋");
  w.git("fsck", "--strict");
});

test("a group that shares the repository can use a new object and its folder", async () => {
  const w = new World();
  w.sh("git gc -q");
  chmodSync(join(w.root, ".git/objects"), 0o2770);
  const file = locate(w, await (await openRepo(w)).objects.write("blob", "shared"));
  expect([file, dirname(file)].map((path) => statSync(path).mode & 0o7777)).toEqual([0o440, 0o2770]);
});

test("writing an object again saves it from being pruned, and repairs it after a power cut", async () => {
  const w = new World();
  const { objects } = await openRepo(w);
  const id = await objects.write("blob", "kept");
  utimesSync(locate(w, id), 0, 0);
  await objects.write("blob", "kept");
  w.git("prune", "--expire=1.day.ago");
  expect(w.git("cat-file", "blob", id)).toBe("kept");

  chmodSync(locate(w, id), 0o644);
  writeFileSync(locate(w, id), "");
  await objects.write("blob", "kept");
  expect(w.git("cat-file", "blob", id)).toBe("kept");
});

test.each(["commitEncoding", "logOutputEncoding"])(
  "a message is read as it was written, whatever i18n.%s is",
  async (name) => {
    const w = new World();
    w.git("config", `i18n.${name}`, "ISO-8859-1");
    const repo = await openRepo(w);
    const commit = await commitTree(repo, { tree: await repo.objects.writeEmptyTree(), parents: [], message: "Café" });
    expect(await readCommitMessage(repo, commit)).toBe("Café\n");
  },
);
