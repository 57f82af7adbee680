import { existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { renderStatus, renderSummary } from "../../src/cli/views/status.ts";
import { changeBranch } from "../../src/commands/change.ts";
import { readEveryStatus } from "../../src/commands/plans.ts";
import { readPlanStatus } from "../../src/commands/status.ts";
import { syncParent } from "../../src/commands/sync/sync.ts";
import { addUpSpend } from "../../src/core/records/base-record.ts";
import { LandfallError } from "../../src/lib/errors.ts";
import { execGit } from "../../src/platform/git/exec.ts";
import { nameClosingRound, nameOpeningRound } from "../../web/task/rounds.ts";
import { serve } from "../server/kit.ts";
import { blocks, builds, fails, insists, revises, writes } from "../support/script.ts";
import { until, World } from "../support/world.ts";

const SECRET = "a-long-secret-value-8f3k2";

test("a failed setup is shown with its remedy and without secrets, until a run gets past it", async () => {
  const w = new World({ config: { setup: "echo $REGISTRY_TOKEN is refused; no-such-installer" } });
  w.env.REGISTRY_TOKEN = SECRET;
  await expect(w.run()).rejects.toThrow();
  const { failure } = await w.status();
  expect(failure).toMatchObject({
    cause: expect.stringContaining("is refused"),
    next: expect.stringContaining("doctor"),
  });
  expect(JSON.stringify(failure)).not.toContain(SECRET);
  expect((await readEveryStatus(w.system())).plans).toMatchObject([{ plan: w.plan, needs: [{ kind: "failure" }] }]);

  w.configure({ setup: "true", review: { rounds: 1 } });
  w.script.on("reviewer", blocks("Too slow"), insists).on("implementer", builds(), revises);
  await w.run();
  expect(await w.status()).toMatchObject({ done: false, failure: null });
});

test("an agent that is not logged in is the last run's failure, but not a dry run's", async () => {
  const w = new World();
  const check = () => Promise.reject(new LandfallError("environment", "It is not logged in.", "Log in."));
  const loggedOut = { createAgent: async () => ({ name: "script", check }) };
  await w.run({ dryRun: true }, loggedOut);
  expect((await w.status()).failure).toBeNull();
  await expect(w.run({}, loggedOut)).rejects.toThrow();
  expect(renderStatus(await w.status())).toMatch(/The last run ended early.*\n {2}It is not logged in\.\n {2}Log in\./);
});

test("a mistyped argument is no failure of a run", async () => {
  const w = new World();
  await expect(w.run({ only: ["T9"] })).rejects.toThrow("no task T9");
  expect((await w.status()).failure).toBeNull();
});

test("a review is said to be under way only while its run lives", async () => {
  const w = await new World().relay();
  w.script.on("reviewer", () => new Promise(() => {}));
  const run = w.start(["run", w.plan, "--yes"]);
  await until(() => w.script.taken("reviewer").length > 0);
  const live = await w.status();
  expect(live.working).toContainEqual(expect.objectContaining({ tasks: ["T1"], step: "review" }));
  expect(live.tasks[0].reason).toMatch(/reviewing/);

  run.child.kill("SIGKILL");
  await run.ended;
  const dead = await w.status();
  expect(dead).toMatchObject({ working: [], failure: { killed: true } });
  expect(renderStatus(dead)).toMatch(/T1 +paused +Build T1 \(interrupted while .*reviewing.*the review is next/);
});

test("a plan whose first run was killed in setup is listed", async () => {
  const w = await new World().relay();
  w.configure({ setup: `touch ${w.folder}/begun; sleep 600` });
  const run = w.start(["run", w.plan, "--yes"]);
  await until(() => existsSync(`${w.folder}/begun`));
  run.child.kill("SIGKILL");
  await run.ended;
  expect((await readEveryStatus(w.system())).plans).toMatchObject([{ plan: w.plan, state: "stopped" }]);
});

test("a run that was killed while it waited for a usage limit reads as killed, until the next run", async () => {
  const w = await new World().relay();
  w.script.on("implementer", () => ({ ending: { kind: "limited", resetsAt: Date.now() + 3_600_000 } }));
  const run = w.start(["run", w.plan, "--yes"]);
  await until(async () => run.printed.output.includes("Waiting until") && (await w.status()).working.length === 0);
  run.child.kill("SIGKILL");
  await run.ended;
  expect((await w.status()).failure).toMatchObject({ killed: true });

  w.script.always("implementer", fails);
  await w.run();
  expect(await w.status()).toMatchObject({ done: false, failure: null });
});

test.each(["implementer", "reviewer"])("a killed %s's turn counts at once, with the time that it ran", async (role) => {
  const w = await new World().relay();
  w.script.on(role, () => new Promise(() => {}));
  const { read } = await serve(w);
  const run = w.start(["run", w.plan, "--yes"]);
  await until(() => w.script.taken(role).length > 0);
  const note = w.sh("ls home/*/shop-1/turns/*", w.folder);
  run.child.kill("SIGKILL");
  await run.ended;
  utimesSync(join(w.folder, note), new Date(), new Date(Date.now() + 600_000));
  const before = await w.status();
  expect([before.spend.turns, before.tasks[0].spend.turns]).toEqual(Array(2).fill(w.script.turns.length));
  expect(before.spend.seconds).toBeGreaterThanOrEqual(600);

  await w.run();
  expect((await w.status()).spend.turns).toBe(w.script.turns.length);
  const killed = (await read("task?task=T1")).turns.find((turn) => turn.role === role);
  expect(killed.seconds).toBeGreaterThanOrEqual(600);
});

test("the spend of the tasks and of the other work adds up to the plan's", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  w.script.always("implementer", builds({}, { usage: { usd: 6 } }));
  w.script.on("reviewer final", () => ({ ...blocks("The parts do not fit")(), usage: { usd: 1 } }));
  w.script.on("implementer fix-1", (turn) => ({ ...writes({ "fix.txt": "" })(turn), usage: { usd: 3 } }));
  await w.run();
  w.edit(w.plan, /^.*AC-2.*\n/gm, "");

  const status = await w.status();
  const { tasks, otherWork, spend } = status;
  expect(otherWork.map(({ id, kind, spend }) => [id, kind, spend.usd])).toEqual([
    [null, "reviewer", 1],
    ["T2", "removed", 6],
    ["fix-1", "wave", 3],
  ]);
  expect(spend).toMatchObject(addUpSpend([...tasks, ...otherWork].map((part) => part.spend)));
  expect(renderStatus(status)).toMatch(/\$16\.00.*\n {2}The tasks .*\$6\.00.*\n {2}The whole-branch review .*\$1\.00/);
});

test("planning, a change and a sync each have a row of their own", async () => {
  const w = new World({ spec: "# Idea\n\nKeep a cart.\n" });
  const costs = (usd, step) => (turn) => ({ ...step(turn), usage: { usd } });
  w.script.on(
    "planner",
    costs(1, () => ({ tasks: [{ id: "1", title: "Keep a cart", lines: [[3, 3]] }] })),
  );
  await w.run();
  w.script.on("implementer", costs(2, writes({ "cart.txt": "Ours\n" })));
  await changeBranch(w.system(), "Name the cart", { plan: w.plan }, { show() {}, confirm: async () => true });
  w.commit("Name it too", { "cart.txt": "Theirs\n" });
  w.script.on("implementer", costs(4, writes({ "cart.txt": "Both\n" })));
  await syncParent(w.system(), { plan: w.plan }, "main");

  const { tasks, otherWork, spend } = await w.status();
  const paid = otherWork.filter(({ spend }) => spend.usd !== null);
  expect(paid.map(({ kind, state, spend }) => [kind, state, spend.usd])).toEqual([
    ["planner", null, 1],
    ["change", "landed", 2],
    ["sync", "landed", 4],
  ]);
  expect(spend).toMatchObject(addUpSpend([...tasks, ...otherWork].map((part) => part.spend)));
});

test("a summary says that tasks were skipped, and which criteria that leaves unproven", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  await w.decide("T2", "skip");
  const summary = renderSummary(await w.run());
  expect(summary).toContain("Done, with 1 skipped: landfall/shop-1 has 1 of the 2 tasks of docs/spec.md");
  expect(summary).toContain("Left unproven\n  AC-2: Part T2 gives 2. (T2 was skipped)");
});

