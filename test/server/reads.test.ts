import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { blocks, builds, insists, writeFiles, writes } from "../support/script.ts";
import { PARENT, specOf, World } from "../support/world.ts";
import { serve } from "./kit.ts";

test("the inbox has a draft and its question until they are approved and answered", async () => {
  const notes = "\n## Questions\n\n- [OPEN] Q1 (AC-1): Which way?\n";
  const w = new World({ spec: specOf({ T1: [] }).replace("approved", "draft") + notes });
  const { read, decide } = await serve(w);
  expect((await read("overview")).inbox).toMatchObject([{ kind: "question", holds: ["T1"] }, { kind: "draft" }]);

  const replies = await Promise.all([
    decide({ choice: "answer", question: "Q1", text: "왼쪽으로" }),
    decide({ choice: "approve" }),
  ]);
  expect(replies.map(({ status }) => status)).toEqual([200, 200]);
  expect((await read("overview")).inbox).toEqual([]);
  expect((await read("spec")).files[0].text).toMatch(/status: approved[\s\S]*Answer: 왼쪽으로/);
  expect(w.git("status", "--porcelain")).toBe("");
});

test("a held task offers the choices that `resolve` allows, and a red test cannot be accepted", async () => {
  const w = new World({ graph: { T1: [], T2: [] }, config: { review: { rounds: 1 } } });
  const findings = ["Too slow", "Too big"].map((text) => ({ severity: "blocking", text }));
  w.script.on("reviewer T1", () => ({ verdict: "revise", findings })).always("reviewer T1", insists);
  w.script.always("implementer T2", builds({ "tests/red.test": "it is red|false\n" }));
  await w.run();
  const { read, decide } = await serve(w);

  expect((await read("overview")).inbox).toMatchObject([
    {
      id: "T1",
      reasons: [expect.stringMatching(/^F1: Too slow/), expect.stringMatching(/^F2: Too big/)],
      choices: ["retry", "accept", "skip"],
    },
    { id: "T2", choices: ["retry", "skip"] },
  ]);
  expect((await decide({ choice: "accept", task: "T2" })).cause).toContain("never a failing test");
  await decide({ choice: "accept", task: "T1", note: " Fast enough " });
  expect((await read("task?task=T1")).rulings.at(-1)).toMatchObject({ by: "person", why: "Fast enough" });
});

test("a spent budget waits with its figures, and a held whole branch can be accepted", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  w.script.on("implementer T1", builds({}, { usage: { usd: 3 } }));
  w.script.on("reviewer final", blocks("The parts do not fit")).always("reviewer final", insists);
  w.script.always("implementer fix-1", writes({ "src/fix.txt": "a try\n" }));
  await w.run({ budget: 2 });
  const { read, decide } = await serve(w);
  expect((await read("overview")).inbox).toMatchObject([{ kind: "budget", budget: 2, spent: 3 }]);

  await w.run({ budget: null });
  expect((await read("overview")).inbox).toMatchObject([{ id: "final", choices: ["retry", "accept"] }]);
  expect((await read("diff?task=fix-1")).patch).toContain("+a try");
  await decide({ choice: "accept", task: "final" });
  expect(await read("overview")).toMatchObject({
    inbox: [],
    status: { done: true },
    merge: `git merge --no-edit ${PARENT}.ready`,
  });
});

test("a finished plan keeps its diffs and its timeline, after a merge and without its logs", async () => {
  const w = new World();
  w.script.on("implementer", (turn) => {
    writeFiles("/", { [`${turn.transcript}.out`]: "\u001b[31mThinking\n" });
    builds({ "src/trick.js": "a\u202eb\n", "src/huge.txt": "line\n".repeat(300_000) })(turn);
    return { usage: { usd: 1.5 } };
  });
  await w.run();
  const { read } = await serve(w);

  const { files, spend, proofs } = await read("task?task=T1");
  expect([spend.usd, proofs[0].red]).toEqual([1.5, "red shown"]);
  const transcript = files.find(({ what }) => what === "implementer").name;
  expect((await read(`transcript?task=T1&file=${transcript}`)).text).toBe("Thinking");
  expect((await read("transcript?task=T1&file=../../../../.gitconfig")).cause).toContain("has no log named");

  w.git("merge", "-q", PARENT);
  rmSync(w.env.LANDFALL_HOME, { recursive: true });
  expect((await read("overview")).status).toMatchObject({ done: true, merged: true });
  for (const task of ["T1", "final"]) {
    const { patch, isCut } = await read(`diff?task=${task}`);
    expect(patch).toContain("+a‹U+202E›b");
    expect(patch).not.toMatch(/huge|\.landfall/);
    expect(isCut).toBe(true);
  }
  expect((await read("timeline")).map(({ task, step }) => [task, step])).toEqual([
    ["T1", "implement"],
    ["T1", "review"],
  ]);
});
