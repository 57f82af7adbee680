import { expect, test } from "vitest";
import { PLAN, specOf, World } from "../support/world.ts";

const WITH_QUESTION = `${specOf({ T1: [] })}\n## Questions\n\n- [OPEN] Q1 (AC-1): Which way?\n`;

test.each([
  ["tell", "T1", "advice"],
  ["answer", "Q1", "answer"],
])("%s refuses a text that is missing, unquoted, empty or too long", async (command, id, name) => {
  const w = new World({ spec: WITH_QUESTION });
  const texts = [[id], [PLAN, id, "Go", "left"], [PLAN, id, " "], [PLAN, id, "x".repeat(10_001)]];
  const refusals = await Promise.all(texts.map((words) => w.cli(command, ...words)));
  expect(refusals.map(({ code, output }) => [code, output.split("\n")[0]])).toEqual([
    [2, expect.stringContaining(`the ${name} in quotes`)],
    [2, expect.stringContaining(`the ${name} in quotes`)],
    [2, `The ${name} is empty.`],
    [2, `The ${name} has 10001 characters, and the limit is 10000.`],
  ]);
  expect(w.git("branch", "--list", "landfall/*")).toBe("");
});

test("a secret in an answer is not committed", async () => {
  const w = new World({ spec: WITH_QUESTION });
  w.env.SHOP_TOKEN = "a-long-secret-value-8f3k2";
  expect((await w.cli("answer", PLAN, "Q1", `Send ${w.env.SHOP_TOKEN}`)).stdout).toContain("was masked");
  expect(w.git("log", "--all", "--patch")).not.toContain(w.env.SHOP_TOKEN);
});

test("budget needs no plan where only one fits", async () => {
  const w = new World();
  await w.cli("budget", PLAN, "20");
  expect((await w.cli("budget", "40")).stdout).toContain("The budget is $40.00");
});

test.each([[["followup", PLAN, "--as", "new", "--yes"]], [["backlog", "add"]]])(
  "%j takes a sentence that begins with a hyphen",
  async (words) => {
    expect(await new World().cli(...words, "-1 is refused")).toMatchObject({ code: 0 });
  },
);

test("followup takes a list of criteria that is attached to its option", async () => {
  const w = new World({ spec: specOf({ T1: [], T2: [] }) });
  const result = await w.cli("followup", PLAN, "-1 is refused", "--as", "new", "--yes", "--criteria=AC-1, AC-2");
  expect([result.code, (await w.status()).questions[0]?.criteria]).toEqual([0, ["AC-1", "AC-2"]]);
});
