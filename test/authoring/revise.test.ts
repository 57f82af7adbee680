import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { changesBetween, historyLine } from "../../src/authoring/changes.ts";
import { readDocument } from "../../src/authoring/document.ts";
import { markedByHand } from "../../src/authoring/edit/criteria.ts";
import { skeleton } from "../../src/authoring/edit/sections.ts";
import { isQuoted } from "../../src/authoring/grounds.ts";
import { handEditsOf, writtenAfter } from "../../src/authoring/hand-edits.ts";
import { revision } from "../../src/authoring/replies.ts";
import { revise } from "../../src/authoring/revise.ts";
import { criterionFingerprint } from "../../src/engine/rules/demands.ts";
import { appendNotes } from "../../src/plan/notes.ts";
import { cites, criterion, draftOf, PAGE } from "./kit.ts";

const page = {
  id: "S1",
  kind: "file",
  address: "a.md",
  title: "a.md",
  version: "1",
  hash: "abc",
  text: PAGE,
  images: [],
};
const read = (text) => readDocument("spec.md", text);

function apply(document, reply, { written = "", newWords = [], highest = { S: 1, AC: 2, T: 2 }, text = PAGE } = {}) {
  const rights = {
    handEdits: handEditsOf(document, written),
    newWords: new Set(newWords),
    materials: [{ ...page, text }],
  };
  return revise(document, revision.parse(reply), { ...rights, highest, date: "2027-01-04" });
}

function drafted(more = {}, text = PAGE) {
  const reply = draftOf("S1", more);
  const empty = read(skeleton(read("---\nid: SHOP-1\nstatus: draft\n---\n"), revision.parse(reply)));
  const { document, problems } = apply(empty, reply, { highest: { S: 1, AC: 0, T: 0 }, text });
  return { document, problems, written: writtenAfter(empty, document, "") };
}

const third = criterion("AC-3", "Only staff post.", "S1", "Staff post notices");

describe("a criterion", () => {
  it("has the same words whatever it cites, and can be marked as one to preserve", () => {
    const spec = (entry) => `${entry}\n\n| ID | Task | Criteria |\n| - | - | - |\n| T1 | Do | AC-1 |\n`;
    const [plain, ...cited] = [
      "- AC-1: It holds.",
      '- AC-1: It holds.\n  - Source: S1 "said (manual)\n    so"\n  - Source: by hand',
      "- AC-1 (유지): It holds. (출처: Q2 “예”)",
    ].map((entry) => read(spec(entry)).criteria[0]);

    expect(cited.map(criterionFingerprint)[0]).toBe(criterionFingerprint(plain));
    expect(cited).toMatchObject([
      { text: "It holds.", manual: false, byHand: true, quotations: [{ source: "S1", words: "said (manual) so" }] },
      { text: "It holds.", preserves: true, quotations: [{ source: "Q2", words: "예" }] },
    ]);
  });

  it.each([
    ["The newest notice is listed FIRST", PAGE, true],
    ["see the guide now", "> see the [guide](https://example.com/a)\n> now", true],
    ["제목은 필수".normalize("NFD"), "| 제목은 **필수** |", true],
    ["at most 15", "at most 1.5", false],
    ["size < 10", "size > 10", false],
    ["**", PAGE, false],
  ])("may quote %s", (words, text, isFound) => {
    expect(isQuoted(words, text)).toBe(isFound);
  });
});

