import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cleanRepository } from "../../src/commands/clean/clean.ts";
import { openWorktree } from "../../src/commands/open.ts";
import { blocks, builds, fails, rule, writeFiles } from "../support/script.ts";
import { PARENT, specOf, until, World } from "../support/world.ts";

const BRANCH = `${PARENT}--T1`;

/** T1 is held by the judge, for what the reviewer found. */
async function withHeldTask(graph = { T1: [] }) {
  const w = new World({ graph, config: { review: { rounds: 0 } } });
  w.script.on("reviewer T1", blocks("Loses data"));
  await w.run();
  return w;
}

test("a person's commit to a held task's branch passes the gates before it lands", async () => {
  const w = await withHeldTask();
  const folder = await openWorktree(w.system(), {}, "T1");
  writeFiles(folder, { "src/by-hand": "" });
  expect((await w.run()).status.tasks[0].reason).toContain("uncommitted edits");

  w.sh("git add -A && git commit -qm 'By hand' --author 'Guest <guest@example.com>'", folder);
  expect((await w.run()).succeeded).toBe(true);
  expect(w.script.turns.slice(3).map(({ role }) => role)).toEqual(["reviewer"]);
  expect(w.git("log", "--format=%b", PARENT, "--", "src/by-hand")).toBe("Co-authored-by: Guest <guest@example.com>");
  expect(w.sh("git branch --show-current", folder)).toBe("");
});

test.each([
  ["set back", `git branch -f ${BRANCH} ${BRANCH}~1`],
  ["replaced", `git branch -f ${BRANCH} main`],
  [
    "amended",
    `git switch -q ${BRANCH} && touch x && git add x && git commit -q --amend --no-edit && git switch -q main`,
  ],
])("a task's branch that was %s is refused, with the command that restores it", async (_, rewrite) => {
  const w = await withHeldTask();
  w.sh(rewrite);
  const [task] = (await w.run()).status.tasks;
  expect([task.state, task.reason, w.script.turns.length]).toEqual([
    "held",
    expect.stringContaining("was rewritten"),
    3,
  ]);
  w.sh(task.next[0].match(/`(.*)`/)[1]);
  expect((await w.status()).tasks[0].reason).toContain("Loses data");
});

test("a parent that is rewritten during the run stops it", async () => {
  const w = new World();
  w.script.on("reviewer", () => void w.git("branch", "-f", PARENT, "main"));
  await expect(w.run()).rejects.toThrow("was rewritten or deleted during the run");
});

test("a commit that someone adds to the parent during the run is built on", async () => {
  const w = new World();
  w.script.on("reviewer", async () => {
    w.sh(`git switch -q ${PARENT} && touch theirs && git add theirs && git commit -qm Theirs && git switch -q main`);
    await until(() => w.said.includes("Someone else moved"));
  });
  expect([(await w.run()).succeeded, w.show("theirs")]).toEqual([true, ""]);
});

test("a parent that the user has checked out stops the run before any agent is paid", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  await w.run({ only: ["T1"] });
  w.git("switch", PARENT);
  await expect(w.run()).rejects.toMatchObject({ kind: "person", message: expect.stringContaining("is checked out") });
  expect(w.script.turns).toHaveLength(2);
});

test.each(["main", "master"])("%s cannot be the parent", async (parent) => {
  await expect(new World().run({ parent })).rejects.toThrow("default branch");
});

test("skipping releases the dependants and keeps the branch, and retrying goes on from it", async () => {
  const w = await withHeldTask({ T1: [], T2: ["T1"] });
  await w.decide("T1", "skip", "Later");
  expect([(await w.run()).succeeded, await w.states()]).toEqual([true, { T1: "skipped", T2: "landed" }]);
  expect(w.script.taken("implementer T2")[0].prompt).toContain("was skipped by a person");

  await w.decide("T1", "retry", "Write to a temporary file first");
  w.script.on("implementer T1", ({ write }) => write({ "src/safe": "" }));
  await w.run();
  expect(w.script.taken("implementer T1")[1].prompt).toMatch(/temporary file first[\s\S]*Loses data/);
  expect([await w.states(), w.show("src/T1.txt")]).toEqual([
    { T1: "landed", T2: "landed" },
    expect.stringContaining("gives 1"),
  ]);
});

