import { expect, test } from "vitest";
import { writeTicketKeys } from "../../../src/core/plan/formats/landfall/ticket-keys.ts";
import { mergeCopies } from "../../../src/core/plan/merge/merge.ts";
import { readPlan } from "../../../src/core/plan/read.ts";
import { readRequirements } from "../../../src/core/rules/requirements.ts";

const spec = (table, front = "") =>
  `---\nid: SHOP-1\n${front}---\n\n# Shop\n\n- AC-1: One.\n- AC-2: Two.\n\n${table}\n`;
const read = (text) => readPlan("spec.md", new Map([["spec.md", text]]));
const ticketsIn = (text) => read(text).tasks.map(({ ticket }) => ticket);
const keyed = (text, keys) => writeTicketKeys(text, new Map(Object.entries(keys)));

const PLAIN = "| ID | Task | Criteria |\n| --- | --- | --- |\n| T1 | Store | AC-1 |\n| T2 | Check | AC-2 |";
const withColumn = (first, second = "") =>
  `| ID | Task | Ticket | Criteria |\n|-|-|-|-|\n| T1 | Store | ${first} | AC-1 |\n| T2 | Check |${second}| AC-2 |`;

test.each([
  ["no Ticket column", PLAIN],
  ["an empty one", withColumn("")],
  ["fillers in it", withColumn("TBD", "-")],
  ["no outer pipes", "ID | Task | Criteria\n--- | --- | ---\nT1 | Store | AC-1\nT2 | a\\|b | AC-2"],
  ["short rows", "| ID | Task | Criteria | Files |\n|-|-|-|-|\n| T1 | Store | AC-1\n| T2 | Check | AC-2 | a.ts | | |"],
  ["Korean headers and CRLF", "| ID | 작업 | AC |\r\n|-|-|-|\r\n| T1 | 저장 | AC-1 |\r\n| T2 | 검증 | AC-2 |"],
  ["a repeated header", PLAIN.replace("| T2", "| ID | Task | Criteria |\n| T2")],
  ["two tables", PLAIN.replace("| T2", "\nLater:\n\n| ID | Task | Criteria |\n|-|-|-|\n| T2")],
])("keys are written to a table with %s, in any order, and change no requirement", (_, table) => {
  const before = spec(table);
  const after = keyed(keyed(before, { T2: "#3" }), { T1: "SHOP-2", T2: "ignored-1" });
  expect(ticketsIn(after)).toEqual(["SHOP-2", "#3"]);
  expect(after).toBe(keyed(before, { T1: "SHOP-2", T2: "#3" }));
  const essence = (plan) => [plan.constraints, plan.problems, plan.tasks.map((task) => readRequirements(plan, task))];
  expect(essence(read(after))).toEqual(essence(read(before)));
});

test.each([
  ["**SHOP-2**", "SHOP-2"],
  ["`#12`", "#12"],
  ["12", "12"],
  ["[SHOP-2](https://example.com/browse/SHOP-2)", "https://example.com/browse/SHOP-2"],
  ["2 people asked", undefined],
])("the cell %s is the ticket %s", (cell, ticket) => {
  expect(ticketsIn(spec(withColumn(cell)))[0]).toBe(ticket);
});

test("a remark in the cell stays", () => {
  expect(keyed(spec(withColumn("ask ops")), { T1: "#2" })).toContain("| #2 ask ops |");
});

test.each([
  ["story: KA-9\n", "KA-9"],
  ["story: #12\n", "#12"],
  ['story: "#12"\n', "#12"],
  ["", undefined],
])("front matter %j names the story %s", (front, story) => {
  expect(read(spec(PLAIN, front)).story).toBe(story);
});

test("the user's edits to keyed rows merge with the keys, time after time", () => {
  const merged = (copies) => mergeCopies(copies).text;
  const base = spec(PLAIN);
  const mine = base.replace("Store", "Keep").replace("AC-2 |", "AC-2 |\n| T3 | More | |");
  const theirs = merged({ base, mine, theirs: keyed(base, { T1: "#2", T2: "#3" }) });
  expect(theirs).toBe(keyed(mine, { T1: "#2", T2: "#3" }));

  const later = mine.replace("More", "Most").replace("| T2 | Check | AC-2 |\n", "");
  expect(merged({ base: mine, mine: later, theirs: keyed(theirs, { T3: "#4" }) })).toBe(
    keyed(later, { T1: "#2", T3: "#4" }),
  );
});

test("a key that the user types stands", () => {
  const base = spec(withColumn(""));
  const copies = { base, mine: spec(withColumn("#9")), theirs: keyed(base, { T1: "#2", T2: "#3" }) };
  expect(ticketsIn(mergeCopies(copies).text)).toEqual(["#9", "#3"]);
});
