import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { changeBudget } from "../../src/commands/budget.ts";
import { changeBranch } from "../../src/commands/change.ts";
import { cleanRepository } from "../../src/commands/clean/clean.ts";
import { readEveryStatus } from "../../src/commands/plans.ts";
import { publishPlan } from "../../src/commands/publish.ts";
import { resolveHold } from "../../src/commands/resolve.ts";
import { readPlanStatus } from "../../src/commands/status.ts";
import { syncParent } from "../../src/commands/sync/sync.ts";
import { tellTask } from "../../src/commands/tell.ts";
import { GitHubForge } from "../support/forges/github.ts";
import { BOTH, buildsAny, createQueueWorld, LAST, listBuilt, listOutcomes, MORE } from "../support/queue.ts";
import { fails, writes } from "../support/script.ts";
import { addRemote, cloneOf } from "../support/team.ts";
import { DELIVERABLE, PLAN, until } from "../support/world.ts";

const LATER = "landfall/more-1.ready";

const inOrder = (w, plans = BOTH) => w.queue(plans, { inOrder: true });
const listSubjects = (w, range) => w.git("log", "--format=%s", "--no-merges", range).split("\n");
const readLater = (w) => readPlanStatus(w.system(), { plan: MORE });
const findLaterReview = (w) => w.script.taken("reviewer final").findLast(({ prompt }) => prompt.includes("M2"));

/** The later plan edits a file of the earlier one, which would conflict if git did not know that they share it. */
function createWorld(options = {}) {
  const w = createQueueWorld({ more: { M1: [], M2: [] }, ...options });
  w.script.on("implementer M1", buildsAny({ "src/T1.txt": "T1\nand more\n" }));
  return w;
}

async function builtInOrder(options) {
  const w = createWorld(options);
  const summary = await inOrder(w);
  expect(listOutcomes(summary)).toEqual([true, true]);
  return { w, plans: summary.plans };
}

function fixEarlier(w, files = { "src/fix.txt": "fixed\n" }) {
  w.script.on("implementer", writes(files));
  return changeBranch(w.system(), "Fix the shop", { plan: PLAN }, { show() {}, confirm: async () => true });
}

function squashEarlier(w) {
  w.git("merge", "-q", "--squash", DELIVERABLE);
  w.git("commit", "-q", "-m", "The shop, squashed");
}

test("each plan starts from the finished work of all before it, which is not tested again", async () => {
  const w = createQueueWorld({ config: { sandbox: false } });
  const log = join(w.folder, "tests.log");
  w.configure({ test: { command: `echo run >> ${log}; sh runner.sh` } });
  const seen = [];
  w.script.on("implementer L1", (turn) => void seen.push(...readdirSync(join(turn.cwd, "src"))) ?? buildsAny()(turn));
  const runs = [];
  const report = ({ step }) => step === "baseline" && runs.push(readFileSync(log, { flag: "a+" }).length);
  expect((await w.queue([...BOTH, LAST], { inOrder: true }, { report })).succeeded).toBe(true);
  expect(seen).toEqual(["M1.txt", "T1.txt"]);
  expect([runs[1] > runs[0], runs[3] - runs[2], runs[5] - runs[4]]).toEqual([true, 0, 0]);
});

test("the later plan's review and deliverable cover its own work", async () => {
  const { w } = await builtInOrder();
  expect(findLaterReview(w).prompt).toContain("tests/M1.test");
  expect(findLaterReview(w).prompt).not.toContain("tests/T1.test");
  expect(listSubjects(w, `${DELIVERABLE}..${LATER}`).join("\n")).not.toMatch(/T1|Shop/);
  expect(w.git("diff", "--name-only", DELIVERABLE, LATER, "--", ".landfall")).toBe(".landfall/more-1/receipt.lock");
});

test("the printed commands merge the plans one after the other, and then all is cleaned away", async () => {
  const w = createWorld();
  for (const path of BOTH) w.edit(path, "## Tasks", "Uncommitted.\n\n## Tasks");
  const { plans } = await inOrder(w);
  expect((await readLater(w)).buildsOn).toEqual(["shop-1"]);
  expect(w.sh(plans[1].handover.inspect)).not.toContain("tests/T1.test");
  w.sh(plans[0].handover.merge);
  await cleanRepository(w.system(), false);
  expect(await readLater(w)).toMatchObject({ done: true, merged: false });
  w.sh(plans[1].handover.merge);
  expect((await cleanRepository(w.system(), false)).kept).toEqual([]);
  expect([w.read("src/T1.txt"), w.git("branch", "--list", "landfall/*")]).toEqual(["T1\nand more\n", ""]);
  expect([(await inOrder(w)).succeeded, listBuilt(w).length]).toEqual([true, 3]);
});

