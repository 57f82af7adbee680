import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cleanRepository } from "../../../src/commands/clean/clean.ts";
import { runPlan } from "../../../src/commands/run/run.ts";
import { findTaskCommits, withSession } from "../../../src/store/index.ts";
import { listBuilt } from "../../support/queue.ts";
import { builds, writeFiles } from "../../support/script.ts";
import { addRemote, answers, cloneOf, syncs } from "../../support/team.ts";
import { DELIVERABLE, PARENT, PLAN, specOf, World } from "../../support/world.ts";

const CHAIN = { T1: [], T2: ["T1"] };
const RECEIPT = ".landfall/shop-1/receipt.lock";
const PROOFS = "Record the proofs for Shop (SHOP-1)";

const listSubjects = (w, since = "main") =>
  w.git("log", "--reverse", "--first-parent", "--format=%s", `${since}..${DELIVERABLE}`).split("\n");
const listChanged = (w, commit) => w.git("show", "--format=", "--name-only", commit).split("\n");
const differences = (w) => w.git("diff", "--name-only", PARENT, DELIVERABLE, "--", ".", ":!.landfall");
const squash = (w) => w.sh(`git merge -q --squash ${DELIVERABLE} && git commit -qm Squash`);
const deleteBranches = (w) => w.git("branch", "-D", PARENT, DELIVERABLE);
const push = (w, ...branches) => w.git("push", "-q", "origin", ...branches);

function commitOn(w, branch, message, files) {
  w.git("switch", "-q", branch);
  w.write(files);
  w.git("add", "-A");
  w.git("commit", "-q", "--author=Ana <ana@example.com>", "-m", message);
  w.git("switch", "-q", "main");
}

