import fc from "fast-check";
import picomatch from "picomatch";
import { describe, expect, it } from "vitest";
import { addQuestions, answerQuestion } from "../../../../src/core/plan/notes/questions.ts";
import { listSiblingGlobs, readPlan } from "../../../../src/core/plan/read.ts";
import { filesOf, messages, PATH, read, SPEC, windows } from "../specs.ts";

const asking = (question = {}) => ({ text: "Blank too?", criteria: ["AC-2"], task: "T2", scope: "local", ...question });
const ask = (text: string, ...asked) => addQuestions(read(text), filesOf(text), asked).files.get(PATH);
const answer = (text: string, id: string, words = "Yes.") =>
  answerQuestion(read(text), filesOf(text), { id, answer: words, date: "2027-01-04" }).get(PATH);
const questionsIn = (lines: string) => read(`${SPEC}\n## Questions\n\n${lines}\n`).questions;
const withHistory = (lines: string) => `${SPEC}\n## History\n\n${lines}\n`;

describe("reading questions", () => {
  it.each([
    "- [OPEN] Q1 (AC-2): Blank too?",
    "* **[OPEN] Q1 (AC-2):** Blank\n  too?",
    "1. `[open]` **Q1** (ac2)： Blank too?",
    "- Q1 [OPEN] (AC-2) Blank too?",
    "| Q1 | (AC-2) Blank too? | [OPEN] |",
    "- [OPEN] (AC-2): Blank too?",
    "### [OPEN] Q1 (AC-2)\n\nBlank too?",
    "| ID | State | Question |\n|-|-|-|\n| Q1 | [OPEN] | (AC-2) Blank too? |",
  ])("understands %j, and can answer it", (lines) => {
    const question = { id: "Q1", text: "Blank too?", scope: "local", criteria: ["AC-2"] };
    expect(questionsIn(lines)).toMatchObject([{ ...question, answer: undefined }]);
    const answered = answer(`${SPEC}\n## Questions\n\n${lines}\n`, "q1", "a | b");
    expect(read(answered).questions).toMatchObject([{ ...question, answer: "a | b" }]);
  });

  it("replaces the whole of an answer that has a pipe, in a table", () => {
    const first = answer(`${SPEC}\n## Questions\n\n| Q1 | [OPEN] | (AC-2) Blank too? |\n`, "Q1", "a | b | c");
    expect(read(answer(first, "Q1", "No.")).questions).toMatchObject([{ answer: "No." }]);
  });

  it("reads answers in English and Korean", () => {
    const lines = "- [ANSWERED] Q1: Newest? **Answer:** Yes.\n- [ANSWERED] Q2: 최신순?\n  - 답변: 예";
    expect(questionsIn(lines).map((q) => [q.text, q.answer])).toEqual([
      ["Newest?", "Yes."],
      ["최신순?", "예"],
    ]);
  });

  it("takes one that names nothing known as structural", () => {
    const lines = "- [OPEN] Q1: A?\n- [OPEN] Q2 (AC-9): B?\n- [OPEN] Q3 (T1): C?\n- [OPEN] Q4 (AC-1, structural): D?";
    expect(questionsIn(lines).map((q) => q.scope)).toEqual(["structural", "structural", "local", "structural"]);
  });

  it.each([
    ["- [OPEN] Q1 (AC-9): A?", /warning: Q1 names AC-9.*holds every task/],
    ["- [OPEN] Q1 (AC-1): A? Answer: Yes.", /warning: Q1 has an answer, but stays open/],
    ["- Is it?", /warning: This question holds nothing/],
    ["- [OPEN] Q1: A?\n- [OPEN] Q1: B?", /error: The question id Q1 is repeated/],
  ])("speaks up about %j", (lines, expected) => {
    expect(messages(`${SPEC}\n## 8. 질문\n\n${lines}\n`)).toEqual([expect.stringMatching(expected)]);
  });
});

