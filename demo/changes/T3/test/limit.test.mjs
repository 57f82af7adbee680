import assert from "node:assert/strict";
import { test } from "node:test";
import { createLimit } from "../src/limit.mjs";

test("LINK-1 AC-3: a client's fourth act waits for the next minute", () => {
  let time = 0;
  const mayAct = createLimit(() => time);
  assert.deepEqual(["a", "a", "a", "a", "b"].map(mayAct), [true, true, true, false, true]);

  time = 60_000;
  assert.equal(mayAct("a"), true);
});
