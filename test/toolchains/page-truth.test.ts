import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { openPullRequest, watches } from "../features/pull-requests/watching.ts";
import { serve } from "../server/kit.ts";
import { GitHubForge } from "../support/forges/github.ts";
import { blocks, builds, insists, revises, writes } from "../support/script.ts";
import { until, World } from "../support/world.ts";
import { box, closeTask, open, press, sees, show, useBrowser } from "./browser.ts";

useBrowser();

const MINUTE = 60_000;
const findInHome = (w, pattern) => globSync(`**/${pattern}`, { cwd: w.env.LANDFALL_HOME, absolute: true });

/** Makes a killed run have begun an hour ago, and its turn have lasted ten minutes. */
function backdateKill(w) {
  const [[journal], [pulse]] = [findInHome(w, "events.jsonl"), findInHome(w, "pulses/*")];
  const backdate = (_, at) => `"at":"${new Date(Date.parse(at) - 60 * MINUTE).toISOString()}"`;
  const events = readFileSync(journal, "utf8").replace(/"at":"(.*?)"/g, backdate);
  writeFileSync(journal, events);
  const { at } = JSON.parse(events.split("\n").find((line) => line.includes('"step":"implement"')));
  const since = Number(basename(pulse)) - 60 * MINUTE;
  const moved = pulse.replace(/\d+$/, String(since));
  w.sh(`mv '${pulse}' '${moved}'`);
  utimesSync(moved, new Date(), new Date(Date.parse(at) + 10 * MINUTE + 20_000));
}

test("a killed turn keeps its length and is marked, as is the gap after it", async () => {
  const w = await new World({ graph: { T1: [], T2: ["T1"] } }).relay();
  w.script.on("implementer T1", () => new Promise(() => {}));
  const run = w.start(["run", w.plan, "--yes"]);
  await until(() => w.script.taken("implementer T1").length > 0);
  run.child.kill("SIGKILL");
  await run.ended;
  backdateKill(w);

  const page = await open((await serve(w)).address);
  await sees(box(page, "T1"), "interrupted");
  await sees(page.getByRole("region", { name: "The last run" }), "The run was killed");
  await show(page, "Timeline");
  await page.getByRole("img", { name: /^implementing, interrupted after 10m/ }).waitFor();
  await sees(page, "Nothing has run since.");

  expect((await w.cli("run", w.plan, "--yes")).code).toBe(0);
  await sees(page, /killed during T1 \(implementing, 10m \d+s\)\. Then nothing ran for (49|5\d)m/);
  await page.getByRole("region", { name: "The last run" }).waitFor({ state: "detached" });
});

test("a run that died in setup shows its failure and the remedy, until a run gets past it", async () => {
  const w = new World({ config: { setup: "echo 'no registry answers' >&2; no-such-installer" } });
  await expect(w.run()).rejects.toThrow();
  const page = await open((await serve(w)).address);
  const failure = page.getByRole("region", { name: "The last run" });
  for (const text of ["no registry answers", "landfall doctor"]) await sees(failure, text);

  w.configure({ setup: "true" });
  await w.run();
  await failure.waitFor({ state: "detached" });
});

test("a finished plan whose watch has failed does not read as done", async () => {
  const service = await new GitHubForge().start();
  const { w } = await openPullRequest(service);
  service.down();
  await expect(watches(w)).rejects.toThrow("503");
  const page = await open((await serve(w)).address);
  await sees(page.getByRole("region", { name: "The last watch" }), "503");
  await sees(page, "landfall watch docs/spec.md");
  expect(await page.getByText(/^(Done|Ready to merge)$/).count()).toBe(0);
});

test("the rows of Tasks add up to the header, and skipped tasks leave their criteria unproven", async () => {
  const w = new World({ graph: { T1: [], T2: [], T3: [] } });
  w.script.always("implementer", builds({}, { usage: { usd: 6 } }));
  w.script.on("reviewer final", () => ({ ...blocks("The parts do not fit")(), usage: { usd: 1 } }));
  w.script.on("implementer fix-1", (turn) => ({ ...writes({ "src/fix.txt": "a fix\n" })(turn), usage: { usd: 3 } }));
  await w.decide("T3", "skip");
  await w.run();
  const page = await open((await serve(w, [])).address);
  await sees(page, "1 skipped · 1 criterion unproven");
  await page.getByRole("link", { name: "Shop" }).click();
  await show(page, "Tasks");
  await sees(page, "Leaves AC-3 unproven");

  const cells = await page.locator("tbody td:last-child").allInnerTexts();
  const [total, ...rows] = cells.map((text) => Number(/[\d.]+/.exec(text)?.[0] ?? 0)).reverse();
  expect([total, rows.reduce((a, b) => a + b)]).toEqual([16, 16]);
  for (const text of ["$16.00", "2 of 3 tasks landed", "Done, 1 skipped", "1 criterion is left unproven"])
    await sees(page, text);
  await page.getByRole("link", { name: "left unproven" }).click();
  await sees(page, "its task was skipped");
});

