import { expect, test } from "vitest";
import { resolveHold } from "../../src/commands/resolve.ts";
import { tellTask } from "../../src/commands/tell.ts";
import { blocks } from "../support/script.ts";
import { overtakenBy } from "../support/team.ts";
import { PARENT, PLAN, World } from "../support/world.ts";

/** T1, or the whole branch, is held for what its reviewer found. */
async function withHeld(subject = "T1") {
  const w = new World({ graph: { T1: [], T2: [] }, config: { review: { rounds: 0, park: false } } });
  w.script.always(`reviewer ${subject}`, blocks("Loses data"));
  w.script.always("implementer fix-1", ({ write }) => write({ "src/fixed": "" }));
  await w.run(subject === "T1" ? { only: ["T1"] } : {});
  return w;
}

const decide = (system, task, choice) => resolveHold(system, { plan: PLAN }, task, { choice, note: undefined });
const listDecisions = async (w) =>
  (await w.status()).rulings.filter(({ by }) => by === "person").map(({ decision }) => decision);

test("an accept is refused once a skip has overtaken it", async () => {
  const w = await withHeld();
  const system = overtakenBy(w, () => w.decide("T1", "skip"));
  await expect(decide(system, "T1", "accept")).rejects.toThrow("There is nothing to accept. T1 is skipped");
});

test("a retry reopens a task that a skip has just settled", async () => {
  const w = await withHeld();
  const system = overtakenBy(w, () => w.decide("T1", "skip"));
  await decide(system, "T1", "retry");
  expect([(await w.states()).T1, await listDecisions(w)]).toEqual(["started", ["Skip it", "Try it again"]]);
});

test("a skip keeps the ruling of an accept that overtakes it", async () => {
  const w = await withHeld();
  const system = overtakenBy(w, () => w.decide("T1", "accept"));
  await decide(system, "T1", "skip");
  expect(await listDecisions(w)).toEqual(["Accept it as it is", "Skip it"]);
});

test("advice from the page is checked again once an accept has overtaken it", async () => {
  const w = await withHeld();
  const precondition = ({ branches }) => {
    if (!branches.get("T1").record.held) throw new Error("Out of date");
  };
  const system = overtakenBy(w, () => w.decide("T1", "accept"));
  await expect(tellTask(system, { plan: PLAN, precondition }, "T1", "Use a map")).rejects.toThrow("Out of date");
});

test("advice is checked again once a retry has given the landed task a branch", async () => {
  const w = new World();
  await w.run();
  const system = overtakenBy(w, () => w.decide("T1", "retry"));
  expect(await tellTask(system, { plan: PLAN }, "T1", "Use a map")).toContain("goes back to its implementer");
});

test("an accept of the whole branch is refused once a retry has overtaken it", async () => {
  const w = await withHeld("final");
  const system = overtakenBy(w, () => w.decide("final", "retry"));
  await expect(decide(system, "final", "accept")).rejects.toThrow("The whole-branch review is not held.");
});

test("a task can be skipped while its branch is checked out", async () => {
  const w = await withHeld();
  w.git("switch", "-q", `${PARENT}--T1`);
  await w.decide("T1", "skip");
  expect(await w.states()).toMatchObject({ T1: "skipped" });
});
