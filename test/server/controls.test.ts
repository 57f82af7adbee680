import { expect, test } from "vitest";
import { commitAnswer } from "../../src/commands/answer.ts";
import { isOverruled, quoteOverruled } from "../../src/core/rules/overruling.ts";
import { listRivalRulings } from "../../web/controls/advice.ts";
import { blocks, builds, fails, insists, revises } from "../support/script.ts";
import { overtakenBy } from "../support/team.ts";
import { DELIVERABLE, PLAN, specOf, until, World } from "../support/world.ts";
import { FEED, MORE, pauseTurn, serve, stopRunsAfterTest } from "./kit.ts";

/** A tab that has read the plan once, and decides by what it saw then. */
async function openTab({ read, decide }) {
  const { stamps } = await read("overview");
  return (subject, decision) => decide({ ...decision, stamp: stamps[subject] });
}

const refusalSaying = (words) => ({ status: 409, cause: expect.stringContaining(words) });

test("a tab that is out of date cannot reverse a decision on a task", async () => {
  const w = new World({ config: { review: { rounds: 1 } } });
  w.script.on("reviewer T1", blocks("Too slow"), insists).always("implementer T1", revises);
  await w.run();
  const decide = await openTab(await serve(w));
  await w.decide("T1", "skip", "Not this year");

  for (const decision of [{ choice: "retry" }, { choice: "tell", text: "Use a map" }]) {
    expect(await decide("task T1", { ...decision, task: "T1" })).toMatchObject(
      refusalSaying("T1 is now skipped. The last decision on it was “Skip it”: “Not this year”."),
    );
  }
  expect(await w.states()).toEqual({ T1: "skipped" });
});

test("a tab that is out of date cannot replace an answer or a budget, or approve words that it never showed", async () => {
  const w = new World({
    spec: `${specOf({ T1: [] }).replace("approved", "draft")}\n## Questions\n\n- [OPEN] Q1 (AC-1): Which way?\n`,
  });
  const server = await serve(w);
  const decide = await openTab(server);
  const answer = (text) => decide("question Q1", { choice: "answer", question: "Q1", text });
  const replies = await Promise.all([answer("Left"), answer("Right")]);
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
  const [{ answer: kept }] = (await server.read("decided")).answers;
  expect(await answer("Up")).toMatchObject(refusalSaying(`Q1 has been answered: “${kept}”`));

  await decide("budget", { choice: "budget", usd: 5 });
  expect(await decide("budget", { choice: "budget", usd: 50 })).toMatchObject(refusalSaying("is now $5.00"));
  expect(await decide("spec", { choice: "approve" })).toMatchObject(refusalSaying("text has changed"));
  expect(await w.status()).toMatchObject({ draft: true, spend: { budget: 5 } });
});

test("answers and approvals are listed with their days", async () => {
  const w = new World({
    spec: `${specOf({ T1: [] }).replace("approved", "draft")}\n## Questions\n\n- [OPEN] Q1 (AC-1): Which way?\n`,
  });
  const { read, decide } = await serve(w, [PLAN], w.system({ now: () => new Date(2027, 0, 4, 12) }));
  await decide({ choice: "answer", question: "Q1", text: "Left" });
  await decide({ choice: "approve" });
  expect(await read("decided")).toEqual({
    answers: [{ id: "Q1", question: "Which way?", answer: "Left", day: "2027-01-04" }],
    approvals: [{ by: expect.stringContaining("Tester"), day: "2027-01-04" }],
  });
});

test("a task that is held with no work and no finding cannot be offered for acceptance", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  w.script.always("implementer T1", fails).always("reviewer T2", fails);
  await w.run();
  expect((await (await serve(w)).read("overview")).inbox).toMatchObject([
    { id: "T1", choices: ["retry", "skip"] },
    { id: "T2", choices: ["retry", "accept", "skip"], hasFindings: false },
  ]);
});

test("a live run keeps a budget that is raised, though it was started with another", async () => {
  const w = new World({ graph: { T1: [], T2: ["T1"] } });
  const release = pauseTurn(w, "implementer T1", { usage: { usd: 3 } });
  const run = w.run({ budget: 2 });
  await until(() => w.script.taken("implementer T1").length > 0);
  const { code, stdout } = await w.cli("budget", PLAN, "10");
  release();

  expect([code, stdout]).toEqual([0, expect.stringContaining("The run that is under way takes this up.")]);
  expect((await run).status).toMatchObject({ done: true, spend: { budget: 10 } });
});

test("a budget that is no amount is refused", async () => {
  const w = new World();
  const { decide } = await serve(w);
  for (const usd of [-1, "20", undefined]) expect((await decide({ choice: "budget", usd })).status).toBe(400);
  expect(await w.cli("budget", PLAN, "lots")).toMatchObject({ code: 2, output: expect.stringContaining("dollars") });
});

