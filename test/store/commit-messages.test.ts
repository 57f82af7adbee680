import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listCommitWordings } from "../../src/store/write/commit-messages.ts";
import { builds } from "../support/script.ts";
import { PARENT, World } from "../support/world.ts";

const MESSAGE = { type: "feat", subject: "Let a person pin a notice to the top of the board", body: "Criteria: AC-1" };

/** A world whose commit-msg hook wants a conventional subject with a team's key, and a trailer. */
function createStrictWorld() {
  const w = new World();
  const subject = `head -1 "$1" | grep -qE '^(feat|fix|chore): [a-z].* TEAM-7$'`;
  const trailer = `[ "$(sed -n '$p' "$1")" = "Signed-off-by: Tester" ]`;
  w.write({ ".git/hooks/commit-msg": `#!/bin/sh\n${subject} && ${trailer} || { echo Name the team; exit 1; }\n` });
  chmodSync(join(w.root, ".git/hooks/commit-msg"), 0o755);
  return w;
}

test("a hook is offered a plain wording, and then a conventional one", () => {
  expect(listCommitWordings(MESSAGE, "SHOP-1", undefined)).toEqual([
    "Let a person pin a notice to the top of the board\n\nCriteria: AC-1",
    "feat: let a person pin a notice to the top of the board\n\nCriteria: AC-1",
  ]);
});

test("with commitSubject, a hook is offered the whole message, and then a short form", () => {
  expect(listCommitWordings(MESSAGE, "SHOP-1", "[{id}] {subject}\n\nSigned-off-by: Ana")).toEqual([
    "[SHOP-1] Let a person pin a notice to the top of the board\n\nCriteria: AC-1\nSigned-off-by: Ana",
    "[SHOP-1] Let a person pin a notice to the top of …\n\nSigned-off-by: Ana",
  ]);
});

test("a hook that limits the length of lines lets a task with a long summary land", async () => {
  const w = new World();
  w.write({ ".git/hooks/commit-msg": `#!/bin/sh\n! grep -qE '.{101}' "$1"\n` });
  chmodSync(join(w.root, ".git/hooks/commit-msg"), 0o755);
  w.script.on("implementer", builds({}, { summary: "It stores carts. ".repeat(10) }));
  const { status } = await w.run();
  expect(w.git("log", "--format=%b", status.deliverable)).toContain("It stores carts.");
});

test("a hook that rejects both wordings stops the run before any agent is paid", async () => {
  const w = createStrictWorld();
  const { message, hint } = await w.run().catch((error) => error);
  expect(`${message.trim()}\n${hint}`).toMatchInlineSnapshot(`
    "The repository's commit-msg hook rejected "Start Shop" and "chore: start Shop":
    Name the team
    Set commitSubject in landfall.yaml to a form that the hook accepts, such as "{type}({id}): {subject}" or "[TEAM-1] {subject}". A trailer goes after "\\n\\n". Then run the same command again."
  `);
  expect(w.script.turns).toEqual([]);
});

test("commitSubject words every commit that lands", async () => {
  const w = createStrictWorld();
  w.configure({ commitSubject: "{type}: {subject} TEAM-7\n\nSigned-off-by: Tester" });
  await w.run();
  const subjects = w.git("log", "--format=%s", `main..${PARENT}`).split("\n");
  expect(subjects).toContain("feat: build T1 TEAM-7");
  expect(subjects.filter((subject) => !/^\w+: [a-z].* TEAM-7$/.test(subject))).toEqual([]);
  expect(w.git("log", "-1", "--merges", "--format=%b", PARENT)).toMatch(/Criteria: AC-1\nSigned-off-by: Tester$/);
});
