import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isSameText } from "../../../../src/core/plan/markdown/edits.ts";
import { mergeCopies } from "../../../../src/core/plan/merge/merge.ts";
import { SPEC, windows } from "../specs.ts";

type Edit = (text: string) => string;

const PLAN = `---
status: ready
---

### Task 1: Store

- [ ] Write the failing test
- [ ] Keep notices in a list

### Task 2: Post

- [ ] Write the failing test
- [ ] Refuse a missing title
`;
const swap = (from: string | RegExp, to: string) => (text: string) => text.replace(from, to);
const append = (lines: string) => (text: string) => text + lines;
const tickTask2 = (text: string) => text.replace(/: Post.*/s, (task) => task.replaceAll("[ ]", "[x]"));
const merge = (base: string, mine: Edit, theirs: Edit) => mergeCopies({ base, mine: mine(base), theirs: theirs(base) });
const merged = (text: string) => ({ kind: "merged", text });

const OPEN = "\n## Questions\n\n- [OPEN] Q1 (AC-2): Blank too?\n";
const UPDATE = "- 2027-01-04: update: Q1 answered (affects AC-2)\n";
const ANSWERED = `\n## Questions\n\n- [ANSWERED] Q1 (AC-2): Blank too? Answer: Yes.\n\n## History\n\n${UPDATE}`;

describe("copies", () => {
  it("are the same apart from line ends and a BOM", () => {
    expect([isSameText(SPEC, windows(SPEC)), isSameText(SPEC, `${SPEC} `)]).toEqual([true, false]);
  });

  it("give the parent's unchanged when the user has edited nothing", () => {
    expect(merge(PLAN, windows, tickTask2)).toEqual(merged(tickTask2(PLAN)));
  });
});

describe("a row that both sides edit", () => {
  it.each([String.raw`Store a \| b`, "Store `a|b`"])("keeps the cell %j as it is written", (title) => {
    const base = SPEC.replace("Store notices", title);
    const [mine, theirs] = [swap("src/store.ts", "src/db.ts"), swap("| AC-1 |", "| AC-1, AC-3 |")];
    expect(merge(base, mine, theirs)).toEqual(merged(mine(theirs(base))));
  });
});

