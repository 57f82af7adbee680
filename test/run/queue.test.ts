import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { renderQueueSummary } from "../../src/cli/views/queue.ts";
import { changeBudget } from "../../src/commands/budget.ts";
import { cleanRepository } from "../../src/commands/clean/clean.ts";
import { resolveHold } from "../../src/commands/resolve.ts";
import { readPlanStatus } from "../../src/commands/status.ts";
import { BOTH, buildsAny, createQueueWorld, LAST, listBuilt, listOutcomes, MORE } from "../support/queue.ts";
import { fails, writeFiles } from "../support/script.ts";
import { PLAN, until } from "../support/world.ts";

const forever = () => new Promise(() => {});
const readLines = (path) => readFileSync(path, "utf8").trim().split("\n");
const parseLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const withAgent = (w, more) => ({ createAgent: async () => ({ ...(await w.system().createAgent()), ...more }) });

describe("jobs", () => {
  test("go to the earlier plan first", async () => {
    const w = createQueueWorld({ graph: { T1: [], T2: [] }, config: { jobs: 1 } });
    expect(listOutcomes(await w.queue(BOTH))).toEqual([true, true]);
    expect(listBuilt(w)).toEqual(["T1", "T2", "M1"]);
  });

  test("are all used, and no more, across the plans", async () => {
    const w = createQueueWorld({ more: { M1: [], M2: [] }, config: { jobs: 2 } });
    const turns = { now: 0, most: 0 };
    const counting = (step) => async (turn) => {
      turns.most = Math.max(turns.most, ++turns.now);
      await until(() => turns.most >= 2);
      const reply = await step(turn);
      turns.now--;
      return reply;
    };
    w.script.always("implementer", counting(buildsAny())).always(
      "reviewer",
      counting(() => ({})),
    );
    expect((await w.queue([...BOTH, LAST])).succeeded).toBe(true);
    expect([turns.most, listBuilt(w).slice(0, 2).sort()]).toEqual([2, ["M1", "T1"]]);
  });
});

test("the base is set up and tested once, and the plans use the same worktrees", async () => {
  const w = createQueueWorld({ config: { jobs: 1, sandbox: false } });
  const log = join(w.folder, "commands.log");
  w.configure({ setup: `echo setup >> ${log}`, test: { command: `echo test >> ${log}; sh runner.sh` } });
  const before = [];
  w.script.on("implementer", (turn) => void before.push(...readLines(log)) ?? buildsAny()(turn));
  await w.queue([...BOTH, LAST]);
  expect(before).toEqual(["setup", "test"]);
  expect(new Set(w.script.turns.map(({ cwd }) => join(cwd, ".."))).size).toBe(1);
});

test("another queue finds the same worktrees warm", async () => {
  const w = createQueueWorld({ config: { jobs: 1 } });
  w.script.on("implementer M1", fails, fails, fails);
  await w.queue(BOTH);
  await w.queue([MORE, LAST]);
  expect(new Set(w.script.turns.map(({ cwd }) => join(cwd, ".."))).size).toBe(1);
});

test("two queues at once have worktrees of their own", async () => {
  const w = createQueueWorld({ files: { "extra.md": "- [ ] Add one\n" } });
  w.script.on("implementer 1", ({ write }) => write({ "src/one": "" }));
  w.script.on("implementer T1", async (turn) => {
    await w.queue([LAST, "extra.md"]);
    return buildsAny()(turn);
  });
  await w.queue(BOTH);
  const findPool = (id) => join(w.script.taken(`implementer ${id}`)[0].cwd, "..");
  expect(findPool("T1")).not.toBe(findPool("L1"));
});

test("a usage limit that one plan meets pauses the others", async () => {
  const w = createQueueWorld({ config: { jobs: 1 } });
  let asleep = 0;
  const takenByThen = [];
  w.script.on("implementer", () => ({ ending: { kind: "limited", resetsAt: Date.now() + 3_600_000 } }));
  let decisions = 0;
  const follow = (_, { location }) => {
    if (location.path !== MORE || !w.said.includes("Waiting until") || ++decisions !== 3) return;
    takenByThen.push(...listBuilt(w));
    asleep = 7_200_000;
  };
  expect((await w.queue(BOTH, {}, { follow, now: () => new Date(Date.now() + asleep) })).succeeded).toBe(true);
  expect(takenByThen).toEqual(["T1"]);
});

