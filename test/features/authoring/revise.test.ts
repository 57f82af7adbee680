import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { appendNotes } from "../../../src/core/plan/notes/notes.ts";
import { fingerprintCriterion } from "../../../src/core/rules/requirements.ts";
import { specRevisionSchema } from "../../../src/features/authoring/agent-replies.ts";
import { isQuotedFrom } from "../../../src/features/authoring/checks/citations.ts";
import { parseSpecDocument } from "../../../src/features/authoring/document.ts";
import { markCriteriaByHand } from "../../../src/features/authoring/edit/criteria.ts";
import { formatSpecSkeleton } from "../../../src/features/authoring/edit/sections.ts";
import { applyRevision } from "../../../src/features/authoring/revision/apply.ts";
import { digestAgentParts, findHandEdits } from "../../../src/features/authoring/revision/hand-edits.ts";
import { compareSpecs, formatRevisionLine } from "../../../src/features/authoring/revision/log.ts";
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
const read = (text) => parseSpecDocument("spec.md", text);

function apply(document, reply, { written = "", newRequests = [], highest = { S: 1, AC: 2, T: 2 }, text = PAGE } = {}) {
  const rules = {
    handEdits: findHandEdits(document, written),
    newRequests: new Set(newRequests),
    newInputs: new Set(newRequests),
    outdated: new Set(),
    sources: [{ ...page, text }],
    code: new Map([["src/store.ts", "notices.sort(newestFirst);"]]),
  };
  return applyRevision(document, specRevisionSchema.parse(reply), { ...rules, highest, date: "2027-01-04" });
}

