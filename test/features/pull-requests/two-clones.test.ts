import fc from "fast-check";
import { expect, test } from "vitest";
import { renderSummary } from "../../../src/cli/views/status.ts";
import { cleanRepository } from "../../../src/commands/clean/clean.ts";
import { writeContract } from "../../../src/commands/contract.ts";
import { readPlanStatus } from "../../../src/commands/status.ts";
import { contractText, HTTP_SPEC } from "../../core/openapi/documents.ts";
import { builds } from "../../support/script.ts";
import { addRemote, answers, cloneOf, publishes, reports, syncs } from "../../support/team.ts";
import { PARENT, PLAN, specOf, until, World } from "../../support/world.ts";
import { criterion, Studio } from "../authoring/kit.ts";

const SCOPE = "\n## Notes\n\n- Prices are in cents.\n";
const QUESTIONS = "\n## Questions\n\n- [OPEN] Q1 (AC-3): How long?\n- [OPEN] Q2 (AC-3): In what order?\n";
const SPEC = specOf({ T1: [], T2: [], T3: [] }) + SCOPE + QUESTIONS;
const DRAFT = SPEC.replace("approved", "draft");
const asks = (text, criterion) => builds({}, { status: "question", questions: [{ text, criteria: [criterion] }] });

/** Two clones of one published parent. */
async function team(spec = SPEC, files = {}) {
  const ana = addRemote(new World({ spec, files }));
  await answers(ana, "Q2", "Newest first");
  await publishes(ana);
  return [ana, cloneOf(ana)];
}

test("a draft is synced by entry, and neither clone's own copy undoes the other's edit", async () => {
  const [ana, ben] = await team(DRAFT);
  ana.edit(PLAN, "T1 gives 1.", "T1 gives one.");
  await answers(ana, "Q1", "Forty");
  await publishes(ana);
  ben.edit(PLAN, "T2 gives 2.", "T2 gives two.");
  await reports(ben, "Zero is refused", "defect", ["AC-2"]);

  await expect(publishes(ben)).rejects.toMatchObject({ hint: expect.stringContaining(`origin/${PARENT}`) });
  expect(renderSummary(await syncs(ben))).toMatch(/^Took in origin\/landfall.*Next\n +landfall approve/s);
  await publishes(ben);
  ana.git("fetch", "-q");
  ana.edit(PLAN, "in cents", "in won");
  await publishes(ana);
  for (const words of ["gives one", "gives two", "Forty", "Zero is refused", "in won", "status: draft"]) {
    expect(ana.show(PLAN)).toContain(words);
  }
});

test.each([
  ["for every task", "in cents", "in won"],
  ["in a criterion", "T2 gives 2.", "T2 gives two."],
])("an approval does not cover what the other clone has changed %s", async (_, before, after) => {
  const [ana, ben] = await team(DRAFT);
  ana.edit(PLAN, "status: draft", "status: approved");
  await publishes(ana);
  ben.edit(PLAN, before, after);
  await answers(ben, "Q1", "Forty");
  await syncs(ben);
  expect(ben.show(PLAN)).toMatch(new RegExp(`status: draft.*${after}`, "s"));
});

test("two answers to one question are refused with nothing merged, until they agree", async () => {
  const [ana, ben] = await team();
  await answers(ana, "Q1", "Forty");
  await publishes(ana);
  await answers(ben, "Q1", "Fifty");
  const before = ben.git("branch", "-v");
  await expect(syncs(ben)).rejects.toMatchObject({ kind: "person", message: expect.stringContaining("Fifty") });
  expect(ben.git("branch", "-v")).toBe(before);

  await answers(ben, "Q1", "Forty");
  expect((await syncs(ben)).succeeded).toBe(true);
});

test("two new criteria with one id are refused, and both survive once one has another", async () => {
  const [ana, ben] = await team();
  const add = (w, text) => {
    w.edit(PLAN, "T3 gives 3.\n", `T3 gives 3.\n- AC-4: ${text}\n`);
    w.edit(PLAN, "| AC-3 |", "| AC-3, AC-4 |");
  };
  add(ana, "It is blue.");
  await publishes(ana);
  add(ben, "It is round.");
  await reports(ben, "Zero is refused", "defect", ["AC-2"]);
  await expect(syncs(ben)).rejects.toThrow("Yours is: - AC-4: It is round.");

  ben.edit(PLAN, /AC-4/g, "AC-5");
  await syncs(ben);
  expect(ben.show(PLAN)).toContain("- AC-5: It is round.\n- AC-4: It is blue.");
  expect(ben.show(PLAN)).toContain("| AC-3, AC-5, AC-4 |");
});

