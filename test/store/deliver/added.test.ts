import { describe, expect, test } from "vitest";
import { cleanRepository } from "../../../src/commands/clean/clean.ts";
import { blocks, builds, writes } from "../../support/script.ts";
import { addRemote, publishes, syncs } from "../../support/team.ts";
import { DELIVERABLE, PARENT, PLAN, World } from "../../support/world.ts";

const PROOF = "tests/T1.test";
const listRoles = (w) => w.script.turns.map(({ role }) => role);
const listFindings = (w) => w.script.taken("implementer").flatMap(({ findings }) => findings.map(({ text }) => text));
const squash = (w) => w.sh(`git merge -q --squash ${DELIVERABLE} && git commit -qm Squash`);

async function finish(options) {
  const w = new World(options);
  w.script.on("implementer T1", builds({ "note.txt": "one\n", "tests/note.test": "notes|grep -q one note.txt\n" }));
  await w.run();
  w.script.turns.length = 0;
  return w;
}

function commitOn(w, files) {
  w.git("switch", "-q", DELIVERABLE);
  w.commit("By hand", files);
  w.git("switch", "-q", "main");
}

describe("a person's commit on the deliverable", () => {
  test("gets one review, which stands for the whole branch's", async () => {
    const w = await finish();
    commitOn(w, { "note.txt": "one more\n" });
    await syncs(w);
    expect((await w.run()).succeeded).toBe(true);
    expect([listRoles(w), w.show("note.txt")]).toEqual([["reviewer"], "one more"]);
    expect(w.script.turns[0].prompt).toMatch(/People have committed.*\+one more/s);
  });

  test.for([
    ["deletes a proof", { [PROOF]: null }, /AC-1/],
    ["breaks the suite", { "note.txt": "two\n" }, /notes/],
    ["bends a proof to fit broken code", { [PROOF]: "SHOP-1 AC-1: holds|true\n", "src/T1.txt": "" }, /has changed/],
  ])("is fixed before it lands if it %s", async ([, files, finding]) => {
    const w = await finish();
    const before = Object.fromEntries(Object.keys(files).map((path) => [path, `${w.show(path)}\n`]));
    commitOn(w, { ...files, "kept.txt": "Kept\n" });
    w.script.on("implementer", writes(before));
    expect((await syncs(w)).succeeded).toBe(true);
    expect(listFindings(w).join()).toMatch(finding);
    for (const [path, text] of Object.entries({ ...before, "kept.txt": "Kept\n" }))
      expect(w.show(path, DELIVERABLE)).toBe(text.trim());
  });

  test("that only weakens a proof does not land past the reviewer", async () => {
    const w = await finish({ config: { review: { rounds: 0 } } });
    const proof = w.show(PROOF);
    commitOn(w, { [PROOF]: "SHOP-1 AC-1: holds|true\n" });
    w.script.on("reviewer", blocks("The test proves nothing"));
    expect((await syncs(w, DELIVERABLE)).succeeded).toBe(false);
    expect(w.show(PROOF)).toBe(proof);
  });

  test.for([
    ["changes", "Gone\n"],
    ["undoes", null],
  ])("is refused at no cost if it adds a secret, which a later one %s", async ([, later]) => {
    const w = await finish();
    w.env.SHOP_API_KEY = "k7Qw9zLm2Xv8Rt4Bn6Yp";
    const before = w.git("rev-parse", PARENT);
    commitOn(w, { "key.txt": w.env.SHOP_API_KEY });
    commitOn(w, { "key.txt": later });
    await expect(w.run()).rejects.toMatchObject({ kind: "person", message: expect.stringContaining("key.txt") });
    expect([listRoles(w), w.git("rev-parse", PARENT)]).toEqual([[], before]);
  });

  test("is not blamed for what it merges in from the base", async () => {
    const w = await finish({ files: { "old.txt": "1\n", "tests/old.test": "old|grep -q 1 old.txt\n" } });
    w.commit("Change behaviour", { "old.txt": "2\n", "tests/old.test": "old|grep -q 2 old.txt\n" });
    w.sh(`git switch -q ${DELIVERABLE} && git merge -q --no-edit main`);
    commitOn(w, { "note.txt": "one more\n" });
    expect((await syncs(w)).succeeded).toBe(true);
    expect([listRoles(w), w.show("old.txt"), w.show("note.txt")]).toEqual([["reviewer"], "2", "one more"]);
    expect(w.script.turns[0].prompt).not.toContain("old.txt");
  });

  test("that only merges the base needs no agent", async () => {
    const w = await finish();
    w.commit("More", { "more.txt": "More\n" });
    w.sh(`git switch -q ${DELIVERABLE} && git merge -q --no-edit main && git switch -q main`);
    expect((await w.run()).succeeded).toBe(true);
    expect([listRoles(w), w.show("more.txt")]).toEqual([[], "More"]);
  });
});

describe("once the base has merged the deliverable", () => {
  const cleanUp = async (w) => {
    squash(w);
    w.git("branch", "-D", PARENT);
  };

  test.for([
    ["a squash", squash],
    ["a squash and the parent's deletion", cleanUp],
    ["a merge", (w) => w.git("merge", "-q", "--no-ff", "--no-edit", DELIVERABLE)],
  ])("a commit that comes after %s is taken in", async ([, merge]) => {
    const w = await finish();
    await merge(w);
    commitOn(w, { "note.txt": "one more\n" });
    const { succeeded, handover } = await w.run();
    expect([succeeded, listRoles(w)]).toEqual([true, ["reviewer"]]);
    w.sh(handover.merge);
    expect(w.read("note.txt")).toBe("one more\n");
    expect(await w.status()).toMatchObject({ merged: true, done: true });
    expect((await cleanRepository(w.system(), false)).kept).toEqual([]);
  });

  test("a commit is taken in by `sync` too, and after later work has cut the parent again", async () => {
    const w = await finish();
    squash(w);
    commitOn(w, { "note.txt": "one more\n" });
    expect((await syncs(w)).succeeded).toBe(true);
    w.sh((await w.run()).handover.merge);
    w.edit(PLAN, "gives 1", "gives 10");
    await w.run();
    w.git("stash", "-q");
    commitOn(w, { "note.txt": "one too many\n" });
    w.git("stash", "pop", "-q");
    await w.run();
    expect([w.show("note.txt"), w.show("note.txt", DELIVERABLE)]).toEqual(["one too many", "one too many"]);
  });

  test("a commit that the squash had is not taken in again, though the base has changed it since", async () => {
    const w = await finish();
    commitOn(w, { "note.txt": "one more\n" });
    squash(w);
    w.commit("Later", { "note.txt": "one less\n" });
    expect((await w.run()).status).toMatchObject({ merged: true, done: true });
    commitOn(w, { "late.txt": "Late\n" });
    await w.run();
    expect([w.script.taken("implementer"), w.show("note.txt"), w.show("late.txt")]).toEqual([[], "one less", "Late"]);
  });

  test("`clean` says how to delete the published branches", async () => {
    const w = addRemote(await finish());
    await publishes(w);
    squash(w);
    for (const command of (await cleanRepository(w.system(), false)).unpublish) w.sh(command);
    expect(w.git("ls-remote", "origin")).not.toContain("landfall");
  });
});