describe("a delivery", () => {
  test("has one commit for the plan, one for each task and one for the proofs", async () => {
    const w = new World({ graph: { T1: [], T2: [], T3: ["T1"] }, commit: false });
    w.sh("git add .gitignore runner.sh && git commit -qm Start");
    await w.run();
    const commits = w.git("rev-list", "--reverse", `main..${DELIVERABLE}`).split("\n");
    expect(commits.map((commit) => listChanged(w, commit).join(" ")).sort()).toEqual([
      RECEIPT,
      PLAN,
      ...["T1", "T2", "T3"].map((task) => `src/${task}.txt tests/${task}.test`),
    ]);
    expect([listChanged(w, commits[0]), differences(w)]).toEqual([[PLAN], ""]);
  });

  test("has commits that are found again after a rebase, each for its own plan", async () => {
    const w = new World({ graph: CHAIN, files: { "paint.md": "- [ ] T1 Paint the shop\n" } });
    await w.run({ parent: "epic" });
    w.script.on("implementer", (turn) => turn.write({ "paint.txt": "" }));
    await w.run({ plan: "paint.md", parent: "epic" });
    w.commit("More", { "more.txt": "" });
    w.sh("git rebase -q main epic.ready && git switch -q main");
    const findCommits = (plan) =>
      withSession(w.system(), { plan }, async (session) =>
        findTaskCommits(session, await session.readSnapshot(), w.git("rev-parse", "epic.ready")),
      );
    const findAdding = (path) => w.git("log", "--format=%H", "epic.ready", "--", path);
    expect((await findCommits(PLAN)).get("T1")).toBe(findAdding("src/T1.txt"));
    expect([...(await findCommits("paint.md")).values()]).toEqual([findAdding("paint.txt")]);
  });

  test("says why a task was built, and what was ruled", async () => {
    const w = new World({
      spec: specOf({ T1: [] })
        .replace("on |", "on | Ticket |")
        .replace("--- |\n", "--- | --- |\n")
        .replace("|  |", "|  | SHOP-7 |"),
    });
    w.git("commit", "-q", "--allow-empty", "-m", "[SHOP-0] Open the shop");
    const ruling = {
      decision: "Keep the parts in memory",
      why: "there is only one process",
      costIfWrong: "a migration",
    };
    w.script.on("implementer", builds({}, { rulings: [ruling] }));
    await w.run();
    expect(w.git("log", "-1", "--format=%B", `${DELIVERABLE}~`)).toMatchInlineSnapshot(`
      "[SHOP-7] Build T1

      Built T1.

      Shop (docs/spec.md) asks for this. It has to meet:
      - AC-1: Part T1 gives 1.

      Rulings:
      - Keep the parts in memory. Why: there is only one process. If wrong: a
        migration.

      Task: T1"
    `);
  });

  test("adds nothing when nothing is new, and only what is new otherwise", async () => {
    const w = new World({ graph: CHAIN });
    await w.run({ only: ["T1"] });
    const first = w.git("rev-parse", DELIVERABLE);
    await w.run({ only: ["T1"], budget: 5 });
    expect(w.git("rev-parse", DELIVERABLE)).toBe(first);
    await w.run();
    expect(listSubjects(w, first)).toEqual(["Build T2 (SHOP-1)", PROOFS]);
  });

  test("is made again, with no turn, once its branch is deleted", async () => {
    const w = new World({ graph: CHAIN });
    await w.run();
    const [subjects, turns] = [listSubjects(w), w.script.turns.length];
    w.git("branch", "-D", DELIVERABLE);
    expect((await w.status()).deliverable).toBeNull();
    expect((await w.run()).status.deliverable).toBe(DELIVERABLE);
    expect([listSubjects(w), w.script.turns.length]).toEqual([subjects, turns]);
  });

  test("passes a commit-msg hook that the history does not hint at, and is signed", async () => {
    const w = new World();
    w.write({ ".git/hooks/commit-msg": `#!/bin/sh\nhead -n 1 "$1" | grep -qE '^(feat|fix|chore): [a-z]'\n` });
    chmodSync(join(w.root, ".git/hooks/commit-msg"), 0o755);
    w.sh("ssh-keygen -q -t ed25519 -N '' -f ../key && git config gpg.format ssh && git config commit.gpgSign true");
    w.git("config", "user.signingKey", join(w.folder, "key"));
    await w.run();
    expect(listSubjects(w)).toEqual(["feat: build T1 (SHOP-1)", "chore: record the proofs for Shop (SHOP-1)"]);
    for (const commit of [DELIVERABLE, `${DELIVERABLE}~`])
      expect(w.git("cat-file", "commit", commit)).toContain("gpgsig");
  });

  test("keeps the author and message of a person's commit on the parent", async () => {
    const w = new World({ graph: CHAIN });
    await w.run({ only: ["T1"] });
    commitOn(w, PARENT, "Add a note", { "note.txt": "" });
    await w.run();
    expect(w.git("log", "--format=%an: %s", DELIVERABLE, "--", "note.txt")).toBe("Ana: Add a note");
  });

  test("has a merge for a sync, and one for a rebase of the parent", async () => {
    const w = new World({ graph: { ...CHAIN, T3: ["T2"] } });
    await w.run({ only: ["T1"] });
    w.commit("More", { "more.txt": "" });
    await syncs(w);
    await w.run({ only: ["T2"] });
    w.commit("Still more", { "still.txt": "" });
    w.sh(`git rebase -q main ${PARENT} && git switch -q main`);
    await w.run();
    expect(listSubjects(w).filter((subject) => subject !== PROOFS)).toEqual(
      ["Build T1", "Merge main", "Build T2", "Merge main", "Build T3"].map((words) => `${words} (SHOP-1)`),
    );
    expect([w.git("rev-list", `${DELIVERABLE}..main`), differences(w)]).toEqual(["", ""]);
  });

  test("serves two plans on one parent, with a receipt for each", async () => {
    const other = "- [ ] Paint the shop\n";
    const w = new World({ files: { "paint.md": other } });
    await w.run({ parent: "epic" });
    await w.run({ plan: "paint.md", parent: "epic" });
    expect(w.git("ls-tree", "-r", "--name-only", "epic.ready", ".landfall")).toBe(
      `.landfall/paint/receipt.lock\n${RECEIPT}`,
    );
    w.sh("git merge -q --squash epic.ready && git commit -qm Epic");
    expect(await w.status()).toMatchObject({ merged: true, done: true });
  });
});

