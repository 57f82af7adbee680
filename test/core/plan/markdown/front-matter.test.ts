import { expect, it } from "vitest";
import { findField, setField } from "../../../../src/core/plan/markdown/front-matter.ts";
import { scanMarkdown } from "../../../../src/core/plan/markdown/scan.ts";

const front = (line: string) => `---\n${line}\n---\n`;

it.each([
  ["Bob's plan", "Bob's plan"],
  [`"Bob's plan" # a remark`, "Bob's plan"],
  ['"Fix #12"', "Fix #12"],
  [`'The "big" one'`, 'The "big" one'],
  ["Plain # a remark", "Plain"],
  ["# a remark", ""],
])("reads the value %s as %j", (written, value) => {
  expect(findField(scanMarkdown(front(`title: ${written}`)).lines, "title")?.value).toBe(value);
});

it("replaces the whole of a value that has an apostrophe", () => {
  expect(setField(front("status: Owner's review"), "status", "Done")).toBe(front("status: Done"));
});
