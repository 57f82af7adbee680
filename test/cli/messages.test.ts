// These snapshots pin what users read most often. Update them with `npx vitest run test/cli/messages.test.ts -u`.
import { describe, expect, test } from "vitest";
import { blocks, builds, insists } from "../support/script.ts";
import { PLAN, specOf, World } from "../support/world.ts";
import { stabilize } from "./transcripts.ts";

/** Which sandbox there is, and why, depends on the machine. */
const config = { sandbox: false, review: { rounds: 1 } };

async function landfall(w, ...args) {
  const { code, output } = await w.cli(...args);
  const agent = /node \S+relay\.mjs \d+/g;
  return `\n${stabilize(output, w).replace(agent, "my-agent")}[exit ${code}]\n`;
}

const fromVerdict = (output) => output.slice(output.search(/\n(Done|Waiting for you): /));

/** T1 lands with a ruling, T2's review does not settle, T3 waits for T2, and a question holds T4. */
async function createUnsettledPlan() {
  const spec = `${specOf({ T1: [], T2: [], T3: ["T2"], T4: [] })}\n## Questions\n\n- [OPEN] Q1 (AC-4): Which way?\n`;
  const w = await new World({ spec, config }).relay();
  const ruling = { decision: "Trim titles", why: "The spec does not say", costIfWrong: "One line" };
  const usage = { usd: 1.25, inputTokens: 12_000, outputTokens: 800 };
  w.script.on("implementer T1", builds({}, { rulings: [ruling], usage }));
  w.script.on("reviewer T2", blocks("It loses data")).always("reviewer T2", insists);
  return w;
}

describe("the confirmation", () => {
  test("shows what a new run would do", async () => {
    const w = await createUnsettledPlan();
    w.write({ "notes.txt": "Not committed\n" });
    expect(await landfall(w, "run", PLAN, "--budget", "20")).toMatchInlineSnapshot(`
      "
      Shop (docs/spec.md)
      Parent: landfall/shop-1, cut from main at 1a2b3c4

      Starts
        T1  Build T1
        T2  Build T2
        T3  Build T3 (waits for T2)

      Stays held
        T4  Build T4 (Q1: Which way?)

      Agents
        every role  my-agent, default model, paid by: unknown
        economy     off (\`economy: true\` starts routine tasks on a cheaper model)
        limits      no sandbox and no command guard: it runs with your own rights

      Commands
        test    sh runner.sh
        report  reports/*.xml

      Notes
        Your checkout has uncommitted changes that the run will not see: notes.txt.

      Estimate: none, since no task with recorded turns has landed in this repository.

      About 6 worktrees in /home/you/home/repo-1a2b3c4d/shop-1.
      No sandbox, since landfall.yaml turns it off: setup, checks, hooks and tests run with all of your rights. To turn it on, remove \`sandbox: false\`.
      No turn starts once $20.00 is spent. A turn whose agent reports no cost counts as nothing.
      Finished tasks merge into landfall/shop-1 by themselves. Your checkout is not touched, and no branch is pushed.

      There is no terminal to ask on, so nothing was started.
      To start: landfall run docs/spec.md --budget 20 --yes
      [exit 3]
      "
    `);
  });

  test("shows what is done and what is redone after an edit", async () => {
    const w = await new World({ graph: { T1: [], T2: [] }, config }).relay();
    await w.run();
    w.edit(PLAN, "gives 2", "gives two");
    expect(await landfall(w, "run", PLAN, "--dry-run")).toMatchInlineSnapshot(`
      "
      Shop (docs/spec.md)
      Parent: landfall/shop-1, continues at 1a2b3c4

      Done already, by the records in git
        T1

      Is redone
        T2  Build T2 (AC-2 was "Part T2 gives 2." and is now "Part T2 gives two.")

      Agents
        every role  my-agent, default model, paid by: unknown
        economy     off (\`economy: true\` starts routine tasks on a cheaper model)
        limits      no sandbox and no command guard: it runs with your own rights

      Commands
        test    sh runner.sh
        report  reports/*.xml

      Notes
        Your edits to docs/spec.md will be committed on the parent.

      Estimate: about 5s for 1 task, going by 2 tasks that landed in this repository. No cost was recorded.

      About 2 worktrees in /home/you/home/repo-1a2b3c4d/shop-1.
      No sandbox, since landfall.yaml turns it off: setup, checks, hooks and tests run with all of your rights. To turn it on, remove \`sandbox: false\`.
      Finished tasks merge into landfall/shop-1 by themselves. Your checkout is not touched, and no branch is pushed.

      [exit 0]
      "
    `);
  });
});