test("retrying a landed task overrules what the judge parked", async () => {
  const w = new World({ config: { review: { rounds: 0 } } });
  w.script.on("reviewer T1", blocks("Wants a cache")).on("judge", rule("park"));
  await w.run();
  await w.decide("T1", "retry");
  w.script.on("implementer", builds({ "src/cache": "" }));
  expect((await w.run()).succeeded).toBe(true);
  expect(w.script.taken("implementer")[1].findings).toEqual([{ id: "F1", text: "Wants a cache" }]);
});

test("retrying a review that could not be had does not pay the implementer again", async () => {
  const w = new World();
  w.script.on("reviewer", fails, fails, fails);
  await w.run();
  await w.decide("T1", "retry");
  expect([(await w.run()).succeeded, w.script.taken("implementer").length]).toEqual([true, 1]);
});

test("a live run takes a decision up by itself", async () => {
  const w = new World({ graph: { T1: [], T2: [] }, config: { review: { rounds: 0 } } });
  w.script.on("reviewer T1", blocks("Loses data")).on("reviewer T2", async () => {
    await until(() => w.events.some(({ kind }) => kind === "held"));
    await w.decide("T1", "accept");
  });
  expect((await w.run()).succeeded).toBe(true);
});

test.each([
  ["untracked", (w) => w.sh(`git rm -q --cached ${w.plan} && git commit -qm Untrack`)],
  ["edited", (w) => w.edit(w.plan, "gives 1", "gives one")],
  ["added with -N", (w) => w.sh(`git rm -q --cached ${w.plan} && git commit -qm Untrack && git add -N .`)],
])("the printed commands work when the plan is %s", async (_, prepare) => {
  const w = new World();
  prepare(w);
  const { handover } = await w.run({ plan: "spec.md" }, { cwd: join(w.root, "docs") });
  expect(w.sh(handover.inspect, join(w.root, "docs"))).toContain("+++ b/src/T1.txt");
  w.sh(handover.merge, join(w.root, "docs"));
  expect([existsSync(join(w.root, "src/T1.txt")), w.git("status", "--porcelain")]).toEqual([true, ""]);
  w.sh(handover.discard);
  expect(await w.status()).toMatchObject({ done: true, merged: true });
});

test("the merge command keeps the user's uncommitted edit to a file that a task changed", async () => {
  const w = new World({ files: { "list.txt": "a\nb\nc\n" } });
  w.script.on("implementer", builds({ "list.txt": "A\nb\nc\n" }));
  w.write({ "list.txt": "a\nb\nC\n" });
  w.sh((await w.run()).handover.merge);
  expect([w.read("list.txt"), w.git("status", "--porcelain")]).toEqual(["A\nb\nC\n", "M list.txt"]);
});

test("a command typed in an open worktree works as from the checkout, whose config is not committed", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  await w.run({ only: ["T1"] });
  const cwd = join(await openWorktree(w.system(), {}, undefined), "docs");
  const { succeeded, handover } = await w.run({ plan: "spec.md" }, { cwd });
  expect([succeeded, w.previews[1].notes]).toEqual([true, []]);
  w.sh(handover.merge, cwd);
  expect(w.read("src/T2.txt")).toContain("gives 2");
});

test("the confirmation says when the commands are not the last run's", async () => {
  const w = new World();
  await w.run({ only: ["T1"] });
  w.write({ "landfall.yaml": null });
  await w.run({ dryRun: true });
  expect(w.previews[1].notes).toEqual([expect.stringContaining("commands differ")]);
});

test.each(["git merge -q --no-ff --no-edit", "git merge -q --squash"])(
  "after `%s`, nothing is redone and new work is cut from HEAD",
  async (merge) => {
    const w = new World();
    await w.run();
    w.sh(`${merge} ${PARENT} && touch later && git add -A && git commit -qm Later`);
    const tip = w.git("rev-parse", PARENT);
    expect([(await w.run()).succeeded, w.git("rev-parse", PARENT)]).toEqual([true, tip]);

    w.write({ [w.plan]: specOf({ T1: [], T2: [] }) });
    await w.run();
    expect([w.script.taken("implementer").length, w.show("later")]).toEqual([2, ""]);
  },
);

