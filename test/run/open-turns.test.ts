import { expect, test } from "vitest";
import { tellTask } from "../../src/commands/tell.ts";
import { blocks, builds, revises, rule } from "../support/script.ts";
import { PARENT, PLAN, World } from "../support/world.ts";

/** Ends the run in the middle of a turn, so that nothing is heard of the turn's end. */
async function dieIn(w, who, files = {}, options = {}) {
  w.script.on(who, ({ write }) => {
    write(files);
    throw new Error("killed");
  });
  await expect(w.run(options)).rejects.toThrow("killed");
}

const countTurns = ({ spend }, role) => spend.byRole.find((row) => row.role === role)?.turns;

test.each(["reviewer T1", "judge T1", "reviewer final"])("a killed turn of the %s is counted", async (who) => {
  const w = new World({ graph: { T1: [], T2: [] }, config: { jobs: 1, review: { rounds: 0 } } });
  if (who === "judge T1") w.script.on("reviewer T1", blocks("Loses data")).always("judge", rule("park"));
  await dieIn(w, who);

  const { status } = await w.run();

  expect([status.done, status.spend.turns]).toEqual([true, w.script.turns.length]);
});

test.each([
  ["advice", (w) => tellTask(w.system(), { plan: PLAN }, "T1", "Keep it small")],
  ["a skip", (w) => w.decide("T1", "skip")],
  ["a skip and a retry", (w) => w.decide("T1", "skip").then(() => w.decide("T1", "retry"))],
  ["an edit of its criterion", (w) => w.edit(w.plan, "gives 1", "gives 7")],
])("a killed review counts for its task after %s", async (_, act) => {
  const w = new World();
  await dieIn(w, "reviewer T1");
  await act(w);

  const { status } = await w.run();

  expect([status.done, status.tasks[0].spend.turns]).toEqual([true, w.script.turns.filter(({ task }) => task).length]);
});

test("a killed review of the whole branch counts, though a person's commit has outdated it", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  await dieIn(w, "reviewer final");
  w.git("switch", "-q", PARENT);
  w.commit("Mine", { "src/mine": "" });
  w.git("switch", "-q", "main");

  const { status } = await w.run();

  expect([status.done, countTurns(status, "reviewer")]).toEqual([true, w.script.taken("reviewer").length]);
});

test("a killed turn's files follow a retry onto a parent that has moved", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  await dieIn(w, "implementer T1", { "src/half": "" }, { only: ["T1"] });
  await w.decide("T1", "skip");
  w.git("switch", "-q", PARENT);
  w.commit("Mine", { "src/mine": "" });
  w.git("switch", "-q", "main");
  await w.decide("T1", "retry");

  const { status } = await w.run();

  expect([w.show("src/half"), w.show("src/mine"), status.spend.turns]).toEqual(["", "", w.script.turns.length]);
});

test.each(["implementer", "reviewer"])("the %s's cost counts when a person commits during its turn", async (role) => {
  const w = new World();
  w.script.on(role, (turn) => {
    const branch = `${PARENT}--T1`;
    w.git("branch", "-f", branch, w.git("commit-tree", "-p", branch, "-m", "Mine", `${branch}^{tree}`));
    return role === "implementer" ? builds({}, { usage: { usd: 2 } })(turn) : { usage: { usd: 2 } };
  });
  expect((await w.run()).status).toMatchObject({ done: true, spend: { usd: 2 } });
});

test("an implementer whose last turn was killed is not told that it changed nothing", async () => {
  const w = new World();
  w.script.on("reviewer", blocks("Loses data"), () => ({ verdict: "revise", addressed: [] }));
  w.script.on("implementer", builds(), revises);
  await dieIn(w, "implementer");
  w.script.on("implementer", revises);

  await w.run();

  const { prompt } = w.script.taken("implementer")[3];
  expect(prompt).toContain("Loses data");
  expect(prompt).not.toContain("changed nothing");
});
