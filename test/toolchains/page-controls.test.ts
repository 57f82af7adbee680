import { expect, onTestFinished, test } from "vitest";
import { commitAnswer } from "../../src/commands/answer.ts";
import { openPullRequest } from "../features/pull-requests/watching.ts";
import { FEED, MORE, pauseTurn, serve, stopRunsAfterTest } from "../server/kit.ts";
import { GitHubForge } from "../support/forges/github.ts";
import { blocks, builds, insists, revises } from "../support/script.ts";
import { PLAN, specOf, until, World } from "../support/world.ts";
import { box, closeTask, open, press, sees, show, submit, useBrowser } from "./browser.ts";

useBrowser();

const withQuestions = (graph, ...questions) =>
  `${specOf(graph)}\n## Questions\n\n${questions.map((text) => `- [OPEN] ${text}\n`).join("")}`;
const request = (page, name) => page.getByRole("article", { name });
const receipt = (page) => page.getByRole("status");
const describeFocus = (page) =>
  page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);

test("a run is started with its confirmation shown, steered, given more money, stopped and continued", async () => {
  const w = await new World({ graph: { T1: [], T2: ["T1"], T3: ["T1"] } }).relay();
  stopRunsAfterTest(w);
  pauseTurn(w, "implementer T1");
  pauseTurn(w, "implementer T1");
  const page = await open((await serve(w)).address);
  const dialog = page.getByRole("dialog");

  await press(page, "Start");
  await dialog.getByLabel("Budget in dollars").fill("5");
  await sees(dialog, "No turn starts once $5.00 is spent");
  w.configure({ setup: "echo ready" });
  await press(dialog, "Start the run");
  await sees(dialog, "Nothing was started, since this page was out of date.");
  await sees(dialog.locator("mark"), "echo ready");
  await press(dialog, "Start the run");
  await sees(receipt(page), "The run has started");
  await until(() => w.script.taken("implementer T1").length === 1);

  await box(page, "T1").click();
  await press(dialog, "Tell or skip it");
  await page.keyboard.type("Use a map");
  await submit(page);
  await sees(receipt(dialog), "T1 goes back to its implementer with the advice");
  await until(() => w.script.taken("implementer T1")[1]?.prompt.includes("Use a map"));
  await closeTask(page);
  await box(page, "T3").click();
  await press(dialog, "Tell or skip it");
  await dialog.getByRole("button", { name: "Skip", exact: true }).click();
  await sees(receipt(dialog), "T3 is skipped");
  await closeTask(page);

  await press(page, "Budget");
  await dialog.getByLabel("New budget").waitFor();
  await page.keyboard.type("12.50");
  await submit(page, "Enter");
  await sees(page, "of $12.50");
  await press(page, "Stop");
  await press(dialog, "Stop the run");
  await sees(receipt(page), "Its work is saved");
  await expect.poll(() => describeFocus(page)).toBe("Continue");

  await submit(page, "Enter");
  await sees(dialog, "Continues, from the record on its branch");
  await press(dialog, "Start the run");
  await sees(page, "Ready to merge");
  expect(await w.states()).toEqual({ T1: "landed", T2: "landed", T3: "skipped" });
  expect((await w.status()).spend.budget).toBe(12.5);
});

test("the overview has one inbox, and what is typed there survives any view, plan or reload", async () => {
  const w = new World({ spec: withQuestions({ T1: [] }, "Q1 (AC-1): Which way?"), files: { [MORE]: FEED } });
  await w.run();
  await w.run({ plan: MORE });
  const page = await open((await serve(w, [])).address);
  const row = (name) => page.getByRole("listitem", { name });
  const answer = request(page, "Q1").getByLabel("Your answer");
  await sees(row("Feed"), "Ready to merge");
  await sees(row("Shop"), "Needs you");
  await answer.fill("Left");

  await row("Feed").getByRole("link").click();
  await show(page, "Tasks");
  await sees(page, "Add a feed");
  await page.keyboard.press("0");
  await row("Shop").getByRole("link").click();
  await show(page, "Inbox");
  await page.reload();
  expect(await answer.inputValue()).toBe("Left");

  await page.getByRole("link", { name: "All plans" }).click();
  await request(page, "Q1").getByRole("link", { name: "T1" }).click();
  await press(page.getByRole("dialog", { name: "T1 Build T1" }), /^Answer$/);
  await sees(receipt(page), "Q1 is answered");
  await closeTask(page);
  await sees(row("Shop"), "Not running");
  expect(w.show(PLAN)).toContain("Answer: Left");

  await row("Shop").getByRole("link").click();
  await show(page, "Rulings");
  await press(page, "Answer again");
  await page.keyboard.type("Right");
  await press(page, "Replace the answer");
  await sees(receipt(page), "Q1 has a new answer");
  await sees(page.getByRole("article"), "Right");
});

