import { mkdirSync, readdirSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PassedRuns } from "../../src/execution/passed-runs.ts";
import { World } from "../support/world.ts";

test("the oldest results go when the results are too large together", () => {
  const home = join(new World({}).root, "home");
  const folder = join(home, "results");
  mkdirSync(folder, { recursive: true });
  for (const [seconds, name] of ["oldest.json", "older.json"].entries()) {
    writeFileSync(join(folder, name), "");
    truncateSync(join(folder, name), 200 * 2 ** 20);
    utimesSync(join(folder, name), seconds, seconds);
  }

  new PassedRuns({ home, config: {} }).write("new", { cases: [] });
  expect(readdirSync(folder).sort()).toEqual(["new.json", "older.json"]);
});
