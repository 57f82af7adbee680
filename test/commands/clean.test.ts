import { expect, test } from "vitest";
import { cleanRepository } from "../../src/commands/clean/clean.ts";
import { execGit } from "../../src/platform/git/exec.ts";
import { deliver } from "../../src/store/deliver/deliver.ts";
import { withSession } from "../../src/store/session.ts";
import { prepareParent } from "../../src/store/write/parent.ts";
import { World } from "../support/world.ts";

/** Each plan's one task is ticked, so it is delivered with no turn. */
async function withPlans({ merged, unmerged = [] }) {
  const names = [...merged, ...unmerged];
  const w = new World({ files: Object.fromEntries(names.map((name) => [`${name}.md`, "- [x] Done\n"])) });
  for (const name of names) {
    await withSession(w.system(), { plan: `${name}.md` }, (session) =>
      prepareParent(session).then(() => deliver(session)),
    );
  }
  for (const name of merged) w.git("merge", "-q", "--no-edit", `landfall/${name}.ready`);
  return w;
}

const listBranches = (w) => w.git("branch", "--list", "landfall/*", "--format=%(refname:lstrip=3)").split("\n");

async function countGitCalls(w) {
  let count = 0;
  const counting = (call) => {
    count++;
    return execGit(call);
  };
  await cleanRepository(w.system({ execGit: counting }), false);
  return count;
}

test("clean starts no more git processes for more plans", async () => {
  const few = await withPlans({ merged: ["a"], unmerged: ["x"] });
  const more = await withPlans({ merged: ["a", "b", "c"], unmerged: ["x", "y"] });
  expect(await countGitCalls(more)).toBe(await countGitCalls(few));
  expect(listBranches(more)).toEqual(["x", "x.ready", "y", "y.ready"]);
});

test("clean does not call a branch removed that has moved under it", async () => {
  const w = await withPlans({ merged: ["a"] });
  const meddling = (call) => {
    if (call.args.includes("update-ref")) w.git("branch", "-f", "landfall/a", "landfall/a~");
    return execGit(call);
  };
  await expect(cleanRepository(w.system({ execGit: meddling }), false)).rejects.toThrow("no branch was deleted");
  expect(listBranches(w)).toEqual(["a", "a.ready"]);
});
