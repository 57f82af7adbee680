import { expect, test } from "vitest";
import { renderStatus, renderSummary } from "../../../src/cli/views/status.ts";
import { formatPullRequestBody } from "../../../src/features/pull-requests/description.ts";
import { blocks, builds, revises, rule, writes } from "../../support/script.ts";
import { World } from "../../support/world.ts";

const listPrompts = (w, who) => w.script.taken(who).map(({ prompt }) => prompt);

test("reviewers get the rulings, and no reason but a person's", async () => {
  const w = new World({ graph: { T1: [], T2: [] }, config: { review: { rounds: 0 } } });
  const rulings = [{ decision: "Totals round down", why: "EXCUSE", costIfWrong: "EXCUSE" }];
  w.script.on("implementer T1", builds({}, { rulings, summary: "EXCUSE" })).on("reviewer T1", blocks("Wrong total"));
  await w.run();
  await w.decide("T1", "retry", "Round to the cent");
  await w.run();

  for (const prompt of [listPrompts(w, "reviewer T1")[1], ...listPrompts(w, "reviewer final")]) {
    expect(prompt).toMatch(/They are claims.*\n\n- T1: Totals round down\n/);
    expect(prompt).toContain("Their note: Round to the cent");
  }
  expect(listPrompts(w, "reviewer").join()).not.toContain("EXCUSE");
  expect(listPrompts(w, "reviewer T2")[0]).not.toContain("Totals round down");
});

test("reviewers are told what Landfall demanded of a task", async () => {
  const w = new World({
    graph: { T1: [], T2: ["T1"] },
    config: { checks: { lint: "test -e lint.conf" } },
    files: { ".gitignore": "reports/\nlandfall.yaml\n*.dat\n" },
  });
  w.script.on(
    "implementer T1",
    builds({ "lint.conf": "", "src/rates.dat": "1" }),
    builds({ ".gitignore": "reports/\nlandfall.yaml\n" }),
  );
  await w.run();

  for (const who of ["reviewer T1", "reviewer final"]) {
    expect(listPrompts(w, who)[0]).toContain("T1 had to fix a base that was red before it began: The lint check");
    expect(listPrompts(w, who)[0]).toMatch(/T1 was sent back by the untracked-files gate: .*rates\.dat/);
  }
  expect(listPrompts(w, "reviewer T2")[0]).not.toContain("## What Landfall demanded");
});

test("a re-review does not call the task's own tests existing ones", async () => {
  const w = new World();
  const own = (assertion) => ({ "tests/total.test.js": `test("adds", () => {\n  ${assertion};\n});\n` });
  w.script.on("implementer", builds(own("assert.equal(total, 3)")), builds(own("assert.ok(total)")));
  w.script.on("reviewer T1", blocks("Wrong total"));
  await w.run();
  expect(listPrompts(w, "reviewer T1")[1]).toMatch(/own tests were changed since the last review:\s+- .*total.test.js/);
  expect(listPrompts(w, "reviewer T1")[1]).not.toContain("Existing tests");
});

test("a reviewer is not told that the tests pass while some are tolerated", async () => {
  const w = new World({ files: { "tests/old.test": "old|false\n" } });
  await w.run();
  expect(listPrompts(w, "reviewer T1")[0]).toMatch(/may still fail: .*old/);
  expect(listPrompts(w, "reviewer T1")[0]).not.toContain("and passed.");
});

test("the next implementer, reviewer and judge are told why a finding stays open", async () => {
  const w = new World({ config: { review: { rounds: 2 } } });
  const leavesOpen = (why) => () => ({ verdict: "revise", addressed: [], stillOpen: [{ finding: "F1", why }] });
  w.script.on("reviewer", blocks("Loses data"), leavesOpen("Still so on a retry"), leavesOpen(""));
  w.script.always("implementer", revises);
  await w.run();

  const findReasons = (who) => listPrompts(w, who).map((prompt) => /The last review left it open.*/.exec(prompt)?.[0]);
  const told = [undefined, undefined, "The last review left it open: Still so on a retry"];
  expect([findReasons("implementer"), findReasons("reviewer")]).toEqual([told, told]);
  expect(findReasons("judge")).toEqual(["The last review left it open, and gave no reason."]);
  expect(w.events.filter(({ text }) => text.includes("stays open"))).toMatchObject([
    { task: "T1", text: "F1 stays open: Still so on a retry" },
  ]);
});

test("a finding that a review calls both addressed and still open stays open", async () => {
  const w = new World();
  const wavers = () => ({ verdict: "revise", addressed: ["F1"], stillOpen: [{ finding: "F1", why: "Only in part" }] });
  w.script.on("reviewer", blocks("Loses data"), wavers);
  w.script.always("implementer", revises);
  await w.run();
  expect(listPrompts(w, "implementer")[2]).toContain("The last review left it open: Only in part");
});

test("an implementer is told that a finding stays open only because no reviewer has seen its fix", async () => {
  const w = new World();
  w.script.on("reviewer", blocks("Loses data"));
  w.script.on(
    "implementer",
    builds(),
    writes({ fix: "", "tests/a.test": "a|false\n" }),
    writes({ "tests/a.test": null }),
  );
  await w.run();
  const isTold = (prompt) => prompt.includes("only a reviewer can close F1.");
  expect(listPrompts(w, "implementer").map(isTold)).toEqual([false, false, true]);
});

test("every view lists the minor findings, and counts those that it has no room for", async () => {
  const w = new World();
  const findings = Array.from({ length: 25 }, (_, i) => ({ severity: "minor", text: `Vague *name*\n${i}` }));
  w.script.on("reviewer T1", () => ({ findings }));
  await w.run();
  const status = await w.status();

  expect(status.minorFindings).toHaveLength(25);
  expect(status.minorFindings[0]).toEqual({ task: "T1", id: "F1", text: "Vague *name*\n0" });
  for (const text of [renderStatus(status), renderSummary({ status, succeeded: true, seconds: 1 })]) {
    expect(text).toContain("  T1: Vague *name* 9\n  and 15 more, in `landfall status --json`");
  }
  expect(formatPullRequestBody({ ...status, answers: [] })).toContain("- T1: Vague \\*name\\* 19\n  - and 5 more");
});

test.each(["Known", undefined])("the last reviewer can tell what was accepted, with the note %s", async (note) => {
  const w = new World({ graph: { T1: [], T2: [] }, config: { review: { rounds: 0 } } });
  w.script.on("reviewer T1", blocks("Too slow")).on("judge T1", rule("hold"));
  w.script.on("reviewer T2", blocks("Too big")).on("judge T2", rule("park"));
  await w.run();
  await w.decide("T1", "accept", note);
  await w.run();

  const sections = listPrompts(w, "reviewer final")[0].split("\n## ");
  const listIn = (title) => sections.find((section) => section.startsWith(title)).match(/Too \w+/g);
  expect([listIn("Accepted findings"), listIn("Parked findings")]).toEqual([["Too slow"], ["Too big"]]);
});