test("later plans wait unpaid for one that is held, and go on with the same command", async () => {
  const w = createWorld();
  w.script.on("implementer T1", fails, fails, fails);
  const { plans } = await inOrder(w, [...BOTH, LAST]);
  expect(plans.map(({ waitsFor }) => waitsFor)).toEqual([null, "shop-1", "shop-1"]);
  expect([new Set(listBuilt(w)), w.git("branch", "--list", "landfall/more*")]).toEqual([new Set(["T1"]), ""]);
  await inOrder(w, [...BOTH, LAST]);
  expect(w.previews).toHaveLength(1);
  await w.decide("T1", "retry");
  expect((await inOrder(w, [...BOTH, LAST])).succeeded).toBe(true);
});

test("status gives the whole command for a plan that never started, until it has", async () => {
  const w = createWorld();
  w.script.on("reviewer T1", fails, fails, fails);
  await inOrder(w);
  const findLater = async () => (await readEveryStatus(w.system())).plans.find(({ plan }) => plan === MORE);
  expect(await findLater()).toMatchObject({
    state: "waiting",
    next: ["landfall run docs/spec.md docs/more.md --in-order"],
  });
  await w.decide("T1", "accept");
  w.script.always("reviewer M2", fails);
  await inOrder(w);
  expect((await findLater()).needs).toMatchObject([{ kind: "held", id: "M2" }]);
});

test("a later plan takes advice and a skip before it starts, and is still built on the earlier one", async () => {
  const w = createWorld();
  w.script.on("implementer T1", async (turn) => {
    await tellTask(w.system(), { plan: MORE }, "M1", "Keep it small");
    await resolveHold(w.system(), { plan: MORE }, "M2", { choice: "skip" });
    return buildsAny()(turn);
  });
  expect([listOutcomes(await inOrder(w)), listBuilt(w)]).toEqual([
    [true, true],
    ["T1", "M1"],
  ]);
  expect(w.script.taken("implementer M1")[0].prompt).toContain("Keep it small");
  expect(listSubjects(w, `${DELIVERABLE}..${LATER}`)).toEqual([expect.anything(), "Build M1 (MORE-1)"]);
});

test("after kill -9 in the later plan, the same command keeps its files and goes on", async () => {
  const w = await createQueueWorld().relay();
  w.script.on("implementer M1", ({ write }) => write({ "src/half": "" }) ?? new Promise(() => {}));
  const run = w.start(["run", ...BOTH, "--in-order", "--yes"]);
  await until(() => listBuilt(w).includes("M1"));
  run.child.kill("SIGKILL");
  await run.ended;
  expect((await inOrder(w)).succeeded).toBe(true);
  expect([listBuilt(w), w.show("src/half", LATER), w.show("src/T1.txt", LATER)]).toEqual([
    ["T1", "M1", "M1"],
    "",
    "T1",
  ]);
});

test("a clone continues the later plan", async () => {
  const w = addRemote(createWorld());
  w.script.on("implementer M2", fails, fails, fails);
  await inOrder(w);
  for (const plan of BOTH) await publishPlan(w.system(), { plan });
  const clone = Object.assign(cloneOf(w), { plan: MORE });
  await clone.decide("M2", "retry");
  expect((await inOrder(clone)).succeeded).toBe(true);
  expect(listBuilt(w).filter((id) => id !== "M2")).toEqual(["T1", "M1"]);
  expect(findLaterReview(w).prompt).not.toContain("tests/T1.test");
});

describe("when the earlier plan has gained a fix", () => {
  test("the same command brings it to the later one, with no turn", async () => {
    const { w } = await builtInOrder();
    await fixEarlier(w);
    const turns = w.script.turns.length;
    expect((await inOrder(w)).succeeded).toBe(true);
    expect([w.show("src/fix.txt", LATER), w.script.turns.length]).toEqual(["fixed", turns]);
    expect(w.git("merge-base", DELIVERABLE, LATER)).toBe(w.git("rev-parse", DELIVERABLE));
    expect(w.git("log", "--merges", "--format=%s", LATER)).toContain(DELIVERABLE);
  });

  test("sync takes it in", async () => {
    const { w } = await builtInOrder();
    await fixEarlier(w);
    expect(await syncParent(w.system(), { plan: MORE })).toMatchObject({ succeeded: true, synced: DELIVERABLE });
  });

  test("a budget that is raised while the later one takes it in stays raised", async () => {
    const { w } = await builtInOrder();
    await fixEarlier(w, { "src/T1.txt": "T1\nand otherwise\n" });
    w.script.on("implementer", async ({ write }) => {
      write({ "src/T1.txt": "T1\nand both\n" });
      await changeBudget(w.system(), { plan: MORE }, 20);
    });
    const { plans } = await w.queue(BOTH, { inOrder: true, budget: 5 });
    expect(plans[1].status.spend.budget).toBe(20);
  });

  test("a conflict that is held keeps the later plan's tasks from starting", async () => {
    const { w } = await builtInOrder();
    await fixEarlier(w, { "src/T1.txt": "T1\nand otherwise\n" });
    w.edit(MORE, /$/, "| M3 | Build M3 | | |\n");
    w.script.always("implementer", fails);
    expect(listOutcomes(await inOrder(w))).toEqual([true, false]);
    expect(listBuilt(w)).not.toContain("M3");
  });
});

