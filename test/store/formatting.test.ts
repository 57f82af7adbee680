import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { answers } from "../support/team.ts";
import { PLAN, specOf, World } from "../support/world.ts";

const ASKING = `${specOf({ T1: [] })}\n## Questions\n\n- [OPEN] Q1 (AC-1): How long?\n`;

/** The project's formatter is a script, which by default prefers underscores to stars. */
async function answerWith({ spec = ASKING, script = "sed 's/[*]/_/g'" } = {}) {
  const w = new World({ spec, files: { ".prettierrc": "{}" } });
  w.write({ "node_modules/.bin/prettier": `#!/bin/sh\n${script}\n` });
  chmodSync(join(w.root, "node_modules/.bin/prettier"), 0o755);
  await answers(w, "Q1", "*One* hour");
  return w;
}

test("what Landfall writes into a spec passes the project's formatter", async () => {
  expect((await answerWith()).show(PLAN)).toContain("_One_ hour");
});

test("a spec that did not pass before is left as its author laid it out", async () => {
  expect((await answerWith({ spec: ASKING.replace("Part", "*Part*") })).show(PLAN)).toContain("*Part*");
});

test.for([
  ["fails", "exit 2"],
  ["changes the words", "sed s/hour/day/"],
])("a formatter that %s is reported, and the text is kept", async ([, script]) => {
  const w = await answerWith({ script });
  expect([w.show(PLAN), w.said]).toEqual([
    expect.stringContaining("*One* hour"),
    expect.stringContaining("could not format"),
  ]);
});

test("a formatter that gives back a file which it does not know is no cause for a warning", async () => {
  expect((await answerWith({ script: "cat; exit 1" })).said).not.toContain("could not format");
});