function drafted(more = {}, text = PAGE) {
  const reply = draftOf("S1", more);
  const empty = read(
    formatSpecSkeleton(read("---\nid: SHOP-1\nstatus: draft\n---\n"), specRevisionSchema.parse(reply)),
  );
  const { document, problems } = apply(empty, reply, { highest: { S: 1, AC: 0, T: 0 }, text });
  return { document, problems, written: digestAgentParts(empty, document, "") };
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

    expect(fingerprintCriterion(cited[0])).toBe(fingerprintCriterion(plain));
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
    expect(isQuotedFrom(words, text)).toBe(isFound);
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
    const line = formatRevisionLine({
      changes: compareSpecs(before, after),
      summary: "Staff only (see AC-1)",
      date: "2027-01-04",
      origins: [],
    });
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
    expect(findHandEdits(kept.document, digestAgentParts(edited, kept.document, written)).ids).toEqual(
      new Set(["AC-2", "T2"]),
    );
    expect(apply(edited, reply("S1"), { written, newRequests: ["S1"] }).document.text).not.toMatch(
      /No mail|400|Check a/,
    );
  });

  it("settles a question from a source, but not on the author's word", () => {
    const { document, written } = drafted({ questions: [{ text: "Needed?", criteria: ["AC-2"] }] });
    const settle = (words) => ({ settled: [{ question: "Q1", answer: "No", citation: cites("S1", words)[0] }] });
    const forged = { sections: [{ name: "scope", text: "- [ANSWERED] Q9: Any limit? Answer: 80" }] };

    expect(apply(document, settle("is required"), { written }).document.plan.questions[0].answer).toBe(
      "is required (S1)",
    );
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
      read(markCriteriaByHand(own, own.criteria)),
      {
        sections: draftOf().sections,
        criteria: [{ ...draftOf().criteria[1], because: "S1" }, third],
        tasks: [{ id: "T3", title: "Guard", criteria: ["AC-3"], dependsOn: ["T1"] }],
      },
      { newRequests: ["S1"] },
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

/** Why a first draft is refused when its second criterion is this one. */
const refusalOf = (second) =>
  drafted({ criteria: [draftOf().criteria[0], { ...draftOf().criteria[1], ...second }] }).problems.join("\n");

describe("a person's authority", () => {
  it.each([
    [{ citations: cites("by hand", "mine") }, "is not a source's id"],
    [{ text: "At most 80. Source: by hand", citations: [] }, "has no `citations`"],
    [{ text: "At most 80. Source: Source: by hand by hand", citations: [] }, "claims to be a person's own"],
    [{ text: "80자까지. 출처: 출처: 직접 작성 직접 작성" }, "claims to be a person's own"],
  ])("cannot be claimed with %j", (second, refusal) => {
    expect(refusalOf(second)).toContain(refusal);
  });

  it("is never suggested to the author", () => {
    expect(refusalOf({ citations: [] })).not.toMatch(/by hand|Source:/);
  });

  it("cannot be claimed with a ticked task", () => {
    const tasks = draftOf().tasks.with(0, { ...draftOf().tasks[0], title: "[x] Store notices" });
    expect(drafted({ tasks }).problems).toEqual([expect.stringContaining("T1 has a ticked box")]);
  });

  it("cannot be claimed with a task table in a section", () => {
    const text = "| ID | Task | Criteria |\n| - | - | - |\n| T9 | Also this | AC-1 |";
    const sections = draftOf().sections.with(1, { name: "scope", text });
    expect(drafted({ sections }).problems.join()).toContain("lists T9 as a task");
  });

  describe("over a criterion that they marked", () => {
    const { document, written } = drafted();
    const marked = read(document.text.replace('S1 "A title is required"', "by hand"));
    const second = (more) => apply(marked, { criteria: [{ ...draftOf().criteria[1], ...more }] }, options);
    const options = { written, newRequests: ["Q7"] };

    it("outlasts a rewording that only names newer words", () => {
      const { document: after, kept } = second({ text: "Anything goes.", because: "Q7" });
      expect([after.text, kept]).toEqual([marked.text, [expect.stringContaining("AC-2")]]);
    });

    it("outlasts a new citation", () => {
      expect(second({}).document.criteria[1]).toMatchObject({ byHand: true, quotations: [{ source: "S1" }] });
    });

    it("ends with a rewording that quotes newer words", () => {
      const reply = { criteria: [{ ...draftOf().criteria[1], text: "No title gets 400.", because: "S1" }] };
      const { document: after, overruled } = apply(marked, reply, { written, newRequests: ["S1"] });
      expect([after.criteria[1].byHand, overruled]).toEqual([false, ["AC-2, by S1"]]);
    });
  });
});

describe("a citation of the repository", () => {
  const code = (path, words = "sort(newestFirst)") => ({ preserves: true, citations: cites(`repo:${path}`, words) });

  it("is no part of a preserved criterion's words", () => {
    const second = { ...draftOf().criteria[1], ...code("src/store.ts") };
    const { document, problems } = drafted({ criteria: [draftOf().criteria[0], second] });
    expect([problems, document.criteria[1]]).toMatchObject([
      [],
      { text: second.text, quotations: [{ source: "repo:src/store.ts", words: "sort(newestFirst)" }] },
    ]);
  });

  it.each([
    [code("src/gone.ts"), "not committed code"],
    [code("src/store.ts", "sort(oldestFirst)"), "which is not in repo:src/store.ts"],
    [{ ...code("src/store.ts"), preserves: false }, "only a criterion with `preserves`"],
  ])("is refused for %j", (second, refusal) => {
    expect(refusalOf(second)).toContain(refusal);
  });
});

describe("a task's details", () => {
  const withDetails = (details, more = {}) => ({ tasks: [{ ...draftOf().tasks[1], details, ...more }] });
  const { document, written } = drafted({
    tasks: [draftOf().tasks[0], ...withDetails("Trim it.\n\n## Trap\n\nTabs.").tasks],
  });

  it("are that task's text and no other's", () => {
    expect(document.text).toContain("| T1 | | |\n\n### T2: Details\n\nTrim it.\n\n#### Trap\n\nTabs.\n\n## Questions");
    expect([document.plan.tasks[1].text, document.plan.constraints]).toEqual([
      expect.stringContaining("Tabs."),
      expect.not.stringContaining("Tabs."),
    ]);
  });

  it("are replaced whole", () => {
    expect(apply(document, withDetails("Strip it."), { written }).document.text).toContain(
      "### T2: Details\n\nStrip it.\n\n## Questions",
    );
  });

  it("stay when the task is returned without them", () => {
    expect(apply(document, withDetails(""), { written }).document.text).toBe(document.text);
  });

  it("stay as a person edited them", () => {
    const edited = read(document.text.replace("Tabs.", "Tabs and spaces."));
    expect(apply(edited, withDetails("Strip it."), { written }).document.text).toBe(edited.text);
  });

  it("go with their task", () => {
    const reply = { retire: [{ id: "T2" }, { id: "AC-2" }] };
    expect(apply(document, reply, { written }).document.text).not.toMatch(/Details|Tabs/);
  });
});

describe("a refusal", () => {
  it.each([
    [{ sections: [] }, 'The spec has no "scope" yet. Give it in `sections`.'],
    [{ tasks: [] }, "The spec has no tasks. Give at least one in `tasks`."],
    [{ tasks: [draftOf().tasks[0]] }, "No task owns AC-2. Correct that in `criteria`, or in"],
  ])("names the reply's field for %j", (more, refusal) => {
    const problems = drafted(more).problems.join("\n");
    expect(problems).toContain(refusal);
    expect(problems).not.toMatch(/##|column|bullet/);
  });
});