describe("a plan that cannot go on", () => {
  test("does not stop the others when it is held", async () => {
    const w = createQueueWorld({ config: { jobs: 1 } });
    w.script.always("implementer T1", fails);
    const summary = await w.queue(BOTH);
    expect([summary.succeeded, ...listOutcomes(summary)]).toEqual([false, false, true]);
    expect(w.events.find(({ kind }) => kind === "held")).toMatchObject({ plan: PLAN, name: "shop-1", task: "T1" });
  });

  test("takes up a decision while the others still work", async () => {
    const w = createQueueWorld();
    w.script.on("implementer T1", fails, fails, fails).on("implementer M1", async (turn) => {
      await until(() => w.events.some(({ kind }) => kind === "held"));
      await resolveHold(w.system(), { plan: PLAN }, "T1", { choice: "retry" });
      await until(() => w.events.some(({ kind }) => kind === "landed"));
      return buildsAny()(turn);
    });
    expect(listOutcomes(await w.queue(BOTH))).toEqual([true, true]);
  });

  test("leaves its jobs to the others while it waits for approval", async () => {
    const w = createQueueWorld({ config: { jobs: 1 } });
    w.script.on("implementer T1", (turn) => w.edit(PLAN, "approved", "draft") ?? buildsAny()(turn));
    w.script.on("reviewer M1", () => w.edit(PLAN, "draft", "approved"));
    expect(listOutcomes(await w.queue(BOTH))).toEqual([true, true]);
  });

  test("does not stop another project's plan when its setup fails", async () => {
    const w = createQueueWorld();
    const config = { setup: "exit 7", test: { command: "true" } };
    w.commit("Add a project", { "api/landfall.yaml": JSON.stringify(config), "api/plan.md": "- [ ] Add a route\n" });
    const { plans } = await w.queue(["api/plan.md", MORE]);
    expect(plans).toMatchObject([{ succeeded: false, error: { kind: "environment" } }, { succeeded: true }]);
    expect(listBuilt(w)).toEqual(["M1"]);
  });
});

describe("before anything is paid", () => {
  test("every plan that cannot run is named", async () => {
    const w = createQueueWorld();
    for (const path of [MORE, LAST]) w.edit(path, "approved", "draft");
    await expect(w.queue([...BOTH, LAST])).rejects.toMatchObject({
      kind: "person",
      message: expect.stringMatching(/more\.md.*\n.*last\.md/),
    });
    expect([w.script.turns, w.git("branch", "--list", "landfall/*")]).toEqual([[], ""]);
  });

  test("a plan that another run holds is refused", async () => {
    const w = createQueueWorld();
    const refusals = [];
    w.script.on("implementer M1", async (turn) => {
      await w.queue(BOTH).catch((error) => refusals.push(error.message));
      return buildsAny()(turn);
    });
    await w.run({ plan: MORE });
    expect([...refusals, listBuilt(w)]).toEqual([expect.stringContaining("holds docs/more.md"), ["M1"]]);
  });

  test("a config that cannot be read is the plan's last failure, until a run starts", async () => {
    const w = createQueueWorld();
    w.configure({ jobs: "many" });
    await expect(w.queue(BOTH)).rejects.toThrow("jobs");
    expect((await w.status()).failure).toMatchObject({ cause: "landfall.yaml:1: jobs: must be a whole number" });
    w.configure({ jobs: 1 });
    w.script.always("implementer", fails);
    await w.run();
    expect((await w.status()).failure).toBeNull();
  });

  test("--only is refused", async () => {
    await expect(createQueueWorld().queue(BOTH, { only: ["T1"] })).rejects.toThrow("one plan");
  });
});

test("a plan that is named twice runs once, as it would alone", async () => {
  const w = createQueueWorld();
  expect(await w.queue([PLAN, `./${PLAN}`])).toMatchObject({ status: { done: true } });
  expect([listBuilt(w), w.events.filter(({ plan }) => plan)]).toEqual([["T1"], []]);
});

test("new plans with one name get a branch each, even from outside the repository or free-form", async () => {
  const w = createQueueWorld({ files: { "notes/plan.md": "Store carts.\n" } });
  writeFiles(w.folder, { "plan.md": "# Feed\n\n### Task 1: Add a feed\n\n- [ ] **Step 1: Write it**\n" });
  w.script.on("planner", () => ({ tasks: [{ id: "1", title: "Store", lines: [[1, 1]] }] }));
  w.script.always("implementer", ({ write, task }) => write({ [`src/${task.title}`]: "" }));
  const plans = ["notes/plan.md", "../plan.md"];
  const summary = await w.queue(plans);
  expect(summary.plans).toMatchObject([
    { name: "plan", succeeded: true },
    { name: expect.stringMatching(/^plan-\w{6}$/), succeeded: true },
  ]);
  expect([(await w.queue(plans)).succeeded, listBuilt(w)]).toEqual([true, ["1", "1"]]);
});

