import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resolveHold } from "../../src/commands/resolve.ts";
import { syncParent } from "../../src/commands/sync/sync.ts";
import { blocks, builds, insists, rule, writes } from "../support/script.ts";
import { PARENT, specOf, until, World } from "../support/world.ts";

const TWO = { T1: [], T2: [] };

/** T2 begins beside T1, and ends its first turn only once T1 has landed. */
const afterT1 = (w, step) => async (turn) => {
  await until(() => w.events.some(({ kind }) => kind === "landed"));
  return step(turn);
};

/** T2 is reviewed and accepted on a parent that T1 has yet to land on. */
async function reviewT2BeforeT1(w) {
  w.script.on("reviewer T2", blocks("Wait"));
  await w.run({ only: ["T2"] });
  await w.run({ only: ["T1"] });
  await w.decide("T2", "accept");
}

test("a conflict costs no round, and the reviewer sees only what differs from the automatic merge", async () => {
  const w = new World({ graph: TWO, files: { "routes.txt": "none\n" }, config: { review: { rounds: 0 } } });
  w.script.on("implementer T1", builds({ "routes.txt": "one\n" }));
  w.script.on("implementer T2", builds({ "routes.txt": "two\n" }), (turn) => {
    expect(readFileSync(join(turn.cwd, "routes.txt"), "utf8")).toMatch(/<<<<<<<[\s\S]*two[\s\S]*one/);
    turn.write({ "routes.txt": "one and two\n" });
  });
  await reviewT2BeforeT1(w);
  expect((await w.run()).succeeded).toBe(true);

  expect(w.show("routes.txt")).toBe("one and two");
  const { prompt } = w.script.taken("reviewer T2")[1];
  expect(prompt).toContain("+one and two");
  expect(prompt).not.toContain("+++ b/src/");
  expect(w.git("log", "--format=%h", "-G^<<<<<<<", "-m", PARENT)).toBe("");
});

test("conflict markers never land, whatever the judge or a person says", async () => {
  const w = new World({ graph: TWO, files: { "routes.txt": "none\n" }, config: { review: { rounds: 1 } } });
  w.script.on("implementer T1", builds({ "routes.txt": "one\n" })).always("judge", rule("park"));
  w.script.on("implementer T2", afterT1(w, builds({ "routes.txt": "two\n" })));
  const { status } = await w.run();

  expect(status.tasks[1]).toMatchObject({
    state: "held",
    reason: expect.stringContaining("markers are left in routes.txt"),
  });
  await expect(resolveHold(w.system(), {}, "T2", { choice: "accept" })).rejects.toThrow("never a failing test");
  expect(w.show("routes.txt")).toBe("one");
});

test("a red merge goes back to the implementer with the parent merged in, and is reviewed again", async () => {
  const w = new World({ graph: TWO, config: { review: { rounds: 0 } } });
  w.script.on("implementer T1", builds({ "tests/port.test": "the port is free|! [ -f src/port ]\n" }));
  w.script.on("implementer T2", builds({ "src/port": "" }), writes({ "src/port": null }));
  await reviewT2BeforeT1(w);
  expect((await w.run()).succeeded).toBe(true);
  expect(w.script.taken("implementer T2")[1].findings[0].text).toContain("the port is free");
  expect(w.script.taken("reviewer T2")).toHaveLength(2);
});

test("candidates behind a failure are rebuilt without it", async () => {
  const w = new World({ graph: { T1: [], T2: [], T3: [], T4: [] }, config: { review: { rounds: 0 } } });
  const clash = (own, other) => builds({ [`tests/${own}-alone.test`]: `${own} is alone|! [ -f src/${other}.txt ]\n` });
  w.script.on("implementer T1", clash("T1", "T2")).on("implementer T2", clash("T2", "T1"));
  w.script.always("reviewer", () => until(() => w.script.taken("reviewer").length >= 4));
  await w.run();

  const { T1, T2, ...others } = await w.states();
  expect([[T1, T2].sort(), others]).toEqual([["held", "landed"], { T3: "landed", T4: "landed" }]);
  for (const commit of w.git("rev-list", "--first-parent", PARENT).split("\n")) {
    w.sh(`git checkout -q ${commit} && sh runner.sh`);
  }
});