test("ticked plans run as one queue, each on the one before, under one budget", async () => {
  const w = await new World({ files: { [MORE]: FEED } }).relay();
  stopRunsAfterTest(w);
  const page = await open((await serve(w, [MORE, PLAN])).address);
  const dialog = page.getByRole("dialog", { name: "Run 2 plans" });
  for (const name of ["Tick Shop", "Tick Feed"]) await page.getByLabel(name).check();
  await press(page, "Run the ticked plans");
  await dialog.getByLabel("Build each on the one before").check();
  await dialog.getByLabel("Budget in dollars").fill("lots");
  await sees(dialog, "Give dollars");
  await dialog.getByLabel("Budget in dollars").fill("9");
  await sees(dialog, /Build T1/);
  await sees(dialog, /Add a feed/);
  await press(dialog, "Start the run");

  for (const name of ["Shop", "Feed"]) await sees(page.getByRole("listitem", { name }), "Ready to merge");
  await sees(page.getByRole("listitem", { name: "Feed" }), "shares $9.00");
  expect(w.show("src/T1.txt", "landfall/more.ready")).toContain("T1");
  expect((await w.status()).spend).toMatchObject({ budget: 9, shared: { plans: ["more"] } });
  await page.getByRole("link", { name: "Shop" }).click();
  await sees(page, "its queue: $0.00 of $9.00");
});

test("no button moves under the pointer when a card comes or goes, or the top of the page grows", async () => {
  const questions = ["Q2 (AC-1): Which way?", "Q3 (AC-1): How far?"];
  const w = new World({ spec: withQuestions({ T1: [] }, ...questions), config: { setup: "false" } });
  const page = await open((await serve(w)).address);
  await show(page, "Inbox");
  const button = request(page, "Q3").getByRole("button");
  await button.hover();
  const place = await button.boundingBox();
  const expectInPlace = () =>
    expect.poll(async () => Math.abs((await button.boundingBox()).y - place.y)).toBeLessThan(2);

  w.edit(PLAN, "- [OPEN] Q2", "- [OPEN] Q1 (AC-1): Why?\n- [OPEN] Q2");
  await request(page, "Q1").waitFor();
  await expectInPlace();
  await commitAnswer(w.system(), { plan: PLAN }, "Q2", "Left");
  await sees(page, "No longer waits for you");
  await expectInPlace();
  await w.cli("run", PLAN, "--yes");
  await page.getByRole("region", { name: "The last run" }).waitFor();
  await expectInPlace();

  await page.mouse.move(0, 0);
  await page.getByText("No longer waits for you").waitFor({ state: "detached" });
});

test("an out-of-date tab is told what changed, and a receipt goes when its task is held again", async () => {
  const w = new World({ graph: { T1: [], T2: [] }, config: { review: { rounds: 1 } } });
  for (const task of ["T1", "T2"]) {
    w.script.on(`reviewer ${task}`, blocks("Too slow")).always(`reviewer ${task}`, insists);
    w.script.always(`implementer ${task}`, revises);
  }
  await w.run();
  const { address, read } = await serve(w);
  const page = await open(address);
  await show(page, "Inbox");
  await request(page, "T1").getByLabel("A note").fill("Use a map");

  const old = await read("overview");
  // A read that was already on its way could still bring the news.
  await new Promise((frozen) =>
    page.route("**/api/overview*", (route) => route.fulfill({ json: old }).then(frozen, frozen)),
  );
  await w.decide("T1", "skip", "Not this year");
  await press(request(page, "T1"), "Retry");
  await sees(page.getByRole("alert"), /T1 is now skipped.*Not this year/);
  await page.unrouteAll({ behavior: "wait" });
  await sees(page.getByRole("region", { name: "Not sent" }), "For task T1: Use a map");
  expect((await w.states()).T1).toBe("skipped");

  await press(request(page, "T2"), "Retry");
  await sees(receipt(page), "T2 will be tried again");
  await expect.poll(() => describeFocus(page)).toContain("No longer waits for you");
  await w.run();
  await request(page, "T2").waitFor();
  expect(await receipt(page).innerText()).toBe("");
});

