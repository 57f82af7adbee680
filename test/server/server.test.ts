import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withPageServer } from "../../src/server/server.ts";
import { writeFiles } from "../support/script.ts";
import { until, World } from "../support/world.ts";
import { serve } from "./kit.ts";

test("the plan is read and steered only with the token, at the page's own host, from its own origin", async () => {
  const w = new World();
  const { call, decide, owner, token, origin } = await serve(w);
  const statusOf = async (...args) => (await call(...args)).status;

  expect(JSON.parse((await call(`/api/status?token=${token}`)).text)).toEqual(await w.status());
  for (const path of ["/api/status", "/api/plans", "/api/overview", "/api/spec?token=", `/api/spec?token=${token}x`]) {
    expect(await statusOf(path)).toBe(401);
  }
  for (const host of ["other.example", "127.0.0.1.other.example"]) {
    expect(await statusOf("/api/status", { headers: { ...owner, host } })).toBe(403);
  }
  expect(await statusOf("/api/status", { headers: { ...owner, host: "localhost:9000" } })).toBe(200);

  const skip = { choice: "skip", task: "T1" };
  expect((await decide(skip, {})).status).toBe(401);
  expect(await statusOf(`/api/decisions?token=${token}`, { method: "POST", body: JSON.stringify(skip) })).toBe(401);
  for (const path of ["/api/preview", "/api/start"]) expect(await statusOf(path, { method: "POST" })).toBe(401);
  for (const other of ["http://127.0.0.1:1", "null"]) {
    expect((await decide(skip, { ...owner, origin: other })).status).toBe(403);
  }
  expect(await w.states()).toEqual({ T1: "ready" });
  expect((await decide(skip, { ...owner, origin })).status).toBe(200);
  expect(await w.states()).toEqual({ T1: "skipped" });
});

test("what is served without the token says nothing of the plan, sets no cookie and runs nothing inline", async () => {
  const { call, token, address } = await serve(new World());
  const { status, headers, text } = await call(address);

  expect(status).toBe(200);
  expect(text).not.toMatch(new RegExp(`Shop|${token}`));
  expect(headers).toMatchObject({ "referrer-policy": "no-referrer", "cache-control": "no-store" });
  expect(headers["set-cookie"]).toBeUndefined();
  expect(headers["content-security-policy"]).toMatch(/default-src 'none'.*script-src 'self';.*frame-ancestors 'none'/);
  expect(headers["content-security-policy"]).not.toContain("unsafe");
});

test("a decision that is empty, malformed or too long is refused with its cause", async () => {
  const { decide, call, owner } = await serve(new World());
  const answer = (text) => decide({ choice: "answer", question: "Q1", text });

  expect(await answer(" \n")).toMatchObject({ status: 400, cause: "The answer is empty." });
  expect(await answer("x".repeat(70_000))).toMatchObject({ status: 400, cause: expect.stringContaining("64 KB") });
  expect(await decide({ choice: "accept", task: "T9" })).toMatchObject({ status: 400, cause: "There is no task T9." });
  expect((await call("/api/decisions", { method: "POST", headers: owner, body: "{" })).status).toBe(400);
});

test("a plan that breaks while the page is open is reported, and shown again once it is fixed", async () => {
  const w = new World({ graph: { T1: [], T2: ["T1"] } });
  const { read } = await serve(w);
  w.edit(w.plan, "| AC-2 | T1 |", "| AC-2 | T7 |");
  expect((await read("overview")).cause).toContain("T7");
  w.edit(w.plan, "T7", "T1");
  expect((await read("overview")).criticalPath).toEqual(["T1", "T2"]);
});

test("a port that is in use is named", async () => {
  const w = new World();
  const port = Number(new URL((await serve(w)).origin).port);
  await expect(withPageServer(w.system(), [w.plan], port, async () => {})).rejects.toThrow(`Port ${port} is in use.`);
});

test("the command opens a browser at a link that works once and holds no token, and ends on Ctrl-C", async () => {
  const w = new World();
  const opened = join(w.folder, "opened");
  for (const opener of ["open", "xdg-open"]) {
    writeFiles(w.env.PATH, { [opener]: `#!/bin/sh\necho "$1" > "$HOME/half" && mv "$HOME/half" "$HOME/opened"\n` });
    chmodSync(join(w.env.PATH, opener), 0o755);
  }
  const { child, printed, ended } = w.start(["ui", w.plan]);
  await until(() => existsSync(opened) && printed.stdout);
  const link = readFileSync(opened, "utf8").trim();
  const address = new URL(printed.stdout.split("\n")[0]);

  expect(address.hostname).toBe("127.0.0.1");
  expect(link).not.toContain(address.searchParams.get("token"));
  expect((await fetch(`${link}x`)).status).toBe(403);
  expect((await fetch(link)).url).toBe(address.href);
  expect((await fetch(link)).status).toBe(403);
  child.kill("SIGINT");
  expect((await ended).code).toBe(0);
});
