import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listLogFiles } from "../../src/commands/common/log-files.ts";
import { doSentence } from "../../src/commands/do.ts";
import { readEveryStatus } from "../../src/commands/plans.ts";
import { execGit } from "../../src/platform/git/exec.ts";
import { writeFiles } from "../support/script.ts";
import { addRemote, cloneOf, publishes } from "../support/team.ts";
import { DELIVERABLE, PARENT, PLAN, until, World } from "../support/world.ts";

const MORE = "docs/more.md";
const FEED = "# More\n\n### Task 1: Add a feed\n\n- [ ] **Step 1: Write it**\n";
const AGREES = { show() {}, confirm: async () => true, showSplit: async () => {} };

const listPlans = async (w) => (await readEveryStatus(w.system())).plans;
const listStates = async (w) => Object.fromEntries((await listPlans(w)).map(({ name, state }) => [name, state]));
const readJson = async (w, ...args) => JSON.parse((await w.cli(...args, "--json")).stdout);

async function withTwoPlans(options = {}) {
  const w = new World({ files: { [MORE]: FEED }, ...options });
  await w.run();
  await w.run({ plan: MORE });
  return w;
}

test("a repository that has run nothing says so", async () => {
  await expect(listPlans(new World())).rejects.toThrow("No plan has been run here yet.");
});

test("each plan is listed with its tasks and its deliverable", async () => {
  const w = await withTwoPlans();
  expect(await listPlans(w)).toMatchObject([
    { name: "more", plan: MORE, title: "More", state: "done", needs: [], running: null },
    { name: "shop-1", plan: PLAN, tasks: { total: 1, landed: 1 }, deliverable: DELIVERABLE },
  ]);
});

test("a plan that cannot be read is listed with its error, beside the others", async () => {
  const w = await withTwoPlans();
  w.edit(PLAN, "| AC-1 |  |", "| AC-1 | T9 |");
  expect(await listPlans(w)).toMatchObject([
    { name: "more", state: "done" },
    { name: "shop-1", state: "unreadable", error: { cause: expect.stringContaining("T9") } },
  ]);
  expect(await w.cli("status")).toMatchObject({ code: 0, stdout: expect.stringContaining("shop-1 cannot be read") });
});

test("plans that are no file of the repository are listed", async () => {
  const w = new World();
  writeFiles(w.folder, { "feed.md": FEED });
  await w.run({ plan: "../feed.md" });
  await doSentence(w.system(), "Round halves up", {}, AGREES);
  expect(await listStates(w)).toEqual({ feed: "done", "round-halves-up": "done" });
});

test("a merged plan is listed after its branches are gone, whichever branch is checked out", async () => {
  const w = new World();
  await w.run();
  w.git("merge", "-q", DELIVERABLE);
  w.git("branch", "-D", PARENT, DELIVERABLE);
  w.git("switch", "-q", "-c", "older", "main@{1}");
  expect(await listStates(w)).toEqual({ "shop-1": "merged" });
});

test("a plan that is only on a remote is listed", async () => {
  const w = addRemote(new World());
  await w.run();
  await publishes(w);
  expect(await listStates(cloneOf(w))).toEqual({ "shop-1": "done" });
});

test("a plan is listed as running before it has a record", async () => {
  const w = new World();
  let listed: unknown;
  const startSupervisor = (runId) => {
    const supervisor = w.system().startSupervisor(runId);
    const run = async (command) => {
      listed ??= await listPlans(w);
      return supervisor.run(command);
    };
    return { ...supervisor, run };
  };
  await w.run({}, { startSupervisor });
  expect(listed).toMatchObject([{ name: "shop-1", state: "running", running: process.pid }]);
});

