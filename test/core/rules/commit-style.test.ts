import { expect, test } from "vitest";
import { detectCommitStyle, formatSubject } from "../../../src/core/rules/commit-style.ts";

const PARTS = { type: "feat", words: "Store carts", key: "SHOP-7", paths: ["src/cart/store.ts", "test/cart.test.ts"] };

const learn = (subjects, hasLinter = false) =>
  detectCommitStyle(
    subjects.map((subject) => ({ subject, isSignedOff: false })),
    hasLinter,
  );

test.for([
  [[], "Store carts (SHOP-7)"],
  [["Add a", "Repair b (#12)"], "Store carts (SHOP-7)"],
  [["add a", "repair b"], "store carts (SHOP-7)"],
  [["feat: add a", "fix(api)!: repair b", "docs: c", "Start"], "feat: store carts (SHOP-7)"],
  [["feat: Add a", "fix: Repair b"], "feat: Store carts (SHOP-7)"],
  [["feat(cart): add a", "fix(api): repair b"], "feat(cart): store carts (SHOP-7)"],
  [["feat(PAY-1): add a", "fix: repair b"], "feat(SHOP-7): store carts"],
  [["feat: [PAY-1] add a", "fix: repair b"], "feat: [SHOP-7] store carts"],
  [["feat: add a [PAY-1] (#4)"], "feat: store carts [SHOP-7]"],
  [["[PAY-1] feat: add a"], "[SHOP-7] feat: store carts"],
  [["PAY-1: Add a", "PAY-2: Repair b"], "SHOP-7: Store carts"],
  [["PAY-1 - Add a", "PAY-2 - Repair b", "PAY-3 Drop c"], "SHOP-7 - Store carts"],
  [["cart: add a", "net/http: repair b"], "cart: store carts (SHOP-7)"],
  [["✨ Add a", "🐛 Repair b"], "✨ Store carts (SHOP-7)"],
  [[":bug: Repair b"], ":sparkles: Store carts (SHOP-7)"],
  [["Bump x from 1 to 2", "Record T1 as complete", "v1.2.0", "fix: repair b"], "feat: store carts (SHOP-7)"],
])("after %j, a subject is %s", ([subjects, expected]) => {
  expect(formatSubject(learn(subjects), PARTS, 72)).toBe(expected);
});

test("a linter's config outweighs the history", () => {
  expect(formatSubject(learn(["Add a"], true), PARTS, 72)).toBe("feat: store carts (SHOP-7)");
});

test("an issue's number never starts a subject", () => {
  expect(formatSubject(learn(["PAY-1 Add a"]), { ...PARTS, key: "#7" }, 72)).toBe("Store carts (#7)");
});

test("a name keeps its capitals", () => {
  expect(formatSubject(learn(["fix: b"]), { ...PARTS, words: "API for carts.", key: undefined }, 72)).toBe(
    "feat: API for carts",
  );
});

test("a long subject loses whole words, and never its key", () => {
  const words = "Let a person pin a notice to the top of the board";
  expect(formatSubject(learn([]), { ...PARTS, words }, 40)).toBe("Let a person pin a notice to… (SHOP-7)");
});

test("commits are signed off where most are", () => {
  const commits = [true, true, false].map((isSignedOff) => ({ subject: "Add a", isSignedOff }));
  expect([commits, commits.slice(2)].map((each) => detectCommitStyle(each, false).isSignedOff)).toEqual([true, false]);
});