test("a question whose id the other clone has used is renumbered, and work that landed with it stays landed", async () => {
  const [ana, ben] = await team();
  ana.script.on("implementer T1", asks("Which unit?", "AC-1")).on("implementer T2", asks("Which colour?", "AC-2"));
  await ana.run({ only: ["T1"] });
  await publishes(ana);
  await ben.run({ only: ["T2"] });
  await answers(ben, "Q3", "Blue");
  await ben.run({ only: ["T2"] });
  const turns = ben.script.turns.length;

  await syncs(ben);
  expect(ben.show(PLAN)).toMatch(/\[OPEN\] Q3 \(.*Which unit/);
  expect(ben.show(PLAN)).toMatch(/\[ANSWERED\] Q4 \(.*Which colour.*Blue/);
  expect(ben.show(PLAN)).not.toContain("Q3 answered");
  expect(await ben.states()).toMatchObject({ T1: "held", T2: "landed" });
  expect(ben.script.turns).toHaveLength(turns);
});

test("another plan on the parent is merged too, and its task in progress follows its question's new id", async () => {
  const other = specOf({ U1: [] }).replace("SHOP-1", "SHOP-2");
  const [ana, ben] = await team(DRAFT, { "docs/other.md": other });
  const runOther = (w) => w.run({ plan: "docs/other.md", parent: PARENT });
  ana.script.on("implementer U1", asks("Which unit?", "AC-1"), asks("Which colour?", "AC-1"));
  await runOther(ana);
  ana.git("push", "-q", "origin", PARENT);
  await runOther(ben);

  expect((await syncs(ben)).succeeded).toBe(true);
  const { tasks, questions } = await readPlanStatus(ben.system(), { plan: "docs/other.md" });
  expect([questions.length, tasks[0].state]).toEqual([2, "held"]);
  expect(ben.show(".landfall/shop-2/tasks/U1.md", "landfall/shop-2--U1")).toContain('"questions": [\n  "Q2"]');
});

test("two clones' different sources with one id both survive, each with its citations", async () => {
  const ana = addRemote(new Studio({ files: { "a.md": "It is blue.", "b.md": "It is round." } }));
  await ana.draft();
  await publishes(ana);
  const ben = cloneOf(ana);
  ana.script.on("draft", () => ({ criteria: [criterion("AC-1", "It is blue.", "S2", "is blue")] }));
  await ana.spec({ sources: ["a.md"] });
  await publishes(ana);
  ben.script.on("draft", () => ({ criteria: [criterion("AC-2", "It is round.", "S2", "is round")] }));
  await ben.spec({ sources: ["b.md"] });
  ben.git("fetch", "-q");
  await expect(ben.spec({ sources: ["a.md"] })).rejects.toThrow("already has a.md");

  await syncs(ben);
  expect(ben.text).toMatch(/S2 "is blue".*S4 "is round"/s);
  expect(ben.text.match(/- S\d: a.md/g)).toEqual(["- S2: a.md"]);
  const drafts = ben.script.taken("draft").length;
  await ben.spec();
  expect(ben.script.taken("draft")).toHaveLength(drafts);
});

test("two clones' example requests for one controller are merged with no turn", async () => {
  const [ana, ben] = await team(`${SPEC}\n## Interface\n\n\`GET /items\`\n`);
  for (const [w, n] of [
    [ana, 1],
    [ben, 2],
  ]) {
    const request = { criterion: `AC-${n}`, title: "List", method: "GET", path: "/items", tests: [`tests/T${n}.test`] };
    w.script.on("requests", () => ({ controllers: [{ name: "Items", requests: [request] }] }));
    await w.run({ only: [`T${n}`] });
  }
  await publishes(ana);
  const turns = ben.script.turns.length;
  expect((await syncs(ben)).succeeded).toBe(true);
  expect(ben.show("docs/api/shop-1/Items.http").match(/### AC-\d/g)).toEqual(["### AC-2", "### AC-1"]);
  expect(ben.script.turns).toHaveLength(turns);
});

test("a contract that a diverged parent has is not paid for, and two clones' changes to it are merged", async () => {
  const [ana, ben] = await team(HTTP_SPEC.replace("approved", "draft") + QUESTIONS.replaceAll("AC-3", "AC-1"));
  const writes = (w, fields) => {
    w.script.on("contract", () => ({ document: contractText(({ put }) => Object.assign(put, fields)) }));
    return writeContract(w.system(), { plan: PLAN });
  };
  await writes(ana, { summary: "Hers" });
  await publishes(ana);
  await reports(ben, "Zero is refused", "defect", ["AC-1"]);
  ben.git("fetch", "-q");
  await expect(writeContract(ben.system(), { plan: PLAN })).rejects.toThrow("already has docs/api");

  await answers(ben, "Q1", "Forty");
  await writes(ben, { description: "His" });
  expect((await syncs(ben)).succeeded).toBe(true);
  expect(ben.show("docs/api/shop-1/openapi.yaml")).toMatch(/His.*Hers/s);
  expect(ben.script.taken("implementer")).toEqual([]);
});

test("a ruling on a change that a diverged parent has is not paid for", async () => {
  const [ana, ben] = await team();
  await ana.run({ only: ["T1"] });
  ana.edit(PLAN, "in cents", "in won");
  await publishes(ana);
  ben.git("fetch", "-q");
  await answers(ben, "Q1", "Forty");
  ana.script.on("impact", () => ({ tasks: [{ id: "T1", redo: false, why: "It has no prices." }] }));
  await ana.run({ only: ["T1"] });
  await publishes(ana);
  ben.git("fetch", "-q");
  await expect(ben.run()).rejects.toThrow("already has the ruling");
});

test("under a record that names no clone, each clone's copy is merged from what that clone had", async () => {
  const ana = addRemote(new World({ spec: SPEC }));
  ana.edit(PLAN, "in cents", "in won");
  await answers(ana, "Q2", "Newest first");
  ana.git("worktree", "add", "-q", "../parent", PARENT);
  ana.edit("../parent/.landfall/shop-1/plan.md", /"clone": ?"\w+",/, "");
  ana.git("-C", "../parent", "commit", "-qam", "As format 1 wrote it");
  ana.git("worktree", "remove", "../parent");
  ana.git("push", "-q", "origin", PARENT);
  const ben = cloneOf(ana);
  ben.edit(PLAN, "T2 gives 2.", "T2 gives two.");
  await publishes(ben);
  expect(ben.show(PLAN)).toMatch(/gives two.*in won/s);

  ana.git("fetch", "-q");
  ana.edit(PLAN, "in won", "in yen");
  await publishes(ana);
  expect(ana.show(PLAN)).toMatch(/gives two.*in yen/s);
});

test("the discard and unpublish commands together start a published plan afresh", async () => {
  const w = addRemote(new World());
  w.script.on("implementer", builds({}, { status: "stop" }));
  await w.run();
  await publishes(w);
  const { discard, unpublish } = (await w.run()).handover;
  w.sh(`${discard} && ${unpublish}`);
  expect(await w.states()).toEqual({ T1: "ready" });
});

test("clean removes a branch whose work has landed in another clone", async () => {
  const ana = addRemote(new World());
  ana.script.on("implementer", builds({}, { status: "stop" }));
  await ana.run();
  await publishes(ana);
  const ben = cloneOf(ana);
  await ben.decide("T1", "retry");
  await ben.run({ only: ["T1"] });
  await publishes(ben);
  ana.git("fetch", "-q");
  expect((await cleanRepository(ana.system(), false)).removed).toContain(`branch ${PARENT}--T1`);
});

test("a parent that is only behind is shown as fetched, and moves with the first write", async () => {
  const [ana, ben] = await team();
  await ben.run({ only: ["T1"] });
  await publishes(ben);
  ana.git("fetch", "-q");
  const tip = ana.git("rev-parse", PARENT);
  expect(await ana.states()).toMatchObject({ T1: "landed" });
  expect(ana.git("rev-parse", PARENT)).toBe(tip);

  await answers(ana, "Q1", "Forty");
  expect(ana.git("rev-parse", `${PARENT}^`)).toBe(ana.git("rev-parse", `origin/${PARENT}`));
});

test("a task that a diverged parent has landed is not paid for, and unmerged work on it is kept", async () => {
  const [ana, ben] = await team();
  ana.script.on("implementer T1", builds({ "src/mine.txt": "" }, { status: "stop" }));
  await ana.run({ only: ["T1", "T2"] });
  await ben.run({ only: ["T1"] });
  await publishes(ben);
  ana.git("fetch", "-q");
  await expect(ana.run()).rejects.toMatchObject({ kind: "person", message: expect.stringContaining("already has T1") });

  expect((await syncs(ana)).succeeded).toBe(true);
  expect(await ana.states()).toMatchObject({ T1: "landed", T2: "landed" });
  expect(ana.ledger.match(/Task T\d: complete/g)).toHaveLength(2);
  expect(ana.show("src/mine.txt", `${PARENT}--T1`)).toBe("");
});

test("publish after a kill includes the killed turn's files", async () => {
  const w = await addRemote(new World()).relay();
  w.script.on("implementer", (turn) => {
    turn.write({ "src/half.txt": "half" });
    return new Promise(() => {});
  });
  const killed = w.start(["run", PLAN, "--yes"]);
  await until(() => w.script.turns.length > 0 || killed.child.exitCode !== null);
  killed.child.kill("SIGKILL");
  await killed.ended;
  await publishes(w);
  expect(w.show("src/half.txt", `origin/${PARENT}--T1`)).toBe("half");
});

const ACTS = ["answer", "edit", "ask", "write", "run", "publish", "fetch", "sync"];

test("in any order, nothing that either clone wrote is lost, and no fetched landing is built again", async () => {
  const act = fc.record({ who: fc.nat(1), what: fc.constantFrom(...ACTS), task: fc.constantFrom("T1", "T2") });
  const property = fc.asyncProperty(fc.array(act, { minLength: 10, maxLength: 10 }), async (acts) => {
    const clones = await team();
    const written = [];
    const expectRefusal = (error) => expect(error.hint, error.stack).toContain("landfall sync");

    for (const [index, { who, what, task }] of acts.entries()) {
      const w = clones[who];
      const words = `Word ${index} of clone ${who}.`;
      const own = (await w.status()).questions.find(({ text }) => text.includes(`of clone ${who}`));
      if (what === "edit") w.edit(PLAN, "\n\n## Questions", `\n- ${words}\n\n## Questions`);
      else if (what === "write")
        w.edit(PLAN, /$/, `- [OPEN] Q${w.read(PLAN).match(/\[OPEN/g).length + 1} (AC-3): ${words}\n`);
      else if (what === "answer" && own) await answers(w, own.id, words);
      else if (what === "ask" || what === "answer") await reports(w, words, "new", ["AC-3"]);
      else if (what === "publish") await publishes(w).catch(expectRefusal);
      else if (what === "fetch") w.git("fetch", "-q");
      else if (what === "sync") await syncs(w);
      else {
        const isFetched = w.show(`.landfall/shop-1/tasks/${task}.md`, `origin/${PARENT}`) !== undefined;
        const builds = w.script.taken(`implementer ${task}`).length;
        await w.run({ only: [task] }).catch(expectRefusal);
        if (isFetched) expect(w.script.taken(`implementer ${task}`)).toHaveLength(builds);
      }
      if (["edit", "answer", "ask", "write"].includes(what)) written.push(words);
    }

    for (const w of clones) {
      await syncs(w);
      await publishes(w);
    }
    const shared = clones[1].show(PLAN, `origin/${PARENT}`);
    for (const words of written) expect(shared).toContain(words);
    const ledger = clones[1].ledger.split("\n");
    expect(ledger).toEqual(expect.arrayContaining(clones[0].ledger.split("\n")));
  });
  await fc.assert(property, { seed: 1, numRuns: 2, endOnFailure: true });
});