test("only the run that was shown is started", async () => {
  const w = await new World().relay();
  stopRunsAfterTest(w);
  const { post } = await serve(w);
  const request = { plans: [PLAN], budget: 5 };
  const { text, stamp } = await post("preview", request);
  expect(text).toMatch(/Build T1[\s\S]*sh runner\.sh[\s\S]*\$5\.00/);

  expect((await post("start", request)).status).toBe(400);
  expect(await post("start", { ...request, budget: 500, stamp })).toMatchObject(refusalSaying("would do has changed"));
  w.configure({ setup: "echo other" });
  expect(await post("start", { ...request, stamp })).toMatchObject(refusalSaying("would do has changed"));
  w.configure({ setup: undefined });
  w.edit(PLAN, "gives 1", "gives 2");
  expect(await post("start", { ...request, stamp })).toMatchObject(refusalSaying(`${PLAN} has been edited`));
  expect(w.git("branch", "--list", "landfall/*")).toBe("");
});

test("a run that cannot start says why", async () => {
  const w = new World({ config: { agent: "claude" } });
  const { post } = await serve(w);
  const { stamp } = await post("preview", { plans: [PLAN] });
  expect(await post("start", { plans: [PLAN], stamp })).toMatchObject({
    status: 500,
    cause: expect.stringMatching(/claude/i),
  });
});

test("a run that the page has started outlives it, and another page stops it", async () => {
  const w = await new World().relay();
  stopRunsAfterTest(w);
  pauseTurn(w, "implementer");
  w.script.always("implementer", builds());
  const ui = w.start(["ui", PLAN, "--no-open"]);
  await until(() => ui.printed.stdout.includes("\n"));
  const { origin, searchParams } = new URL(ui.printed.stdout.split("\n")[0]);
  const headers = { authorization: `Bearer ${searchParams.get("token")}` };
  const post = async (path, body) =>
    (await fetch(`${origin}/api/${path}`, { method: "POST", headers, body: JSON.stringify(body) })).json();
  const { stamp } = await post("preview", { plans: [PLAN] });
  expect((await post("start", { plans: [PLAN], stamp })).receipt).toContain("has started");
  ui.child.kill("SIGKILL");
  await ui.ended;

  await until(() => w.script.taken("implementer").length > 0);
  const decide = await openTab(await serve(w));
  expect((await decide("run", { choice: "stop" })).receipt).toContain("Its work is saved");
  expect(await decide("run", { choice: "stop" })).toMatchObject(refusalSaying("The run has ended."));
});

test("a decision that another overtakes on its way to git is refused", async () => {
  const w = new World({ spec: `${specOf({ T1: [] })}\n## Questions\n\n- [OPEN] Q1 (AC-1): Which way?\n` });
  await w.run();
  const system = overtakenBy(w, () => commitAnswer(w.system(), { plan: PLAN }, "Q1", "Left"));
  const decide = await openTab(await serve(w, [PLAN], system));
  expect(await decide("question Q1", { choice: "answer", question: "Q1", text: "Right" })).toMatchObject(
    refusalSaying("Q1 has been answered: “Left”"),
  );
  expect(w.show(PLAN)).toContain("Answer: Left");
});

test("an accept that a skip in the terminal overtakes is refused", async () => {
  const w = new World({ config: { review: { rounds: 0 } } });
  w.script.on("reviewer T1", blocks("Too slow"));
  await w.run();
  const decide = await openTab(
    await serve(
      w,
      [PLAN],
      overtakenBy(w, () => w.decide("T1", "skip")),
    ),
  );
  expect(await decide("task T1", { choice: "accept", task: "T1" })).toMatchObject(refusalSaying("T1 is now skipped."));
});

test.each(["T1", "final"])("%s of a merged plan is sent back at the first try", async (task) => {
  const w = new World();
  await w.run();
  w.git("merge", "--no-edit", DELIVERABLE);
  w.commit("Go on", { "later.txt": "" });
  const decide = await openTab(await serve(w));
  expect(await decide(`task ${task}`, { choice: "tell", task, text: "Use a map" })).toMatchObject({ status: 200 });
});

test("a run is started though another plan has changed its estimate meanwhile", async () => {
  const w = await new World({ files: { [MORE]: FEED } }).relay();
  stopRunsAfterTest(w);
  const { post } = await serve(w);
  const { text, stamp } = await post("preview", { plans: [PLAN] });
  await w.run({ plan: MORE });
  expect((await post("preview", { plans: [PLAN] })).text).not.toBe(text);
  expect(await post("start", { plans: [PLAN], stamp })).toMatchObject({ status: 200 });
});

test("a plan's name reaches the run as a path, whatever it looks like", async () => {
  const plan = "--budget=1 $(touch made) `a` 'b\" <i>#?&.md";
  const w = await new World({ plan }).relay();
  stopRunsAfterTest(w);
  const { post, read } = await serve(w, [`./${plan}`]);
  const { stamp } = await post("preview", { plans: [plan] });
  expect((await post("start", { plans: [plan], stamp })).status).toBe(200);
  await until(async () => (await read("overview")).status.running === null);
  expect((await read("overview")).status).toMatchObject({ plan, done: true, spend: { budget: null } });
  expect(w.git("status", "--porcelain")).toBe("");
});

test("overruling a task's ruling does not mark another task's in the same words", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  for (const task of ["T1", "T2"]) await w.decide(task, "skip");
  await w.decide("T1", "retry", `${quoteOverruled((await w.status()).rulings[0])}\nInstead: Build it`);
  const status = await w.status();
  const overruled = status.rulings.filter((ruling) => isOverruled(ruling, listRivalRulings(ruling, status)));
  expect(overruled).toMatchObject([{ task: "T1", decision: "Skip it" }]);
});
