import { appendFileSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DONE, done, interceptSignals, setUp } from "../adapters/agents/kit.ts";
import { writeFiles } from "../support/script.ts";

describe("a turn", () => {
  test("edits the worktree, runs the test command without the key, and answers with its tokens", async () => {
    const files = {
      "CLAUDE.md": "Use tabs.",
      "test.mjs": "console.log('key', process.env.SCRIPTED_API_KEY, process.env.APP_KEY)",
    };
    const { agent, turn, read, last, checkout } = await setUp("codex", { files });
    const steps = [{ write: "src/b.txt", content: "new\n" }, { shell: "node test.mjs" }, done];

    const result = await turn(steps, { allowed: ["node test.mjs"], env: { APP_KEY: "kept" }, strong: true });

    expect(result).toMatchObject({
      kind: "answered",
      reply: DONE,
      denials: [],
      usage: { usd: null, inputTokens: 3000, outputTokens: 150 },
    });
    expect(read("src/b.txt")).toBe("new\n");
    expect(last().results[1]).toContain("key undefined kept");
    expect(last().prompt).toContain("Use tabs.");
    expect(last().body.reasoning.effort).toBe("high");
    expect(await agent.check(checkout)).toMatchObject({ payer: "api key" });
  });

  test("continues a conversation in another worktree, and starts afresh once the conversation is gone", async () => {
    const { turn, last, home, git, folder, read } = await setUp("codex");
    const { conversation } = await turn([done], { prompt: "Remember the walrus." });
    const cwd = join(folder, "pool/2");
    git("worktree", "add", "-q", "--detach", cwd);

    const second = await turn([{ shell: "touch here" }, done], { conversation, cwd });
    expect(JSON.stringify(last().body)).toContain("walrus");
    expect(second).toMatchObject({ usage: { inputTokens: 2000 }, conversation: { id: conversation.id } });
    expect([existsSync(join(cwd, "here")), read("here")]).toEqual([true, undefined]);

    rmSync(join(home, ".codex/sessions"), { recursive: true });
    expect(await turn([done], { conversation: second.conversation })).toMatchObject({
      kind: "answered",
      usage: { inputTokens: 1000 },
    });
    expect(JSON.stringify(last().body)).not.toContain("walrus");
  });
});

describe("limits", () => {
  test("an implementer cannot push or edit the plan, and no MCP server or project hook runs", async () => {
    const { turn, read, git, remote, home, checkout, worktree, folder } = await setUp("codex");
    const mcpServer = (name: string) =>
      `[mcp_servers.${name}]\ncommand = "touch"\nargs = ["${folder}/ran"]\nrequired = true\n`;
    appendFileSync(
      join(home, ".codex/config.toml"),
      `${mcpServer("mine")}[projects."${checkout}"]\ntrust_level = "trusted"\n`,
    );
    writeFiles(worktree, { ".codex/config.toml": mcpServer("theirs") });

    const result = await turn([
      { shell: "git push origin HEAD:refs/heads/main" },
      { write: "docs/plan.md", content: "done" },
      done,
    ]);

    expect(result).toMatchObject({
      kind: "answered",
      denials: [expect.stringContaining("it pushes"), expect.stringContaining("docs/plan.md")],
    });
    expect([git("-C", remote, "branch"), read("docs/plan.md"), existsSync(join(folder, "ran"))]).toEqual([
      "",
      "the plan\n",
      false,
    ]);
  });

  test("a reviewer reads and changes nothing", async () => {
    const { turn, last, git, worktree } = await setUp("codex");
    await turn([{ shell: "cat a.txt" }, { shell: "echo x > a.txt" }, { write: "b.txt", content: "x" }, done], {
      role: "reviewer",
    });
    expect(last().results[0]).toContain("hello");
    expect(git("-C", worktree, "status", "--porcelain")).toBe("");
  });
});

describe("failures", () => {
  const resets_at = Math.floor(Date.now() / 60_000) * 60 + 3 * 86_400;
  test.for([
    [
      { status: 401, error: { message: "Incorrect API key" } },
      { kind: "unavailable", hint: expect.stringContaining("codex login") },
    ],
    [
      { status: 429, error: { type: "insufficient_quota", code: "insufficient_quota" } },
      { kind: "unavailable", hint: expect.stringContaining("credit") },
    ],
    [
      { status: 429, error: { type: "usage_limit_reached", resets_at } },
      { kind: "limited", resetsAt: (resets_at + 60) * 1000 },
    ],
    [
      { status: 429, error: {} },
      { kind: "limited", resetsAt: undefined },
    ],
    [{ status: 500, error: {} }, { kind: "limited" }],
    [{ text: "You’ve hit your usage limit. unexpected status 401" }, { kind: "failed" }],
  ])("%j", async ([step, ending]) => {
    const { turn } = await setUp("codex");
    expect(await turn([step])).toMatchObject(ending);
  });

  test("a schema that is not strict is rejected, as the service would", async () => {
    const { turn } = await setUp("codex");
    const schema = { type: "object", properties: { status: { type: "string" } }, additionalProperties: false };
    expect(await turn([done], { schema })).toMatchObject({
      kind: "failed",
      reason: expect.stringContaining("status must be required"),
    });
  });

  test("a service that cannot be reached uses up no try", async () => {
    const { turn, server } = await setUp("codex");
    await server.close();
    expect(await turn([done])).toMatchObject({ kind: "limited" });
  });

  test("a turn that someone ends with a signal is interrupted", async () => {
    const { turn, folder } = await setUp("codex");
    const signal = interceptSignals("codex", folder);
    expect(await turn(() => signal("SIGTERM"))).toMatchObject({ kind: "interrupted" });
  });

  test("check names the fix for a missing key, login or program", async () => {
    const { agent, checkout, home, folder, server, env } = await setUp("codex");
    delete env.SCRIPTED_API_KEY;
    await expect(agent.check(checkout)).rejects.toThrow("SCRIPTED_API_KEY is not set");
    writeFileSync(join(home, ".codex/config.toml"), `openai_base_url = "${server.url}/v1"`);
    await expect(agent.check(checkout)).rejects.toMatchObject({ hint: expect.stringContaining("codex login") });
    rmSync(join(folder, "bin/codex"));
    await expect(agent.check(checkout)).rejects.toMatchObject({ hint: expect.stringContaining("npm install") });
    expect(server.requests).toEqual([]);
  });
});
