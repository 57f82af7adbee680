import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addRemote } from "../execution/temporal/kit.ts";
import { findProgram } from "../support/programs.ts";
import { builds } from "../support/script.ts";
import { PARENT, World } from "../support/world.ts";

const FORMAT = "echo formatted >src/ugly && git add src/ugly";

/** A world whose git is 2.54 or later, which reads hooks from its config. */
function withHooks(hooks, options) {
  const w = new World(options);
  rmSync(join(w.folder, "bin/git"));
  symlinkSync(process.env.NEW_GIT ?? findProgram("git"), join(w.folder, "bin/git"));
  const [major, minor] = w.git("--version").match(/\d+/g).map(Number);
  if (major === 2 && minor < 54) throw new Error("These tests need git 2.54 or later, on PATH or in NEW_GIT.");
  for (const [event, command] of Object.entries(hooks)) {
    w.git("config", `hook.my=${event}.event`, event);
    w.git("config", `hook.my=${event}.command`, command);
  }
  w.script.on("implementer", builds({ "src/ugly": "ugly" }));
  return w;
}

test("a pre-commit hook in the config is run", async () => {
  const w = withHooks({ "pre-commit": FORMAT });
  await w.run();
  expect(w.show("src/ugly")).toBe("formatted");
});

test("a hook that the user has disabled is not", async () => {
  const w = withHooks({ "pre-commit": FORMAT });
  w.git("config", "hook.my=pre-commit.enabled", "false");
  await w.run();
  expect(w.show("src/ugly")).toBe("ugly");
});

test("a hook that setup adds to the config is run", async () => {
  const setup = `git config hook.format.event pre-commit && git config hook.format.command '${FORMAT}'`;
  const w = withHooks({}, { config: { setup } });
  await w.run();
  expect([w.show("src/ugly"), w.read(".git/config").includes("hook")]).toEqual(["formatted", false]);
});

test("a commit-msg hook in the config words the commits", async () => {
  const w = withHooks({ "commit-msg": "grep -qE '^(feat|fix|chore): '" });
  await w.run();
  expect(w.git("log", "--merges", "--format=%s", PARENT)).toBe("feat: build T1");
});

test("Landfall's own git commands set off no hook", async () => {
  const events = ["post-checkout", "reference-transaction", "post-index-change"];
  const w = withHooks(Object.fromEntries(events.map((event) => [event, 'echo >>"$HOME/fired"'])));
  expect([(await w.run()).succeeded, existsSync(join(w.folder, "fired"))]).toEqual([true, false]);
});

test("a pre-push hook in the config has its say", async () => {
  const w = withHooks({ "pre-push": 'echo asked >"$HOME/fired"; false' });
  addRemote(w);
  await w.run();
  expect((await w.cli("publish", w.plan)).code).not.toBe(0);
  expect(readFileSync(join(w.folder, "fired"), "utf8")).toBe("asked\n");
});
