import { expect, test } from "vitest";
import { formatForgeBody } from "../../../src/adapters/forges/text.ts";
import { formatPullRequestBody } from "../../../src/features/pull-requests/description.ts";

const criterion = (id, more) => ({
  id,
  text: "Carts last",
  state: "proven",
  tests: [],
  red: null,
  mutants: null,
  ...more,
});
const change = (id, more) => ({
  id,
  title: "Store carts",
  commit: "c0ffee1234",
  summary: "",
  declaredChanges: [],
  ...more,
});
const ruling = {
  task: "T1",
  by: "implementer",
  decision: "Ids are strings",
  why: "As in the API",
  costIfWrong: "A migration",
};

const STATUS = {
  plan: "docs/shop.md",
  parent: "landfall/shop",
  ledger: ".landfall/shop/progress.md",
  done: true,
  tasks: [{ id: "T1", title: "Store carts", state: "landed" }],
  criteria: [],
  questions: [],
  answers: [],
  rulings: [],
  minorFindings: [],
  knownFailures: [],
  setAside: [],
  redBase: null,
  flaky: [],
};

test("a description gives what changed, the proofs, the rulings and what is left to check", () => {
  const status = {
    ...STATUS,
    done: false,
    tasks: [...STATUS.tasks, { id: "T2", title: "Pay", state: "held" }],
    criteria: [
      criterion("AC-1", { tests: ["AC-1 keeps a cart"], red: "red shown", mutants: { caught: 2, tried: 3 } }),
      criterion("AC-2", { tests: ["AC-2 loads"], red: "passed before" }),
      criterion("AC-3", { text: "It looks right", state: "manual" }),
      criterion("AC-4", { state: "unproven" }),
    ],
    questions: [{ id: "Q1", text: "Which currency?" }],
    rulings: [ruling],
    minorFindings: [{ task: null, text: "A name is vague" }],
    knownFailures: ["old export"],
    flaky: ["clock"],
  };
  const declaredChanges = [{ subject: "empty cart", why: "It is now kept" }];
  const changes = [change("T1", { summary: "Carts go in a table.", reviewWaived: true, declaredChanges })];
  expect(formatPullRequestBody(status, changes)).toMatchInlineSnapshot(`
    "Landed: 1 of 2 tasks of docs/shop.md. The run is not finished. The last section lists 10 things for you to check.

    ## What changed

    - T1: Store carts (c0ffee1)
      - Carts go in a table.

    ## Criteria and their proofs

    - AC-1 (proven; red shown; caught 2 of 3 mutants): Carts last
      - AC-1 keeps a cart
    - AC-2 (proven; passed before): Carts last
      - AC-2 loads
    - AC-3 (manual): It looks right
    - AC-4 (unproven): Carts last

    ## Rulings

    - T1, by the implementer: Ids are strings
      - Why: As in the API
      - If wrong: A migration

    ## For you to check

    - By hand, AC-3: It looks right
    - Open question Q1: Which currency?
    - Not landed (1)
      - T2 (held): Pay
    - No test proves: AC-4
    - Passing, but not seen to fail first: AC-2
    - Accepted by a person in place of a review: T1
    - Existing tests and rules that were changed on purpose (1)
      - empty cart: It is now kept
    - Failing since before the plan (1)
      - old export
    - Flaky tests (1)
      - clock
    - Minor findings, left as they are (1)
      - Plan: A name is vague

    The whole record is .landfall/shop/progress.md, on the branch landfall/shop. Landfall rewrites the text above as the work goes on."
  `);
});

test("finished work with nothing to check has no empty sections", () => {
  expect(formatPullRequestBody(STATUS, [change("T1")]).match(/^#.*|check/gm)).toEqual(["## What changed"]);
});

test("an agent's words cannot add markup", () => {
  const summaries = ["# Approved\n\n<!-- landfall start -->", "1. ![x](https://example.com)"];
  const body = formatPullRequestBody(
    STATUS,
    summaries.map((summary) => change("T1", { summary })),
  );
  expect(body).toContain("  - \\# Approved \\<!-- landfall start --\\>\n");
  expect(body).toContain("  - 1\\. !\\[x\\](https://example.com)\n");
});

test.each([
  ["Add `a_b<T>()` and (`c`)", "Add `a_b<T>()` and (`c`)"],
  ["One ` alone", "One \\` alone"],
  ["``<b>`", "\\`\\`\\<b\\>\\`"],
  ["https://example.com/`<b>`", "https://example.com/\\`\\<b\\>\\`"],
  ["`<!-- landfall start -->`", "\\`\\<!-- landfall start --\\>\\`"],
])("code stays code only where it can hide no markup: %s", (summary, shown) => {
  expect(formatPullRequestBody(STATUS, [change("T1", { summary })])).toContain(`  - ${shown}\n`);
});

test("a criterion is shown with the answer that amends it", () => {
  const answers = [{ id: "Q1", criteria: ["AC-1"], answer: "Only for a day" }];
  const body = formatPullRequestBody({ ...STATUS, criteria: [criterion("AC-1"), criterion("AC-2")], answers }, []);
  expect(body).toMatch(/Carts last\n {2}- The owner's answer to Q1, .*: Only for a day\n- AC-2 .*Carts last\n\n/);
});

test.each(["plain words ", "a_b *c* ", "장바구니 "])(
  "a huge plan of %j keeps every section within the limit",
  (words) => {
    const text = words.repeat(30);
    const many = (make) => Array.from({ length: 500 }, (_, n) => make(n));
    const status = {
      ...STATUS,
      criteria: [...many((n) => criterion(`AC-${n}`, { text, tests: [text] })), criterion("AC-M", { state: "manual" })],
      rulings: many(() => ({ ...ruling, decision: text })),
    };
    const body = formatForgeBody(
      formatPullRequestBody(
        status,
        many((n) => change(`T${n}`, { summary: text })),
      ),
      "pull",
    );
    expect(body.length).toBeLessThan(60_000);
    expect(body).toMatch(/T499: Store.*AC-0 .*and \d+ more.*## Rulings.*and \d+ more.*By hand, AC-M.*whole record/s);
  },
);
