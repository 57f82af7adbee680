import assert from "node:assert/strict";
import { test } from "node:test";
import { isWebAddress } from "../src/address.mjs";

test("LINK-1 AC-2: accepts a web address, and not plain words", () => {
  assert.equal(isWebAddress("https://example.com/a/long/path"), true);
  assert.equal(isWebAddress("see you at noon"), false);
});

test("LINK-1 AC-2: refuses every other scheme", () => {
  assert.equal(isWebAddress("javascript:alert(1)"), false);
  assert.equal(isWebAddress("file:///notes.txt"), false);
});
