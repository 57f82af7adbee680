import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { publishPlan } from "../../../src/commands/publish.ts";
import { resolveHold } from "../../../src/commands/resolve.ts";
import { blocks, builds } from "../../support/script.ts";
import { addRemote, cloneOf } from "../../support/team.ts";
import { PARENT, PLAN, World } from "../../support/world.ts";

const T2 = `${PARENT}--T2`;
const READY = `${PARENT}.ready`;
const stops = (files = {}) => builds(files, { status: "stop" });

const withRemote = (options) => addRemote(new World({ graph: { T1: [], T2: [] }, ...options }));

function hook(w, name, script) {
  w.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(w.root, ".git/hooks", name), 0o755);
}

const onRemote = (w, ...args) => w.git("-C", "../remote.git", ...args);
const remoteRefs = (w) => onRemote(w, "for-each-ref", "--format=%(refname:short)").split("\n");
const retry = (w) => resolveHold(w.system(), { plan: PLAN }, "T2", { choice: "retry" });

async function published(w, options = {}) {
  const { branches } = await publishPlan(w.system(), { plan: PLAN, ...options });
  return Object.fromEntries(branches.map(({ branch, state }) => [branch, state]));
}

test("another machine continues from what was published, and the first one takes that in", async () => {
  const w = withRemote();
  w.script.on("implementer T2", stops());
  w.commit("Not for the remote's main", { "mine.txt": "" });
  w.git("tag", "-a", "-m", "Mine", "mine");
  w.git("config", "push.followTags", "true");
  await w.run();
  expect(await published(w)).toEqual({ [PARENT]: "pushed", [READY]: "pushed", [T2]: "pushed" });
  expect(await published(w)).toEqual({ [PARENT]: "current", [READY]: "current", [T2]: "current" });
  expect([remoteRefs(w), onRemote(w, "rev-list", "--count", "main")]).toEqual([[PARENT, T2, READY, "main"], "1"]);

  const other = cloneOf(w);
  await retry(other);
  expect(await published(other)).toEqual({ [PARENT]: "current", [READY]: "current", [T2]: "pushed" });
  expect(await published(w)).toEqual({ [PARENT]: "current", [READY]: "current", [T2]: "current" });
  other.script.on("implementer T2", builds({ "src/more.txt": "" }));
  expect((await other.run()).succeeded).toBe(true);
  expect(w.script.taken("implementer T1")).toHaveLength(1);
  expect(await published(other)).toEqual({ [PARENT]: "pushed", [READY]: "pushed", [T2]: "deleted" });
  expect(remoteRefs(w)).toEqual([PARENT, READY, "main"]);

  expect(await published(w)).toEqual({ [PARENT]: "current", [READY]: "current" });
  expect(w.git("branch", "--list", T2)).toBe("");
});

test("a person's commit on the remote's task branch is neither overwritten nor deleted", async () => {
  const w = withRemote();
  w.script.on("implementer T2", stops());
  await w.run();
  await published(w);
  const other = cloneOf(w);
  other.git("switch", "-q", T2);
  other.commit("By hand", { "theirs.txt": "" });
  other.git("push", "-q");

  await retry(w);
  expect((await published(w))[T2]).toBe("theirs");
  await w.run();
  expect((await published(w))[T2]).toBe("kept");
  expect(onRemote(w, "log", "-1", "--format=%s", T2)).toBe("By hand");
});

test("a landed task's remote branch is not deleted if someone pushes to it while the parent is being published", async () => {
  const w = withRemote();
  w.script.on("implementer T2", stops());
  await w.run();
  await published(w);
  const other = cloneOf(w);
  other.git("switch", "-q", T2);
  other.commit("By hand", { "theirs.txt": "" });
  await retry(w);
  await w.run();

  // The parent's push comes after Landfall has read the remote, and before it deletes the branch.
  hook(w, "pre-push", `unset $(git rev-parse --local-env-vars); git -C '${other.root}' push -q origin ${T2}`);
  await expect(published(w)).rejects.toThrow(`${T2} (stale info)`);
  expect(onRemote(w, "log", "-1", "--format=%s", T2)).toBe("By hand");
  expect(await published(w)).toEqual({ [PARENT]: "current", [READY]: "current", [T2]: "kept" });
});

test("nothing that the pre-commit hook has rejected or not seen reaches the remote, and the cut branch replaces the old one", async () => {
  const w = withRemote({ graph: { T2: [] }, config: { review: { rounds: 0 } } });
  hook(w, "pre-commit", "! git diff --cached | grep -q LEAK");
  w.script.always("reviewer T2", blocks("Not yet"));
  await w.run();
  expect((await published(w))[T2]).toBe("pushed");

  const leaks = { "src/key.txt": "LEAK" };
  for (const step of [builds(leaks), stops(leaks)]) {
    w.script.on("implementer T2", step);
    await retry(w);
    await w.run();
    expect((await published(w))[T2]).toBe("unchecked");

    w.script.on("implementer T2", builds({ "src/key.txt": null }));
    await retry(w);
    await w.run();
    expect((await published(w))[T2]).toBe("pushed");
    expect((await published(w))[T2]).toBe("current");
    expect(onRemote(w, "log", "--all", "--format=%h", "--full-history", "--", "src/key.txt")).toBe("");
  }
  expect(await cloneOf(w).states()).toEqual({ T2: "held" });
});

test("publishing is refused with no parent, by the pre-push hook, and for the remote's default branch", async () => {
  const w = withRemote({ graph: { T1: [] } });
  await expect(published(w)).rejects.toThrow("no unmerged parent");
  await w.run();
  await expect(published(w, { remote: "--mirror" })).rejects.toThrow("no remote named --mirror");
  hook(w, "pre-push", "echo Not on a Friday; exit 1");
  await expect(published(w)).rejects.toThrow("Not on a Friday");
  expect(remoteRefs(w)).toEqual(["main"]);

  onRemote(w, "branch", "-m", "main", PARENT);
  await expect(published(w)).rejects.toThrow("is the default branch of origin");
});
