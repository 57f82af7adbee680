import { describe, expect, test } from "vitest";
import { READERS } from "../../../../src/core/plan/formats/detect.ts";
import { lines, read } from "./reader.ts";

describe("OpenSpec", () => {
  const PATH = "openspec/changes/add-cart/tasks.md";

  test("a section is a task, and nested steps are ticked with it", () => {
    const text = lines(
      "## 1. Cart",
      "- [ ] 1.1 Add",
      "  - [ ] Merge lines",
      "- [x] 1.2 Remove",
      "## 2. History",
      "- [ ] 2.1 List orders",
    );
    const plan = read(PATH, text, { "openspec/changes/add-cart/specs/cart/spec.md": "" });
    expect(plan).toMatchObject({ format: "openspec", documents: ["openspec/changes/add-cart/specs/cart/spec.md"] });
    expect(plan.items).toEqual({ 1: ["1.1", "1.2"], 2: ["2.1"] });
    expect(plan.tick("1")).toEqual({ [PATH]: text.replace("[ ] 1.1", "[x] 1.1").replace("[ ] Merge", "[x] Merge") });
    expect(read("tasks.md", text).format).toBe("openspec");
  });

  test("boxes without ids and task headings are entries too", () => {
    expect(read(PATH, lines("## Cart", "- [ ] Add", "- [ ] Remove", "## Docs", "- [ ] Guide")).items).toEqual({
      1: ["1", "2"],
      2: ["3"],
    });
    expect(read(PATH, lines("## Phase 1", "### Task 1.1: Add", "### Task 1.2: Remove")).items).toEqual({
      1: ["1.1", "1.2"],
    });
  });

  test("a section that is all for a person is manual", () => {
    const plan = read(PATH, lines("## 1. Check", "- [ ] 1.1 Manually verify the cart", "- [ ] 1.2 수동 테스트: 결제"));
    expect(plan.tasks[0]).toMatchObject({ manual: true, done: false });
  });

  test("a box added to a finished section is reported", () => {
    expect(read(PATH, lines("## 1. Cart", "- [x] 1.1 Add", "- [ ] Also remove")).said).toMatch(/^3: This open box/);
  });
});

describe("a checklist", () => {
  test("each outermost box is a task, under its heading", () => {
    const plan = read(
      "TODO.md",
      lines("# Shop", "## Cart", "1. [ ] Add", "   - [x] Merge lines", "2. [ ] 404 page", "## Docs", "- [x] Guide"),
    );
    expect(plan.format).toBe("checklist");
    expect(plan.items).toEqual({ 1: ["1", "1.1"], 2: ["2"], 3: ["3"] });
    expect(plan.tasks[1]).toMatchObject({ title: "404 page", text: "## Cart\n2. [ ] 404 page" });
  });

  test("a box is work of its own until it is ticked, whatever its steps say", () => {
    expect(read("TODO.md", lines("- [ ] Add a cart", "  - [x] Sketch it")).tasks[0]?.done).toBe(false);
  });

  test("struck and optional entries are excused, and a mere mention is not", () => {
    const plan = read("TODO.md", lines("- [ ] ~~Fax~~", "- [ ] Themes (optional)", "- [ ] Make the title optional"));
    expect(plan.tasks.map((task) => task.done)).toEqual([true, true, false]);
  });

  test("questions and history are in no task and bind none", () => {
    const text = lines(
      "## 변경 이력",
      "- 2027-01-04: first draft",
      "## Work",
      "- [ ] Add",
      "## Questions",
      "- [OPEN] Q1: Why?",
      "- [x] Asked",
    );
    const plan = read("TODO.md", text);
    expect(plan.tasks.map((task) => task.text)).toEqual(["## Work\n- [ ] Add"]);
    expect(plan.constraints).toBe("");
  });

  test("prose, examples and criteria alone are no plan, in any folder", () => {
    const text = lines("---", "title: *odd", "---", "# Notes", "```", "- [ ] Example", "```", "- [ ] AC-1: It lists");
    for (const path of ["TODO.md", ".kiro/specs/a/tasks.md", "openspec/changes/a/tasks.md", "specs/a/tasks.md"]) {
      expect(READERS.filter((format) => format.fits(path, text))).toEqual([]);
    }
  });
});