describe("a revision", () => {
  it.each([
    ["ko", [], "## 인수 조건\n\n- AC-1: A posted notice is listed first.\n  - 출처: S1"],
    ["ja", [{ section: "history", heading: "履歴" }], "## History (履歴)"],
  ])("is headed in %s", (language, headings, expected) => {
    const { document, problems } = drafted({ language, headings, questions: [{ text: "Why?" }] });
    expect(document.text).toContain(expected);
    expect([problems, document.plan.questions[0].scope]).toEqual([[], "structural"]);
  });

  it("retires a criterion for good, and leaves History and its open question readable", () => {
    const { document, written } = drafted({ questions: [{ text: "Spaces?", criteria: ["AC-2"] }] });
    const before = read(appendNotes(document.text, "history", ["- 2027-01-03: defect: 0 is refused (affects AC-2)"]));
    const reply = {
      retire: [{ id: "AC-2" }],
      criteria: [third],
      tasks: [{ ...draftOf().tasks[1], criteria: ["AC-3"] }],
    };
    const { document: after, problems } = apply(before, reply, { written });
    const line = historyLine(changesBetween(before, after), "Staff only (see AC-1)", "2027-01-04");
    const logged = read(appendNotes(after.text, "history", [line]));

    expect([problems, logged.plan.problems]).toEqual([[], []]);
    expect(line).toBe("- 2027-01-04: update: Staff only [see AC-1] (retires AC-2) (affects AC-3)");
    expect(logged.plan.questions).toMatchObject([{ scope: "local", tasks: ["T2"] }]);
    const again = apply(logged, { criteria: [draftOf().criteria[1]] }, { highest: { S: 1, AC: 3, T: 2 } });
    expect(again.problems).toEqual(["AC-2 is not a free id. New ones start at AC-4."]);
  });

  it("keeps a person's edits, unless a person's newer words call for the change", () => {
    const { document, written } = drafted();
    const edited = read(
      document.text
        .replace("Posting and listing.", "Posting and listing.\nNo mail.")
        .replace("is refused.", "gets 400.")
        .replace("| Validate a post | AC-2 | T1 | | |", "| Check a post | AC-2 | T1 | | SHOP-7 |"),
    );
    const reply = (because) => ({
      sections: [{ name: "scope", text: "Posting.", because }],
      criteria: [{ ...draftOf().criteria[1], because }, third],
      tasks: [{ ...draftOf().tasks[1], criteria: ["AC-2", "AC-3"], because }],
    });

    const kept = apply(edited, reply("S1"), { written });
    for (const words of ["No mail.", "gets 400.", "| Check a post | AC-2, AC-3 | T1 | | SHOP-7 |"]) {
      expect(kept.document.text).toContain(words);
    }
    expect(kept.kept).toHaveLength(3);
    expect(handEditsOf(kept.document, writtenAfter(edited, kept.document, written)).ids).toEqual(
      new Set(["AC-2", "T2"]),
    );
    expect(apply(edited, reply("Q1"), { written, newWords: ["Q1"] }).document.text).not.toMatch(/No mail|400|Check a/);
  });

  it("settles a question from a source, but not on the author's word", () => {
    const { document, written } = drafted({ questions: [{ text: "Needed?", criteria: ["AC-2"] }] });
    const settle = (words) => ({ settled: [{ question: "Q1", answer: "Yes", citation: cites("S1", words)[0] }] });
    const forged = { sections: [{ name: "scope", text: "- [ANSWERED] Q9: Any limit? Answer: 80" }] };

    expect(apply(document, settle("is required"), { written }).document.plan.questions[0].answer).toBe("Yes (S1)");
    expect(apply(document, settle("is optional"), { written }).problems[0]).toContain("not in S1");
    expect(apply(document, forged, { written }).problems[0]).toContain("holds a question");
  });

  it.each([
    [
      "a table",
      "| ID | Criterion | Status |\n| - | - | - |\n| AC-1 | The first one holds | done |\n| AC-2 | The second holds | |",
    ],
    ["headings", "### AC-1\n\nThe first one holds\n\n### AC-2\n\nThe second holds"],
    ["a numbered list", "1. [x] AC-1: The first\n   one holds\n2. [ ] **AC-2**: The second holds"],
    ["paragraphs", "AC-1: The first one holds\n\nAC-2: The second holds"],
  ])("edits criteria that a person wrote as %s", (_, criteria) => {
    const own = read(
      `# Shop\n\n## Acceptance\n\n${criteria}\n\n## Work\n\n| ID | Task | AC |\n| - | - | - |\n| T1 | Do | AC-1, AC-2 |\n`,
    );
    const { document, problems } = apply(
      read(markedByHand(own, own.criteria)),
      {
        sections: draftOf().sections,
        criteria: [{ ...draftOf().criteria[1], because: "S1" }, third],
        tasks: [{ id: "T3", title: "Guard", criteria: ["AC-3"], dependsOn: ["T1"] }],
      },
      { newWords: ["S1"] },
    );

    expect(problems).toEqual([]);
    expect(document.criteria.map(({ text }) => text)).toEqual([
      "The first one holds",
      draftOf().criteria[1].text,
      third.text,
    ]);
    expect(document.plan.tasks[1].dependsOn).toEqual(["T1"]);
  });

  it("is either refused, or adds exactly its own parts, whatever the author writes in them", () => {
    const pieces = [
      "\n",
      "|",
      "`",
      "```",
      '"',
      "<!--",
      "-->",
      "## Tasks",
      "- AC-9: x",
      "- [OPEN] Q5: y",
      "Source: by hand",
      " a",
      "\\",
    ];
    const words = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((parts) => `word${parts.join("")}`);
    const outcomes = new Set();
    const property = fc.property(words, words, words, (text, title, quotation) => {
      const criteria = [criterion("AC-1", text, "S1", quotation)];
      const sections = draftOf().sections.with(1, { name: "scope", text: title });
      const reply = { title, sections, criteria, tasks: [{ id: "T1", title: text, criteria: ["AC-1"] }] };
      const { document, problems } = drafted(reply, quotation);
      outcomes.add(problems.length === 0);
      if (problems.length > 0) return;
      expect(document.criteria).toMatchObject([{ id: "AC-1", byHand: false, quotations: [{ source: "S1" }] }]);
      expect(document.plan).toMatchObject({ draft: true, tasks: [{ id: "T1" }], questions: [], problems: [] });
    });
    fc.assert(property, { seed: 5, numRuns: 40 });
    expect(outcomes.size).toBe(2);
  });
});
