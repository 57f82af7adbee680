import { appendFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { formatRecord } from "../../src/core/records/file.ts";
import { getTaskRecordPath } from "../../src/core/records/paths.ts";
import { createTaskRecord } from "../../src/core/rules/transitions.ts";
import { Journal } from "../../src/run/journal.ts";
import { findPlanStore, withProject } from "../../src/store/project.ts";
import { serve } from "../server/kit.ts";
import { blocks, builds, insists, revises, writeFiles, writes } from "../support/script.ts";
import { specOf, until, World } from "../support/world.ts";
import { box, closeTask, open, press, sees, show, submit, useBrowser } from "./browser.ts";

useBrowser();

test("a live run takes up an answer, a retry, an acceptance and a skip from the inbox", async () => {
  const graph = { T1: [], T2: [], T3: [], T4: [], Slow: [] };
  const spec = `${specOf(graph)}\n## Questions\n\n- [OPEN] Q1 (AC-1): Which way?\n`;
  const w = await new World({ spec, config: { review: { rounds: 1 } } }).relay();
  let mayEnd = false;
  w.script.on("implementer Slow", async (turn) => {
    await until(() => mayEnd);
    turn.build();
  });
  for (const task of ["T2", "T3", "T4"]) {
    w.script.on(`reviewer ${task}`, blocks("Too slow"), insists).always(`implementer ${task}`, revises);
  }
  const page = await open((await serve(w)).address);
  await sees(page, "Not running");

  const run = w.start(["run", w.plan, "--yes"]);
  await sees(page.getByRole("region", { name: "Happening now" }).getByRole("link", { name: "Slow" }), "implementing");
  const slowTurn = () => globSync("**/task-Slow/*-implementer.out", { cwd: w.env.LANDFALL_HOME, absolute: true })[0];
  await until(slowTurn);
  appendFileSync(slowTurn(), "Reading the store\n");
  await sees(page, "Reading the store");
  await show(page, "Inbox");
  const request = (name) => page.getByRole("article", { name });
  await request("Q1").getByLabel("Your answer").fill("왼쪽으로");
  await page.getByText("4 decisions").waitFor();
  await expect.poll(() => page.title()).toBe("(4) Shop · Landfall");

  await request("Q1").getByLabel("Your answer").focus();
  await submit(page);
  await sees(page, "The run that is under way takes this up.");
  await request("T2").getByLabel("A note").fill("Use a map");
  for (const [task, choice] of Object.entries({ T2: "Retry", T3: "Accept", T4: "Skip" })) {
    await press(request(task), choice);
    await request(task).waitFor({ state: "detached" });
  }
  await show(page, "Graph");
  for (const task of ["T1", "T2", "T3"]) await box(page, task).getByText("landed").waitFor();
  mayEnd = true;

  expect((await run.ended).code).toBe(0);
  await sees(page, "Ready to merge");
  await sees(page, "git merge --no-edit landfall/shop-1.ready");
  await sees(box(page, "T4"), "skipped");
  expect(w.script.taken("implementer T1")[0].prompt).toContain("왼쪽으로");
  expect(w.script.taken("implementer T2").at(-1).prompt).toContain("Use a map");
  await show(page, "Timeline");
  await page.getByRole("link", { name: /^T2 / }).getByRole("img", { name: "fix round 1" }).waitFor();
});

test("a wait for a usage limit is counted down in every view", async () => {
  const w = new World();
  w.script.on("implementer", () => ({ ending: { kind: "limited", resetsAt: Date.now() + 2.5 * 3_600_000 } }));
  const journal = new Journal();
  const interruption = new AbortController();
  const prompter = {
    signal: interruption.signal,
    report: (event) => journal.add({ at: new Date().toISOString(), ...event }),
    follow: (_, site) => journal.keepIn(site.location.home),
  };
  const run = w.run({}, prompter).catch(() => {});
  const page = await open((await serve(w)).address);
  await sees(page.getByRole("region", { name: "Happening now" }), /2h \d+m to wait/);
  await show(page, "Tasks");
  await sees(page, /The run goes on in 2h/);
  interruption.abort();
  await run;
});

test("a person marks their own task as done, and lets a removed criterion's tests go", async () => {
  const w = new World({ spec: `${specOf({ T1: [], T2: [] })}| T3 | Tell the shop (manual) | | |\n` });
  await w.run();
  w.edit(w.plan, /^.*AC-2.*\n/gm, "");
  const page = await open((await serve(w)).address);
  await show(page, "Inbox");
  await sees(page.getByRole("article", { name: "AC-2 was removed" }), "SHOP-1 AC-2: holds");
  await press(page, "Let its tests go");
  await press(page.getByRole("article", { name: "T3 is yours to do" }), "Mark as done");
  await sees(page, "No decision waits for you.");
  expect((await w.status()).removedCriteria).toEqual([]);
});

test("a draft shows its scores, and is approved beside its text", async () => {
  const history = "\n## History\n\n- 2027-01-04: rubric: 9/14 (criteria 1)\n- 2027-01-05: rubric: 13/14 (criteria 2)\n";
  const w = new World({ spec: specOf({ T1: [] }).replace("approved", "draft") + history });
  const page = await open((await serve(w)).address);
  await show(page, "Spec");
  await page.getByRole("img", { name: "Scores, oldest first: 9, 13" }).waitFor();
  await press(page, "Approve");
  await sees(page, "status: approved");
  expect((await w.status()).draft).toBe(false);
  await sees(page, "landfall run docs/spec.md");
});

test("every part of a task is shown, and what plans and agents wrote stays text", async () => {
  const markup = '<img src="/x" onerror="document.title=1">';
  const links = "[link](javascript:void(0)) ![picture](/x)";
  const w = new World({
    spec: specOf({ T1: [] }).replace("Build T1", markup).replace("# Shop", `# Shop\n\n${markup} ${links}`),
    files: { "old.txt": "moved\n", "cut.txt": "one\r\ntwo" },
  });
  const rulings = [{ decision: markup, why: "because", costIfWrong: "little" }];
  w.script.on("implementer", (turn) => {
    writeFiles("/", { [`${turn.transcript}.out`]: `${markup}\n` });
    const files = {
      "src/공지 사항.html": `${markup}\n`,
      "src/picture.png": "\0\0",
      "src/empty": "",
      "old.txt": null,
      "new.txt": "moved\n",
      "cut.txt": "one\r\n2",
    };
    return builds(files, { summary: markup, rulings, usage: { usd: 1.25 } })(turn);
  });
  w.script.on("reviewer T1", blocks(markup)).on("implementer", revises);
  await w.run();
  const page = await open((await serve(w)).address);
  const expectOnlyText = async (within) => {
    await sees(within, markup);
    expect(await within.locator('img, a[href^="javascript"]').count()).toBe(0);
  };

  for (const view of ["Tasks", "Timeline", "Rulings", "Spec", "Graph"]) {
    await show(page, view);
    await expectOnlyText(page.getByRole("main"));
  }
  await box(page, "T1").click();
  const part = page.locator(".part");
  const expected = {
    Summary: "red shown",
    Diff: "src/공지 사항.html",
    Findings: "addressed in fix round 1",
    Rulings: "because",
    Transcript: markup,
  };
  for (const [name, text] of Object.entries(expected)) {
    await press(page, name);
    await sees(part, text);
    await expectOnlyText(part);
  }
  await press(page, "Diff");
  for (const text of ["renamed from old.txt", "new, binary", "-two", "+2"]) await sees(part, text);
  await press(page, "Spend");
  await sees(part, "$1.25");
  await press(page, "Summary");
  await press(page, "Send it back");
  await press(page, "Reopen");
  await sees(page.getByRole("dialog"), /^paused$/);
});

test("a criterion shows how many mutants its tests caught, in its task and in the list", async () => {
  const w = new World({ config: { test: { select: "sh runner.sh" } } });
  const proof = "SHOP-1 AC-1: holds|grep -q 'fee = 5' src/fee.js\n";
  w.script.on("implementer", writes({ "src/fee.js": "const fee = 5;\nconst tax = 2;\n", "tests/T1.test": proof }));
  await w.run();
  const page = await open((await serve(w)).address);
  await box(page, "T1").click();
  await sees(page.locator(".part"), "caught 1 of 2 mutants");
  await closeTask(page);
  await show(page, "Criteria");
  await sees(page.getByRole("main"), "caught 1 of 2 mutants");
});

test("the keyboard alone walks the graph, opens a task, comes back and changes the view", async () => {
  const page = await open((await serve(new World({ graph: { T1: [], T2: ["T1"] } }))).address);
  const focused = () => page.evaluate(() => document.activeElement.dataset.id);
  await sees(page, "Critical path, 2 tasks left: T1, T2");
  for (let presses = 0; presses < 20 && !(await focused()); presses++) await page.keyboard.press("Tab");
  expect(await focused()).toBe("T1");

  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await sees(page.getByRole("dialog", { name: "T2 Build T2" }), "Waits for T1");
  await closeTask(page);
  expect(await focused()).toBe("T2");
  await page.keyboard.press("5");
  await sees(page, "0 of 2 criteria proven");
});

test("the token leaves the address and survives a reload, and the page says when it is out of date", async () => {
  const { address, origin, stop } = await serve(new World());
  const page = await open(address);
  await page.reload();
  await sees(page, "Build T1");
  expect([page.url(), await page.context().cookies()]).toEqual([`${origin}/`, []]);
  await sees(await open(origin), "The token is missing");

  await stop();
  await sees(page, "Out of date");
  await sees(page, "Build T1");
});

test("it follows the system's theme until it is switched, and no view is wider than a phone", async () => {
  const { address } = await serve(new World({ graph: { T1: [], T2: ["T1"], T3: ["T2"] } }));
  const page = await open(address, { colorScheme: "dark", viewport: { width: 360, height: 700 } });
  const brightness = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
  expect(await brightness()).toBeLessThan(50);
  await press(page, "light and dark");
  await expect.poll(brightness).toBeGreaterThan(200);

  for (const [view, text] of Object.entries({
    Graph: "Build T1",
    Tasks: "3 tasks, in",
    Criteria: "proven",
    Spec: "Depends on",
  })) {
    await show(page, view);
    await sees(page.getByRole("main"), text);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
});

/** 500 tasks with two or three dependencies each, of which 400 have landed in five steps each. */
async function largePlan() {
  const needs = (i) => [i - 20, i - 23, i % 50 ? -1 : 0].filter((other) => other >= 0 && other < i).map((n) => `T${n}`);
  const w = new World({ graph: Object.fromEntries(Array.from({ length: 500 }, (_, i) => [`T${i}`, needs(i)])) });
  const { plan, tip, home } = await withProject(w.system(), async (project) => {
    const { readSnapshot: observe, location } = await findPlanStore(project, { plan: w.plan });
    return { ...(await observe()), ...location };
  });
  const journal = new Journal();
  journal.keepIn(home);
  for (const [i, task] of plan.tasks.slice(0, 400).entries()) {
    const record = { ...createTaskRecord(plan, task, "task", tip), stage: "complete" };
    w.write({ [getTaskRecordPath("shop-1", task.id)]: formatRecord(record) });
    for (const [n, step] of ["implement", "verify", "review", "judge", "land"].entries()) {
      const at = (end) => new Date((i + n + end) * 60_000).toISOString();
      journal.add({ kind: "step", task: task.id, step, text: step, at: at(0) });
      journal.add({ kind: "over", task: task.id, step, text: step, at: at(1) });
    }
  }
  w.commit("Land 400 tasks");
  return w;
}

test("500 tasks are all drawn, and one is found by its words", async ({ annotate }) => {
  const { address, read } = await serve(await largePlan());
  await read("overview");
  const idle = process.cpuUsage();
  for (let i = 0; i < 10; i++) expect((await read("overview")).status.tasks).toHaveLength(500);
  const { user, system } = process.cpuUsage(idle);
  await annotate(`one refresh, in the server: ${Math.round((user + system) / 10 / 1000)} ms`);

  const page = await open(address);
  const tab = await page.context().newCDPSession(page);
  await tab.send("Performance.enable", { timeDomain: "threadTicks" });
  const tabTime = async () =>
    (await tab.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime").value;
  // Processor time, which a busy machine changes little. It is reported, and never asserted.
  const measure = async (what, work) => {
    const before = await tabTime();
    await work();
    await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
    await annotate(`${what}: ${Math.round(((await tabTime()) - before) * 1000)} ms`);
  };
  const drawn = (selector, size) =>
    page.waitForFunction((wanted) => document.querySelectorAll(wanted.selector).length === wanted.size, {
      selector,
      size,
    });

  await drawn(".box", 500);
  await measure("timeline", () => page.keyboard.press("4").then(() => drawn(".track span", 2000)));
  await measure("spec", () => page.keyboard.press("7").then(() => drawn(".markdown li", 500)));
  await measure("tasks", () => page.keyboard.press("3").then(() => drawn(".searchable tbody tr", 500)));
  await measure("filter", () => page.fill("input", "t499 build").then(() => drawn("tbody tr", 1)));
  await measure("graph", () => show(page, "Graph").then(() => drawn('.box[data-tone="landed"]', 400)));
});