test("status with several plans says what each needs", async () => {
  const w = new World({
    graph: { T1: [], T2: [] },
    files: { [MORE]: FEED, "docs/next.md": `${FEED}\n### Task 2: Page it\n\n- [ ] **Step 1: Write it**\n` },
  });
  await w.run({ plan: MORE });
  await w.run({ plan: "docs/next.md", only: ["1"] });
  w.script.on("implementer T2", () => ({
    status: "question",
    questions: [{ text: "Which currency?", criteria: ["AC-2"] }],
  }));
  await w.run();
  expect((await w.cli("status")).stdout).toMatchInlineSnapshot(`
    "Plans
      shop-1  held     1 of 2 landed    Shop
      next    stopped  1 of 2 landed    More
      more    done     1 of 1 landed    More

    shop-1 needs you
      Q1: Which currency?
        landfall answer docs/spec.md Q1 <answer>

    Ready to merge
      more  landfall/more.ready

    To continue
      landfall run docs/next.md

    \`landfall status <name>\` shows one plan in full.
    "
  `);
});

test("status --json has only the list where several plans fit", async () => {
  expect(Object.keys(await readJson(await withTwoPlans(), "status"))).toEqual(["plans"]);
});

test("status --json has the whole status of the only plan that is not merged", async () => {
  const w = await withTwoPlans();
  w.git("merge", "-q", DELIVERABLE);
  expect(await readJson(w, "status")).toEqual({ ...(await readJson(w, "status", MORE)), plans: await listPlans(w) });
});

test("a merged plan with a damaged receipt does not hide the others", async () => {
  const w = await withTwoPlans();
  w.git("merge", "-q", DELIVERABLE);
  const receipt = ".landfall/shop-1/receipt.lock";
  w.commit("Damage the receipt", { [receipt]: `${w.read(receipt)}{ broken\n` });
  expect(await listStates(w)).toEqual({ more: "done", "shop-1": "unreadable" });
});

test("more plans take no more git processes to list, on any branch", async () => {
  const w = new World({ files: { [MORE]: FEED, "docs/third.md": FEED } });
  async function countCalls() {
    let calls = 0;
    const countingGit = (call) => execGit(call).finally(() => calls++);
    await readEveryStatus(w.system({ execGit: countingGit }));
    return calls;
  }
  await w.run();
  const alone = await countCalls();
  w.git("merge", "-q", DELIVERABLE);
  await w.run({ plan: MORE });
  await w.run({ plan: "docs/third.md" });
  w.git("commit", "-q", "--allow-empty", "-m", "Move on");
  const onBase = await countCalls();
  w.git("switch", "-q", "-c", "feature");
  const elsewhere = await countCalls();
  w.git("branch", "-D", PARENT, DELIVERABLE);
  expect([onBase, elsewhere, await countCalls()]).toEqual([alone, alone, alone]);
});

test("log with several plans prints the ledger of each", async () => {
  const { stdout } = await (await withTwoPlans()).cli("log");
  expect(stdout).toMatch(/plan: docs\/more.md\n.*Task 1: complete.*plan: docs\/spec.md\n.*Task T1: complete/s);
});

test("log --follow with several plans follows a queue from one plan to the next", async () => {
  const w = await new World({ files: { [MORE]: FEED, "docs/old.md": FEED } }).relay();
  await w.run({ plan: "docs/old.md" });
  let follower: ReturnType<World["start"]> | undefined;
  // Only what is printed after the follower has started is shown.
  const talkUntilHeard = (label) => async (turn) => {
    follower ??= w.start(["log", "--follow", "--raw"]);
    const [name, task] = label.split(" ");
    const home = join(
      w.env.LANDFALL_HOME,
      readdirSync(w.env.LANDFALL_HOME).find((each) => each.startsWith("repo")),
      name,
    );
    const { path } = (await listLogFiles(home, task)).findLast(({ extension }) => extension === "err");
    await until(() => {
      appendFileSync(path, "working\n");
      return follower.printed.stdout.includes(`${label}  working`);
    });
    turn.build();
  };
  w.script.on("implementer T1", talkUntilHeard("shop-1 T1")).on("implementer 1", talkUntilHeard("more 1"));
  const run = await w.cli("run", PLAN, MORE, "--in-order", "--yes", "--no-detach");
  expect([run.code, (await follower.ended).code]).toEqual([0, 0]);
});
