import assert from "node:assert/strict";
import { test } from "node:test";
import { isWebAddress } from "../src/address.mjs";

test("LINK-1 AC-2: accepts a web address, and not plain words", () => {
  assert.equal(isWebAddress("https://example.com/a/long/path"), true);
  assert.equal(isWebAddress("see you at noon"), false);
});