test("a task's panel keeps its attempts apart, and its first proof and diff beside their own words", async () => {
  const w = new World({ config: { review: { rounds: 1 } } });
  w.script.on("reviewer T1", blocks("Too slow"), insists, blocks("Too big"));
  w.script.on("implementer", builds(), revises, revises, revises);
  await w.run();
  await w.decide("T1", "retry", "Use a map");
  await w.run();
  w.edit(w.plan, "gives 1", "gives 7");
  const page = await open((await serve(w)).address);
  await box(page, "T1").click();
  const criterion = page.getByRole("article", { name: "AC-1" });
  await sees(criterion, "unproven");
  expect(await page.getByRole("dialog").getByText("red shown").count()).toBe(0);

  await w.run();
  await sees(criterion, "red shown");
  await page.getByText("What it first landed").click();
  for (const text of [/as it read then: Part T1 gives 1\. red shown/, "+Part T1 gives 1."])
    await sees(page.locator(".earlier"), text);
  await press(page, "Findings");
  await sees(page.getByRole("region", { name: "Found in the first pass of attempt 1" }), "Too slow");
  await sees(page.getByRole("region", { name: "Found in the first pass of attempt 2" }), "Too big");
});

test("work that starts ahead, a suite beside a review, and a surviving mutant are shown as they happen", async () => {
  const w = await new World({ graph: { T1: [], T2: ["T1"] } }).relay();
  const hold = `${w.folder}/hold`;
  // The whole suite waits, and a task's own tests do not.
  const suite = `while [ -e '${hold}' ]; do sleep 0.1; done; sh runner.sh`;
  w.commit("Add a suite that can be held", { "suite.sh": suite });
  w.configure({ lookahead: 2, test: { command: "sh suite.sh", select: "sh runner.sh", slots: 3 } });
  let mayEnd = false;
  const proof = "SHOP-1 AC-1: holds|grep -q 'fee = 5' src/fee.js\n";
  w.script.on("implementer T1", (turn) => {
    writeFileSync(hold, "");
    turn.write({ "src/fee.js": "const fee = 5;\nconst tax = 2;\n", "tests/T1.sh": proof });
  });
  w.script.on("reviewer T1", () => until(() => mayEnd));
  w.script.on("implementer T2", (turn) => until(() => mayEnd).then(turn.build));
  const page = await open((await serve(w)).address);
  const run = w.start(["run", w.plan, "--yes"]);

  await box(page, "T1").getByText("reviewing + suite").waitFor();
  await sees(box(page, "T2"), "ahead, on T1");
  expect((await w.cli("status", w.plan)).stdout).toMatch(/T1 +started +Build T1 \(.*reviewing/);
  await box(page, "T1").click();
  await sees(page.getByRole("listitem").filter({ hasText: "survived" }), "src/fee.js:2");
  await closeTask(page);
  await show(page, "Timeline");
  await expect.poll(() => page.getByRole("link", { name: /^T1 / }).locator(".track:has(.live)").count()).toBe(2);

  mayEnd = true;
  w.sh(`rm '${hold}'`);
  expect((await run.ended).code).toBe(0);
});

test("a finding shows why the last review left it open", async () => {
  const w = new World({ config: { review: { rounds: 1, park: false } } });
  const stillOpen = [{ finding: "F1", why: "Still so on a retry" }];
  w.script.on("reviewer", blocks("Loses data"), () => ({ verdict: "revise", addressed: [], stillOpen }));
  w.script.always("implementer", revises);
  await w.run();
  const page = await open((await serve(w)).address);

  await box(page, "T1").click();
  await press(page, "Findings");
  await sees(page.getByRole("region", { name: "Found in the first pass" }), "Still open because: Still so on a retry");
  expect((await w.cli("log", "T1")).stdout).toContain("still open: Still so on a retry");
});