test("a tab that keeps up still refuses once when a task changes during the typing, or a spec after the reading", async () => {
  const w = new World();
  const page = await open((await serve(w)).address);
  const dialog = page.getByRole("dialog");
  await box(page, "T1").click();
  await press(dialog, "Tell or skip it");
  await page.keyboard.type("Use a map");
  await w.decide("T1", "skip");
  await sees(dialog, "Reopen");
  await submit(page);
  await sees(dialog.getByRole("alert"), "T1 is now skipped");
  await press(dialog, "Reopen");
  await sees(receipt(dialog), "T1 will be tried again");
  await closeTask(page);

  w.edit(PLAN, "approved", "draft");
  await show(page, "Spec");
  await request(page, "The spec is a draft").waitFor();
  await show(page, "Inbox");
  w.edit(PLAN, "# Shop", "# Another shop");
  await sees(page, "Another shop");
  await press(page, "Approve");
  await sees(page.getByRole("alert"), "The spec's text has changed.");
});

test("a run that starts and then fails in setup is shown beside the inbox", async () => {
  const w = await new World({ config: { setup: "echo No registry; exit 1" } }).relay();
  stopRunsAfterTest(w);
  const page = await open((await serve(w)).address);
  await page.getByRole("link", { name: "All plans" }).click();
  await press(page.getByRole("listitem", { name: "Shop" }), "Start");
  await press(page, "Start the run");
  await sees(page.getByRole("region", { name: "Inbox" }), "No registry");
  await sees(page.getByRole("listitem", { name: "Shop" }), "Failed");
});

test("a comment on a line, an overruled ruling and a note each reach the implementer of a landed task", async () => {
  const w = new World({ graph: { T1: [], T2: [], T3: ["T2"] } });
  const rulings = [{ decision: "Keep it in memory", why: "it is small", costIfWrong: "lost on restart" }];
  w.script.on("implementer T1", builds({ "src/fee.js": "const fee = 5;\nconst tax = 2;\n" }));
  w.script.on("implementer T2", builds({}, { rulings }));
  await w.run();
  const page = await open((await serve(w)).address);
  const dialog = page.getByRole("dialog");

  await box(page, "T3").click();
  await press(dialog, "Send it back");
  await page.keyboard.type("Sort them");
  await press(dialog, "Reopen");
  await sees(receipt(dialog), "T3 will be tried again");
  await expect.poll(() => describeFocus(page)).toBe("Tell or skip it");
  await closeTask(page);

  await box(page, "T1").click();
  await press(dialog, "Diff");
  await dialog.getByRole("button", { name: "Comment on src/fee.js:1" }).focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await dialog.getByLabel("Your comment").fill("Read this from the config");
  await press(dialog, "Findings");
  await press(dialog, "Diff");
  await press(dialog, "Send back with this");
  await sees(receipt(dialog), "T1 has landed, so it is reopened");
  await closeTask(page);

  await show(page, "Rulings");
  const ruling = page.getByRole("article").filter({ hasText: "it is small" });
  await press(ruling, "Overrule");
  await page.keyboard.type("Keep it on disk");
  await press(ruling, "Send");
  await sees(ruling, /^overruled$/);

  w.script.always("implementer", revises);
  await w.run();
  const readBrief = (task) => w.script.taken(`implementer ${task}`)[1].prompt;
  expect(readBrief("T1")).toMatch(/src\/fee\.js:2, which reads “const tax = 2;”:\s+Read this from the config/);
  expect(readBrief("T2")).toMatch(/overruled: “Keep it in memory”\s+Instead: Keep it on disk/);
  expect(readBrief("T3")).toContain("Sort them");
});