describe("our ticks", () => {
  it.each<[string, Edit]>([
    ["an edit on the same line", swap("a missing title", "a missing or blank title")],
    ["a new step beside them", swap(/- \[.\] Refuse/, "Trim first.\n- [ ] Trim\n$&")],
    ["a reformat", (text) => windows(text.replace(/^- (\[.\]) (\w+) /gm, "* $1 **$2**\n  "))],
    ["a reworded heading", swap("Post", "Post a notice")],
    ["a tick of the user's own", swap("[ ] Keep", "[x] Keep")],
    ["some of the same ticks", swap("[ ] Refuse", "[x] Refuse")],
    ["a deleted step", swap(/- \[.\] Refuse.*\n/, "")],
    [
      "a new task with the same steps",
      swap("### Task 2", "### Task 2: List\n\n- [ ] Write the failing test\n\n### Task 3"),
    ],
    ["a moved task", swap(/(### Task 1.*)(### Task 2.*)/s, "$2\n$1")],
  ])("survive %s", (_, edit) => {
    expect(merge(PLAN, edit, tickTask2)).toEqual(merged(edit(tickTask2(PLAN))));
  });

  it("never move to a step that took another's place", () => {
    const result = merge(PLAN, swap("Refuse a missing title", "Send an email"), tickTask2);
    expect(result.text).toContain("- [x] Write the failing test\n- [ ] Send an email");
  });

  it("follow an entry's id through any rewording", () => {
    const result = merge("- [ ] T001 Store\n- [ ] T002 Post\n", swap("Store", "Keep it all"), swap("[ ]", "[x]"));
    expect(result).toEqual(merged("- [x] T001 Keep it all\n- [ ] T002 Post\n"));
  });

  it("overtake an older status, but not a person's decision to stop", () => {
    const complete = swap("ready", "completed");
    expect(merge(PLAN, swap("ready", "in-progress # mine"), complete).text).toContain("status: completed # mine");
    expect(merge(PLAN, swap("ready", "abandoned"), complete).text).toContain("status: abandoned");
  });

  it("find a JSON status by its task, in a file that was reformatted and reordered", () => {
    const task = (id, title, status, subtasks = []) => ({ id, title, status, subtasks });
    const store = (status) => task(1, "Store", status, [task(1, "Test", status)]);
    const post = task(2, "Post", "pending", [task(1, "Test", "pending")]);
    const base = JSON.stringify({ tasks: [store("pending"), post] }, null, 2);
    const theirs = JSON.stringify({ tasks: [store("done"), post] }, null, 2);
    const mine = (status) => JSON.stringify({ tasks: [post, { ...store(status), title: "Keep" }] });
    expect(mergeCopies({ base, mine: mine("pending"), theirs })).toEqual(merged(mine("done")));
  });
});

describe("our questions and History", () => {
  it("follow a row that the user added at the end of the file", () => {
    const row = "| T3 | Page | | |\n";
    expect(merge(SPEC, append(row), append(ANSWERED))).toEqual(merged(SPEC + row + ANSWERED));
  });

  it("are not doubled when the user's copy holds them, or an older state of them", () => {
    expect(merge(SPEC, append(OPEN), append(ANSWERED))).toEqual(merged(SPEC + ANSWERED));
    expect(merge(SPEC, append(ANSWERED), append(OPEN))).toEqual(merged(SPEC + ANSWERED));
    expect(merge(SPEC, append(ANSWERED), append(ANSWERED))).toEqual(merged(SPEC + ANSWERED));
  });

  it("answer a question that the user reworded", () => {
    const reword = swap("Blank too?", "Only\n  spaces too?");
    expect(merge(SPEC + OPEN, reword, () => SPEC + ANSWERED)).toEqual(merged(reword(SPEC + ANSWERED)));
  });

  it("join the lines that the user added to History", () => {
    const defect = "- 2027-01-09: defect: slow (affects AC-1)\n";
    expect(merge(SPEC + ANSWERED, append(defect), append(UPDATE))).toEqual(merged(SPEC + ANSWERED + defect + UPDATE));
    expect(merge(SPEC, append(`\n## History\n\n${defect}`), append(ANSWERED))).toEqual(
      merged(SPEC + ANSWERED.replace(UPDATE, defect + UPDATE)),
    );
  });

  it("conflict with another question of the same id, or another answer", () => {
    const conflict = { kind: "conflict", line: 27 };
    expect(merge(SPEC, append(OPEN.replace("Blank", "Long")), append(OPEN))).toEqual(conflict);
    expect(merge(SPEC, append(ANSWERED.replace("Yes", "No")), append(ANSWERED))).toEqual(conflict);
  });
});

describe("other edits on the parent", () => {
  it("merge with an edit on the next line, in the user's line ends", () => {
    const [mine, theirs] = [swap("first", "last"), swap("400", "422")];
    expect(merge(SPEC, (text) => windows(mine(text)), theirs)).toEqual(merged(windows(mine(theirs(SPEC)))));
  });

  it("keep the user's tick on a line that they reword", () => {
    expect(merge(PLAN, swap("[ ] Keep", "[x] Keep"), swap("a list", "a map")).text).toContain(
      "[x] Keep notices in a map",
    );
  });

  it("stay on their side of the notes", () => {
    const theirs = (text) => `${text.replace("SHOP-7 |\n", "$&| T3 | Page | | |\n")}\n## Appendix\n`;
    const mine = swap("400", "422");
    expect(merge(SPEC + ANSWERED, mine, theirs)).toEqual(merged(mine(theirs(SPEC + ANSWERED))));
  });

  it("conflict with another edit of the same line, named by its line in the user's copy", () => {
    const mine = (text) => text.replace("400", "404").replace("Staff", "Hello.\nStaff");
    expect(merge(SPEC, mine, swap("400", "422"))).toEqual({ kind: "conflict", line: 16 });
  });

  it.each([
    ["criteria", "- AC-8: Mine.\n  More of it.\n", "- AC-9: Theirs.\n"],
    ["rows", "| T8 | Mine |\n", "| T9 | Theirs |\n"],
    ["sections", "\n### T8\n\nMine.\n", "\n### T9\n\nTheirs.\n"],
  ])("keep the %s that both sides add at one place", (_, mine, theirs) => {
    expect(merge(PLAN, append(mine), append(theirs))).toEqual(merged(PLAN + mine + theirs));
    expect(merge(PLAN, append(mine + theirs), append(theirs))).toEqual(merged(PLAN + mine + theirs));
  });

  it.each([
    ["one id", "- AC-8: Mine.\n", "- **AC-08**: Theirs.\n"],
    ["paragraphs", "At most 40.\n", "At most 50.\n"],
    ["a row and a section", "| T8 | Mine |\n\n### T8\n", "| T9 | Theirs |\n"],
  ])("conflict where both sides add %s at one place", (_, mine, theirs) => {
    expect(merge(PLAN, append(mine), append(theirs)).kind).toBe("conflict");
  });

  it("merge one row cell by cell, beside a row that is added after it", () => {
    const table = "| ID | Task | Criteria |\n| --- | --- | --- |\n| T1 | Store | AC-1, AC-2 |\n";
    const mine = swap("Store | AC-1, AC-2 |\n", "Keep | AC-1, AC-3 |\n| T2 | Post | AC-2 |\n");
    const both = mine(table).replace("AC-3", "AC-3, AC-4");
    expect(merge(table, mine, swap("AC-2", "AC-2, AC-4"))).toEqual(merged(both));
    expect(merge(table, mine, swap("Store", "Save")).kind).toBe("conflict");
  });

  it("lose nothing, when each line is edited by one side or by both alike", () => {
    const step = fc.record({
      by: fc.constantFrom("nobody", "nobody", "mine", "theirs", "both"),
      edit: fc.constantFrom("reword", "delete", "insert"),
    });
    const property = fc.property(fc.array(step, { minLength: 1, maxLength: 8 }), (steps) => {
      const copy = (...sides: string[]) =>
        steps
          .flatMap(({ by, edit }, n) => {
            const edited = { reword: [`new ${n}`], delete: [], insert: [`old ${n}`, `more ${n}`] }[edit];
            return [...(sides.includes(by) ? edited : [`old ${n}`]), `fixed ${n}`];
          })
          .join("\n");
      expect(mergeCopies({ base: copy(), mine: copy("mine", "both"), theirs: copy("theirs", "both") })).toEqual(
        merged(copy("mine", "theirs", "both")),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("a change of mind on the parent", () => {
  it.each([
    ["a second answer", swap("Answer: Yes.", "Answer: No.")],
    ["a superseded answer", swap("[ANSWERED]", "[SUPERSEDED]")],
  ])("brings %s to a question that the user reworded", (_, changed) => {
    const reworded = swap("Blank too?", "Spaces too?");
    expect(merge(SPEC + ANSWERED, reworded, changed)).toEqual(merged(changed(reworded(SPEC + ANSWERED))));
  });

  it("conflicts with another change of the user's to that answer", () => {
    const result = merge(SPEC + ANSWERED, swap("Yes.", "Never."), swap("[ANSWERED]", "[SUPERSEDED]"));
    expect(result.kind).toBe("conflict");
  });
});

it("a table that a formatter has padded anew does not conflict with an edit of a row", () => {
  const base = "| ID | Task |\n| --- | --- |\n| T1 | Store |\n";
  const theirs = "| ID  | Task  |\n| --- | ----- |\n| T1  | Store |\n";
  const mine = base.replace("Store", "Keep");
  expect(mergeCopies({ base, mine, theirs })).toEqual({ kind: "merged", text: mine });
});