test("a proof is not shown for new words until the rework's tests have been tried", async () => {
  const w = new World();
  await w.run();
  w.edit(w.plan, "gives 1", "gives 7");
  const { read } = await serve(w);
  const seen = [await read("task?task=T1")];
  w.script.on("implementer", async (turn) => {
    seen.push(await read("task?task=T1"));
    turn.build();
  });
  await w.run();

  const earlierWork = [{ generation: 1, proofs: [{ words: "Part T1 gives 1.", red: "red shown" }] }];
  expect(seen).toMatchObject([
    { proofs: [], earlierWork },
    { proofs: [], earlierWork },
  ]);
  expect(await read("task?task=T1")).toMatchObject({ proofs: [{ red: "red shown" }], earlierWork });
  expect((await read("diff?task=T1&generation=1")).patch).toContain("+Part T1 gives 1.");
});

test("the log of a stale task has its proof only beside the words that it proved", async () => {
  const w = new World();
  await w.run();
  w.edit(w.plan, "gives 1", "gives 7");
  const { stdout } = await w.cli("log", w.plan, "T1");
  expect(stdout).not.toContain("Proofs");
  expect(stdout).toMatch(/Landed earlier\n {2}diff +git diff \w+\.\.\w+\n {2}AC-1 +Part T1 gives 1\. \(red shown\)/);
});

test("a criterion that a defect has reopened has no red proof", async () => {
  const w = new World();
  await w.run();
  w.edit(w.plan, /$/, "\n## History\n\n- 2027-01-05: defect: It gives 2 at night. (affects AC-1)\n");
  expect((await w.status()).criteria).toMatchObject([{ state: "unproven", red: null }]);
});

test("each retry and each reopening is one more attempt, which its findings name", async () => {
  const w = new World({ config: { review: { rounds: 1 } } });
  w.script.on("reviewer T1", blocks("Too slow"), insists).on("implementer", builds()).always("implementer", revises);
  await w.run();
  await w.decide("T1", "retry", "Use a map");
  await w.run();
  await w.decide("T1", "retry", "Make it smaller");
  w.script.on("reviewer T1", blocks("Too big"));
  await w.run();

  const { findings, attempts } = await (await serve(w)).read("task?task=T1");
  expect(findings.map((finding) => [nameOpeningRound(finding, attempts), nameClosingRound(finding, attempts)])).toEqual(
    [
      ["the first pass of attempt 1", "the first pass of attempt 2"],
      ["the first pass of attempt 3", "fix round 1 of attempt 3"],
    ],
  );
});

test("the status of one plan starts no git command twice", async () => {
  const w = new World();
  await w.run();
  const commands = [];
  const noting = (call) => {
    commands.push(call.args.includes("for-each-ref") ? "for-each-ref" : call.args.join(" "));
    return execGit(call);
  };
  await readPlanStatus(w.system({ execGit: noting }), { plan: w.plan });
  expect(commands).toEqual([...new Set(commands)]);
});
