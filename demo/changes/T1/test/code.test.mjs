import assert from "node:assert/strict";
import { test } from "node:test";
import { codeFor } from "../src/code.mjs";

test("LINK-1 AC-1: codes are distinct and easy to read", () => {
  const codes = Array.from({ length: 5000 }, (_, number) => codeFor(number));
  assert.equal(new Set(codes).size, codes.length);
  for (const code of codes) assert.match(code, /^[2-9a-hjkmnp-z]+$/);
});
