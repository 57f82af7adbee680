import { expect, test } from "vitest";
import { renderChangeSummary } from "../../src/cli/views/feedback.ts";
import { changeBranch } from "../../src/commands/change.ts";
import { blocks, fails, insists, writes } from "../support/script.ts";
import { PARENT, World } from "../support/world.ts";

const AGREES = { show() {}, confirm: async () => true };
const changes = (w, text, options = {}) => changeBranch(w.system(), text, { plan: w.plan, ...options }, AGREES);
const listRoles = (w) => w.script.turns.map(({ role }) => role);

async function finish() {
  const w = new World({ graph: { T1: [], T2: [] } });
  await w.run();
  w.script.turns.length = 0;
  return w;
}

const responds = (kind, answer) => (turn) => {
  turn.write({ "src/stray.txt": "Nobody asked for this.\n" });
  return { responses: [{ finding: "F1", kind, answer }] };
};

test("a change costs one implementer turn and one review, once", async () => {
  const w = await finish();
  w.script.on("implementer", (turn) => {
    turn.write({ "src/money.txt": "moved\n" });
    return { subject: "Move the rounding" };
  });
  const summary = await changes(w, "Move this function");
  expect(summary).toMatchObject({ succeeded: true, change: { kind: "fixed" }, status: { done: true } });
  expect(w.show("src/money.txt")).toBe("moved");
  expect(renderChangeSummary(summary)).toMatch(/Landed.*T2 +Build T2\n +change-\w+ +Move the rounding/s);
  expect(w.git("log", "--format=%s", PARENT)).toContain("Move the rounding");
  for (const { prompt } of w.script.turns) expect(prompt).toMatch(/AC-2: Part T2[\s\S]*Move this function/);

  await changes(w, "Move this function");
  await w.run();
  expect(listRoles(w)).toEqual(["implementer", "reviewer"]);
});

test("a change's commit has the type that its implementer chose", async () => {
  const w = new World({ graph: { T1: [] }, files: { "cog.toml": "" } });
  await w.run();
  w.script.on("implementer", (turn) => {
    turn.write({ "src/money.txt": "moved\n" });
    return { subject: "Move the rounding", type: "refactor" };
  });
  await changes(w, "Move this function");
  expect(w.git("log", "--format=%s", `${PARENT}.ready`)).toContain("refactor: move the rounding");
});

test("the implementer of a change is told why things were decided, and its reviewer is not", async () => {
  const w = await finish();
  const rulings = [{ decision: "Ids are strings", why: "The API has them so", costIfWrong: "A migration" }];
  w.script.on("implementer", (turn) => {
    turn.write({ "src/ids.txt": "strings\n" });
    return { rulings };
  });
  await changes(w, "Add ids");
  w.script.on("implementer", writes({ "src/money.txt": "moved\n" }));
  await changes(w, "Move this function");
  expect(w.script.turns.slice(-2).map(({ prompt }) => prompt.includes("The API has them so"))).toEqual([true, false]);
});

test("a change goes through the gates and gets fix rounds", async () => {
  const w = await finish();
  w.script.on("implementer", writes({ "src/T1.txt": "broken\n" }), (turn) => {
    turn.write({ "src/T1.txt": `${w.show("src/T1.txt")}\nnamed\n` });
  });
  w.script.on("reviewer", blocks("The name is unclear")).on("implementer", writes({ "src/name.txt": "clear\n" }));
  expect((await changes(w, "Name this export")).succeeded).toBe(true);
  expect(listRoles(w)).toEqual(["implementer", "implementer", "reviewer", "implementer", "reviewer"]);
});

test.each([
  ["question", true],
  ["disagreement", false],
  ["spec", false],
])("a %s is answered in one turn, and nothing that the turn wrote lands", async (kind, succeeded) => {
  const w = await finish();
  w.script.on("implementer", responds(kind, "Here is why."));
  const summary = await changes(w, "Round halves down");
  expect(summary).toMatchObject({ succeeded, change: { kind, answer: "Here is why." }, status: { done: true } });
  expect(summary.change.next).toBe(kind === "spec" ? "landfall followup docs/spec.md 'Round halves down'" : undefined);
  expect(w.show("src/stray.txt")).toBeUndefined();
  expect(listRoles(w)).toEqual(["implementer"]);
});

test("a change that is disputed after its work was done is not said to be unchanged", async () => {
  const w = await finish();
  w.script.on("implementer", writes({ "src/money.txt": "moved\n" }), () => ({
    disputes: [{ finding: "F1", why: "The rest is generated." }],
  }));
  w.script.on("reviewer", insists);
  const summary = await changes(w, "Move these functions");
  expect([summary.succeeded, w.show("src/money.txt")]).toEqual([false, "moved"]);
  expect(renderChangeSummary(summary)).toMatch(/Changed, and no further.*The rest is generated/s);
});

test("a held change is continued by a run once it is resolved", async () => {
  const w = await finish();
  w.script.on("implementer", fails, fails, fails, writes({ "src/money.txt": "moved\n" }));
  const { change, succeeded } = await changes(w, "Move this function");
  expect([change.kind, succeeded]).toEqual(["held", false]);
  await w.decide(change.task, "retry");
  expect((await w.run()).succeeded).toBe(true);
  expect(w.show("src/money.txt")).toBe("moved");
});

test("a person's commit on the parent is still reviewed after a change", async () => {
  const w = await finish();
  w.sh(`git switch -q ${PARENT} && echo x > src/own.txt && git add src && git commit -qm Own && git switch -q main`);
  w.script.on("implementer", writes({ "src/money.txt": "moved\n" }));
  await changes(w, "Move this function");
  expect(w.script.taken("reviewer final")[0].prompt).toContain("src/own.txt");
});

test("a plan that is not finished takes no change", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  await expect(changes(w, "Move this function")).rejects.toThrow("docs/spec.md has no unmerged branch to change.");
  await w.run({ only: ["T1"] });
  await expect(changes(w, "Move this function")).rejects.toThrow("docs/spec.md is not finished: T2 is ready.");
});

test("a change that a person accepted without a review does not count as reviewed", async () => {
  const w = await finish();
  w.script.on("implementer", writes({ "src/money.txt": "moved\n" })).on("reviewer", fails, fails, fails);
  const { change } = await changes(w, "Move this function");
  await w.decide(change.task, "accept");
  await w.run();
  expect(w.script.taken("reviewer final").map(({ prompt }) => prompt)).toEqual([expect.stringContaining("money.txt")]);
});

test("the same words ask for a new change once the code has moved on", async () => {
  const w = await finish();
  for (const name of ["total", "sum", "total"]) {
    w.script.on("implementer", writes({ "src/name.txt": name }));
    await changes(w, `Call it ${name}`);
  }
  expect(w.show("src/name.txt")).toBe("total");
});
