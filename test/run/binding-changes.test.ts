import { expect, test } from "vitest";
import { renderRunPreview } from "../../src/cli/views/preview.ts";
import { builds, fails } from "../support/script.ts";
import { PARENT, specOf, World } from "../support/world.ts";

const worldOf = (graph) => new World({ spec: `${specOf(graph)}\n## Interface\n\nThe list is an array.\n` });
const changeInterface = (w) => w.edit(w.plan, "is an array", "is wrapped in an object");
const DIFFERENCE = "-The list is an array.\n+The list is wrapped in an object.";

const verdicts = (redone) => () => ({
  tasks: Object.entries(redone).map(([id, redo]) => ({
    id,
    redo,
    why: `It ${redo ? "returns" : "ignores"} the list.`,
  })),
});

test("after a change to the Interface, one turn names the tasks to redo, and the rework is shown the difference", async () => {
  const w = worldOf({ T1: [], T2: [] });
  await w.run();
  changeInterface(w);
  expect(await w.status()).toMatchObject({ done: false, next: ["landfall run docs/spec.md"] });
  w.script.on("impact", verdicts({ T1: true, T2: false })).on("implementer", builds({ "src/wrapped": "" }));

  const { status } = await w.run();
  expect(renderRunPreview(w.previews.at(-1))).toMatch(/May be redone.*\n.*T1.*\n.*T2/);
  expect(["impact", "implementer T1", "implementer T2"].map((who) => w.script.taken(who).length)).toEqual([1, 2, 1]);
  for (const who of ["impact", "implementer T1", "reviewer T1"]) {
    expect(w.script.taken(who).at(-1).prompt).toContain(DIFFERENCE);
  }
  expect(status).toMatchObject({
    done: true,
    rulings: [
      { decision: expect.stringMatching(/^Redo T1 /), why: "T1: It returns the list." },
      { decision: expect.stringMatching(/^Keep T2 /) },
    ],
  });
});

test("when the turn keeps failing, the task is redone", async () => {
  const w = worldOf({ T1: [] });
  await w.run({ only: ["T1"] });
  changeInterface(w);
  w.script.on("impact", fails, () => ({ tasks: "all" }), verdicts({ T9: false }));
  w.script.on("implementer", builds({ "src/wrapped": "" }));

  const { status } = await w.run({ only: ["T1"] });
  expect(w.show("src/wrapped")).toBe("");
  expect(status.rulings).toMatchObject([{ by: "landfall", why: expect.stringContaining("failed 3 times") }]);
});

test("a change during a task's review goes back to its implementer before it lands", async () => {
  const w = worldOf({ T1: [] });
  w.script.on("reviewer T1", () => changeInterface(w));
  await w.run({ only: ["T1"] });
  expect(w.script.taken("implementer").at(-1).prompt).toContain(DIFFERENCE);
  expect(w.ledger.match(/T1: complete/g)).toHaveLength(1);
});

test("a change to a squash-merged plan is seen, and keeping its task costs no other turn", async () => {
  const w = worldOf({ T1: [] });
  await w.run();
  w.git("merge", "-q", "--squash", PARENT);
  w.commit("Shop");
  w.git("branch", "-D", PARENT);
  changeInterface(w);
  w.commit("Wrap the list", { "src/T1.txt": `${w.read("src/T1.txt")}wrapped by hand\n` });
  w.script.on("impact", verdicts({ T1: false }));
  const before = w.script.turns.length;

  expect((await w.run()).succeeded).toBe(true);
  expect(w.script.turns.slice(before).map(({ prompt }) => prompt)).toEqual([expect.stringContaining(DIFFERENCE)]);
});

test("a record of format 1 is taken to be built for the plan as it landed", async () => {
  const w = worldOf({ T1: [] });
  await w.run();
  w.git("switch", "-q", PARENT);
  w.edit(".landfall/shop-1/tasks/T1.md", /"binding":"\w+",/, "");
  w.edit(".landfall/shop-1/plan.md", /(?<="finish".*),"code":"\w+"/, "");
  w.commit("As format 1 wrote them");
  w.git("switch", "-q", "main");
  w.git("merge", "-q", PARENT);
  expect((await w.status()).done).toBe(true);

  changeInterface(w);
  w.commit("Wrap the list");
  expect(await w.states()).toEqual({ T1: "stale" });
});