describe("asking", () => {
  it("makes the section, and keeps the file's other bytes and line ends", () => {
    expect(ask(windows(SPEC), asking())).toBe(windows(`${SPEC}\n## Questions\n\n- [OPEN] Q1 (AC-2): Blank too?\n`));
  });

  it("goes on from the highest id, under a heading in any language", () => {
    const before = `${SPEC}\n## Fragen\n\n- [ANSWERED] Q7: A?\n  Answer: B.\n\n## Anhang\n`;
    const { files, ids } = addQuestions(read(before), filesOf(before), [
      asking({ criteria: ["AC-9"] }),
      asking({ scope: "structural" }),
    ]);
    expect(ids).toEqual(["Q8", "Q9"]);
    expect(files.get(PATH)).toBe(
      before.replace("B.\n", "B.\n- [OPEN] Q8 (task T2): Blank too?\n- [OPEN] Q9 (AC-2; structural): Blank too?\n"),
    );
    expect(read(files.get(PATH)).questions.slice(1)).toMatchObject([
      { scope: "local", tasks: ["T2"], criteria: [] },
      { scope: "structural", criteria: ["AC-2"] },
    ]);
  });

  it("changes nothing else in the plan, whatever the agent and the person write", () => {
    const pieces = [
      "\n",
      "- AC-9: x",
      "| T9 | x | | |",
      "```",
      "<!--",
      "-->",
      "Answer: no",
      "[ANSWERED] Q5",
      "\0",
      " ",
    ];
    const words = fc
      .array(fc.constantFrom(...pieces, "## Tasks", "(AC-1)", "*", "`", "?"))
      .map((p) => `A ${p.join("")}`);
    const shown = (text: string) => text.replace(/[\s\0]+/g, " ").trim();
    const property = fc.property(words, words, (text, reply) => {
      const asked = ask(SPEC, asking({ text }));
      expect(read(asked)).toEqual({ ...read(SPEC), questions: [expect.objectContaining({ text: shown(text) })] });
      const { questions, changes, problems } = read(answer(asked, "Q1", reply));
      expect(questions).toMatchObject([{ text: shown(text), answer: shown(reply), criteria: ["AC-2"] }]);
      expect([changes.length, problems]).toEqual([1, []]);
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });
});

describe("asking in another tool's plan", () => {
  it("changes none of its tasks", () => {
    const plan = "# Shop\n\n### Task 1: Store\n\n- [ ] **Step 1: Write it**\n";
    const answered = read(answer(ask(plan, asking({ task: "1" })), "Q1"));
    expect(answered.questions).toMatchObject([{ tasks: ["1"], scope: "local", answer: "Yes." }]);
    expect({ ...answered, questions: [], changes: [] }).toEqual(read(plan));
  });

  it("goes in a file beside a JSON plan", () => {
    const path = "app (v2)/tasks.json";
    const json = JSON.stringify({ tasks: [{ id: 1, title: "Store", status: "pending", dependencies: [] }] });
    const { files } = addQuestions(read(json, path), filesOf(json, path), [asking({ task: "1" })]);
    expect([...files.keys()]).toEqual(["app (v2)/questions.md"]);
    expect(picomatch.isMatch("app (v2)/questions.md", listSiblingGlobs(path, json))).toBe(true);
    expect(readPlan(path, new Map([[path, json], ...files])).questions).toMatchObject([{ id: "Q1", tasks: ["1"] }]);
  });
});

describe("a second answer", () => {
  it.each([
    "- [ANSWERED] Q1 (AC-2): Blank too? Answer: Old words.",
    "- [ANSWERED] Q1 (AC-2): Blank too?\n  - **답변:** Old\n    words.\n  - More old words.",
    "- [SUPERSEDED] Q1 (AC-2): Blank too? Answer: Old words.",
    "| Q1 (AC-2) | [ANSWERED] | Blank too? | Answer: Old words. |",
  ])("takes the place of the first in %j", (lines) => {
    const text = answer(`${SPEC}\n## Questions\n\n${lines}\n`, "Q1", "New | words.");
    expect(text).not.toMatch(/old/i);
    expect(read(text)).toMatchObject({
      questions: [{ text: "Blank too?", answer: "New | words.", superseded: false }],
      changes: [{ text: "Q1 answered again (affects AC-2)", criteria: ["AC-2"] }],
      problems: [],
    });
  });

  it("changes nothing if it has the same words", () => {
    expect(answer(answer(ask(SPEC, asking()), "Q1"), "Q1", " **Yes.**")).toBeUndefined();
  });
});

describe("the mark [SUPERSEDED]", () => {
  it("closes a question, and hides its answer", () => {
    expect(questionsIn("- [SUPERSEDED] Q1 (AC-2): Blank too? Answer: Yes.")).toMatchObject([
      { id: "Q1", answer: "", superseded: true },
    ]);
  });

  it("is only text without a question's id", () => {
    const plan = read(SPEC.replace("Keep them", "\n\n- [SUPERSEDED] Keep them"));
    expect([plan.questions, plan.constraints]).toEqual([[], expect.stringContaining("[SUPERSEDED] Keep")]);
  });
});

describe("answering", () => {
  it("marks the question and reopens its criteria in History", () => {
    const answered = answer(ask(SPEC, asking()), "Q1");
    expect(answered.slice(SPEC.length)).toBe(
      "\n## Questions\n\n- [ANSWERED] Q1 (AC-2): Blank too? Answer: Yes.\n\n## History\n\n- 2027-01-04: update: Q1 answered (affects AC-2)\n",
    );
    expect(read(answered).constraints).toBe(read(SPEC).constraints);
  });

  it("leaves no warning behind when the question names only a task", () => {
    expect(messages(answer(ask(SPEC, asking({ criteria: [] })), "Q1"))).toEqual([]);
  });

  it("refuses an unknown question and an empty answer", () => {
    const asked = ask(SPEC, asking());
    expect(() => answer(asked, "Q2")).toThrow(expect.objectContaining({ kind: "input", hint: "Open questions: Q1." }));
    expect(() => answer(asked, "Q1", " ")).toThrow("empty");
  });
});

describe("History", () => {
  it.each([
    ["- 2027-01-09: defect: a title of 0 is refused (affects AC-2)", "defect", ["AC-2"]],
    ["* **2027-01-09** — Update: as AC-1 does\n  (Affects: AC-2 ~ AC-3).", "update", ["AC-2", "AC-3"]],
    ["- 2027-01-09: 갱신 - [ANSWERED] Q4 반영 (근거: 댓글. 영향 AC: AC-1, AC-3)", "update", ["AC-1", "AC-3"]],
    ["- 2027.01.09： 결함: 정렬 오류 (영향 AC: 1)", "defect", ["AC-1"]],
    ["- defect: AC-2 gives 500, which affects everyone", "defect", ["AC-2"]],
    ["| Date | Kind | What |\n|-|-|-|\n| 2027-01-09 | defect | slow (affects AC-1) |", "defect", ["AC-1"]],
    ["- 2027-01-09: update: typos (affects none)", "update", []],
  ])("understands %j", (line, kind, criteria) => {
    expect(read(withHistory(line))).toMatchObject({ changes: [{ kind, criteria }], problems: [] });
  });

  it.each([
    ["- 2027-01-09: bug: slow (affects AC-1)", /^27 warning: .*not understood/],
    ["- we changed AC-1", /^27 warning: .*not understood/],
    ["- 2027-01-09: defect: slow (affects AC-9)", /^27 warning: History names AC-9/],
    ["- 2027-01-09: defect: slow", /^27 warning: This defect names no criterion/],
    ["- 2027-01-09: defect: slow, which affects everyone", /^27 warning: This defect names no criterion/],
  ])("warns of %j", (line, expected) => {
    expect(messages(withHistory(line))).toEqual([expect.stringMatching(expected)]);
  });

  it("tells two lines with the same words apart, and knows a line again after a reformat", () => {
    const line = "- 2027-01-09: defect: slow (affects AC-1)";
    const prints = (lines: string) => read(withHistory(lines)).changes.map((change) => change.fingerprint);
    const [first, second] = prints(`${line}\n${line}`);
    expect(first).not.toBe(second);
    expect(prints("* 2027-01-09: **defect**: slow\n  (affects AC-1)")).toEqual([first]);
  });
});