test("what was typed about a line or a question that has gone is still shown, and keeps its own line", async () => {
  const w = new World({ spec: withQuestions({ T1: [], T2: [] }, "Q1 (AC-2): Which way?") });
  w.script.on("implementer T1", builds({ "src/fee.js": "const fee = 5;\n" }));
  await w.run();
  const page = await open((await serve(w)).address);
  const dialog = page.getByRole("dialog");
  await show(page, "Inbox");
  await page.getByLabel("Your answer").fill("Left");
  await show(page, "Graph");
  await box(page, "T1").click();
  await press(dialog, "Diff");
  await press(dialog, "Comment on src/fee.js:1");
  await dialog.getByLabel("Your comment").fill("Too");

  w.edit(PLAN, /^.*Q1.*\n/m, "");
  await w.decide("T1", "retry", "Add a tax");
  w.script.on("implementer T1", builds({ "src/fee.js": "const tax = 2;\nconst fee = 5;\n" }));
  await w.run();
  await sees(dialog, "+const tax = 2;");
  await page.keyboard.type(" dear");
  await page.reload();
  await press(dialog, "Diff");
  const stray = dialog.getByLabel("on src/fee.js:1, which reads “const fee = 5;”. The diff no longer has that line.");
  expect(await stray.inputValue()).toBe("Too dear");
  expect(await dialog.getByRole("textbox").count()).toBe(1);

  await closeTask(page);
  await page.keyboard.press("0");
  const unsent = page.getByRole("region", { name: "Not sent" });
  for (const text of ["For question Q1: Left", /const fee = 5;”: Too dear/]) await sees(unsent, text);
  await unsent.getByRole("button", { name: "Discard" }).first().click();
  await press(unsent, "Discard");
  await unsent.waitFor({ state: "detached" });
});

test("a watch that has nothing to build is shown, and can be stopped", async () => {
  const { w } = await openPullRequest(await new GitHubForge().start());
  await w.relay();
  const watch = w.start(["watch", PLAN, "--yes"]);
  const page = await open((await serve(w, [])).address);
  const row = page.getByRole("listitem", { name: "Shop" });
  for (const text of ["Watching", "#1 open"]) await sees(row, text);
  await row.getByRole("link", { name: "Shop" }).click();
  await show(page, "Tasks");
  await sees(page.getByRole("banner"), "Watching");
  await press(page, "Stop");
  await press(page, "Stop the watch");
  await watch.ended;
  await sees(page.getByRole("banner"), "Done");
});

test("Back closes an open task, and never reopens a closed one", async () => {
  const page = await open((await serve(new World({ graph: { T1: [], T2: ["T1"] } }))).address);
  const dialog = page.getByRole("dialog");
  await show(page, "Tasks");
  await page.getByRole("link", { name: "T1" }).click();
  await dialog.waitFor();
  await page.goBack();
  await dialog.waitFor({ state: "detached" });

  await page.getByRole("link", { name: "T1" }).click();
  await dialog.getByRole("link", { name: "T2" }).click();
  await sees(dialog, "Waits for T1");
  await page.reload();
  await press(dialog, "Close");
  await page.waitForURL(/#tasks$/);
  await page.goBack();
  await box(page, "T1").waitFor();
  expect(await dialog.count()).toBe(0);
});

test("while `landfall ui` hangs, and once it is dead, nothing looks live and nothing can be decided", async () => {
  const w = await new World().relay();
  pauseTurn(w, "implementer");
  const run = w.start(["run", PLAN, "--yes"]);
  onTestFinished(() => run.child.kill("SIGINT") && run.ended);
  const ui = w.start(["ui", PLAN, "--no-open"]);
  await until(() => ui.printed.stdout.includes("\n"));
  const page = await open(ui.printed.stdout.split("\n")[0]);
  const dialog = page.getByRole("dialog");
  await show(page, "Timeline");
  await page.locator('.track .live[data-tone="implement"]').waitFor();
  await page.getByRole("link", { name: /^T1 / }).click();
  await press(dialog, "Tell or skip it");
  await sees(dialog, /implementing/i);

  async function expectOutOfDate() {
    await sees(dialog.getByRole("alert"), "is not answering");
    expect(await page.locator(".live").count()).toBe(0);
    expect(await page.evaluate(() => document.getAnimations().length)).toBe(0);
    expect(await page.locator("body").innerText()).not.toMatch(/Running|going on by itself|implementing/i);
    expect(await dialog.getByRole("button", { name: "Skip", exact: true }).isDisabled()).toBe(true);
  }
  ui.child.kill("SIGSTOP");
  await expectOutOfDate();
  ui.child.kill("SIGCONT");
  await page.locator(".track .live").first().waitFor();
  const list = await open(ui.printed.stdout.split("\n")[0]);
  await list.getByRole("link", { name: "All plans" }).click();
  await sees(list.getByRole("listitem", { name: "Shop" }), "Running");
  ui.child.kill("SIGKILL");
  await expectOutOfDate();
  await sees(list.getByRole("listitem", { name: "Shop" }), "Unknown");
});