test("--use-my-copy settles the conflict of any plan", async () => {
  const w = createQueueWorld();
  await w.queue(BOTH);
  w.git("switch", "-q", "landfall/more-1");
  w.commit("Reword", { [MORE]: w.read(MORE).replace("gives 1", "gives one") });
  w.git("switch", "-q", "main");
  w.edit(MORE, "gives 1", "gives uno");
  await expect(w.queue(BOTH)).rejects.toThrow(MORE);
  await w.queue(BOTH, { useMyCopy: true });
  expect(w.show(MORE, "landfall/more-1")).toContain("gives uno");
});

test("a merged plan is left out of the confirmation, and is in the summary", async () => {
  const w = createQueueWorld();
  w.sh((await w.run()).handover.merge);
  const { plans } = await w.queue(BOTH);
  expect(w.previews[1]).toMatchObject({ finished: [PLAN], plans: [{ plan: MORE }] });
  expect(plans).toMatchObject([{ succeeded: true, status: { merged: true } }, { succeeded: true }]);
});

test.each([[false], [true]])("plans on one parent are all done at the end, with inOrder %s", async (inOrder) => {
  const w = createQueueWorld();
  expect(listOutcomes(await w.queue(BOTH, { parent: "night", inOrder }))).toEqual([true, true]);
  expect(w.git("ls-tree", "--name-only", "night.ready", "src/")).toBe("src/M1.txt\nsrc/T1.txt");
});

describe("one budget", () => {
  const costs = (usd) => buildsAny({}, { usage: { usd } });

  test("ends in one command to go on, however many plans it has stopped", async () => {
    const w = createQueueWorld({ config: { jobs: 1 } });
    const typed = [PLAN, "docs/one more.md"];
    w.git("mv", MORE, typed[1]);
    w.commit("Rename the plan");
    w.script.always("implementer", costs(6));
    const summary = await w.queue(typed, { budget: 5 });
    const plans = summary.plans.map((plan) => ({ ...plan, error: null }));
    const text = renderQueueSummary(summary, plans, { command: "run", args: [...typed, "--budget", "5"] });
    expect(text.slice(text.indexOf("0 of 2 plans")).match(/landfall run .*/g)).toEqual([
      "landfall run docs/spec.md 'docs/one more.md' --budget <more dollars>",
    ]);
  });

  test("counts every plan, and holds for later runs of the queue or of one plan", async () => {
    const w = createQueueWorld({ config: { jobs: 1 } });
    w.script.always("implementer", costs(3));
    const all = [...BOTH, LAST];
    await w.queue(all, { budget: 5 });
    await w.queue(all, { budget: 5 });
    await w.queue(all);
    const { status } = await w.run({ plan: LAST });
    expect(listBuilt(w)).toEqual(["T1", "M1"]);
    expect(status.spend).toMatchObject({
      budget: 5,
      overBudget: true,
      shared: { plans: ["shop-1", "more-1"], usd: 6 },
    });
    expect((await w.queue(all, { budget: 10 })).succeeded).toBe(true);
  });

  test("reaches a plan that had not started, and counts one that is merged and cleaned away", async () => {
    const w = createQueueWorld();
    w.script.always("implementer", costs(3)).on("reviewer T1", fails, fails, fails);
    await w.queue(BOTH, { budget: 5, inOrder: true });
    await w.decide("T1", "accept");
    w.sh((await w.run()).handover.merge);
    await cleanRepository(w.system(), false);
    const { plans } = await w.queue(BOTH, { inOrder: true });
    expect(plans[1].status.spend).toMatchObject({ budget: 5, overBudget: true, shared: { usd: 6 } });
  });

  test("is raised for every plan when it is raised for one, even during the run", async () => {
    const w = createQueueWorld({ config: { jobs: 1 } });
    w.script.always("implementer", costs(3)).on("implementer M1", async (turn) => {
      await changeBudget(w.system(), { plan: MORE }, 20);
      return costs(3)(turn);
    });
    const { plans } = await w.queue([...BOTH, LAST], { budget: 5, inOrder: true });
    expect(plans.map(({ status }) => [status.done, status.spend.budget])).toEqual(Array(3).fill([true, 20]));
  });

  test("is raised for every plan when it is raised for one that has yet to start", async () => {
    const w = createQueueWorld();
    w.script.always("implementer", costs(3)).on("implementer T1", async (turn) => {
      await changeBudget(w.system(), { plan: MORE }, 20);
      return costs(3)(turn);
    });
    const { plans } = await w.queue(BOTH, { budget: 5, inOrder: true });
    expect(plans.map(({ status }) => [status.done, status.spend.budget])).toEqual(Array(2).fill([true, 20]));
  });

  test("holds for a plan that had not started, when that goes on alone", async () => {
    const w = createQueueWorld();
    w.script.always("implementer", costs(6));
    await w.queue(BOTH, { budget: 5, inOrder: true });
    const { status } = await w.run({ plan: MORE });
    expect([listBuilt(w), status.spend.overBudget]).toEqual([["T1"], true]);
  });

  test("is kept though every turn in progress runs away", async () => {
    const w = createQueueWorld({ more: { M1: [], M2: [] }, config: { jobs: 3 } });
    w.script.always("implementer", (turn) => ({ ending: { kind: "capped" }, usage: { usd: turn.maxUsd } }));
    const { plans } = await w.queue(BOTH, { budget: 9 }, withAgent(w, { hasSpendCap: true }));
    expect([w.script.turns[0].maxUsd, plans[0].status.spend.shared.usd]).toEqual([3, expect.closeTo(9)]);
  });
});