describe("when the earlier plan has been squashed", () => {
  test("the same command makes the later one merge cleanly, with no turn", async () => {
    const { w } = await builtInOrder();
    squashEarlier(w);
    await cleanRepository(w.system(), false);
    const turns = w.script.turns.length;
    expect((await inOrder(w)).succeeded).toBe(true);
    expect(w.git("diff", "--name-only", `main...${LATER}`)).not.toMatch(/T1\.test|shop-1/);
    w.git("merge", "--no-edit", LATER);
    expect([w.read("src/T1.txt"), w.script.turns.length]).toEqual(["T1\nand more\n", turns]);
    expect((await readLater(w)).merged).toBe(true);
  });

  test("sync does so too, even with a fix that the later one never had", async () => {
    const { w } = await builtInOrder();
    await fixEarlier(w);
    squashEarlier(w);
    const turns = w.script.turns.length;
    await syncParent(w.system(), { plan: MORE }, "main");
    w.git("merge", "--no-edit", LATER);
    expect([w.read("src/T1.txt"), w.script.turns.length]).toEqual(["T1\nand more\n", turns]);
  });

  test("only on the remote, a new plan starts from there", async () => {
    const w = addRemote(createWorld());
    await w.run();
    squashEarlier(w);
    w.git("push", "-q", "origin", "main");
    w.git("reset", "-q", "--hard", "HEAD^");
    expect((await inOrder(w)).succeeded).toBe(true);
    expect(w.git("merge-base", "origin/main", LATER)).toBe(w.git("rev-parse", "origin/main"));
  });
});

test("a new plan gets both the earlier plan's work and what the base has gained since", async () => {
  const w = createWorld();
  await w.run();
  w.commit("Mine", { "src/mine.txt": "mine\n" });
  const { plans } = await inOrder(w);
  expect(findLaterReview(w).prompt).not.toMatch(/tests\/T1\.test|mine\.txt/);
  for (const { handover } of plans) w.sh(handover.merge);
  expect([w.read("src/T1.txt"), w.show("src/mine.txt", LATER)]).toEqual(["T1\nand more\n", "mine"]);
});

test("plans are built in order in a repository without commits", async () => {
  const files = { "first.md": "- [ ] Add one\n", "second.md": "- [ ] Add two\n" };
  const w = createQueueWorld({ commit: false, files, config: { test: { command: "true", report: undefined } } });
  w.script.always("implementer", ({ write, task }) => write({ [task.title]: "" }));
  expect((await inOrder(w, Object.keys(files))).succeeded).toBe(true);
  expect(w.git("rev-list", "landfall/second.ready..landfall/first.ready")).toBe("");
});

test("the later pull request goes into the earlier one's branch, and into the base once that has it", async () => {
  const forge = await new GitHubForge().start();
  const w = addRemote(createWorld({ config: { forge: forge.config } }));
  await inOrder(w);
  const remote = join(w.folder, "remote.git");
  w.git("config", `url.${remote}.insteadOf`, forge.remoteUrl);
  w.git("remote", "set-url", "origin", forge.remoteUrl);
  Object.assign(w.env, forge.follow(remote).env);
  const propose = (plan) => publishPlan(w.system(), { plan, pr: true });
  const findLater = () => forge.pulls.find(({ branch }) => branch === LATER);

  await expect(propose(MORE)).rejects.toMatchObject({ hint: expect.stringContaining("landfall publish shop-1 --pr") });
  for (const plan of BOTH) await propose(plan);
  expect(findLater()).toMatchObject({ base: DELIVERABLE, body: expect.stringMatching(/Merge that first.*M1: /s) });
  expect(findLater().body).not.toContain("T1");

  squashEarlier(w);
  w.git("push", "-q", "origin", "main");
  const { hint } = await propose(MORE).catch((error) => error);
  expect(hint).toBe("Take them in first: landfall sync docs/more.md origin/main");
  await syncParent(w.system(), { plan: MORE }, "origin/main");
  await propose(MORE);
  expect(findLater()).toMatchObject({ base: "main", body: expect.not.stringContaining("Merge that first") });
});

test("the opposite order is refused", async () => {
  const { w } = await builtInOrder();
  await expect(inOrder(w, [MORE, PLAN])).rejects.toThrow("more-1 is built on shop-1 already");
});
