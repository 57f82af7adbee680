import assert from "node:assert/strict";
import { test } from "node:test";
import { tryApp } from "../support/try-app.mjs";

const posting = (body) => ({ method: "POST", body });

test("LINK-1 AC-5: a posted link redirects, and an unknown one does not", async (t) => {
  const request = await tryApp(t);
  const posted = await request("/links", posting("https://example.com/tides"));
  assert.equal(posted.status, 201);

  const followed = await request(`/${await posted.text()}`);
  assert.equal(followed.status, 302);
  assert.equal(followed.headers.get("location"), "https://example.com/tides");
  assert.equal((await request("/unknown")).status, 404);
});

test("LINK-1 AC-6: a bad address is 400, and a fourth post is 429", async (t) => {
  const request = await tryApp(t);
  const statuses = [];
  for (const body of ["hello", "https://example.com/1", "https://example.com/2", "https://example.com/3"]) {
    statuses.push((await request("/links", posting(body))).status);
  }
  assert.deepEqual(statuses, [400, 201, 201, 429]);
});
