import { expect, test } from "vitest";
import { renderRunPreview } from "../../src/cli/views/preview.ts";
import { blocks, builds, writes } from "../support/script.ts";
import { specOf, World } from "../support/world.ts";

const BY_HAND = { "src/hand": "", "tests/hand.test": "SHOP-1 AC-1: by hand|[ -f src/hand ]\n" };
const WITH_TICKET = specOf({ T1: [] }).replace("Depends on", "Ticket").replace("AC-1 |  |", "AC-1 | KA-124 |");
const LOG = "docs/ssots/KA-123-shop/review-log-KA-124.md";
const roles = (w) => w.script.turns.map(({ role }) => role);

/** Another story has an AC-1 too, and neither test names its story. */
function withReviewLog() {
  const w = new World({ spec: WITH_TICKET, files: { "tests/old.test": "AC-1: another story's|true\n" } });
  w.commit("KA-124", {
    [LOG]: "## 반영 기준\n",
    "src/hand": "",
    "tests/hand.test": "AC-1: 등록한다|[ -f src/hand ]\n",
  });
  return w;
}

test("a task whose criteria have passing tests is offered as done, and is reviewed instead of built", async () => {
  const w = new World({ files: BY_HAND });
  const { status } = await w.run();
  expect(renderRunPreview(w.previews[0])).toMatch(/Looks done already.*\n.*T1 +Build T1 \(by tests\/hand.test\)/);
  expect(roles(w)).toEqual(["reviewer"]);
  expect(w.script.turns[0].prompt).toContain("see tests/hand.test");
  expect(status).toMatchObject({ done: true, criteria: [{ state: "proven", red: "red not shown" }] });
});

test("what the reviewer finds in existing work is fixed in a fix round", async () => {
  const w = new World({ files: BY_HAND });
  w.script.on("reviewer", blocks("It is empty")).on("implementer", writes({ "src/hand": "fixed" }));
  expect((await w.run({ only: ["T1"] })).succeeded).toBe(true);
  expect(roles(w)).toEqual(["reviewer", "implementer", "reviewer"]);
  expect(w.script.turns[1].prompt).not.toContain("Rulings that stand");
});

test("a task whose tests are there but fail is built", async () => {
  const w = new World({ files: { "tests/hand.test": BY_HAND["tests/hand.test"] } });
  w.script.on("implementer", writes({ "src/hand": "" }));
  const { status } = await w.run({ only: ["T1"] });
  expect(status).toMatchObject({ tasks: [{ state: "landed", round: 0 }], criteria: [{ red: "red shown" }] });
});

test("a review log makes the tests that were committed with it count, and no others", async () => {
  const w = withReviewLog();
  const { status } = await w.run({ only: ["T1"] });
  expect(roles(w)).toEqual(["reviewer"]);
  expect(status.criteria[0].tests).toEqual([expect.stringContaining("등록한다")]);
});

const OTHER_SPEC = { "docs/other.md": "- AC-1: It is blue.\n" };
const bare = (name) => ({ "src/hand": "", "tests/hand.test": `AC-1: ${name}|[ -f src/hand ]\n` });

test("a test that names no spec counts if its commit names the ticket, and an older one beside it does not", async () => {
  const old = "AC-1: another story's|true\n";
  const w = new World({ spec: WITH_TICKET, files: { ...OTHER_SPEC, "tests/hand.test": old } });
  w.commit("KA-124 WIP", { "src/hand": "", "tests/hand.test": old + bare("등록한다")["tests/hand.test"] });
  const { status } = await w.run({ only: ["T1"] });
  expect(roles(w)).toEqual(["reviewer"]);
  expect(status.criteria[0].tests).toEqual([expect.stringContaining("등록한다")]);
});

test.each([
  ["there is no other spec", {}, "WIP on AC-1", "by hand", 1],
  ["it has the criterion's words", OTHER_SPEC, "WIP", "Part T1 gives 1", 1],
  ["another spec has an AC-1", OTHER_SPEC, "WIP", "by hand", 0],
  ["its commit names another ticket", {}, "KA-99 WIP", "by hand", 0],
])("whether a test that names no spec is offered when %s", async (_, files, message, name, offers) => {
  const w = new World({ files });
  w.commit(message, bare(name));
  await w.run({ dryRun: true });
  expect(w.previews[0].existing).toHaveLength(offers);
});

test("a criterion that changed after its review log is not offered as done", async () => {
  const w = withReviewLog();
  w.edit(w.plan, "gives 1.", "gives 10.");
  await w.run({ dryRun: true });
  expect(w.previews[0].existing).toEqual([{ task: "T1", isWhole: false, evidence: `${LOG}, tests/hand.test` }]);
});

test("a test that an earlier task wrote ahead is not existing work", async () => {
  const w = new World({ graph: { T1: [], T2: ["T1"] } });
  w.script.on("implementer", builds({ "tests/ahead.test": "SHOP-1 AC-2: ahead|true\n" }));
  await w.run({ only: ["T1"] });
  await w.run({ dryRun: true });
  expect(w.previews[1].existing).toEqual([]);
});