describe("the summary", () => {
  test("of a finished run says how to merge", async () => {
    const w = await new World({ config }).relay();
    expect(fromVerdict(await landfall(w, "run", PLAN, "--yes"))).toMatchInlineSnapshot(`
      "
      Done: landfall/shop-1 has all of docs/spec.md, reviewed and tested in a fresh worktree.

      Landed
        T1  Build T1

      This run took 5s.
      Spent on this plan: 2 agent turns in 5s, cost unknown.
        implementer  1 agent turn in 5s, cost unknown
        reviewer     1 agent turn in 5s, cost unknown
        gates        3s: tests 2s, base 1s

      The branch
        inspect: git log --first-parent --patch HEAD..landfall/shop-1.ready -- ':/' ':(top,exclude).landfall'
        merge:   git merge --no-edit landfall/shop-1.ready
        discard: git branch -D landfall/shop-1 landfall/shop-1.ready
      [exit 0]
      "
    `);
  });

  test("of a run that needs a person says what to type for each task", async () => {
    const w = await createUnsettledPlan();
    expect(fromVerdict(await landfall(w, "run", PLAN, "--yes", "--jobs", "1"))).toMatchInlineSnapshot(`
      "
      Waiting for you: 1 of 4 tasks on landfall/shop-1.

      Landed
        T1  Build T1

      Held
        T2  Build T2: F1: It loses data (The judge: the judge's reason)
          landfall resolve docs/spec.md T2 --retry
          landfall resolve docs/spec.md T2 --accept
          landfall resolve docs/spec.md T2 --skip
        T4  Build T4: Q1: Which way?
          landfall answer docs/spec.md Q1 <answer>

      Not done yet
        T3  Build T3 (waits for T2)

      Rulings
        1. T2, by the judge: Hold for F1: It loses data
          why:       the judge's reason
          if wrong:  the cost
        2. T1, by the implementer: Trim titles
          why:       The spec does not say
          if wrong:  One line

      Open questions
        Q1: Which way?
          landfall answer docs/spec.md Q1 <answer>

      This run took 5s.
      Spent on this plan: 6 agent turns in 5s, $1.25 and 5 turns of unknown cost, 12,000 tokens in, 800 out.
        implementer           2 agent turns in 5s, $1.25 and 1 turn of unknown cost, 12,000 tokens in, 800 out
        implementer (strong)  1 agent turn in 5s, cost unknown
        reviewer              2 agent turns in 5s, cost unknown
        judge                 1 agent turn in 5s, cost unknown
        gates                 3s: tests 2s, base 1s

      The branch
        inspect: git log --first-parent --patch HEAD..landfall/shop-1.ready -- ':/' ':(top,exclude).landfall'
        merge:   git merge --no-edit landfall/shop-1.ready
        discard: git branch -D landfall/shop-1 landfall/shop-1--T2 landfall/shop-1.ready
      [exit 3]
      "
    `);
  });
});

describe("status", () => {
  test("before a run says how to start it", async () => {
    const w = new World({ graph: { T1: [], T2: ["T1"] } });
    expect(await landfall(w, "status", PLAN)).toMatchInlineSnapshot(`
      "
      Shop (docs/spec.md)
      Parent: landfall/shop-1

      Tasks
        T1  ready    Build T1 (can start)
        T2  waiting  Build T2 (waits for T1)

      Criteria
        AC-1  unproven  Part T1 gives 1.
        AC-2  unproven  Part T2 gives 2.

      Whole-branch review: waiting

      Spent on this plan: no agent turns.

      Next
        landfall run docs/spec.md
      [exit 0]
      "
    `);
  });

  test("after a run shows where every task and criterion stands", async () => {
    const w = await createUnsettledPlan();
    await w.run();
    expect(await landfall(w, "status")).toMatchInlineSnapshot(`
      "
      Shop (docs/spec.md)
      Parent: landfall/shop-1

      Tasks
        T1  landed   Build T1
        T2  held     Build T2 (F1: It loses data (The judge: the judge's reason))
        T3  waiting  Build T3 (waits for T2)
        T4  held     Build T4 (Q1: Which way?)

      Criteria
        AC-1  proven    tests/T1.test > SHOP-1 AC-1: holds (red shown)
        AC-2  unproven  Part T2 gives 2.
        AC-3  unproven  Part T3 gives 3.
        AC-4  unproven  Part T4 gives 4.

      Whole-branch review: waiting

      Open questions
        Q1: Which way?
          landfall answer docs/spec.md Q1 <answer>

      Spent on this plan: 6 agent turns in 5s, $1.25 and 5 turns of unknown cost, 12,000 tokens in, 800 out.

      Next
        landfall resolve docs/spec.md T2 --retry
        landfall resolve docs/spec.md T2 --accept
        landfall resolve docs/spec.md T2 --skip
        landfall answer docs/spec.md Q1 <answer>
      [exit 0]
      "
    `);
  });
});