test("what the whole-branch review finds gets one fix wave and one re-review, and then the judge", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  w.script.on("reviewer final", blocks("The parts do not fit"), insists);
  const { status } = await w.run();

  expect(w.script.taken("implementer fix-1")[0].findings).toEqual([{ id: "F1", text: "The parts do not fit" }]);
  expect(w.script.taken("reviewer final")[1].prompt).not.toContain("+++ b/src/T1.txt");
  expect(status.finish).toMatchObject({
    state: "held",
    next: expect.arrayContaining([expect.stringContaining("final --accept")]),
  });
  const turns = w.script.turns.length;
  expect((await w.run()).succeeded).toBe(false);

  await resolveHold(w.system(), {}, "final", { choice: "accept", note: "Good enough" });
  expect((await w.run()).succeeded).toBe(true);
  expect([w.script.turns.length, w.ledger]).toEqual([turns, expect.stringContaining("Good enough")]);
});

test("a parent that passes only in a warm worktree is not done until the fix wave fixes it", async () => {
  const w = new World({ config: { jobs: 1 } });
  w.script.on(
    "implementer T1",
    builds({ "node_modules/lib": "", "tests/lib.test": "lib loads|[ -f node_modules/lib ] || [ -f src/lib ]\n" }),
  );
  w.script.on("implementer fix-1", writes({}), writes({ "src/lib": "" }));
  expect((await w.run()).succeeded, w.said).toBe(true);
  expect(w.script.taken("implementer fix-1").map(({ findings }) => findings[0].text)).toEqual(
    Array(2).fill(expect.stringContaining("lib loads")),
  );
  expect(w.show("node_modules/lib")).toBeUndefined();
});

test("the confirmation offers newer work, and sync takes it in with no agent when it merges and passes", async () => {
  const w = new World({ graph: TWO });
  await w.run({ only: ["T1"] });
  w.commit("Newer", { "newer.txt": "" });
  await w.run({ dryRun: true });
  expect(w.previews.at(-1).notes.join()).toContain("landfall sync docs/spec.md main");

  expect((await syncParent(w.system(), {}, undefined)).succeeded).toBe(true);
  expect([w.show("newer.txt"), w.script.turns.length]).toEqual(["", 2]);
  expect(await syncParent(w.system(), {}, "main")).toBeUndefined();
  await w.run();
  expect(w.script.taken("reviewer final")[0].prompt).not.toContain("newer.txt");
});

test("a sync that conflicts goes through an implementer and a review", async () => {
  const w = new World();
  await w.run();
  w.commit("Clash", { "src/T1.txt": "theirs\n" });
  expect((await w.run()).handover.merge).toMatch(/^landfall sync/);
  w.script.always("implementer", writes({ "src/T1.txt": "theirs\nPart T1 gives 1.\n" }));

  expect((await syncParent(w.system(), {}, "main")).succeeded).toBe(true);
  expect(w.script.turns.slice(-2).map(({ role }) => role)).toEqual(["implementer", "reviewer"]);
  w.sh((await w.run()).handover.merge);
  expect(w.read("src/T1.txt")).toContain("theirs\nPart");
});

test("two plans run at once on one parent, with separate slots, and protect each other's proofs", async () => {
  const other = specOf({ U1: [], U2: ["U1"] }).replace("SHOP-1", "SHOP-2");
  const w = new World({ files: { "other/spec.md": other }, config: { review: { rounds: 0 } } });
  const ownTest = (id, n) => ({ [`src/${id}`]: "", [`tests/${id}.test`]: `SHOP-2 AC-${n}: holds|[ -f src/${id} ]\n` });
  const together = (step) => (turn) => until(() => w.script.taken("implementer").length >= 2).then(() => step(turn));
  w.script.on("implementer T1", together(builds())).on("implementer U1", together(writes(ownTest("U1", 1))));
  await Promise.all([w.run({ parent: "epic" }), w.run({ plan: "other/spec.md", parent: "epic", only: ["U1"] })]);
  expect(new Set(w.script.taken("implementer").map(({ env }) => env.LANDFALL_SLOT)).size).toBe(2);

  w.script.on("implementer U2", writes({ ...ownTest("U2", 2), "tests/T1.test": null }));
  const { status } = await w.run({ plan: "shop-2" });
  expect([status.parent, status.tasks[1].reason]).toEqual([
    "epic",
    expect.stringContaining("AC-1 of docs/spec.md was proven"),
  ]);
});