describe("once the base has the deliverable", () => {
  test.for([
    ["a merge", (w) => w.git("merge", "-q", "--no-ff", "--no-edit", DELIVERABLE)],
    ["a squash", squash],
  ])("after %s, `clean` removes both branches, and a reworded criterion reopens only its task", async ([, merge]) => {
    const w = new World({ graph: CHAIN });
    await w.run();
    merge(w);
    expect(await w.status()).toMatchObject({ merged: true, done: true, deliverable: null, reviewedAt: null });
    expect((await cleanRepository(w.system(), false)).kept).toEqual([]);
    await w.run();
    expect([w.git("branch", "--format=%(refname:short)"), listBuilt(w)]).toEqual(["main", ["T1", "T2"]]);

    w.edit(PLAN, "gives 2", "gives 20");
    const { handover } = await w.run();
    expect(listBuilt(w)).toEqual(["T1", "T2", "T2"]);
    expect(listSubjects(w)).toEqual(["Update the plan for Shop (SHOP-1)", 'Revise "Build T2" (SHOP-1)', PROOFS]);
    w.sh(handover.merge);
    expect(await w.status()).toMatchObject({ merged: true, done: true });
  });

  test("a later task may change a squashed one's file, and the merge needs no agent", async () => {
    const w = new World({ graph: CHAIN });
    w.script
      .on("implementer T1", builds({ "shared.txt": "one\n" }))
      .on("implementer T2", builds({ "shared.txt": "two\n" }));
    await w.run({ only: ["T1"] });
    const first = w.git("rev-parse", DELIVERABLE);
    await w.run();
    w.sh(`git merge -q --squash ${first} && git commit -qm Squash`);
    w.commit("More", { "more.txt": "" });
    expect((await syncs(w)).succeeded).toBe(true);
    w.sh((await w.run()).handover.merge);
    expect([w.read("shared.txt"), listBuilt(w)]).toEqual(["two\n", ["T1", "T2"]]);
    expect(w.git("ls-files", ".landfall")).toBe(RECEIPT);
  });

  test("a deliverable that was squashed and kept goes on growing", async () => {
    const w = new World({ graph: CHAIN });
    await w.run({ only: ["T1"] });
    const first = w.git("rev-parse", DELIVERABLE);
    squash(w);
    const { handover } = await w.run();
    expect(listSubjects(w, first)).toEqual(["Merge main (SHOP-1)", "Build T2 (SHOP-1)", PROOFS]);
    w.sh(handover.merge);
    expect(await w.status()).toMatchObject({ merged: true, done: true });
  });

  test("a sentence that is typed again is done", async () => {
    const w = new World();
    const prompter = { show() {}, confirm: async () => true, showSplit: async () => {} };
    const run = () => runPlan(w.system(), { plan: undefined, sentence: "Paint the shop" }, prompter);
    const { status, handover } = await run();
    w.sh(handover.merge);
    w.git("branch", "-D", status.parent, status.deliverable);
    expect(w.git("ls-files", ".landfall")).toMatch(/^\S+receipt\.lock$/);
    expect([(await run()).status.done, listBuilt(w)]).toEqual([true, ["1"]]);
  });
});

describe("a private plan", () => {
  function ignoring(spec) {
    const w = new World({ spec, commit: false });
    w.commit("Start", { ".git/info/exclude": `${PLAN}\n` });
    w.script.always("implementer", (turn) =>
      turn.write({
        [`tests/${turn.task.id}.test`]: `SHOP-1 AC-1: holds|test -f src/a\n`,
        "src/a": String(w.script.turns.length),
      }),
    );
    return w;
  }

  test("is in no commit, and stays done until it is reworded", async () => {
    const w = ignoring();
    await w.run();
    expect(w.git("log", "--patch", DELIVERABLE)).not.toContain("gives 1");
    squash(w);
    deleteBranches(w);
    await w.run();
    expect([w.git("branch", "--format=%(refname:short)"), listBuilt(w)]).toEqual(["main", ["T1"]]);
    w.edit(PLAN, "gives 1", "gives 10");
    expect(await w.states()).toEqual({ T1: "stale" });
  });

  test("keeps its answers on the parent, which `clean` leaves", async () => {
    const w = ignoring(`${specOf({ T1: [] })}\n## Questions\n\n- [OPEN] Q1 (AC-1): How long?\n`);
    await answers(w, "Q1", "An hour");
    await w.run();
    squash(w);
    expect(await w.status()).toMatchObject({ merged: true, done: true, questions: [] });
    expect((await cleanRepository(w.system(), false)).kept).toEqual([
      expect.stringContaining(`latest text of ${PLAN}`),
    ]);
    w.edit(PLAN, "gives 1", "gives 10");
    await w.run();
    expect(w.git("log", "--patch", DELIVERABLE)).not.toMatch(/An hour|gives 1/);
  });

  test("is not split again, though its receipt has none of its text", async () => {
    const w = new World();
    writeFiles(w.folder, { "idea.md": "# Idea\n\nKeep a secret cart.\n\nPrice it in cents.\n" });
    w.plan = join(w.folder, "idea.md");
    w.script.on("planner", () => ({
      tasks: [3, 5].map((line, i) => ({ id: `${i + 1}`, title: `Step ${i + 1}`, lines: [[line, line]] })),
    }));
    const { status, handover } = await w.run();
    w.sh(handover.merge);
    w.git("branch", "-D", status.parent, status.deliverable);
    expect(w.git("log", "--patch")).not.toContain("secret cart");
    expect((await w.status()).done).toBe(true);
    writeFiles(w.folder, { "idea.md": "# Idea\n\nKeep a secret cart.\n\nPrice it in euros.\n" });
    expect(await w.states()).toEqual({ 1: "landed", 2: "stale" });
  });
});

