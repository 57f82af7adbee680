import assert from "node:assert/strict";
import { test } from "node:test";
import { tryApp } from "../support/try-app.mjs";

test("the service says that it is up", async (t) => {
  const request = await tryApp(t);
  assert.equal((await request("/health")).status, 200);
});
