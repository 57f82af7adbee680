import { describe, expect, test } from "vitest";
import { listBuilt } from "../../support/queue.ts";
import { builds, writes } from "../../support/script.ts";
import { addRemote, cloneOf, publishes, syncs } from "../../support/team.ts";
import { DELIVERABLE, PARENT, PLAN, World } from "../../support/world.ts";

const CHAIN = { T1: [], T2: ["T1"] };
const PUBLISHED = `origin/${DELIVERABLE}`;

const push = (w, ...branches) => w.git("push", "-q", "origin", ...branches);

function commitOn(w, branch, files) {
  w.git("switch", "-q", branch);
  w.commit("By hand", files);
  w.git("switch", "-q", "main");
}

describe("a person's commit on the parent", () => {
  test("is delivered only once it has been tested", async () => {
    const w = addRemote(new World());
    await w.run();
    commitOn(w, PARENT, { "note.txt": "New" });
    await publishes(w);
    expect([w.show("note.txt", PUBLISHED), w.said]).toEqual([undefined, expect.stringContaining("no test has seen")]);
    await w.run();
    await publishes(w);
    expect(w.show("note.txt", PUBLISHED)).toBe("New");
  });

  test("does not hold back the tasks that landed before it", async () => {
    const w = addRemote(new World({ graph: CHAIN }));
    await w.run({ only: ["T1"] });
    w.git("branch", "-D", DELIVERABLE);
    commitOn(w, PARENT, { "src/T1.txt": "Broken" });
    await publishes(w);
    expect(w.show("src/T1.txt", PUBLISHED)).toContain("Part T1 gives 1.");
  });
});

test("a rebased parent leaves the deliverable as it is until it has been tested", async () => {
  const w = addRemote(new World({ graph: CHAIN }));
  await w.run({ only: ["T1"] });
  const before = w.git("rev-parse", DELIVERABLE);
  w.commit("More", { "more.txt": "" });
  w.sh(`git rebase -q main ${PARENT} && git switch -q main`);
  await publishes(w);
  expect(w.git("rev-parse", PUBLISHED)).toBe(before);
});

describe("a deliverable that people have rewritten", () => {
  async function publishFirstTask() {
    const w = addRemote(new World({ graph: { ...CHAIN, T3: ["T2"] } }));
    w.script.on("implementer T1", builds({ "customers.csv": "Ana\n" }));
    await w.run({ only: ["T1"] });
    await publishes(w);
    const other = cloneOf(w);
    other.git("switch", "-q", DELIVERABLE);
    return { w, other };
  }

  async function finish(w) {
    w.git("fetch", "-q");
    await w.run();
    await publishes(w);
  }

  test("does not get back what they took out of its history", async () => {
    const { w, other } = await publishFirstTask();
    other.sh("git reset -q --soft main && git rm -qf customers.csv && git commit -qm Clean && git push -qf");
    await finish(w);
    expect(w.git("log", "--full-history", PUBLISHED, "--", "customers.csv")).toBe("");
  });

  test("has each task once, also one that was delivered here meanwhile", async () => {
    const { w, other } = await publishFirstTask();
    await w.run({ only: ["T2"] });
    other.sh("git switch -q main && git commit -q --allow-empty -m More && git push -q && git switch -q -");
    other.sh("git rebase -q main && git push -qf");
    await finish(w);
    const subjects = w.git("log", "--reverse", "--format=%s", PUBLISHED);
    expect(subjects.match(/Build T./g)).toEqual(["Build T1", "Build T2", "Build T3"]);
  });
});

describe("a task that another clone has built", () => {
  async function buildFirstTask() {
    const w = addRemote(new World({ graph: { T1: [], T2: [], T3: [] } }));
    await w.run({ only: ["T1"] });
    push(w, PARENT, DELIVERABLE);
    const other = cloneOf(w);
    await other.run({ only: ["T2"] });
    return { w, other };
  }

  test("is not built again when only the deliverable has it", async () => {
    const { w, other } = await buildFirstTask();
    push(other, DELIVERABLE);
    w.git("fetch", "-q");
    expect((await w.run()).succeeded).toBe(true);
    expect(listBuilt(w)).toEqual(["T1", "T2", "T3"]);
  });

  test("is not built again when only the base has it", async () => {
    const { w, other } = await buildFirstTask();
    other.sh(`git merge -q --squash ${DELIVERABLE} && git commit -qm Squash`);
    push(other, "main", `:${PARENT}`, `:${DELIVERABLE}`);
    await w.run({ only: ["T3"] });
    w.git("fetch", "-q", "--prune");
    await expect(w.run()).rejects.toThrow("origin/main already has T2");
    await syncs(w);
    expect((await w.run()).succeeded).toBe(true);
    expect(listBuilt(w)).toEqual(["T1", "T2", "T3"]);
  });
});

describe("an ignored document is not delivered", () => {
  test("when the plan no longer names it", async () => {
    const link = "**Spec:** `docs/design.md`\n";
    const spec = `# Shop Implementation Plan\n\n${link}\n### Task 1: Cart\n\n- [ ] Do it\n\n### Task 2: Till\n\n- [ ] Do it\n`;
    const w = new World({ spec, files: { "docs/design.md": "# Design\n\nHush\n" }, commit: false });
    w.commit("Start", { ".git/info/exclude": "design.md\n" });
    await w.run({ only: ["1"] });
    w.edit(PLAN, link, "");
    const { status } = await w.run();
    expect(w.git("log", "--patch", status.deliverable)).not.toContain("Hush");
  });

  test("when the checkout has moved to a branch that lacks the rule", async () => {
    const w = new World({ graph: CHAIN, commit: false });
    w.commit("Start", { ".gitignore": `${w.read(".gitignore")}docs/\n` });
    w.script.on(
      "reviewer",
      () => void w.sh("git switch -qc old && sed -i.old /docs/d .gitignore && git commit -qam Old"),
    );
    await w.run({ only: ["T1"] });
    expect(w.git("log", "--format=", "--name-only", DELIVERABLE)).not.toContain(PLAN);

    w.sh("git init -q --bare ../origin.git && git remote add origin ../origin.git");
    expect((await w.cli("publish", w.plan)).output).toContain("so nothing was pushed");
    expect(w.git("ls-remote", "origin")).toBe("");
  });

  test("as the words of its criteria", async () => {
    const folder = ".kiro/specs/shop";
    const requirements =
      "# Requirements\n\n### Requirement 1\n\n#### Acceptance Criteria\n\n1. WHEN asked THEN the system SHALL hush\n";
    const w = new World({
      plan: `${folder}/tasks.md`,
      spec: "# Implementation Plan\n\n- [ ] 1. Build the cart\n  - _Requirements: 1.1_\n",
      files: { [`${folder}/requirements.md`]: requirements },
      commit: false,
    });
    w.commit("Start", { ".git/info/exclude": "requirements.md\n" });
    w.script.on("implementer", writes({ "src/cart": "", "tests/cart.test": "REQ-1.1: holds|test -f src/cart\n" }));
    const { status } = await w.run();
    expect(w.git("log", "--patch", status.deliverable)).not.toContain("SHALL hush");
  });
});

test("a parent is refused if the user has a branch with its deliverable's name", async () => {
  const w = new World();
  w.git("branch", "epic.ready");
  await expect(w.run({ parent: "epic" })).rejects.toThrow("epic.ready");
});