describe("an error gives its cause and the next step", () => {
  test("for a plan that does not exist", async () => {
    expect(await landfall(new World(), "run", "docs/missing.md")).toMatchInlineSnapshot(`
      "
      There is no file or plan named docs/missing.md.
      Check the path.
      For usage and examples: landfall run --help
      [exit 2]
      "
    `);
  });

  test("for no plan at all", async () => {
    expect(await landfall(new World(), "status")).toMatchInlineSnapshot(`
      "
      No plan has been run here yet.
      Give the path of a plan, such as docs/spec.md.
      For usage and examples: landfall status --help
      [exit 2]
      "
    `);
  });

  test("for a draft", async () => {
    const w = new World({ spec: specOf({ T1: [] }).replace("approved", "draft") });
    expect(await landfall(w, "run", PLAN, "--yes")).toMatchInlineSnapshot(`
      "
      docs/spec.md is a draft, so no task starts or lands.
      Read it, and then approve it: landfall approve docs/spec.md
      [exit 3]
      "
    `);
  });

  test("for a plan with a mistake in it", async () => {
    const w = new World({ graph: { T1: ["T7"] } });
    expect(await landfall(w, "run", PLAN, "--yes")).toMatchInlineSnapshot(`
      "
      docs/spec.md:16: Task T1 depends on T7, an unknown task. Correct the id or remove it.
      Correct the plan, or have \`landfall spec\` write a spec from it. \`landfall check\` shows how it is read.
      [exit 2]
      "
    `);
  });

  test("for a mistake in the config", async () => {
    const w = new World({ config: { jobs: "many" } });
    expect(await landfall(w, "run", PLAN, "--yes")).toMatchInlineSnapshot(`
      "
      landfall.yaml:1: jobs: must be a whole number
      Correct landfall.yaml. Every key is in /usr/lib/node_modules/landfall/docs/config.md.
      For usage and examples: landfall run --help
      [exit 2]
      "
    `);
  });

  test("for an agent that is not installed", async () => {
    const output = await landfall(new World({ config }), "run", PLAN, "--yes");
    expect(output.slice(output.lastIndexOf("\n\n") + 1)).toMatchInlineSnapshot(`
      "
      Claude Code cannot be started: claude was not found, or is not executable
      Install or update it with \`npm install -g @anthropic-ai/claude-code\`, or set \`agent\` in landfall.yaml.
      Then run the same command again.
      [exit 1]
      "
    `);
  });

  test("for a mistyped option", async () => {
    expect(await landfall(new World(), "run", "--jobs", "many")).toMatchInlineSnapshot(`
      "
      error: option '--jobs <n>' argument 'many' is invalid. Give a whole number, 1 or more.
      For usage and examples: landfall run --help
      [exit 2]
      "
    `);
  });

  test("for an unknown task", async () => {
    expect(await landfall(new World(), "log", PLAN, "T9")).toMatchInlineSnapshot(`
      "
      There is no task T9.
      The tasks are T1.
      For usage and examples: landfall log --help
      [exit 2]
      "
    `);
  });

  test("for a decision on a task that is not held", async () => {
    expect(await landfall(new World(), "resolve", PLAN, "T1", "--accept")).toMatchInlineSnapshot(`
      "
      There is nothing to accept. T1 is ready: can start.
      \`landfall status\` shows what waits for you.
      [exit 2]
      "
    `);
  });

  test("for a folder that is not a repository", async () => {
    const w = new World();
    w.sh("rm -rf .git");
    expect(await landfall(w, "run", PLAN)).toMatchInlineSnapshot(`
      "
      /home/you/repo is not in a git checkout (fatal: not a git repository (or any of the parent directories): .git).
      Run this inside your project's checkout, or start one with \`git init\`.
      [exit 1]
      "
    `);
  });
});