test("a rebased parent still knows what has landed", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  await w.run({ only: ["T1"] });
  w.commit("Newer", { newer: "" });
  w.sh(`git rebase -q main ${PARENT} && git switch -q main`);
  expect(await w.states()).toEqual({ T1: "landed", T2: "ready" });
});

test("two plans with one file name get branches of their own", async () => {
  const spec = "- [x] Done\n";
  const w = new World({ plan: "a/todo.md", spec, files: { "b/todo.md": spec } });
  const parents = [(await w.run()).status.parent, (await w.run({ plan: "b/todo.md" })).status.parent];
  expect(parents).toEqual(["landfall/todo", expect.stringMatching(/^landfall\/todo-\w+$/)]);
  await expect(w.run({ plan: undefined })).rejects.toThrow("Several plans fit");
});

test("clean removes only what is merged and unused", async () => {
  const w = new World();
  await w.run();
  const folder = await openWorktree(w.system(), {}, undefined);
  writeFiles(folder, { "notes.txt": "mine" });
  w.sh(`ln -s ${w.root}/docs link`, w.script.turns[0].cwd);
  expect((await cleanRepository(w.system(), false)).kept).toEqual([
    expect.stringContaining("notes.txt"),
    expect.stringContaining("not merged"),
  ]);

  rmSync(join(folder, "notes.txt"));
  w.git("merge", PARENT);
  await cleanRepository(w.system(), false);
  expect([w.git("worktree", "list").split("\n").length, w.git("for-each-ref", "--format=%(refname)")]).toEqual([
    1,
    "refs/heads/main",
  ]);
  expect(w.git("status", "--porcelain")).toBe("");
});

test("a record in a newer format is refused", async () => {
  const w = new World();
  await w.run();
  w.git("merge", PARENT);
  w.edit(".landfall/shop-1/tasks/T1.md", '"format": 2', '"format": 3');
  w.commit("From the future");
  await expect(w.status()).rejects.toMatchObject({
    message: expect.stringContaining("format 3"),
    hint: "Upgrade Landfall.",
  });
});

test("a person's fix to a disputed finding survives a skip and a retry", async () => {
  const w = new World();
  w.script
    .on("reviewer T1", blocks("Loses data"))
    .on("implementer", builds(), () => ({ disputes: [{ finding: "F1", why: "No" }] }));
  await w.run();
  w.sh("touch src/by-hand && git add -A && git commit -qm Fix", await openWorktree(w.system(), {}, "T1"));
  await w.decide("T1", "skip");
  await w.decide("T1", "retry");
  expect([(await w.run()).succeeded, w.show("src/by-hand"), w.script.taken("judge").length]).toEqual([true, "", 1]);
});

test("a retried task gets what has landed meanwhile", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  w.script.on("implementer T1", builds({}, { status: "stop" }), (turn) =>
    builds({ seen: w.sh("ls src", turn.cwd) })(turn),
  );
  await w.run();
  await w.decide("T1", "retry");
  await w.run();
  expect(w.show("seen")).toBe("T1.txt\nT2.txt");
});

test("edits in one task's open worktree hold only that task, at no further cost", async () => {
  const w = new World({ graph: { T1: [], T2: [] }, config: { jobs: 1 } });
  let folder = "";
  w.script.on("implementer T1", async (turn) => {
    turn.build();
    folder = await openWorktree(w.system(), {}, "T1");
    writeFiles(folder, { notes: "" });
  });
  await w.run();
  expect(await w.states()).toEqual({ T1: "held", T2: "landed" });
  rmSync(join(folder, "notes"));
  expect([(await w.run()).succeeded, w.script.taken("implementer T1").length]).toEqual([true, 1]);
});

test("after a squash-merge midway, a task in progress does not bring back what the user deleted", async () => {
  const w = new World({ graph: { T1: [], T2: ["T1"] } });
  w.script.on("implementer", builds({ "debug.txt": "" }), builds({}, { status: "stop" }));
  await w.run();
  w.sh(`git merge -q --squash ${PARENT} && git rm -qf debug.txt && git commit -qm Squash`);
  await w.decide("T2", "accept");
  expect([(await w.run()).succeeded, w.show("debug.txt")]).toEqual([true, undefined]);
});
