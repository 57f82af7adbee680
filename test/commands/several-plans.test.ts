import { expect, test } from "vitest";
import { readEveryStatus } from "../../src/commands/plans.ts";
import { BOTH, buildsAny, createQueueWorld, LAST, listBuilt, MORE } from "../support/queue.ts";
import { writeFiles } from "../support/script.ts";
import { PLAN, until } from "../support/world.ts";

const ASKS = { status: "question", questions: [{ text: "Which order?", criteria: ["AC-1"], scope: "local" }] };

const listPlans = async (w) => (await readEveryStatus(w.system())).plans;
const findPlan = async (w, name) => (await listPlans(w)).find((plan) => plan.name === name);

/** The first plan is held by a question, and the second is done. */
async function withOneHeld() {
  const w = createQueueWorld();
  w.script.on("implementer T1", buildsAny({}, ASKS));
  await w.queue(BOTH);
  return w;
}

test("a command needs no plan where only one has its task or question", async () => {
  const w = await withOneHeld();
  for (const words of [
    ["log", "M1"],
    ["tell", "M1", "Trim it"],
    ["answer", "q1", "By date"],
    ["resolve", "t1", "--skip"],
  ]) {
    expect(await w.cli(...words)).toMatchObject({ code: 0 });
  }
  expect(await listPlans(w)).toMatchObject([{ tasks: { stale: 1 } }, { tasks: { skipped: 1 } }]);
});

test("a task that two plans have, or that an unreadable plan may have, needs the plan", async () => {
  const w = await withOneHeld();
  const refusal = { code: 2, output: expect.stringContaining("Several plans fit") };
  w.edit(MORE, "| M1 |", "| T1 |");
  expect(await w.cli("tell", "T1", "Trim it")).toMatchObject(refusal);
  w.edit(MORE, "| AC-1 |  |", "| AC-1 | T9 |");
  expect(await w.cli("tell", "T1", "Trim it")).toMatchObject(refusal);
});

test("budget needs no plan where the open ones share it", async () => {
  const w = createQueueWorld();
  w.script.on("implementer T1", buildsAny({}, ASKS));
  await w.queue(BOTH, { budget: 20 });
  expect((await w.cli("budget", "40")).stdout).toContain("The budget is $40.00");
  for (const plan of BOTH) expect(JSON.parse((await w.cli("status", plan, "--json")).stdout).spend.budget).toBe(40);

  await w.run({ plan: LAST });
  expect(await w.cli("budget", "50")).toMatchObject({ code: 2, output: expect.stringContaining("Several plans fit") });
});

test("approve needs no plan where only one is a draft", async () => {
  const w = await withOneHeld();
  w.edit(MORE, "id: MORE-1", "id: MORE-1\nstatus: draft");
  expect((await w.cli("approve")).stdout).toContain(`${MORE} is approved on`);
});

test("a plan that only a person can move on is held, though its queue is live", async () => {
  const w = createQueueWorld();
  w.script.on("implementer T1", buildsAny({}, ASKS));
  let listed: unknown;
  w.script.on("implementer M1", async (turn) => {
    await until(async () => (await findPlan(w, "shop-1"))?.state === "held");
    listed = await listPlans(w);
    return buildsAny()(turn);
  });
  await w.queue(BOTH);
  expect(listed).toMatchObject([{ state: "running" }, { state: "held", running: process.pid }]);
  expect(w.events.filter(({ text }) => text === "This plan is done.")).toMatchObject([{ name: "more-1" }]);
});

test("a plan whose turn has not come is listed as waiting, during its queue and after it", async () => {
  const w = createQueueWorld();
  w.script.on("implementer T1", async (turn) => {
    await until(async () => (await findPlan(w, "more-1"))?.state === "waiting");
    return buildsAny({}, ASKS)(turn);
  });
  await w.queue(BOTH, { inOrder: true });
  const next = [`landfall run ${PLAN} ${MORE} --in-order`];
  expect(await findPlan(w, "more-1")).toMatchObject({ state: "waiting", waitsFor: "shop-1", running: null, next });
  expect((await w.cli("status")).stdout).toMatch(/more-1 +waiting for shop-1[\s\S]*--in-order/);

  await w.cli("answer", "Q1", "By date");
  await w.queue(BOTH, { inOrder: true });
  expect(await findPlan(w, "more-1")).toMatchObject({ state: "done", waitsFor: null });
});

test("after a kill, status gives the one command that continues what is left of the queue", async () => {
  const w = await createQueueWorld().relay();
  for (const id of ["T1", "M1"]) w.script.on(`implementer ${id}`, () => new Promise(() => {}));
  const run = w.start(["run", ...BOTH, LAST, "--yes"]);
  await until(() => run.printed.output.includes("This plan is done.") && listBuilt(w).length === 3);
  run.child.kill("SIGKILL");
  await run.ended;
  expect((await w.cli("status")).stdout).toContain(`To continue\n  landfall run ${PLAN} ${MORE}\n\n`);

  w.script.on("implementer M1", buildsAny({}, ASKS));
  await w.run({ plan: MORE });
  expect((await w.status()).next).toEqual([`landfall run ${PLAN}`]);
});

test("a decision on a plan that waits for another does not advise running it alone", async () => {
  const w = createQueueWorld();
  w.script.on("implementer T1", buildsAny({}, ASKS));
  await w.queue(BOTH, { inOrder: true });
  const { stdout } = await w.cli("tell", MORE, "M1", "Trim it");
  expect(stdout).toContain(`Continue with: landfall run ${PLAN} ${MORE} --in-order`);
});

test("the confirmation names no edit as unseen that another plan of the queue reads", async () => {
  const w = createQueueWorld();
  for (const path of [MORE, LAST]) w.edit(path, "## Tasks", "Uncommitted.\n\n## Tasks");
  const { stdout } = await w.cli("run", ...BOTH, "--dry-run");
  expect(new Set(stdout.match(/(?<=will not see: ).*/g))).toEqual(new Set([`${LAST}.`]));
});

test("a plan's wait is read from a note that names neither the run nor the order", async () => {
  const w = createQueueWorld();
  const plans = [
    { name: "shop-1", path: PLAN },
    { name: "more-1", path: MORE },
  ];
  const note = { path: MORE, waitsFor: "shop-1", plans };
  writeFiles(w.root, { ".git/landfall/plans/more-1/wait.json": JSON.stringify(note) });
  const next = [`landfall run ${PLAN} ${MORE} --in-order`];
  expect(await findPlan(w, "more-1")).toMatchObject({ state: "waiting", waitsFor: "shop-1", next });
});
