import assert from "node:assert/strict";
import { test } from "node:test";
import { Links } from "../src/links.mjs";

test("LINK-1 AC-4: an address keeps its code, and is found by it", () => {
  const links = new Links();
  const code = links.shorten("https://example.com/tides");
  links.shorten("https://example.com/winds");

  assert.equal(links.find(code), "https://example.com/tides");
  assert.equal(links.shorten("https://example.com/tides"), code);
});
