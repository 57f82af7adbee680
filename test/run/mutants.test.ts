import { expect, test } from "vitest";
import { traceCriteria } from "../../src/commands/trace.ts";
import { formatPullRequestBody } from "../../src/features/pull-requests/description.ts";
import { blocks, writes } from "../support/script.ts";
import { World } from "../support/world.ts";

const FEE = "export function fee(total) {\n  if (total >= 50) return 0;\n  return 5;\n}\n";
// The test reads the code's text, so it catches the mutant of one line and misses that of the other.
const WORK = { "src/fee.js": FEE, "tests/T1.test": "SHOP-1 AC-1: holds|grep -q 'return 5;' src/fee.js\n" };

function createWorld(test = {}) {
  const w = new World({ files: { "package.json": "{}" } });
  const log = (word) => `echo ${word} >>${w.folder}/log`;
  w.configure({ setup: log("setup"), test: { select: `${log("chosen")}; sh runner.sh`, ...test } });
  const count = (word) => Number(w.sh(`grep -c ${word} ${w.folder}/log || true`));
  return { w, count };
}

test("the reviewer gets the survivors, every view has the count, and no branch has a mutant", async () => {
  const { w, count } = createWorld();
  w.script.on("implementer", writes(WORK));
  const { status } = await w.run();
  expect(w.script.taken("reviewer T1")[0].prompt).toContain(
    "-  if (total >= 50) return 0;\n+  if (total > 50) return 0;",
  );
  // Setup runs for the task's worktree, the merge queue's, and the fresh test at the end.
  expect(count("setup")).toBe(3);
  const proof = { red: "red shown", mutants: { caught: 1, tried: 2 } };
  expect(status.criteria).toMatchObject([proof]);
  expect((await traceCriteria(w.system(), w.plan)).criteria).toMatchObject([proof]);
  for (const command of ["status", "trace"]) {
    expect((await w.cli(command, w.plan)).stdout).toContain("(red shown; caught 1 of 2 mutants)");
  }
  expect(formatPullRequestBody({ ...status, answers: [] })).toContain(
    "AC-1 (proven; red shown; caught 1 of 2 mutants)",
  );
  const commits = w.git("log", "--all", "--format=%H", "--", "src/fee.js").split("\n");
  expect(new Set(commits.map((commit) => w.git("rev-parse", `${commit}:src/fee.js`))).size).toBe(1);
});

test("a fix round that changes only a document runs no hollow or mutant again", async () => {
  const { w, count } = createWorld();
  const counts = [];
  w.script.on("implementer", writes(WORK), writes({ "README.md": "Fees\n" })).on("reviewer T1", (turn) => {
    counts.push(count("chosen"));
    return blocks("Document it")(turn);
  });
  const { status } = await w.run();
  expect([...counts, count("chosen")]).toEqual([4, 4]);
  expect(status.criteria).toMatchObject([{ red: "red shown", mutants: { caught: 1, tried: 2 } }]);
});

test.each([{ mutants: false }, { select: undefined }])("with %o there are no mutants", async (settings) => {
  const { w } = createWorld(settings);
  w.script.on("implementer", writes(WORK));
  expect((await w.run()).status.criteria).toMatchObject([{ red: "red shown", mutants: null }]);
});
