import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cleanRepository } from "../../src/commands/clean/clean.ts";
import { buildHandover } from "../../src/commands/common/handover.ts";
import { openWorktree } from "../../src/commands/open.ts";
import { deliver } from "../../src/store/deliver/deliver.ts";
import { withSession } from "../../src/store/session.ts";
import { prepareParent } from "../../src/store/write/parent.ts";
import { writeFiles } from "../support/script.ts";
import { DELIVERABLE, PARENT, World } from "../support/world.ts";

const inSession = (w, work) => withSession(w.system(), { plan: w.plan }, work);

/** Its one task is ticked, so the parent has something to merge and no turn is needed. */
async function ticked(options = {}) {
  const w = new World({ plan: "shop-1.md", spec: "- [x] Done\n", ...options });
  await inSession(w, prepareParent);
  return w;
}

const handover = (w, meanwhile = "true") =>
  inSession(w, async (session) => {
    w.sh(meanwhile);
    await deliver(session);
    return buildHandover(session, await session.readSnapshot());
  });

test("the merge command goes back to the branch that the run began on", async () => {
  const w = await ticked();
  w.sh((await handover(w, "git switch -qc hotfix")).merge);
  expect(w.git("branch", "--merged", "main", "--format=%(refname:short)")).toContain(DELIVERABLE);
  expect(w.git("rev-parse", "hotfix")).not.toBe(w.git("rev-parse", DELIVERABLE));
});

test("the merge command stashes an ignored file that it would write over", async () => {
  const w = await ticked();
  w.sh("echo theirs > .env && git add -f .env && git commit -qm Env", await openWorktree(w.system(), {}, undefined));
  await w.run();
  w.write({ ".env": "mine\n" });
  w.sh((await handover(w)).merge);
  expect([w.read(".env"), w.git("show", "stash^3:.env")]).toEqual(["theirs\n", "mine"]);
});

test("the merge command says that it moves untracked files, and gets past them and staged ones", async () => {
  const w = await ticked();
  const open = await openWorktree(w.system(), {}, undefined);
  w.sh("mkdir lib && echo theirs > a.txt && cp a.txt lib/b && cp a.txt c && git add . && git commit -qm Add", open);
  await w.run();
  w.commit("Move on", { "other.txt": "" });
  w.write({ "a.txt": "mine\n", lib: "mine\n", "c/d": "mine\n", "other.txt": "staged\n", "kept.txt": "" });
  const { merge, notes } = await handover(w, "git add other.txt");
  expect(notes).toEqual([
    "Your a.txt, c/d, lib would be in the merge's way, and will move to the stash before-landfall.",
    "Your changes to other.txt stay, but may need staging again.",
  ]);
  w.sh(merge);
  expect([w.read("lib/b"), w.read("other.txt"), w.git("show", "stash^3:c/d")]).toEqual([
    "theirs\n",
    "staged\n",
    "mine",
  ]);
  expect(existsSync(join(w.root, "kept.txt"))).toBe(true);
});

test("the merge command keeps the marks of git add -N", async () => {
  const w = await ticked();
  w.sh((await handover(w, "echo new > new.txt && git add -N new.txt")).merge);
  expect(w.git("status", "--porcelain")).toBe("A new.txt");
});

test("in a repository without commits, the merge command keeps a plan that was edited after it was printed", async () => {
  const w = await ticked({ commit: false });
  const { merge } = await handover(w);
  w.edit(w.plan, /$/, "- [ ] Later\n");
  w.sh(merge);
  expect(w.read(".git/plan-before-merge.tar")).toContain("- [ ] Later");
});

test("the discard command stops at uncommitted edits in an open worktree", async () => {
  const w = await ticked();
  const folder = await openWorktree(w.system(), {}, undefined);
  writeFiles(folder, { "notes.txt": "mine" });
  const { discard } = await handover(w);
  expect(() => w.sh(discard)).toThrow("untracked files");
  expect(existsSync(join(folder, "notes.txt"))).toBe(true);
});

test.each([
  ["an ignored file that was edited", "echo KEY=2 > .env", [expect.stringContaining("(.env)")]],
  ["files that git has forgotten", 'rm -r "$(git rev-parse --git-dir)"', [expect.stringContaining("no longer knows")]],
  ["only copied and installed files", "mkdir node_modules && touch node_modules/x", []],
])("clean keeps an open worktree only if it has work of the user's: %s", async (_, change, kept) => {
  const files = {
    ".gitignore": "landfall.yaml\n.env\nnode_modules\n",
    ".worktreeinclude": ".env\n",
    ".env": "KEY=1\n",
  };
  const w = await ticked({ files });
  const folder = await openWorktree(w.system(), {}, undefined);
  w.sh(change, folder);
  w.git("merge", PARENT);
  expect([(await cleanRepository(w.system(), false)).kept, existsSync(folder)]).toEqual([kept, kept.length > 0]);
});
