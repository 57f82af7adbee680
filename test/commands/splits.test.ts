import { expect, test } from "vitest";
import { runPlans } from "../../src/commands/run/run.ts";
import { createQueueWorld, listBuilt, listOutcomes } from "../support/queue.ts";
import { PLAN, until } from "../support/world.ts";

const IDEAS = ["docs/carts.md", "docs/feeds.md"];

/** A queue world with two free-form plans, each of which is split into one task. */
function withIdeas(options = {}) {
  const files = Object.fromEntries(IDEAS.map((path) => [path, `# An idea\n\nBuild what ${path} says.\n`]));
  const w = createQueueWorld({ files, ...options });
  w.script.always("planner", () => ({ tasks: [{ id: "1", title: "Build it", lines: [[3, 3]] }] }));
  w.script.always("implementer 1", (turn) => turn.write({ "src/idea.txt": "" }));
  return w;
}

const runQueue = (w, plans, confirmSplit, options = {}) =>
  runPlans(
    w.system(),
    { plans, ...options },
    { showQueue() {}, confirm: async () => true, showSplit() {}, confirmSplit },
  );

test("a queue asks about one split at a time, and builds only the one that is agreed to", async () => {
  const w = withIdeas();
  const asked = [];
  const summary = await runQueue(w, IDEAS, async (parent) => {
    asked.push(`${parent}?`);
    await until(() => w.events.filter(({ kind, step }) => kind === "over" && step === "split").length === 2);
    asked.push("answered");
    if (parent === "landfall/carts") throw new Error("No");
  });
  expect([asked[1], asked[3]]).toEqual(["answered", "answered"]);
  expect([listOutcomes(summary), listBuilt(w)]).toEqual([[false, true], ["1"]]);
});

test("a split goes before an earlier plan's tasks, and its question holds no job", async () => {
  const w = withIdeas({ graph: { T1: [], T2: [], T3: [] }, config: { jobs: 1 } });
  const summary = await runQueue(w, [PLAN, IDEAS[0]], () => until(async () => (await w.status()).done));
  const turns = w.script.turns.map(({ role, task }) => task?.id ?? role);
  expect(turns.indexOf("planner")).toBeLessThan(turns.indexOf("T3"));
  expect(summary.succeeded).toBe(true);
});

test("with --in-order, a person is notified that a later plan's split waits", async () => {
  const w = withIdeas({ config: { notify: 'echo "$LANDFALL_EVENT $LANDFALL_PLAN" >> ../told' } });
  await runQueue(w, [PLAN, IDEAS[0]], async () => {}, { inOrder: true });
  expect(w.read("../told")).toContain(`needs-person ${IDEAS[0]}`);
});
