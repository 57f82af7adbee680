import { expect, test } from "vitest";
import { builds, fails } from "../support/script.ts";
import { PARENT, World } from "../support/world.ts";

const HOUR = 3_600_000;
const ends = (ending) => builds({}, { ending });
const costs = (usd) => () => ({ usage: { usd, inputTokens: 100, outputTokens: 10 } });

test("a usage limit waits visibly for its reset by the wall clock, and uses up no try", async () => {
  const w = new World();
  let asleep = 0;
  const limited = () => ({ ending: { kind: "limited", resetsAt: Date.now() + asleep + 5 * HOUR } });
  w.script.on("implementer", fails, fails, limited, limited);
  const report = (event) => {
    w.events.push(event);
    if (event.kind === "waiting") asleep += 6 * HOUR;
  };
  expect((await w.run({}, { report, now: () => new Date(Date.now() + asleep) })).succeeded).toBe(true);
  expect(w.events.filter(({ kind }) => kind === "waiting")).toHaveLength(2);
});

test("a reset more than a day away ends the run for a person, with the work committed", async () => {
  const w = new World();
  w.script.on("implementer", ends({ kind: "limited", resetsAt: Date.now() + 30 * HOUR }));
  await expect(w.run()).rejects.toMatchObject({ kind: "person" });
  expect(w.show("src/T1.txt", `${PARENT}--T1`)).toBeDefined();
});

test("a login failure stops the run once, and holds no task", async () => {
  const w = new World({ graph: { T1: [], T2: [], T3: [] }, config: { jobs: 1 } });
  w.script.always("implementer", ends({ kind: "unavailable", reason: "Logged out.", hint: "Log in." }));
  await expect(w.run()).rejects.toMatchObject({ kind: "environment", hint: "Log in." });
  expect([await w.states(), w.script.turns.length]).toEqual([{ T1: "started", T2: "ready", T3: "ready" }, 1]);
});

test("the count of tries survives a restart", async () => {
  const w = new World();
  w.script.on("implementer", fails, fails, ends({ kind: "unavailable", reason: "", hint: "" }), fails);
  await expect(w.run()).rejects.toThrow();
  expect((await w.run()).status.tasks[0].reason).toContain("failed 3 times");
});

test("the budget survives a restart, what is paid for still lands, and unknown cost is not zero", async () => {
  const w = new World({ graph: { T1: [], T2: ["T1"] } });
  expect((await w.status()).spend.usd).toBeNull();
  w.script.always("reviewer", costs(3));
  await w.run({ budget: 2 });
  const { status } = await w.run();
  expect(status).toMatchObject({
    spend: { usd: 3, unpriced: 1, inputTokens: 100, overBudget: true },
    tasks: [{ state: "landed" }, { state: "ready" }],
  });
  expect((await w.run({ budget: null })).status).toMatchObject({ done: true, spend: { usd: 9 } });
});

test("each role has its own agent and model", async () => {
  const w = new World({
    config: { agent: "claude", model: "sonnet", roles: { reviewer: { agent: "codex" }, judge: { model: "opus" } } },
  });
  const { createAgent } = w.system();
  await w.run({ dryRun: true }, { createAgent: async (name) => ({ ...(await createAgent()), name }) });
  expect(w.previews[0].roles.map(({ agent, model }) => [agent, model])).toEqual([
    ["claude", "sonnet"],
    ["codex", undefined],
    ["claude", "opus"],
  ]);
  expect(w.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
});

test("the notify command hears of a hold and of the end, as text", async () => {
  const w = new World();
  w.configure({ notify: `echo "$LANDFALL_EVENT $LANDFALL_MESSAGE" >>../heard` });
  w.script.on("implementer", builds({}, { status: "stop", summary: "$(touch x)" }));
  await w.run();
  await w.decide("T1", "accept");
  await w.run();
  expect(w.read("../heard")).toMatch(/needs-person T1 is held: .*\$\(touch x\)\nneeds-person .*\ndone /);
});