describe("people's commits on the deliverable", () => {
  test("are tested, reviewed and kept", async () => {
    const w = new World({ graph: CHAIN });
    w.script.on("implementer T1", builds({ "shared.txt": "one\n" }));
    await w.run({ only: ["T1"] });
    commitOn(w, DELIVERABLE, "Say it better", { "shared.txt": "better\n" });
    const added = w.git("rev-parse", DELIVERABLE);
    expect((await w.run()).succeeded).toBe(true);
    expect([w.show("shared.txt"), differences(w), listBuilt(w)]).toEqual(["better", "", ["T1", "T2"]]);
    expect(w.script.taken("reviewer final")[0].prompt).toContain("+better");
    expect(listSubjects(w, added)).toEqual(["Build T2 (SHOP-1)", PROOFS]);
  });

  test("go to an implementer when a fetched one breaks a test", async () => {
    const w = addRemote(new World());
    await w.run();
    push(w, DELIVERABLE);
    const other = cloneOf(w);
    commitOn(other, DELIVERABLE, "Break it", { "src/T1.txt": "broken\n" });
    push(other, DELIVERABLE);
    w.git("fetch", "-q");
    w.script.on("implementer", (turn) => turn.write({ "src/T1.txt": "mended\nPart T1 gives 1.\n" }));
    expect((await w.run()).succeeded).toBe(true);
    expect(w.show("src/T1.txt", DELIVERABLE)).toContain("mended");
    push(w, DELIVERABLE);
  });

  test("keep `clean` from deleting the branch", async () => {
    const w = new World();
    w.sh((await w.run()).handover.merge);
    commitOn(w, DELIVERABLE, "Too late", { "late.txt": "" });
    expect((await cleanRepository(w.system(), false)).kept).toEqual([`${DELIVERABLE}: it has commits that main lacks`]);
  });
});

describe("another clone", () => {
  test.for([
    ["the parent", [PARENT, DELIVERABLE]],
    ["the deliverable alone", [DELIVERABLE]],
  ])("continues from %s", async ([, branches]) => {
    const w = addRemote(new World({ graph: CHAIN }));
    await w.run({ only: ["T1"] });
    push(w, ...branches);
    const other = cloneOf(w);
    await other.run();
    expect(listSubjects(other, `origin/${DELIVERABLE}`)).toEqual(["Build T2 (SHOP-1)", PROOFS]);
    expect(listBuilt(w)).toEqual(["T1", "T2"]);
    push(other, DELIVERABLE);
  });

  test("joins its own delivery to the fetched one", async () => {
    const w = addRemote(new World({ graph: { T1: [], T2: [], T3: [] } }));
    await w.run({ only: ["T1"] });
    push(w, PARENT, DELIVERABLE);
    const other = cloneOf(w);
    await other.run({ only: ["T2"] });
    push(other, PARENT, DELIVERABLE);
    await w.run({ only: ["T3"] });
    const own = w.git("rev-parse", DELIVERABLE);
    await syncs(w);
    push(w, DELIVERABLE);
    expect([w.git("rev-list", `${DELIVERABLE}..${own}`), differences(w)]).toEqual(["", ""]);
    expect(
      w
        .git("log", "--format=%s", DELIVERABLE)
        .match(/^Build T./gm)
        .sort(),
    ).toEqual(["Build T1", "Build T2", "Build T3"]);
  });
});

test("neither a check nor an agent sees a record", async () => {
  const w = new World({
    graph: CHAIN,
    config: { checks: { clean: 'test ! -e .landfall && test -z "$(git ls-files .landfall)"' } },
  });
  const seen = [];
  w.script.always("reviewer", ({ cwd }) => void seen.push(w.sh("ls -A", cwd)));
  expect((await w.run()).succeeded).toBe(true);
  expect([listBuilt(w), seen.length, seen.join().includes(".landfall")]).toEqual([["T1", "T2"], 3, false]);
});

test("a project in a subfolder is delivered and merged from there", async () => {
  const config = "test: { command: cd .. && sh runner.sh; s=$?; cp -r reports shop; exit $s, report: reports/*.xml }\n";
  const w = new World({ plan: "shop/spec.md", files: { "shop/landfall.yml": config } });
  const cwd = join(w.root, "shop");
  w.sh((await w.run({ plan: "spec.md" }, { cwd })).handover.merge, cwd);
  deleteBranches(w);
  expect([w.git("ls-files", ".landfall"), (await w.status()).done]).toEqual([RECEIPT, true]);
});

test("a skip is not delivered before any task has landed", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  w.script.on("implementer", ...Array(2).fill(() => ({ status: "stop", summary: "Needs a key" })));
  await w.run();
  await w.decide("T2", "skip");
  await w.run();
  expect(w.git("branch", "--list", "*.ready")).toBe("");

  await w.decide("T1", "retry");
  await w.run();
  expect(w.git("log", "--format=%s", "main..landfall/shop-1.ready").match(/record the proofs/gi)).toHaveLength(1);
});