describe("the command line", () => {
  /** The built CLI, caught with an implementer halfway through a task of each plan. */
  async function halfway({ flags = [], config } = {}) {
    const w = await createQueueWorld({ config }).relay();
    for (const id of ["T1", "M1"])
      w.script.on(`implementer ${id}`, ({ write }) => write({ [`src/half-${id}`]: "" }) ?? forever());
    const run = w.start(["run", ...BOTH, "--yes", ...flags]);
    await until(() => listBuilt(w).length === 2);
    return { w, run };
  }

  test("shows one confirmation", async () => {
    const w = await createQueueWorld().relay();
    const { code, stdout } = await w.cli("run", ...BOTH, "--dry-run", "--in-order", "--budget", "20");
    const text = stdout.replace(/at \w+\n/, "at …\n");
    expect([code, w.script.turns]).toEqual([0, []]);
    expect(text.split("\n\nAgents")[0]).toMatchInlineSnapshot(`
      "1. Shop (docs/spec.md)
      Parent: landfall/shop-1, cut from main at …

      Starts
        T1  Build T1

      2. More (docs/more.md)
      Parent: landfall/more-1, starts from the finished work of shop-1

      Starts
        M1  Build M1"
    `);
    expect(stdout.match(/^(Agents|Commands|The plans share .*|No turn starts once \$20.00)/gm)).toMatchInlineSnapshot(`
      [
        "Agents",
        "Commands",
        "The plans share 4 jobs and one budget. Each plan starts once the one before it is done.",
        "No turn starts once $20.00",
      ]
    `);
  });

  test("ends with each plan's outcome, what it needs and its merge command", async () => {
    const w = await createQueueWorld().relay();
    w.script.always("implementer M1", () => ({ status: "blocked", summary: "No." })).always("judge", fails);
    const { code, stdout } = await w.cli("run", ...BOTH, LAST, "--in-order", "--yes");
    expect([code, stdout]).toEqual([3, expect.stringMatching(/\[shop-1\] T1 implementing/)]);
    expect(stdout.slice(stdout.indexOf("1 of 3 plans")).replace(/took .*/, "took …")).toMatchInlineSnapshot(`
      "1 of 3 plans done. This run took …
        shop-1: done
          git merge --no-edit landfall/shop-1.ready
        more-1: needs you (M1 held)
          landfall resolve docs/more.md M1 --retry
          landfall resolve docs/more.md M1 --skip
        last-1: waits for more-1, which is not done

      To go on: landfall run docs/spec.md docs/more.md docs/last.md --in-order --yes
      "
    `);
  });

  test("says in JSON lines and to notify which plan each event belongs to", async () => {
    const w = await createQueueWorld().relay();
    w.configure({ notify: 'echo "$LANDFALL_PLAN $LANDFALL_EVENT" >> ../notified' });
    const { code, stdout } = await w.cli("run", ...BOTH, "--yes", "--json");
    const [gate, ...events] = parseLines(stdout);
    const summary = events.pop();
    expect([code, gate, summary]).toMatchObject([
      0,
      { type: "gate", plans: [{ plan: PLAN }, { plan: MORE }] },
      { type: "summary", succeeded: true, plans: [{ plan: PLAN, error: null }, { status: { done: true } }] },
    ]);
    expect(new Set(events.map(({ type, plan }) => `${type} ${plan}`))).toEqual(
      new Set(BOTH.map((plan) => `event ${plan}`)),
    );
    expect(readLines(join(w.folder, "notified")).sort()).toEqual([`${MORE} done`, `${PLAN} done`]);
    expect((await w.cli("log", MORE, "M1")).stdout).toContain("implementer");
  });

  test("keeps one plan's wait for approval out of another's journal", async () => {
    const w = await createQueueWorld().relay();
    w.script.on("reviewer T1", () => w.edit(PLAN, "approved", "draft"));
    const run = w.start(["run", ...BOTH, "--yes"]);
    await until(() => run.printed.output.includes("is a draft again"));
    w.edit(PLAN, "draft", "approved");
    expect((await run.ended).code).toBe(0);
    expect(w.sh("grep -l awaits ../home/*/*/events.jsonl")).toMatch(/^\S+shop-1\/events.jsonl$/);
  });

  test("starts nothing inside a coding agent until the person has agreed", async () => {
    const w = await createQueueWorld().relay();
    const { code, output } = await w.start(["run", ...BOTH], { env: { CLAUDECODE: "1" } }).ended;
    expect([code, w.script.turns]).toEqual([3, []]);
    expect(output).toMatch(/1\. Shop.*2\. More.*landfall run docs\/spec.md docs\/more.md --yes/s);
  });

  test("exits 1 when a plan has failed", async () => {
    const w = await createQueueWorld().relay();
    w.commit("Add a project", { "api/plan.md": "- [ ] Add a route\n" });
    w.write({ "api/landfall.yaml": JSON.stringify({ ...w.config, setup: "exit 7", test: { command: "true" } }) });
    const { code, stdout } = await w.cli("run", "api/plan.md", MORE, "--yes");
    expect([code, stdout]).toEqual([1, expect.stringMatching(/plan: failed\n.*exit code 7.*more-1: done/s)]);
  });

  test("stop ends a detached queue, with each plan's work saved", async () => {
    const { w, run } = await halfway({ flags: ["--detach"] });
    expect((await run.ended).code).toBe(0);
    expect((await w.cli("stop")).stdout).toMatch(/^Stopped the queue of more-1, shop-1 .* is saved/);
    expect([w.show("src/half-T1", "landfall/shop-1--T1"), w.show("src/half-M1", "landfall/more-1--M1")]).toEqual([
      "",
      "",
    ]);
  });

  test("stop with a plan that is done names the rest of its queue", async () => {
    const w = await createQueueWorld().relay();
    w.script.on("implementer M1", forever);
    w.start(["run", ...BOTH, "--yes", "--in-order"]);
    await until(async () => listBuilt(w).length === 2 && (await w.status()).running === null);
    expect((await w.cli("stop", PLAN)).stdout).toBe("shop-1 is not running. Still running: more-1.\n");
  });

  test("Ctrl-C exits 130", async () => {
    const { w, run } = await halfway();
    run.child.kill("SIGINT");
    expect((await run.ended).code).toBe(130);
    expect((await readPlanStatus(w.system(), { plan: MORE })).running).toBeNull();
  });

  test("after kill -9, each plan keeps its own files, even when it goes on alone", async () => {
    const { w, run } = await halfway();
    run.child.kill("SIGKILL");
    await run.ended;
    await w.run({ plan: MORE });
    await w.cli("clean");
    expect(existsSync(join(w.script.taken("implementer T1")[0].cwd, "src/half-T1"))).toBe(true);
    expect((await w.queue(BOTH)).succeeded).toBe(true);
    const listHalves = (name) => w.git("ls-tree", "--name-only", `landfall/${name}`, "src/").match(/half-\w+/g);
    expect(["shop-1", "more-1"].map(listHalves)).toEqual([["half-T1"], ["half-M1"]]);
  });

  test("after kill -9, the plans that go on alone tear down what the queue set up", async () => {
    const note = (word) => `echo $LANDFALL_SLOT >> "$HOME/${word}"`;
    const { w, run } = await halfway({ config: { setup: note("up"), teardown: note("down"), sandbox: false } });
    run.child.kill("SIGKILL");
    await run.ended;
    for (const plan of BOTH) await w.run({ plan });
    const [up, down] = ["up", "down"].map((word) => new Set(readLines(join(w.folder, word))));
    expect([...up].filter((number) => !down.has(number))).toEqual([]);
  });
});
