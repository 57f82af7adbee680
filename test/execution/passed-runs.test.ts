import { mkdirSync, readdirSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PassedRuns } from "../../src/execution/passed-runs.ts";
import { World } from "../support/world.ts";

test("the oldest results go when the results are too large together", async () => {
  const home = join(new World({}).root, "home");
  const folder = join(home, "results");
  mkdirSync(folder, { recursive: true });
  for (const [seconds, name] of ["oldest.json", "older.json"].entries()) {
    writeFileSync(join(folder, name), "");
    truncateSync(join(folder, name), 200 * 2 ** 20);
    utimesSync(join(folder, name), seconds, seconds);
  }

  await new PassedRuns({ home, config: {} }).write("new", { cases: [] });
  expect(readdirSync(folder).sort()).toEqual(["new.jsonl", "older.json"]);
});

test("a result reads back whole, and not at all if its file is cut short", async () => {
  const home = join(new World({}).root, "home");
  const results = new PassedRuns({ home, config: {} });
  const cases = Array.from({ length: 450 }, (_, n) => ({ id: `${n}`, name: `${n}`, labels: [], state: "passed" }));
  const run = { ran: true, cases, output: "", failedCommands: [], flaky: [], canChoose: false };

  await results.write("key", run);
  expect(await results.read("key")).toEqual(run);
  const file = join(home, "results", "key.jsonl");
  truncateSync(file, statSync(file).size - 10);
  expect(await results.read("key")).toBeUndefined();
});
