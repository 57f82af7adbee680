import { expect, test } from "vitest";
import { addRemote, cloneOf, publishes, reports, syncs } from "../support/team.ts";
import { DELIVERABLE, PARENT, PLAN, World } from "../support/world.ts";

const defect = (w) => reports(w, "Zero is refused", "defect", ["AC-1"]);

/** A finished plan, and a checkout on `dev`, which has another epic's commit. */
async function onDev() {
  const w = new World();
  await w.run();
  w.git("switch", "-q", "-c", "dev");
  w.commit("Another epic", { "unreleased.txt": "" });
  return w;
}

test("a merge into a branch other than the base does not count as merged", async () => {
  const w = await onDev();
  w.git("merge", "-q", "--no-edit", PARENT);
  expect((await w.status()).merged).toBe(false);
  await defect(w);
  await w.run({ dryRun: true });
  expect(w.previews.at(-1).notes.join()).not.toContain("sync");
  expect(await syncs(w)).toBeUndefined();
  expect(w.show("unreleased.txt")).toBeUndefined();
});

test.each([
  ["merged", `git merge -q --no-edit ${PARENT} && git switch -q main`],
  ["squashed", `git merge -q --squash ${PARENT} && git commit -qm Shop`],
  ["delivered and merged", `git merge -q --no-edit ${DELIVERABLE} && git switch -q main`],
  ["delivered and squashed", `git merge -q --squash ${DELIVERABLE} && git commit -qm Shop`],
])("a parent that was deleted once it was %s into dev continues from its own work", async (_, merge) => {
  const w = await onDev();
  w.sh(`${merge} && git branch -D ${PARENT} ${DELIVERABLE}`);
  expect(await w.states()).toEqual({ T1: "landed" });
  await defect(w);
  expect([w.show("unreleased.txt"), w.show("src/T1.txt")]).toEqual([undefined, expect.stringContaining("T1")]);
});

test("a deleted parent whose work cannot be told from dev's is not cut again", async () => {
  const w = await onDev();
  w.sh(
    `git rebase -q dev ${PARENT} && git switch -q dev && git merge -q ${PARENT} && git branch -D ${PARENT} ${DELIVERABLE}`,
  );
  expect(await w.status()).toMatchObject({ merged: false, done: true });
  await expect(defect(w)).rejects.toMatchObject({ kind: "person", hint: expect.stringContaining("git branch") });
});

test("a parent that the remote's base has merged is cut again from that base", async () => {
  const w = addRemote(new World());
  await w.run();
  await reports(w, "Show a total", "new", []);
  await publishes(w);
  cloneOf(w).sh(`git merge -q --no-ff --no-edit origin/${PARENT} && git push -q`);
  w.git("fetch", "-q");
  expect((await w.status()).merged).toBe(true);
  await defect(w);
  expect(w.git("merge-base", PARENT, "origin/main")).toBe(w.git("rev-parse", "origin/main"));
  expect(w.show(PLAN)).toContain("Show a total");
});

test("a configured base that does not exist is refused", async () => {
  await expect(defect(new World({ config: { base: "live" } }))).rejects.toThrow("names live as the base");
});

test("a new plan is cut from the configured base", async () => {
  const w = new World({ config: { base: "live" } });
  w.git("branch", "live");
  w.commit("Another epic", { "unreleased.txt": "" });
  await defect(w);
  expect(w.show("unreleased.txt")).toBeUndefined();
});

test("`status` reads a configured base", async () => {
  const w = new World({ config: { base: "live" } });
  w.git("branch", "live");
  await w.run();
  w.git("merge", "-q", "--no-edit", PARENT);
  expect((await w.status()).merged).toBe(false);
  w.git("branch", "-f", "live", PARENT);
  expect((await w.status()).merged).toBe(true);
});
