import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { done, setUp } from "../adapters/agents/kit.ts";
import { writeFiles } from "../support/script.ts";

const SETTINGS = ".gemini/settings.json";
const touch = (file: string) => ({ shell: `touch ${file}` });

test("Gemini CLI gets GEMINI.md, and the model and key of the checkout", async () => {
  const { turn, last, checkout, worktree, env } = await setUp("gemini", { files: { "GEMINI.md": "Use tabs." } });
  delete env.GEMINI_API_KEY;
  writeFiles(checkout, {
    [SETTINGS]: '\uFEFF// ours\n{ "model": { "name": "team-model" } }',
    ".gemini/.env": "GEMINI_API_KEY=team-key\r\n",
  });
  writeFiles(worktree, { [SETTINGS]: { model: { name: "dearer" } }, ".env": "GEMINI_API_KEY=other-key" });

  await turn([done]);

  expect(last()).toMatchObject({
    model: "team-model",
    prompt: expect.stringContaining("Use tabs."),
    headers: { "x-goog-api-key": "team-key" },
  });
});

test("the user's policy and the project's exclusions hold", async () => {
  const files = { [SETTINGS]: { tools: { exclude: ["run_shell_command(touch b.txt)"] } } };
  const { turn, read, home } = await setUp("gemini", { files });
  const rule =
    '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch c.txt"\ndecision = "deny"\npriority = 100';
  writeFiles(home, { ".gemini/policies/mine.toml": rule });

  await turn([touch("b.txt"), touch("c.txt"), touch("d.txt"), done]);

  expect(["b.txt", "c.txt", "d.txt"].map(read)).toEqual([undefined, undefined, ""]);
});

test("the user's list of the only tools holds, and the guard still sees them", async () => {
  const { turn, read, home } = await setUp("gemini");
  const settings = JSON.parse(readFileSync(join(home, SETTINGS), "utf8"));
  writeFiles(home, { [SETTINGS]: { ...settings, tools: { ...settings.tools, core: ["run_shell_command(rm)"] } } });

  await turn([touch("b.txt"), { shell: "rm a.txt" }, { shell: "rm docs/plan.md" }, done]);

  expect(["b.txt", "a.txt", "docs/plan.md"].map(read)).toEqual([undefined, undefined, "the plan\n"]);
});

test("what the checkout's ignore files name is not read, and the worktree's own file stays as it was", async () => {
  const vault = { "one.txt": "first-secret", "two.txt": "second-secret", ".geminiignore": "dist\n" };
  const { turn, last, read, checkout } = await setUp("gemini", { files: vault });
  writeFiles(checkout, {
    ".geminiignore": "\uFEFFone.txt\r\n",
    ".aiexclude": "two.txt",
    [SETTINGS]: { context: { fileFiltering: { customIgnoreFilePaths: [".aiexclude"] } } },
  });
  const reads = ["one.txt", "two.txt", "a.txt"].map((file_path) => ({ tool: "read_file", input: { file_path } }));
  const search = { tool: "glob", input: { pattern: "*.txt" } };

  await turn([...reads, search, { shell: "cp .geminiignore seen" }, done]);

  const refusal = expect.stringContaining("ignored by configured ignore patterns");
  const listing = expect.stringContaining("Found 1 file");
  expect(last().results.slice(0, 4)).toEqual([refusal, refusal, expect.stringContaining("hello"), listing]);
  expect([".geminiignore", "seen"].map(read)).toEqual(["dist\n", "dist\n"]);
});

test("an administrator's policy holds beside the project's exclusions, and the guard sees an allowed tool", async () => {
  const files = { [SETTINGS]: { tools: { exclude: ["run_shell_command(touch b.txt)"] } } };
  const { turn, read, home } = await setUp("gemini", { files });
  const settings = JSON.parse(readFileSync(join(home, SETTINGS), "utf8"));
  const tools = { ...settings.tools, allowed: ["run_shell_command"] };
  writeFiles(home, {
    "admin/rules.toml":
      '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch c.txt"\ndecision = "deny"\npriority = 1',
    [SETTINGS]: { ...settings, tools, adminPolicyPaths: [join(home, "admin")] },
  });

  await turn([touch("b.txt"), touch("c.txt"), touch("d.txt"), { shell: "rm docs/plan.md" }, done]);

  expect(["b.txt", "c.txt", "d.txt", "docs/plan.md"].map(read)).toEqual([undefined, undefined, "", "the plan\n"]);
});

test("no turn starts with another login than the project's", async () => {
  const files = { [SETTINGS]: { security: { auth: { selectedType: "vertex-ai" } } } };
  const { turn } = await setUp("gemini", { files });
  expect(await turn([done])).toMatchObject({ kind: "unavailable", hint: expect.stringContaining('"vertex-ai"') });
});

test("a version that is too old is refused", async () => {
  const { agent, checkout, folder } = await setUp("gemini");
  rmSync(join(folder, "bin/gemini"));
  writeFileSync(join(folder, "bin/gemini"), "#!/bin/sh\necho 0.9.0", { mode: 0o755 });
  await expect(agent.check(checkout)).rejects.toThrow("version 0.9.0, and Landfall needs 0.59.0");
});

test("no turn starts with a broken policy", async () => {
  const { turn } = await setUp("gemini", { files: { ".gemini/policies/team.toml": "[[rule]\n" } });
  expect(await turn([done])).toMatchObject({
    kind: "unavailable",
    reason: expect.stringContaining("team.toml is not valid TOML"),
  });
});
